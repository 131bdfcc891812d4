// Writes a document as one HTML page. page.js draws its charts and sorts its tables.

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <array>
#include <nlohmann/json.hpp>

#include "client/cli/report/document.h"
#include "client/cli/report/page_files.h"
#include "support/printable.h"

namespace truecost {
namespace {

constexpr std::string_view kPage = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>truecost report</title>
<style>{}</style>
</head>
<body>
<header><b>truecost</b><nav>{}</nav></header>
<main>
{}</main>
<script>{}</script>
<script>{}</script>
</body>
</html>
)";

std::string escaped(std::string_view text) {
  std::string html;
  llvm::raw_string_ostream stream(html);
  llvm::printHTMLEscaped(printable(text), stream);
  return html;
}

std::string_view class_of(Tone tone) {
  constexpr std::array<std::string_view, 4> kNames = {"", "good", "bad", "quiet"};
  return kNames.at(static_cast<std::size_t>(tone));
}

std::string_view class_of_column(char kind) {
  if (kind == '$') return "code";
  return kind == '>' ? "number" : "words";
}

nlohmann::json to_json(const Chart& chart) {
  nlohmann::json all = nlohmann::json::array();
  for (const auto& [name, points] : chart.series) {
    nlohmann::json& series =
        all.emplace_back(nlohmann::json{{"name", name}, {"points", nlohmann::json::array()}});
    for (const auto& [x, y, label] : points)
      series["points"].push_back({{"x", x}, {"y", y}, {"label", label}});
  }
  return {{"kind", chart.kind}, {"xAxis", chart.x_axis}, {"yAxis", chart.y_axis}, {"series", all}};
}

class HtmlWriter {
 public:
  std::string page() {
    end_section();
    return fmt::format(kPage, page_style(), links_, body_, chart_library(), page_script());
  }

  void operator()(const Title& title) {
    end_section();
    ++sections_;
    links_ += fmt::format(R"(<a href="#part-{}">{}</a>)", sections_,
                          escaped(title.text.substr(0, title.text.find(','))));
    add(R"(<section id="part-{}"><h1>{}</h1>)", sections_, escaped(title.text));
  }
  void operator()(const Heading& heading) {
    end_fold();
    add("<h2>{}</h2>", escaped(heading.text));
  }
  void operator()(const Fold& fold) {
    end_fold();
    in_fold_ = true;
    add("<details{}><summary>{}</summary>", fold.open ? " open" : "", escaped(fold.summary));
  }
  void operator()(const Paragraph& paragraph) {
    add(R"(<p class="{}">{}</p>)", class_of(paragraph.tone), escaped(paragraph.text));
  }
  void operator()(const Verbatim& listing) {
    add("<pre>");
    for (const std::string& line : listing.lines) {
      Tone tone = Tone::kPlain;
      if (listing.is_diff && line[0] != ' ') tone = line[0] == '+' ? Tone::kGood : Tone::kBad;
      add(R"(<span class="{}">{}</span>)", class_of(tone), escaped(line));
    }
    add("</pre>");
  }
  void operator()(const Table& table) {
    if (table.rows.empty()) return;
    add(R"(<div class="{}"><table><thead><tr>)", table.titles.empty() ? "facts" : "sortable");
    for (std::size_t column = 0; column < table.titles.size(); ++column) {
      add(R"(<th class="{}"><button>{}</button></th>)", class_of_column(table.kinds[column]),
          escaped(table.titles[column]));
    }
    add("</tr></thead><tbody>");
    for (const std::vector<Cell>& row : table.rows) {
      body_ += "<tr>";
      for (std::size_t column = 0; const Cell& cell : row) {
        body_ += fmt::format(R"(<td class="{} {}"{}>{}</td>)",
                             class_of_column(table.kinds[column++]), class_of(cell.tone),
                             cell.value ? fmt::format(R"( data-value="{}")", *cell.value) : "",
                             escaped(cell.text));
      }
      add("</tr>");
    }
    add("</tbody></table></div>");
  }
  void operator()(const Figures& figures) {
    add(R"(<div class="figures">)");
    for (const auto& [value, label] : figures.all) {
      add(R"(<div><b class="{}">{}</b>{}</div>)", class_of(value.tone), escaped(value.text),
          escaped(label));
    }
    add("</div>");
  }
  void operator()(const Charts& charts) {
    if (chart_library().empty()) {
      add("<p>The charts are left out, since truecost was built without Chart.js.</p>");
      return;
    }
    add(R"(<div class="charts">)");
    for (const Chart& chart : charts.all) {
      if (chart.series.empty()) continue;
      add(R"(<figure><figcaption>{0}</figcaption><div><canvas role="img" aria-label="{0}" data-chart="{1}"></canvas></div></figure>)",
          escaped(chart.title), escaped(to_json(chart).dump()));
    }
    add("</div>");
  }

 private:
  template <typename... Values>
  void add(fmt::format_string<Values...> format, Values&&... values) {
    body_ += fmt::format(format, std::forward<Values>(values)...) + '\n';
  }
  void end_fold() {
    if (std::exchange(in_fold_, false)) add("</details>");
  }
  void end_section() {
    end_fold();
    if (sections_ > 0) add("</section>");
  }

  std::string links_;
  std::string body_;
  int sections_ = 0;
  bool in_fold_ = false;
};

}  // namespace

std::string to_html(const Document& document) {
  HtmlWriter writer;
  for (const Element& block : document) std::visit(writer, block);
  return writer.page();
}

}  // namespace truecost
