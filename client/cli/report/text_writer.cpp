// Writes a document for a terminal.

#include <fmt/format.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Unicode.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "client/cli/report/document.h"
#include "support/locations.h"
#include "support/printable.h"

namespace truecost {
namespace {

constexpr std::size_t kFewestColumns = 40;
constexpr std::size_t kNarrowestCell = 7;
constexpr std::size_t kMostLinesInCell = 6;
constexpr std::string_view kGap = "  ";
constexpr std::string_view kBold = "1";

std::size_t width_of(std::string_view text) {
  const int width = llvm::sys::unicode::columnWidthUTF8(text);
  return width < 0 ? text.size() : width;
}

/// Breaks at newlines, then at spaces, then if it may, anywhere. A width of 0 is no limit.
std::vector<std::string> wrap(std::string_view text, std::size_t width, bool splits_words = true) {
  std::vector<std::string> lines(1);
  std::size_t used = 0;
  for (std::string clean = printable(text); std::string_view rest : {std::string_view(clean)}) {
    while (!rest.empty()) {
      std::string_view letter = rest.substr(0, llvm::getNumBytesForUTF8(rest.front()));
      rest.remove_prefix(letter.size());
      if (letter == "\t") letter = " ";
      const bool full = width > 0 && used + width_of(letter) > width;
      if (letter == "\n" || (full && letter == " ")) {
        lines.emplace_back();
        used = 0;
        continue;
      }
      if (full) {
        const std::size_t space = lines.back().rfind(' ');
        const bool has_words =
            space != std::string::npos && space > lines.back().find_first_not_of(' ');
        std::string word = has_words ? lines.back().substr(space + 1) : "";
        if (has_words) lines.back().resize(space);
        if (has_words || splits_words) used = width_of(lines.emplace_back(std::move(word)));
      }
      lines.back() += letter;
      used += width_of(letter);
    }
  }
  return lines;
}

class TextWriter {
 public:
  explicit TextWriter(TextStyle style) : style_(style) {}

  std::string take() { return std::move(text_); }

  void operator()(const Title& title) {
    if (!text_.empty()) text_ += '\n';
    (*this)(Heading{title.text});
  }
  void operator()(const Heading& heading) {
    separate();
    write(heading.text, "", kBold);
    under_heading_ = true;
  }
  void operator()(const Fold& fold) { (*this)(Heading{fold.summary}); }
  void operator()(const Paragraph& paragraph) {
    separate();
    write(paragraph.text, "", code_of(paragraph.tone));
  }
  void operator()(const Verbatim& listing) {
    separate();
    for (const std::string& line : listing.lines) {
      Tone tone = Tone::kPlain;
      if (listing.is_diff && line[0] != ' ') tone = line[0] == '+' ? Tone::kGood : Tone::kBad;
      write(line, kGap, code_of(tone), /*wraps=*/style_.is_screen);
    }
  }
  void operator()(const Table& table) {
    if (table.rows.empty()) return;
    separate();
    std::vector<std::vector<Cell>> rows;
    if (!table.titles.empty()) rows.emplace_back();
    for (const std::string& title : table.titles)
      rows[0].emplace_back(title, std::nullopt, Tone::kQuiet);
    const std::size_t shown = std::min(table.rows.size(), table.rows_in_text);
    std::copy_n(table.rows.begin(), shown, std::back_inserter(rows));
    const std::vector<std::size_t> widths = fit(table.kinds, rows);
    // A list of facts holds paths and commands, which a script may want whole.
    const bool splits_words = style_.is_screen || !table.titles.empty();
    for (const std::vector<Cell>& row : rows) write_row(table.kinds, widths, row, splits_words);
    if (shown < table.rows.size()) {
      write(
          fmt::format("and {} more in `truecost report --format html`", table.rows.size() - shown),
          kGap, code_of(Tone::kQuiet));
    }
  }
  void operator()(const Figures& /*figures*/) {}
  void operator()(const Charts& /*charts*/) {}

 private:
  static std::string_view code_of(Tone tone) {
    constexpr std::array<std::string_view, 4> kCodes = {"", "32", "31", "2"};
    return kCodes.at(static_cast<std::size_t>(tone));
  }

  [[nodiscard]] std::string painted(const std::string& text, std::string_view code) const {
    return style_.color && !code.empty() && !text.empty()
               ? fmt::format("\033[{}m{}\033[0m", code, text)
               : text;
  }

  void separate() {
    if (!std::exchange(under_heading_, false) && !text_.empty()) text_ += '\n';
  }

  void write(std::string_view text, std::string_view indent, std::string_view code,
             bool wraps = true) {
    for (const std::string& line :
         wrap(text, wraps ? style_.columns - indent.size() : 0, style_.is_screen)) {
      text_ += fmt::format("{}{}\n", indent, painted(line, code));
    }
  }

  /// The widest columns give way, those of numbers last.
  [[nodiscard]] std::vector<std::size_t> fit(const std::string& kinds,
                                             const std::vector<std::vector<Cell>>& rows) const {
    std::vector<std::size_t> widths(kinds.size(), 1);
    for (const std::vector<Cell>& row : rows) {
      for (std::size_t column = 0; column < row.size(); ++column) {
        for (const std::string& line : wrap(row[column].text, style_.columns)) {
          widths[column] = std::max(widths[column], width_of(line));
        }
      }
    }
    while (std::reduce(widths.begin(), widths.end()) + (kGap.size() * widths.size()) >
           style_.columns) {
      --*std::ranges::max_element(widths, {}, [&](const std::size_t& width) {
        return std::pair(kinds[&width - widths.data()] != '>' && width > 2 * kNarrowestCell, width);
      });
    }
    return widths;
  }

  void write_row(const std::string& kinds, const std::vector<std::size_t>& widths,
                 const std::vector<Cell>& row, bool splits_words) {
    std::vector<std::vector<std::string>> cells;
    std::size_t height = 0;
    for (std::size_t column = 0; column < row.size(); ++column) {
      auto& lines = cells.emplace_back(wrap(row[column].text, widths[column], splits_words));
      if (kinds[column] == '$' && splits_words && lines.size() > kMostLinesInCell) {
        lines.resize(kMostLinesInCell);
        lines.back() = "…";
      }
      height = std::max(height, lines.size());
    }
    for (std::size_t line = 0; line < height; ++line) {
      for (std::size_t column = 0; column < row.size(); ++column) {
        const std::string part = line < cells[column].size() ? cells[column][line] : "";
        const std::string padding(widths[column] - std::min(widths[column], width_of(part)), ' ');
        const std::string shown = painted(part, code_of(row[column].tone));
        text_.append(kGap).append(kinds[column] == '>' ? padding + shown : shown + padding);
      }
      text_.erase(text_.find_last_not_of(' ') + 1) += '\n';
    }
  }

  TextStyle style_;
  std::string text_;
  bool under_heading_ = false;
};

}  // namespace

TextStyle TextStyle::of_standard_output() {
  winsize size{};
  const bool is_terminal = ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0;
  const std::size_t named = std::strtoul(environment_variable("COLUMNS").c_str(), nullptr, 10);
  const std::size_t columns = named > 0 ? named : size.ws_col;
  return {.columns = columns == 0 ? TextStyle().columns : std::max(columns, kFewestColumns),
          .color = is_terminal && environment_variable("NO_COLOR").empty() &&
                   environment_variable("TERM") != "dumb",
          .is_screen = columns > 0};
}

std::string to_text(const Document& document, TextStyle style) {
  TextWriter writer(style);
  for (const Element& block : document) std::visit(writer, block);
  return writer.take();
}

}  // namespace truecost
