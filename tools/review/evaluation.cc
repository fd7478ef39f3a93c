#include "tools/review/evaluation.h"

#include <algorithm>
#include <array>

#include "ops/transform/analyzers/state.h"

namespace coppice::review {
namespace {

constexpr std::array<std::string_view, 4> kTaskNames = {"", "binary", "multiclass", "regression"};
constexpr size_t kLabelsNoted = 3;

/// Whether the labels are 0 and 1, or -1 and 1, or one of those alone.
bool AreCoded(const std::set<std::string>& labels) {
  const size_t negatives = std::max(labels.count("0"), labels.count("-1"));
  return labels.size() == negatives + labels.count("1");
}

void RequireTwoClasses(const Evaluation& evaluation) {
  const std::set<std::string>& labels = evaluation.labels;
  const std::string& positive = evaluation.terms.positive;
  if (labels.size() > 2 && evaluation.terms.task == Task::kOpen) Fail("{}", evaluation.first_word);
  Require(labels.size() <= 2, "the model scores two classes, but the labels include {}",
          QuoteNames(labels));
  if (positive.empty()) {
    Require(AreCoded(labels),
            "the graph does not name its classes, and the labels are {}: say which one the score "
            "is for with --positive",
            QuoteNames(labels));
  } else {
    Require(labels.size() - labels.count(positive) <= 1,
            "--positive names {}, but the labels are {}", Quote(positive), QuoteNames(labels));
  }
}

/// For labels that are all numbers.
Task InferTask(const Evaluation& evaluation) {
  const ScoreKind kind = evaluation.terms.score_kind;
  const bool may_be_chances = evaluation.scores.IsWithinUnit() && kind != ScoreKind::kNoProbability;
  if (AreCoded(evaluation.labels)) {
    Require(may_be_chances,
            "the labels are like two classes, but {} is not a probability: say which is meant, "
            "--task binary or --task regression",
            Quote(evaluation.terms.score));
    return Task::kBinary;
  }
  const bool may_be_classes = evaluation.labels.size() <= 2 || kind == ScoreKind::kProbability;
  Require(!may_be_chances || !may_be_classes || evaluation.numeric_labels.IsWithinUnit(),
          "{} is like a probability, but the labels include {}: name the class that it is for "
          "with --positive, or add --task regression",
          Quote(evaluation.terms.score), QuoteNames(evaluation.labels));
  return Task::kRegression;
}

void SaveTerms(const ModelTerms& terms, StateWriter& state) {
  for (const std::string* text : {&terms.identity, &terms.score, &terms.by, &terms.positive})
    state.Text(*text);
  state.Count(static_cast<size_t>(terms.task));
  state.Count(static_cast<size_t>(terms.score_kind));
  state.Count(terms.classes.size());
  for (const std::string& label : terms.classes) state.Text(label);
}

ModelTerms LoadTerms(StateReader& state) {
  ModelTerms terms;
  for (std::string* text : {&terms.identity, &terms.score, &terms.by, &terms.positive})
    *text = state.Text();
  terms.task = static_cast<Task>(state.Count(static_cast<int>(Task::kRegression)));
  terms.score_kind =
      static_cast<ScoreKind>(state.Count(static_cast<int>(ScoreKind::kNoProbability)));
  terms.classes.resize(state.Count(kMostClasses));
  for (std::string& label : terms.classes) label = state.Text();
  return terms;
}

}  // namespace

Task ParseTask(std::string_view name) {
  const auto* found = std::ranges::find(kTaskNames, name);
  Require(found != kTaskNames.end(), "the task is binary, multiclass or regression, not {}",
          Quote(name));
  return static_cast<Task>(found - kTaskNames.begin());
}

std::string_view NameOf(Task task) { return kTaskNames[static_cast<size_t>(task)]; }

void Extent::Include(double value) { Include(Extent{value, value}); }

void Extent::Include(const Extent& other) {
  low = std::min(low, other.low);
  high = std::max(high, other.high);
}

Tally& Evaluation::Group(const std::string& value) {
  Tally& tally = groups[value];
  if (std::ssize(groups) > kMostGroups) {
    Fail(ErrorCode::kLimit, "--by takes at most {} groups, and the column {} has more", kMostGroups,
         Quote(terms.by));
  }
  return tally;
}

void Evaluation::NoteLabel(const std::string& label) {
  if (labels.size() < kLabelsNoted) labels.insert(label);
}

void Evaluation::Merge(const Evaluation& other) {
  // A shard with no rows has not seen how many scores there are.
  const auto has_begun = [](const Evaluation& each) { return each.all.rows > 0; };
  Require(terms.identity == other.terms.identity &&
              (terms == other.terms || !has_begun(*this) || !has_begun(other)),
          "the states are of different graphs, or of different options");
  AddCount(rows_without_label, other.rows_without_label);
  if (!has_begun(other)) return;
  if (!has_begun(*this)) {
    terms = other.terms;
    confusion.assign(other.confusion.size(), 0);
  }
  all.Merge(other.all);
  for (const auto& [value, tally] : other.groups) Group(value).Merge(tally);
  for (size_t i = 0; i < confusion.size(); ++i) confusion[i] += other.confusion[i];
  scores.Include(other.scores);
  numeric_labels.Include(other.numeric_labels);
  for (const std::string& label : other.labels) NoteLabel(label);
  if (first_word.empty()) first_word = other.first_word;
}

std::string SaveEvaluation(const Evaluation& evaluation) {
  StateWriter state;
  SaveTerms(evaluation.terms, state);
  state.Count(evaluation.rows_without_label);
  evaluation.all.Save(state);
  state.Count(evaluation.groups.size());
  for (const auto& [value, tally] : evaluation.groups) {
    state.Text(value);
    tally.Save(state);
  }
  state.Count(evaluation.confusion.size());
  for (const double weight : evaluation.confusion) state.Number(weight);
  for (const Extent& extent : {evaluation.scores, evaluation.numeric_labels}) {
    state.Number(extent.low);
    state.Number(extent.high);
  }
  state.Count(evaluation.labels.size());
  for (const std::string& label : evaluation.labels) state.Text(label);
  state.Text(evaluation.first_word);
  return state.Finish(kEvaluationKind);
}

Evaluation LoadEvaluation(StateReader state) {
  state.RequireKind(kEvaluationKind);
  Evaluation evaluation;
  evaluation.terms = LoadTerms(state);
  evaluation.rows_without_label = state.Count();
  evaluation.all.Load(state);
  for (int64_t left = state.Count(kMostGroups); left > 0; --left)
    evaluation.Group(state.Text()).Load(state);
  const int64_t cells = state.Count();
  const int64_t classes =
      evaluation.terms.task == Task::kMulticlass ? std::ssize(evaluation.terms.classes) : 0;
  transform::RequireIntact(cells == classes * classes || (cells == 0 && evaluation.all.rows == 0));
  for (int64_t i = 0; i < cells; ++i) evaluation.confusion.push_back(state.Weight());
  for (Extent* extent : {&evaluation.scores, &evaluation.numeric_labels})
    *extent = {state.Number(), state.Number()};
  for (int64_t left = state.Count(kLabelsNoted); left > 0; --left)
    evaluation.labels.insert(state.Text());
  evaluation.first_word = state.Text();
  state.RequireEnd();
  return evaluation;
}

Task SettleTask(const Evaluation& evaluation) {
  Require(evaluation.all.rows > 0, "there are no rows {}to evaluate",
          evaluation.rows_without_label > 0 ? "with a label " : "");
  Require(evaluation.all.weight > 0, "every row with a label has the weight 0");
  const Task task = evaluation.terms.task;
  if (task == Task::kMulticlass || task == Task::kRegression) return task;
  if (task == Task::kOpen && evaluation.first_word.empty()) return InferTask(evaluation);
  if (evaluation.terms.classes.empty()) RequireTwoClasses(evaluation);
  return Task::kBinary;
}

}  // namespace coppice::review
