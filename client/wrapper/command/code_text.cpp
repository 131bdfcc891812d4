#include "client/wrapper/command/code_text.h"

#include <algorithm>
#include <cctype>

namespace truecost::wrapper {
namespace {

std::size_t end_of(std::string_view text, std::string_view delimiter, std::size_t from) {
  const std::size_t found = text.find(delimiter, from);
  return found == std::string_view::npos ? text.size() : found + delimiter.size();
}

/// The length of the comment that the text starts with; 0 if there is none.
std::size_t comment_length(std::string_view text, bool is_fortran) {
  if (!is_fortran && text.starts_with("/*")) return end_of(text, "*/", 2);
  if (!text.starts_with(is_fortran ? "!" : "//")) return 0;
  const std::string_view line = text.substr(0, text.find('\n'));
  // Such as !$omp and !dir$.
  const bool is_directive =
      is_fortran && line.substr(0, line.find(' ')).find('$') != std::string_view::npos;
  // One that runs on into the next line is rare, and counts as code.
  return is_directive || line.find('\\', line.size() - std::min<std::size_t>(line.size(), 2)) !=
                             std::string_view::npos
             ? 0
             : line.size();
}

/// Of the literal that the text starts with. One that is not closed ends with its line.
std::size_t literal_length(std::string_view text, char before, bool is_fortran) {
  if (!is_fortran && before == 'R' && text.front() == '"') {
    const std::size_t open = std::min(text.find('('), text.size());
    return end_of(text, ')' + std::string(text.substr(1, open - 1)) + '"', open);
  }
  std::size_t at = 1;
  while (at < text.size() && text[at] != text.front() && text[at] != '\n')
    at += text[at] == '\\' && !is_fortran ? 2 : 1;
  return std::min(at + 1, text.size());
}

}  // namespace

std::string without_comments(std::string_view source, bool is_fortran) {
  std::string code;
  code.reserve(source.size());
  char gap = 0;
  while (!source.empty()) {
    const char letter = source.front();
    std::size_t length = letter == '/' || letter == '!' ? comment_length(source, is_fortran) : 0;
    if (length > 0 || std::isspace(static_cast<unsigned char>(letter)) != 0) {
      gap = letter == '\n' || gap == '\n' ? '\n' : ' ';
      length = std::max<std::size_t>(length, 1);
    } else {
      if (gap != 0 && !code.empty()) code += gap;
      gap = 0;
      length = letter == '"' || letter == '\''
                   ? literal_length(source, code.empty() ? ' ' : code.back(), is_fortran)
                   : 1;
      code += source.substr(0, length);
    }
    source.remove_prefix(length);
  }
  return code;
}

}  // namespace truecost::wrapper
