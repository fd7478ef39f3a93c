#include "tools/review/surveyor.h"

#include <algorithm>
#include <cmath>

#include "runtime/fail.h"
#include "runtime/table/batches.h"
#include "runtime/table/examples.h"
#include "runtime/values/elements.h"
#include "tools/review/kept_column.h"

namespace coppice::review {
namespace {

void CountElement(ColumnCounter& counter, const Tensor& values, int64_t position, double weight) {
  if (values.dtype() != DType::kString)
    return counter.AddNumber(NumberAt(values, position), weight);
  counter.AddLabel(values.values<std::string_view>()[position], weight);
}

/// A category that is written as a number. In a matrix, that is its place among `codes`.
void CountCategory(ColumnCounter& counter, double number, std::span<const std::string> codes,
                   double weight) {
  if (std::isnan(number)) return counter.AddNumber(number, weight);
  const bool is_code =
      number >= 0 && number < static_cast<double>(codes.size()) && number == std::floor(number);
  const std::string label =
      is_code ? codes[static_cast<size_t>(number)] : fmt::format("{}", number);
  counter.AddLabel(label, weight);
}

}  // namespace

Surveyor::Surveyor(const Session& session, ScoreOptions options)
    : weight_(options.weight),
      features_(FeaturesOf(session.graph())),
      classes_(ClassLabels(session.graph())) {
  const Graph& graph = session.graph();
  if (const std::optional<Survey> stored = StoredBaseline(graph);
      stored && options.signature.empty()) {
    options.signature = stored->signature;
    if (options.score.empty()) options.score = stored->score;
  }
  needs_ = NeedsOf(session, options);
  totals_ = {
      fmt::format("{} {} {} {}", Fingerprint(graph), needs_.signature, needs_.outputs[0], weight_),
      needs_.signature, needs_.outputs[0]};
  std::vector<InputColumn> parsed;
  for (const ExampleFeature& feature :
       FindExampleFeatures(session, graph.FindSignature(needs_.signature)))
    parsed.push_back(feature.column);
  if (!parsed.empty()) examples_.emplace(parsed);
}

void Surveyor::AddLists(const std::string& name, const Value& lists, Weights weights) {
  ColumnCounter& counter = counters_.Of(name, false);
  const auto first_element = [&](int64_t item) {
    for (const Tensor& splits : lists.structure) item = splits.values<int64_t>()[item];
    return item * lists.tensor.shape().From(1).elements();
  };
  for (int64_t row = 0; row < std::ssize(weights); ++row) {
    const int64_t begin = first_element(row);
    const int64_t end = first_element(row + 1);
    if (begin == end) counter.AddNumber(std::nan(""), weights[row]);
    for (int64_t i = begin; i < end; ++i) CountElement(counter, lists.tensor, i, weights[row]);
  }
}

void Surveyor::AddInput(const std::string& name, const Value& value, bool is_alone,
                        Weights weights) {
  const int64_t rows = std::ssize(weights);
  // Such as a setting, which is the same for all rows.
  if (const Shape shape = value.Type().shape; shape.rank() == 0 || shape[0] != rows) return;
  if (value.layout != Layout::kDense)
    return AddLists(name, value.layout == Layout::kSparse ? AsRagged(value) : value, weights);
  const Tensor& values = value.tensor;
  const int64_t width = values.size() / rows;
  const auto own = std::ranges::find(features_, name, &FeatureInfo::name);
  const bool is_matrix = is_alone && own == features_.end() && width == std::ssize(features_);
  for (int64_t k = 0; k < width; ++k) {
    const FeatureInfo feature = is_matrix   ? features_[k]
                                : width > 1 ? FeatureInfo{fmt::format("{}_{}", name, k)}
                                : own != features_.end() ? *own
                                                         : FeatureInfo{name};
    ColumnCounter& counter = counters_.Of(feature.name, false);
    const bool is_text = values.dtype() == DType::kString;
    const auto codes = std::span(feature.labels).first(is_matrix ? feature.labels.size() : 0);
    for (int64_t row = 0; row < rows; ++row) {
      const int64_t position = row * width + k;
      // A matrix of text holds a model's numbers beside its words.
      const std::optional<double> number =
          is_text && width > 1 ? NumberOfText(values.values<std::string_view>()[position])
                               : std::nullopt;
      if (number) {
        counter.AddNumber(*number, weights[row]);
      } else if (!is_text && !feature.labels.empty()) {
        CountCategory(counter, NumberAt(values, position), codes, weights[row]);
      } else {
        CountElement(counter, values, position, weights[row]);
      }
    }
  }
}

void Surveyor::AddScores(const Tensor& scores, Weights weights) {
  const int64_t width = scores.size() / std::ssize(weights);
  for (int64_t k = 0; k < width; ++k) {
    const std::string which = std::ssize(classes_) == width ? classes_[k] : std::to_string(k);
    ColumnCounter& counter =
        counters_.Of(width == 1 ? totals_.score : totals_.score + "_" + which, true);
    for (int64_t row = 0; row < std::ssize(weights); ++row)
      CountElement(counter, scores, row * width + k, weights[row]);
  }
}

void Surveyor::Add(const Batch& batch, std::span<const Value> outputs, const CellFormat& format) {
  const BatchPlace place = {batch, CountRows(batch, outputs[0], totals_.score), format};
  if (place.rows == 0) return;
  const std::vector<double> weights = WeightsOf(weight_, place);
  const NamedValues inputs =
      examples_ ? examples_->Parse(batch.values.begin()->second.tensor) : batch.values;
  for (const auto& [name, value] : inputs) AddInput(name, value, inputs.size() == 1, weights);
  AddScores(outputs[0].tensor, weights);
  totals_.rows += place.rows;
}

Survey Surveyor::Finish() const {
  Survey survey = totals_;
  survey.columns = counters_.Finish();
  return survey;
}

}  // namespace coppice::review
