#include "tools/review/evaluator.h"

#include <algorithm>
#include <cmath>

#include "coppice/compose.h"
#include "runtime/fail.h"
#include "runtime/graph/signatures.h"
#include "runtime/table/name_index.h"
#include "runtime/values/elements.h"
#include "runtime/values/text.h"

namespace coppice::review {
namespace {

/// The node that makes an output, but for changes of its shape or type. Null if there is none.
const Node* MakerOf(const Graph& graph, const Signature& signature, std::string_view name) {
  const SignatureOutput* output = FindOutputNamed(graph, signature, name);
  if (output == nullptr) return nullptr;
  const Node* node = &graph.nodes[output->tensor.node];
  while (node->op == "Identity" || node->op == "Cast" || node->op == "Reshape")
    node = &graph.nodes[node->inputs.at(0).node];
  return node;
}

/// Whether `prediction` only repeats `label`, as for a classifier that has no probabilities.
bool PredictsClass(const Graph& graph, const Signature& signature) {
  const Node* prediction = MakerOf(graph, signature, "prediction");
  const Node* label = MakerOf(graph, signature, "label");
  return prediction != nullptr && label != nullptr && prediction->op == "GatherV2" &&
         label->op == "GatherV2" && prediction->inputs.at(1) == label->inputs.at(1);
}

ScoreKind KindOfScore(const Graph& graph, const Signature& signature, const std::string& score) {
  const Node* maker = MakerOf(graph, signature, score);
  if (maker != nullptr && (maker->op == "Sigmoid" || maker->op == "Softmax"))
    return ScoreKind::kProbability;
  // An imported forest's link is in plain sight, and an Estimator's regressor has this name.
  return FindOutputNamed(graph, signature, "margin") != nullptr || score == "predictions"
             ? ScoreKind::kNoProbability
             : ScoreKind::kUnknown;
}

/// One text for all spellings of a number, and of true and false.
std::string Canonical(const std::string& text, std::optional<double> number) {
  return number ? fmt::format("{}", *number + 0.0) : std::string(TrimSpace(text));
}

}  // namespace

Evaluator::Evaluator(const Session& session, const ScoreOptions& scoring,
                     const LabelOptions& options)
    : needs_(NeedsOf(session, scoring)), label_(options.label), weight_(scoring.weight) {
  const Graph& graph = session.graph();
  const Signature& signature = graph.FindSignature(needs_.signature);
  if (scoring.score.empty() && PredictsClass(graph, signature)) needs_.outputs[0] = "margin";
  const std::string score = needs_.outputs[0];
  if (!options.by.empty()) needs_.kept.push_back(options.by);
  needs_.kept.push_back(label_);
  needs_.row_labels.push_back(label_);

  ModelTerms& terms = result_.terms;
  terms = {.identity = fmt::format("{} {} {} {} {} {} {} {} {}", Fingerprint(graph), signature.name,
                                   score, label_, weight_, options.by, NameOf(options.task),
                                   options.positive, QuoteNames(options.classes)),
           .score = score,
           .by = options.by,
           .task = options.task,
           .score_kind = KindOfScore(graph, signature, score),
           .positive = options.positive};
  if (options.task == Task::kRegression) return;
  terms.classes = options.classes.empty() ? ClassLabels(graph) : options.classes;
  if (std::ssize(terms.classes) > kMostClasses)
    Fail(ErrorCode::kLimit, "at most {} classes can be evaluated", kMostClasses);
  // An Estimator lists its classes in an output.
  const char* listed = score == "scores" ? "classes" : "all_classes";
  if (terms.classes.empty() && FindOutputNamed(graph, signature, listed) != nullptr)
    needs_.outputs.emplace_back(listed);
}

void Evaluator::Begin(std::span<const Value> outputs) {
  ModelTerms& terms = result_.terms;
  const Tensor& scores = outputs[0].tensor;
  width_ = scores.size() / scores.dim(0);
  Require(scores.dtype() != DType::kString && width_ > 0,
          "the output {} is {}, which is no score; name another with --score", Quote(terms.score),
          outputs[0].Type());
  if (width_ > kMostClasses)
    Fail(ErrorCode::kLimit, "at most {} classes can be evaluated", kMostClasses);
  if (terms.task == Task::kRegression && width_ > 1)
    Fail(ErrorCode::kUnsupported, "{} has {} values for each row, and a regression needs one",
         Quote(terms.score), width_);
  Require(width_ <= 2 || (terms.task != Task::kBinary && terms.positive.empty()),
          "{} scores {} classes, and not two", Quote(terms.score), width_);
  const int64_t class_count = std::max<int64_t>(width_, 2);
  if (outputs.size() > 1 && outputs[1].tensor.size() == scores.dim(0) * class_count) {
    for (int64_t k = 0; k < class_count; ++k) terms.classes.push_back(TextAt(outputs[1].tensor, k));
  }
  const bool has_classes = !terms.classes.empty() || !terms.positive.empty() ||
                           terms.score == "probabilities" || terms.score == "logistic";
  Require(terms.task != Task::kOpen || has_classes || width_ == 1 ||
              terms.score_kind != ScoreKind::kNoProbability,
          "{} has {} values for each row, which are not probabilities; if they are the margins of "
          "classes, add --task multiclass",
          Quote(terms.score), width_);
  if (terms.task == Task::kOpen && (has_classes || width_ > 1))
    terms.task = width_ > 2 ? Task::kMulticlass : Task::kBinary;
  if (terms.task == Task::kMulticlass) {
    Require(width_ > 1, "{} is one score, and not one for each class", Quote(terms.score));
    const bool has_names = !terms.classes.empty();
    for (int64_t k = 0; !has_names && k < width_; ++k) terms.classes.push_back(std::to_string(k));
  }
  Require(terms.classes.empty() || std::ssize(terms.classes) == class_count,
          "there are {} classes, but {} has {} for each row; name another output with --score",
          terms.classes.size(), Quote(terms.score), width_);
  if (terms.task == Task::kMulticlass) result_.confusion.assign(width_ * width_, 0);
  IndexClasses();
}

void Evaluator::IndexClasses() {
  ModelTerms& terms = result_.terms;
  const std::optional<double> number = NumberOfText(terms.positive);
  // Classes that are only numbered leave it to --positive to name the second.
  const bool are_numbered = terms.classes == std::vector<std::string>{"0", "1"};
  if (terms.task == Task::kBinary && are_numbered && !terms.positive.empty() && !number)
    terms.classes.clear();
  for (size_t k = 0; k < terms.classes.size(); ++k) {
    Require(class_of_text_.emplace(terms.classes[k], k).second, "the class {} is named twice",
            Quote(terms.classes[k]));
    if (const auto number = NumberOfText(terms.classes[k])) class_of_number_.emplace(*number, k);
  }
  if (terms.classes.empty()) {
    terms.positive = Canonical(terms.positive, number);
  } else if (terms.task == Task::kBinary) {
    const auto found = terms.positive.empty() ? 1 : FindClass(terms.positive, number);
    Require(found.has_value(), "--positive names {}, but the classes are {}", Quote(terms.positive),
            QuoteNames(terms.classes));
    positive_ = *found;
    terms.positive = terms.classes[positive_];
  }
}

std::optional<size_t> Evaluator::FindClass(const std::string& text,
                                           std::optional<double> number) const {
  auto named = class_of_text_.find(text);
  if (named == class_of_text_.end()) named = class_of_text_.find(std::string(TrimSpace(text)));
  if (named != class_of_text_.end()) return named->second;
  if (!number || std::isnan(*number) || !class_of_number_.contains(*number)) return std::nullopt;
  return class_of_number_.at(*number);
}

std::optional<Evaluator::Label> Evaluator::ReadLabel(KeptColumn& labels, int64_t row) {
  const ModelTerms& terms = result_.terms;
  const std::optional<double> number = labels.Number(row);
  const bool is_missing = number && std::isnan(*number);
  if (!terms.classes.empty()) {
    // A class may be called NA.
    const std::string text = labels.Text(row);
    if (const auto index = FindClass(text, number); index && !text.empty()) return Label{index};
    if (is_missing || text.empty()) return std::nullopt;
    labels.Refuse(row, fmt::format("{} is not one of the classes {}; if those go by other names "
                                   "here, give them in order with --classes",
                                   Quote(text), ListNames(terms.classes)));
  }
  if (is_missing) return std::nullopt;
  if (number && std::isinf(*number)) labels.Refuse(row, "the label is not finite");
  if (number) result_.numeric_labels.Include(*number);
  if (!number && result_.first_word.empty()) result_.first_word = labels.ExplainWord(row);
  if (!number && terms.task == Task::kRegression) Fail("{}", result_.first_word);
  // Past two distinct labels, there are no two classes to rank.
  if (terms.task == Task::kRegression || result_.labels.size() > 2) return Label{{}, number};
  const std::string text = Canonical(number ? "" : labels.Text(row), number);
  result_.NoteLabel(text);
  const bool is_positive = terms.positive.empty() ? text == "1" : text == terms.positive;
  return Label{is_positive ? 1 : 0, number};
}

void Evaluator::AddRow(const Label& label, std::span<const double> scores, double weight,
                       Tally& tally) const {
  tally.AddRow(weight);
  if (label.number) tally.AddNumber(*label.number, scores[0], weight);
  if (!label.index) return;
  const size_t index = *label.index;
  const bool is_alone = scores.size() == 1;
  const auto chance = [&](size_t k) {
    return !is_alone ? scores[k] : k == 1 ? scores[0] : 1 - scores[0];
  };
  const size_t likeliest =
      is_alone ? (scores[0] > 0.5 ? 1 : 0) : std::ranges::max_element(scores) - scores.begin();
  tally.AddChance(chance(index), likeliest == index, weight);
  const size_t by_sign = is_alone ? (scores[0] > 0 ? 1 : 0) : likeliest;
  if (by_sign == index) tally.correct_by_sign += weight;
  if (result_.terms.task == Task::kMulticlass) return;
  const bool is_positive = index == positive_;
  tally.ranking.Add({chance(positive_), is_positive ? 0 : weight, is_positive ? weight : 0});
}

void Evaluator::Add(const Batch& batch, std::span<const Value> outputs, const CellFormat& format) {
  const ModelTerms& terms = result_.terms;
  const BatchPlace place = {batch, CountRows(batch, outputs[0], terms.score), format};
  if (place.rows == 0) return;
  if (width_ == 0) Begin(outputs);
  const Tensor& all_scores = outputs[0].tensor;
  Require(all_scores.size() == place.rows * width_, "the rows of {} differ in their length",
          Quote(terms.score));
  const std::vector<double> weights = WeightsOf(weight_, place);
  KeptColumn labels(batch.kept.back(), label_, place);
  std::optional<KeptColumn> groups;
  if (!terms.by.empty()) groups.emplace(batch.kept[batch.kept.size() - 2], terms.by, place);

  std::vector<double> scores(width_);
  for (int64_t row = 0; row < place.rows; ++row) {
    const std::optional<Label> label = ReadLabel(labels, row);
    if (!label) {
      ++result_.rows_without_label;
      continue;
    }
    for (int64_t k = 0; k < width_; ++k) {
      scores[k] = NumberAt(all_scores, row * width_ + k);
      if (!std::isfinite(scores[k]))
        Fail("{}: the model's {} is {}", place.Of(row), Quote(terms.score), scores[k]);
      result_.scores.Include(scores[k]);
    }
    AddRow(*label, scores, weights[row], result_.all);
    if (groups) AddRow(*label, scores, weights[row], result_.Group(groups->Text(row)));
    if (terms.task != Task::kMulticlass) continue;
    const int64_t likeliest = std::ranges::max_element(scores) - scores.begin();
    result_.confusion[*label->index * width_ + likeliest] += weights[row];
  }
}

}  // namespace coppice::review
