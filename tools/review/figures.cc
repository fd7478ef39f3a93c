#include "tools/review/figures.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "runtime/fail.h"
#include "runtime/values/text.h"
#include "tools/review/kept_column.h"

namespace coppice::review {
namespace {

constexpr std::array<std::string_view, 10> kFigureNames = {
    "auc", "average_precision", "ks", "log_loss", "brier", "accuracy", "rmse", "mae", "r2", "rows"};

/// As scikit-learn has it, also for labels that are all the same.
double RSquared(const Tally& tally) {
  if (tally.rows < 2 || tally.weight == 0) return std::nan("");
  if (tally.label_spread == 0) return tally.squared_error == 0 ? 1 : 0;
  return 1 - tally.squared_error / tally.label_spread;
}

Figures FiguresOf(const Tally& tally, const Assessment& whole, std::string group) {
  Figures figures = {std::move(group), tally.rows, tally.weight};
  if (whole.task == Task::kRegression) {
    figures.list = {{"rmse", std::sqrt(tally.squared_error / tally.weight)},
                    {"mae", tally.absolute_error / tally.weight},
                    {"r2", RSquared(tally)}};
    return figures;
  }
  const auto if_probable = [&](double sum) {
    return whole.has_probabilities ? sum / tally.weight : std::nan("");
  };
  const Figure log_loss = {"log_loss", if_probable(tally.log_loss)};
  const Figure accuracy = {
      "accuracy", (whole.has_probabilities ? tally.correct : tally.correct_by_sign) / tally.weight};
  if (whole.task == Task::kMulticlass) {
    figures.list = {log_loss, accuracy};
    return figures;
  }
  figures.ranks = FiguresOfRanks(tally.ranking);
  figures.list = {{"auc", figures.ranks.auc},
                  {"average_precision", figures.ranks.average_precision},
                  {"ks", figures.ranks.ks},
                  log_loss,
                  {"brier", if_probable(tally.brier)},
                  accuracy};
  return figures;
}

}  // namespace

Assessment Assess(std::string name, const Evaluation& evaluation) {
  const std::string& score = evaluation.terms.score;
  Assessment assessment = {.name = std::move(name),
                           .task = SettleTask(evaluation),
                           .terms = evaluation.terms,
                           .has_probabilities = evaluation.scores.IsWithinUnit() &&
                                                score != "margin" && score != "logits",
                           .rows_without_label = evaluation.rows_without_label,
                           .confusion = evaluation.confusion};
  if (assessment.terms.positive.empty()) assessment.terms.positive = "1";
  assessment.all = FiguresOf(evaluation.all, assessment, "");
  // Numbers, then words, then the rows with no value.
  std::set<std::tuple<bool, double, std::string>> order;
  for (const auto& [value, tally] : evaluation.groups)
    order.emplace(value.empty(), NumberOfText(value).value_or(HUGE_VAL), value);
  for (const auto& [is_missing, number, value] : order)
    assessment.groups.push_back(FiguresOf(evaluation.groups.at(value), assessment, value));
  return assessment;
}

Requirement::Requirement(std::string_view text) {
  const size_t start = std::min(text.find_first_of("<>"), text.size());
  relation_ = text.substr(start, text.substr(start).find('=') == 1 ? 2 : 1);
  const std::optional<double> bound = NumberOfText(text.substr(start + relation_.size()));
  Require(bound.has_value(), "a requirement is like 'auc>=0.72', with <, <=, > or >=, but got {}",
          Quote(text));
  bound_ = *bound;
  figure_ = Lowercase(TrimSpace(text.substr(0, start)));
  Require(std::ranges::count(kFigureNames, figure_) > 0, "there is no figure {}; there are {}",
          Quote(figure_), QuoteNames(kFigureNames));
}

std::string Requirement::Failure(const Assessment& assessment) const {
  std::vector<Figure> figures = assessment.all.list;
  figures.push_back({"rows", static_cast<double>(assessment.all.rows)});
  const std::string failed = fmt::format("{}{}{} does not hold: ", figure_, relation_, bound_);
  const auto found = std::ranges::find(figures, figure_, &Figure::name);
  if (found == figures.end())
    return failed + fmt::format("a {} model has no {}", NameOf(assessment.task), figure_);
  const double value = found->value;
  if (!std::isfinite(value)) return failed + "these rows give no " + figure_;
  const bool holds =
      value == bound_ ? relation_.ends_with('=') : (value > bound_) == relation_.starts_with('>');
  return holds ? "" : failed + fmt::format("it is {}", value);
}

}  // namespace coppice::review
