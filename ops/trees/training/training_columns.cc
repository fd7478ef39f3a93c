#include "ops/trees/training/training_columns.h"

#include <algorithm>
#include <cmath>

#include "ops/trees/training/column_kinds.h"
#include "runtime/table/column.h"
#include "runtime/values/dispatch.h"

namespace coppice {
namespace {

/// A column of the table and then of the validation rows, as strings or as numbers of type `T`.
template <typename T>
Tensor JoinColumn(const std::string& name, const NamedValues& table,
                  const NamedValues& validation) {
  std::vector<T> numbers;
  std::vector<std::string_view> strings;
  for (const NamedValues* part : {&table, &validation}) {
    if (part->empty()) continue;
    const auto found = part->find(name);
    if (found == part->end())
      Fail("{} no column {}", part == &table ? "there is" : "the validation rows have",
           Quote(name));
    const Tensor& column = found->second.tensor;
    const int64_t rows = part->begin()->second.tensor.size();
    if (found->second.layout != Layout::kDense || column.size() != rows || column.rank() == 0 ||
        column.dim(0) != rows) {
      Fail("the column {} must be a vector of {} values, got {}", Quote(name), rows,
           found->second.Type());
    }
    if (column.dtype() == DType::kFloat32 && std::is_same_v<T, float> && validation.empty())
      return column;
    Dispatch(AllTypes(), column.dtype(), [&]<typename Given>() {
      const std::span<const Given> values = column.values<Given>();
      if constexpr (std::is_same_v<Given, std::string_view>) {
        strings.insert(strings.end(), values.begin(), values.end());
      } else {
        numbers.insert(numbers.end(), values.begin(), values.end());
      }
    });
  }
  if (!numbers.empty() && !strings.empty())
    Fail("the column {} has strings in one table and numbers in the other", Quote(name));
  return strings.empty() ? Tensor::Of(numbers) : Tensor::Of(strings);
}

}  // namespace

TrainingFeatures ReadFeatures(const NamedValues& table, const TrainOptions& options) {
  TrainingFeatures features;
  for (const auto& [name, given] : table) {
    if (name == options.label || name == options.weight ||
        std::ranges::count(options.ignore, name) > 0)
      continue;
    Tensor column = JoinColumn<float>(name, table, options.validation);
    if (HoldsDates(name, column, options)) {
      column = DaysOf(name, column);
      features.dates.insert(name);
    } else if (column.dtype() != DType::kString &&
               std::ranges::count(options.categorical, name) > 0) {
      column =
          Retype({JoinColumn<double>(name, table, options.validation)}, {name, {DType::kString}})
              .value.tensor;
    }
    features.columns[name] = column;
  }
  return features;
}

Tensor ReadLabels(const NamedValues& table, const TrainOptions& options) {
  return JoinColumn<double>(options.label, table, options.validation);
}

std::vector<float> ReadWeights(const NamedValues& table, const TrainOptions& options,
                               int64_t rows) {
  if (options.weight.empty()) return {};
  // Validation rows that have no weights count alike.
  const bool weighs_validation = options.validation.contains(options.weight);
  const Tensor column = JoinColumn<float>(options.weight, table,
                                          weighs_validation ? options.validation : NamedValues());
  Require(column.dtype() == DType::kFloat32, "the weights must be numbers");
  std::vector<float> weights(column.values<float>().begin(), column.values<float>().end());
  weights.resize(rows, 1);
  for (size_t row = 0; row < weights.size(); ++row)
    Require(weights[row] >= 0 && std::isfinite(weights[row]), "row {}: a weight cannot be {}",
            row + 1, weights[row]);
  return weights;
}

}  // namespace coppice
