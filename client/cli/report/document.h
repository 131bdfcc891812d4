// A report before it is written as text or as HTML. All its strings are plain text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace truecost {

enum class Tone : std::uint8_t { kPlain, kGood, kBad, kQuiet };

struct Cell {
  Cell(std::string text = "", std::optional<double> value = {}, Tone tone = Tone::kPlain)
      : text(std::move(text)), value(value), tone(tone) {}
  Cell(const char* text) : text(text) {}

  std::string text;
  /// What it is sorted by, if not its text.
  std::optional<double> value;
  Tone tone = Tone::kPlain;
};

struct Table {
  /// For each column: '<' for words, '>' for numbers, '$' for code.
  std::string kinds;
  /// None for a list of facts.
  std::vector<std::string> titles;
  std::vector<std::vector<Cell>> rows;
  /// A terminal shows only so many.
  std::size_t rows_in_text = SIZE_MAX;
};

struct Title {
  std::string text;
};
struct Heading {
  std::string text;
};
struct Paragraph {
  std::string text;
  Tone tone = Tone::kPlain;
};
struct Verbatim {
  std::vector<std::string> lines;
  /// Each line starts with '+', '-' or a space.
  bool is_diff = false;
};

// The rest is for HTML alone.

struct Figure {
  Cell value;
  std::string label;
};
struct Figures {
  std::vector<Figure> all;
};

struct Chart {
  struct Point {
    double x = 0;
    double y = 0;
    /// In a chart of curves, the points' labels are its categories, in the order of x.
    std::string label;
  };
  struct Series {
    std::string name;
    std::vector<Point> points;
  };
  /// "steps", "curves", "dots", or "ratios" for dots on two logarithmic axes.
  std::string kind;
  std::string title;
  std::string x_axis;
  std::string y_axis;
  std::vector<Series> series;
};
struct Charts {
  std::vector<Chart> all;
};

/// What follows, up to the next of these or a heading, is hidden until `summary` is clicked.
struct Fold {
  std::string summary;
  bool open = false;
};

using Element = std::variant<Title, Heading, Paragraph, Table, Verbatim, Figures, Charts, Fold>;
using Document = std::vector<Element>;

struct TextStyle {
  std::size_t columns = 100;
  bool color = false;
  /// Otherwise a path or a listing may pass the last column, and nothing is cut off.
  bool is_screen = false;

  /// By the terminal, if standard output is one, and by COLUMNS and NO_COLOR.
  static TextStyle of_standard_output();
};

std::string to_text(const Document& document, TextStyle style = TextStyle::of_standard_output());
/// One page that loads nothing.
std::string to_html(const Document& document);

}  // namespace truecost
