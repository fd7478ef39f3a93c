#include <cmath>

#include "runtime/fail.h"
#include "runtime/values/text.h"
#include "tools/review/reports.h"

namespace coppice::review {
namespace {

using Models = std::span<const Assessment>;

std::string FiguresAsJson(const Figures& figures) {
  std::string json =
      fmt::format(R"("rows": {}, "weight": {})", figures.rows, JsonNumber(figures.weight));
  for (const Figure& figure : figures.list)
    json += fmt::format(R"(, "{}": {})", figure.name, JsonNumber(figure.value));
  return json;
}

/// The members of an object, each line of which starts with `line`.
std::string ModelAsJson(const Assessment& model, const std::string& line) {
  std::string json = line + FiguresAsJson(model.all);
  json += fmt::format(R"(,{}"rows_without_label": {}, "task": "{}", "score": {})", line,
                      model.rows_without_label, NameOf(model.task), JsonText(model.terms.score));
  const auto add_list = [&](const char* key, const std::vector<std::string>& items) {
    const auto on_a_line = [&](const std::string& item) { return line + "  " + item; };
    json += fmt::format(R"(,{0}"{1}": [{2}{0}])", line, key, Join(items, ",", on_a_line));
  };
  std::vector<std::string> items;
  if (model.task == Task::kBinary) {
    json += R"(, "positive": )" + JsonText(model.terms.positive);
    for (const Decile& decile : model.all.ranks.deciles) {
      items.push_back(fmt::format(
          R"({{"decile": {}, "weight": {}, "mean_score": {}, "rate": {}, "lift": {}, "gain": {}}})",
          items.size() + 1, JsonNumber(decile.weight), JsonNumber(decile.mean_score),
          JsonNumber(decile.rate), JsonNumber(decile.lift), JsonNumber(decile.gain)));
    }
    add_list("deciles", items);
  } else if (model.task == Task::kMulticlass) {
    json += R"(, "classes": )" + JsonTexts(model.terms.classes);
    const size_t count = model.terms.classes.size();
    for (size_t k = 0; k < count; ++k) {
      const auto row = std::span(model.confusion).subspan(k * count, count);
      items.push_back("[" + Join(row, ", ", JsonNumber) + "]");
    }
    add_list("confusion_matrix", items);
  }
  if (model.terms.by.empty()) return json;
  items.clear();
  for (const Figures& group : model.groups) {
    items.push_back(fmt::format(R"({{"group": {}, {}}})",
                                group.group.empty() ? "null" : JsonText(group.group),
                                FiguresAsJson(group)));
  }
  add_list("groups", items);
  return json;
}

std::string DescribeModel(const Assessment& model) {
  std::string text = fmt::format("{}: {} rows", model.name, model.all.rows);
  if (model.rows_without_label > 0)
    text += fmt::format(", without {} that have no label", model.rows_without_label);
  const std::string score = Quote(model.terms.score);
  if (model.task == Task::kRegression) return text + "; a regression, scored by " + score;
  const char* kind = model.has_probabilities ? "probability" : "margin";
  if (model.task == Task::kMulticlass) {
    return text + fmt::format("; {} classes, and {} has a {} for each", model.terms.classes.size(),
                              score, kind);
  }
  text += fmt::format("; two classes, and {} gives the {} of {}", score, kind,
                      Quote(model.terms.positive));
  return std::isnan(model.all.ranks.auc) ? text + "; the rows have only one class" : text;
}

TextTable FigureTable(Models models) {
  TextTable lines = {{"figure", "value"}};
  if (models.size() == 2) lines = {{"figure", models[0].name, models[1].name, "change"}};
  for (size_t i = 0; i < models[0].all.list.size(); ++i) {
    const Figure& figure = models[0].all.list[i];
    lines.push_back({std::string(figure.name), ShowFigure(figure.value)});
    if (models.size() == 1) continue;
    const double other = models[1].all.list[i].value;
    lines.back().push_back(ShowFigure(other));
    lines.back().push_back((other > figure.value ? "+" : "") + ShowFigure(other - figure.value));
  }
  return lines;
}

TextTable DecileTable(const Assessment& model) {
  const bool is_weighted = model.all.weight != static_cast<double>(model.all.rows);
  TextTable lines = {
      {"decile", is_weighted ? "weight" : "rows", "mean score", "rate", "lift", "gain"}};
  for (const Decile& decile : model.all.ranks.deciles) {
    lines.push_back({std::to_string(lines.size()), ShowWeight(decile.weight),
                     ShowFigure(decile.mean_score), ShowFigure(decile.rate),
                     std::isfinite(decile.lift) ? fmt::format("{:.2f}", decile.lift) : "n/a",
                     ShowPercent(decile.gain)});
  }
  return lines;
}

TextTable ConfusionTable(const Assessment& model) {
  const std::vector<std::string>& classes = model.terms.classes;
  TextTable lines = {{"true \\ predicted"}};
  for (size_t k = 0; k < classes.size(); ++k) {
    lines[0].push_back(classes[k]);
    lines.push_back({classes[k]});
    for (const double weight :
         std::span(model.confusion).subspan(k * classes.size(), classes.size()))
      lines.back().push_back(ShowWeight(weight));
  }
  return lines;
}

TextTable GroupTable(const Assessment& model) {
  TextTable lines = {{model.terms.by, "rows"}};
  for (const Figure& figure : model.all.list) lines[0].emplace_back(figure.name);
  for (const Figures& group : model.groups) {
    lines.push_back({group.group.empty() ? "(missing)" : group.group, std::to_string(group.rows)});
    for (const Figure& figure : group.list) lines.back().push_back(ShowFigure(figure.value));
  }
  return lines;
}

std::vector<Plot> RankPlots(Models models) {
  Plot roc = {"ROC", "false positive rate", "true positive rate"};
  Plot calibration = {"Calibration", "mean score of a decile", "rate of positives"};
  Plot lift = {
      .title = "Lift", .x_title = "decile, highest scores first", .y_title = "lift", .level = 1};
  for (int decile = 1; decile <= 10; ++decile) lift.bars.push_back(std::to_string(decile));
  for (const Assessment& model : models) {
    const RankFigures& ranks = model.all.ranks;
    if (ranks.roc.empty()) continue;
    Series& curve = roc.series.emplace_back(Series{model.name});
    for (const RocPoint& point : ranks.roc) {
      curve.x.push_back(point.false_positive_rate);
      curve.y.push_back(point.true_positive_rate);
    }
    Series& rates = calibration.series.emplace_back(Series{model.name});
    Series& lifts = lift.series.emplace_back(Series{model.name});
    for (const Decile& decile : ranks.deciles) {
      lifts.y.push_back(decile.lift);
      if (!model.has_probabilities) continue;
      rates.x.push_back(decile.mean_score);
      rates.y.push_back(decile.rate);
    }
  }
  if (roc.series.empty()) return {};
  if (!models.front().has_probabilities && !models.back().has_probabilities) return {roc, lift};
  return {roc, calibration, lift};
}

}  // namespace

Report ReportEvaluation(Models models, std::span<const Requirement> requirements) {
  const Assessment& first = models.front();
  Require(first.task == models.back().task, "{} is a {} model, but {} is a {} one", first.name,
          NameOf(first.task), models.back().name, NameOf(models.back().task));
  Require(first.all.rows == models.back().all.rows,
          "the two models were given different rows: {} and {}", first.all.rows,
          models.back().all.rows);
  const auto whose = [&](const Assessment& model) {
    return models.size() == 1 ? "" : model.name + ": ";
  };
  std::vector<std::string> failures;
  for (const Assessment& model : models) {
    for (const Requirement& requirement : requirements) {
      const std::string failure = requirement.Failure(model);
      if (!failure.empty()) failures.push_back(whose(model) + failure);
    }
  }

  ReportWriter writer("Evaluation of " +
                      Join(models, " and ", [](const Assessment& model) { return model.name; }));
  writer.Failures(failures);
  for (const Assessment& model : models) writer.Paragraph(DescribeModel(model));
  writer.Table(FigureTable(models));
  writer.Plots(RankPlots(models));
  for (const Assessment& model : models) {
    if (model.task == Task::kBinary) {
      writer.Heading(whose(model) + "Calibration and lift, highest scores first");
      writer.Table(DecileTable(model));
    } else if (model.task == Task::kMulticlass) {
      writer.Heading(whose(model) + "Confusion matrix");
      writer.Table(ConfusionTable(model));
    }
    if (model.terms.by.empty()) continue;
    writer.Heading(whose(model) + "By " + model.terms.by);
    writer.Table(GroupTable(model));
  }

  std::string json = "{" + ModelAsJson(first, "\n  ");
  if (models.size() == 2)
    json += ",\n  \"challenger\": {" + ModelAsJson(models[1], "\n    ") + "\n  }";
  json += ",\n  \"failures\": " + JsonTexts(failures) + "\n}\n";
  return writer.Finish(json, failures);
}

}  // namespace coppice::review
