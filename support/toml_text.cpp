#include "support/toml_text.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>

#include "support/error.h"
#include "support/toml_limits.h"

namespace truecost {

std::string read_text(const std::filesystem::path& file) {
  std::ifstream stream(file);
  std::string text;
  // It may be a pipe, whose size is not known.
  for (std::array<char, 1 << 16> block; stream.read(block.data(), block.size()).gcount() > 0;) {
    text.append(block.data(), stream.gcount());
    if (text.size() > kMostTomlBytes)
      throw Error("{} is larger than {} MB", file.string(), kMostTomlBytes >> 20);
  }
  if (!stream.eof())
    throw Error("cannot read {}: {}", file.string(), std::generic_category().message(errno));
  return text;
}

toml::table parse_toml(const std::string& text, const std::filesystem::path& file,
                       std::string_view advice) {
  check_toml_limits(text, file);
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& mistake) {
    const std::string lines = '\n' + text;
    const std::size_t marker =
        std::min({lines.find("\n<<<<<<<"), lines.find("\n======="), lines.find("\n>>>>>>>")});
    if (marker != std::string::npos) {
      throw Error(
          "{}:{}: this is a conflict marker, left by a merge; keep one side, and remove the "
          "markers",
          file.string(), std::ranges::count(text.substr(0, marker), '\n') + 1);
    }
    throw Error("{}:{}: {}\nThe file must be TOML in UTF-8. {}", file.string(),
                mistake.source().begin.line, mistake.description(), advice);
  }
}

toml::table read_toml(const std::filesystem::path& file, std::string_view advice) {
  return parse_toml(read_text(file), file, advice);
}

}  // namespace truecost
