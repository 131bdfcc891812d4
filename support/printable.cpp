#include "support/printable.h"

#include <fmt/format.h>
#include <re2/re2.h>

namespace truecost {

std::string printable(std::string_view bytes) {
  // RFC 3629's well-formed sequences, without the control characters.
  static const RE2 well_formed(
      R"(((?:[\t\n -~]|\xC2[\xA0-\xBF]|[\xC3-\xDF][\x80-\xBF])"
      R"(|(?:\xE0[\xA0-\xBF]|[\xE1-\xEC\xEE\xEF][\x80-\xBF]|\xED[\x80-\x9F])[\x80-\xBF])"
      R"(|(?:\xF0[\x90-\xBF]|[\xF1-\xF3][\x80-\xBF]|\xF4[\x80-\x8F])[\x80-\xBF]{2})+))",
      RE2::Latin1);
  std::string text;
  re2::StringPiece rest(bytes.data(), bytes.size());
  while (!rest.empty()) {
    if (re2::StringPiece run; RE2::Consume(&rest, well_formed, &run)) {
      text.append(run.data(), run.size());
    } else {
      text += fmt::format("\\x{:02x}", static_cast<unsigned char>(rest[0]));
      rest.remove_prefix(1);
    }
  }
  return text;
}

std::string printable_end(std::string_view bytes, std::size_t max_bytes) {
  bytes = bytes.substr(0, bytes.find_last_not_of("\r\n") + 1);
  if (bytes.size() <= max_bytes) return printable(bytes);
  bytes.remove_prefix(bytes.size() - max_bytes);
  if (const std::size_t end = bytes.find('\n'); end < max_bytes / 2) bytes.remove_prefix(end);
  return "..." + printable(bytes);
}

std::string as_quote(std::string_view lines) {
  std::string quote = "  ";
  for (const char letter : lines) quote += letter == '\n' ? "\n  " : std::string(1, letter);
  return quote;
}

}  // namespace truecost
