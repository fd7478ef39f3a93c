#include "tools/review/kept_column.h"

#include <cmath>

#include "runtime/fail.h"
#include "runtime/values/elements.h"

namespace coppice::review {

std::string BatchPlace::Of(int64_t row) const {
  return batch.place_of ? batch.place_of(row) : fmt::format("row {} of a batch", row + 1);
}

KeptColumn::KeptColumn(const Tensor& cells, std::string name, const BatchPlace& place)
    : cells_(cells), name_(std::move(name)), place_(place) {
  Require(cells.size() == place.rows, "the column {} has {} values for {} rows", Quote(name_),
          cells.size(), place.rows);
}

std::string KeptColumn::Text(int64_t row) const {
  if (cells_.dtype() != DType::kString)
    return std::isnan(NumberAt(cells_, row)) ? "" : TextAt(cells_, row);
  const std::string_view cell = cells_.values<std::string_view>()[row];
  return IsGap(cell) || place_.format.IsMissing(cell, DType::kString) ? "" : std::string(cell);
}

std::optional<double> KeptColumn::Number(int64_t row) {
  if (cells_.dtype() != DType::kString) return NumberAt(cells_, row);
  if (!ParseCell(cells_.values<std::string_view>()[row], place_.format, parsed_, 0))
    return std::nullopt;
  return parsed_.item<double>();
}

std::string KeptColumn::Place(int64_t row) const {
  return fmt::format("{}, column {}: ", place_.Of(row), Quote(name_));
}

std::string KeptColumn::ExplainWord(int64_t row) const {
  return Place(row) + ExplainBadCell(Text(row), place_.format, DType::kFloat64);
}

void KeptColumn::Refuse(int64_t row, const std::string& cause) const {
  Fail("{}{}", Place(row), cause);
}

std::vector<double> WeightsOf(const std::string& name, const BatchPlace& place) {
  std::vector<double> weights(place.rows, 1);
  if (name.empty()) return weights;
  KeptColumn column(place.batch.kept.front(), name, place);
  for (int64_t row = 0; row < place.rows; ++row) {
    const std::optional<double> weight = column.Number(row);
    if (!weight) Fail("{}", column.ExplainWord(row));
    if (std::isnan(*weight)) column.Refuse(row, "the weight is missing");
    if (*weight < 0 || *weight > 1e30)
      column.Refuse(row, fmt::format("a weight must be from 0 to 1e30, not {}", *weight));
    weights[row] = *weight;
  }
  return weights;
}

std::optional<double> NumberOfText(std::string_view text) {
  double number = 0;
  Tensor parsed = Tensor::Borrow(DType::kFloat64, {}, &number);
  if (!ParseCell(text, {}, parsed, 0) || std::isnan(number)) return std::nullopt;
  return number;
}

}  // namespace coppice::review
