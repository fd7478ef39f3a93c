#include <array>
#include <cmath>

#include "runtime/fail.h"
#include "runtime/values/text.h"
#include "tools/review/reports.h"

namespace coppice::review {
namespace {

constexpr std::array kPercentiles = {5, 25, 50, 75, 95};

std::string TitleOf(const ColumnDrift& column) {
  return column.after.name + (column.after.is_score ? " (score)" : "");
}

std::string SideAsJson(const ColumnSurvey& side) {
  constexpr size_t kLabelsListed = 10;
  std::string json = R"({"missing": )" + JsonNumber(side.missing / side.weight);
  if (!side.numbers.empty()) {
    const auto member = [&](int percent) {
      return fmt::format(R"("{}": {})", percent / 100.0, Percentile(side, percent));
    };
    json += R"(, "quantiles": {)" + Join(kPercentiles, ", ", member) + "}";
  }
  if (side.labelled > 0) {
    const auto item = [&](const std::pair<std::string, double>& label) {
      return fmt::format(R"({{"label": {}, "share": {}}})", JsonText(label.first),
                         JsonNumber(label.second / side.weight));
    };
    json += R"(, "commonest": [)" + Join(CommonestLabels(side, kLabelsListed), ", ", item) + "]";
  }
  return json + "}";
}

std::string ColumnAsJson(const ColumnDrift& column) {
  const auto item = [](const DriftBin& bin) {
    return fmt::format(R"({{"bin": {}, "before": {}, "after": {}}})", JsonText(bin.name),
                       JsonNumber(bin.before), JsonNumber(bin.after));
  };
  return fmt::format(R"(
    {{"name": {}, "is_score": {}, "psi": {}, "missing": {}, "unseen": {},
     "before": {},
     "after": {},
     "bins": [{}]}})",
                     JsonText(column.after.name), column.after.is_score, JsonNumber(column.psi),
                     JsonNumber(column.after.missing / column.after.weight),
                     JsonNumber(column.unseen), SideAsJson(column.before), SideAsJson(column.after),
                     Join(column.bins, ", ", item));
}

/// The percentiles of a column that is mostly numbers, or else its commonest labels.
std::string DescribeValues(const ColumnSurvey& side) {
  constexpr size_t kLabelsShown = 3;
  if (!side.numbers.empty() && 2 * side.labelled < side.weight - side.missing) {
    return Join(kPercentiles, " / ", [&](int percent) {
      const float value = Percentile(side, percent);
      return std::abs(value) >= 1e4 ? fmt::format("{:.7g}", std::round(value))
                                    : fmt::format("{:.4g}", value);
    });
  }
  if (side.labels.empty()) return side.labelled > 0 ? "no common label" : "no values";
  return Join(CommonestLabels(side, kLabelsShown), ", ", [&](const auto& label) {
    return Quote(label.first) + " " + ShowPercent(label.second / side.weight);
  });
}

TextTable DriftTable(const Drift& drift) {
  TextTable lines = {{"column", "psi", "", "missing", "unseen",
                      "5 / 25 / 50 / 75 / 95%, or the commonest labels"}};
  for (const ColumnDrift& column : drift.columns) {
    const ColumnSurvey& before = column.before;
    const ColumnSurvey& after = column.after;
    lines.push_back({TitleOf(column), fmt::format("{:.4f}", column.psi), "before",
                     ShowPercent(before.missing / before.weight), "", DescribeValues(before)});
    lines.push_back({"", "", "after", ShowPercent(after.missing / after.weight),
                     after.labelled > 0 ? ShowPercent(column.unseen) : "", DescribeValues(after)});
  }
  return lines;
}

Plot HistogramsOf(const ColumnDrift& column) {
  Plot plot = {.title = fmt::format("{}: PSI {:.4f}", TitleOf(column), column.psi),
               .y_title = "% of rows",
               .series = {{"before"}, {"after"}}};
  for (const DriftBin& bin : column.bins) {
    plot.bars.push_back(bin.name);
    plot.series[0].y.push_back(100 * bin.before);
    plot.series[1].y.push_back(100 * bin.after);
  }
  return plot;
}

}  // namespace

Report ReportDrift(const std::string& title, const Drift& drift, std::optional<double> max_psi) {
  Require(max_psi.value_or(0) >= 0, "the largest PSI must be a number from 0 up");
  std::vector<std::string> failures;
  std::vector<Plot> plots;
  for (const ColumnDrift& column : drift.columns) {
    plots.push_back(HistogramsOf(column));
    if (!max_psi || column.psi <= *max_psi) continue;
    failures.push_back(fmt::format("the {} {} has drifted: its PSI is {:.4g}, past {}",
                                   column.after.is_score ? "score" : "column",
                                   Quote(column.after.name), column.psi, *max_psi));
  }
  ReportWriter writer(title);
  writer.Failures(failures);
  writer.Paragraph(fmt::format("{} rows against a baseline of {}, worst first", drift.rows,
                               drift.baseline_rows));
  // The mean PSI of two samples of one population, over ten bins.
  const double chance =
      9 / static_cast<double>(drift.rows) + 9 / static_cast<double>(drift.baseline_rows);
  if (chance >= 0.05)
    writer.Paragraph(fmt::format("With so few rows, chance alone gives about {:.2f}", chance));
  writer.Table(DriftTable(drift));
  writer.Plots(plots);
  const std::string json = fmt::format(R"({{
  "rows": {}, "baseline_rows": {},
  "columns": [{}
  ],
  "failures": {}
}}
)",
                                       drift.rows, drift.baseline_rows,
                                       Join(drift.columns, ",", ColumnAsJson), JsonTexts(failures));
  return writer.Finish(json, failures);
}

}  // namespace coppice::review
