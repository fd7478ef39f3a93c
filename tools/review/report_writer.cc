#include "tools/review/report_writer.h"

#include <cmath>

#include "runtime/fail.h"
#include "runtime/values/text.h"
#include "tools/inspect/page_template.h"
#include "tools/rows/row_writer.h"
#include "tools/text/encodings.h"
#include "tools/text/json_writer.h"

namespace coppice::review {
namespace {

constexpr const char* kPageHead = R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
)";

constexpr const char* kPlotStyle = R"(
.plots { display: flex; flex-wrap: wrap; gap: 16px 24px; margin-top: 16px; }
figure { margin: 0; width: 400px; max-width: 100%; overflow-wrap: anywhere; }
figcaption b { display: block; }
figcaption span { margin-right: 14px; }
figcaption span::before { content: ""; display: inline-block; width: 10px; height: 10px; margin-right: 5px; background: var(--ink); }
svg { width: 100%; }
svg text { fill: var(--text); font-size: 11px; }
.grid { stroke: var(--rule); }
.guide { stroke: var(--line); stroke-dasharray: 4 4; }
polyline { fill: none; stroke: var(--ink); stroke-width: 2; }
rect, circle { fill: var(--ink); }
.series0 { --ink: var(--blue); }
.series1 { --ink: var(--orange); }
)";

}  // namespace

ReportWriter::ReportWriter(std::string_view title)
    : html_(fmt::format("{0}<style>{1}{2}</style>\n<title>{3}</title>\n</head>\n<body>\n"
                        "<header><h1>{3}</h1></header>\n<main>\n",
                        kPageHead, kSharedStyle, kPlotStyle, EscapeHtml(title))) {}

void ReportWriter::Heading(std::string_view text) {
  text_ += "\n" + Printable(text) + "\n";
  html_ += "<h2>" + EscapeHtml(text) + "</h2>\n";
}

void ReportWriter::Paragraph(std::string_view text) {
  text_ += Printable(text) + "\n";
  html_ += "<p>" + EscapeHtml(text) + "</p>\n";
}

void ReportWriter::Table(TextTable lines) {
  html_ += "<div class=\"wide\" tabindex=\"0\"><table>\n";
  for (std::vector<std::string>& line : lines) {
    html_ += "<tr>";
    for (std::string& cell : line) {
      html_ += fmt::format("<{0}>{1}</{0}>", &line == lines.data() ? "th" : "td", EscapeHtml(cell));
      cell = Printable(cell);
    }
    html_ += "</tr>\n";
  }
  html_ += "</table></div>\n";
  text_ += AlignColumns(lines, "  ");
}

void ReportWriter::Failures(const std::vector<std::string>& failures) {
  for (const std::string& failure : failures)
    html_ += fmt::format("<p class=\"failure\">{}</p>\n", EscapeHtml(failure));
}

void ReportWriter::Plots(const std::vector<Plot>& plots) {
  html_ += "<div class=\"plots\">\n" + Join(plots, "", DrawPlot) + "</div>\n";
}

Report ReportWriter::Finish(std::string json, std::vector<std::string> failures) const {
  return {text_, html_ + "</main>\n</body>\n</html>\n", std::move(json), std::move(failures)};
}

std::string ShowFigure(double value) {
  if (!std::isfinite(value)) return "n/a";
  const double size = std::abs(value);
  if (size >= 1e12 || (size > 0 && size < 1e-3)) return fmt::format("{:.3e}", value);
  return size < 1000 ? fmt::format("{:.4f}", value) : fmt::format("{:.1f}", value);
}

std::string ShowPercent(double share) {
  if (!std::isfinite(share)) return "n/a";
  return share > 0 && share < 0.0005 ? "<0.1%" : fmt::format("{:.1f}%", 100 * share);
}

std::string ShowWeight(double weight) {
  return weight >= 1e5 && weight < 1e15 ? fmt::format("{:.0f}", weight)
                                        : fmt::format("{:.6g}", weight);
}

std::string JsonNumber(double value) {
  return std::isfinite(value) ? fmt::format("{}", value) : "null";
}

std::string JsonText(std::string_view text) {
  return JsonString(IsUtf8(text) ? std::string(text) : Printable(text));
}

std::string JsonTexts(const std::vector<std::string>& texts) {
  return "[" + Join(texts, ", ", JsonText) + "]";
}

}  // namespace coppice::review
