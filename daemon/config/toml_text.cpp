#include "daemon/config/toml_text.h"

#include <array>
#include <cerrno>
#include <fstream>

#include "models/error.h"

namespace truecost {

std::string read_text(const std::filesystem::path& file) {
  constexpr std::size_t kMostMegabytes = 16;
  std::ifstream stream(file);
  std::string text;
  // It may be a pipe, whose size is not known.
  for (std::array<char, 1 << 16> block; stream.read(block.data(), block.size()).gcount() > 0;) {
    text.append(block.data(), stream.gcount());
    if (text.size() > kMostMegabytes << 20)
      throw Error("{} is larger than {} MB", file.string(), kMostMegabytes);
  }
  if (!stream.eof())
    throw Error("cannot read {}: {}", file.string(), std::generic_category().message(errno));
  return text;
}

toml::table read_toml(const std::filesystem::path& file, std::string_view advice) {
  try {
    return toml::parse(read_text(file));
  } catch (const toml::parse_error& mistake) {
    throw Error("{}:{}: {}\nThe file must be TOML in UTF-8. {}", file.string(),
                mistake.source().begin.line, mistake.description(), advice);
  }
}

}  // namespace truecost
