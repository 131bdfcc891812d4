#include "support/toml_text.h"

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

toml::table read_toml(const std::filesystem::path& file, std::string_view advice) {
  const std::string text = read_text(file);
  check_toml_limits(text, file);
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& mistake) {
    throw Error("{}:{}: {}\nThe file must be TOML in UTF-8. {}", file.string(),
                mistake.source().begin.line, mistake.description(), advice);
  }
}

}  // namespace truecost
