#include "tools/import/onnx/lookup.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <unordered_set>

#include "runtime/fail.h"
#include "runtime/values/elements.h"
#include "tools/import/onnx/axes.h"

namespace coppice::onnx {
namespace {

constexpr double kOneNan = std::numeric_limits<double>::quiet_NaN();

/// Tables have no float keys, so floats are looked up by their bits, with one zero and one NaN.
Output AsKey(TypedScope& scope, Output x, bool has_nan_key) {
  if (!IsFloat(scope.dtype(x)))
    return scope.dtype(x) == DType::kString ? x : scope.Cast(x, DType::kInt64);
  x = scope.Add("AddV2", {scope.Cast(x, DType::kFloat64), 0.0});
  if (has_nan_key) x = scope.Add("SelectV2", {scope.Add("IsNan", {x}), kOneNan, x});
  return scope.Add("Bitcast", {x}, {{"type", DType::kInt64}});
}

/// The same for a table's keys.
Tensor AsKeys(const Tensor& keys) {
  if (keys.dtype() == DType::kString || keys.dtype() == DType::kInt64) return keys;
  std::vector<int64_t> integers;
  for (int64_t i = 0; i < keys.size(); ++i) {
    const double key = NumberAt(keys, i);
    Require(IsFloat(keys.dtype()) || key < 0x1p53, "the key {} is too large", key);
    integers.push_back(IsFloat(keys.dtype())
                           ? std::bit_cast<int64_t>(std::isnan(key) ? kOneNan : key + 0.0)
                           : static_cast<int64_t>(key));
  }
  return Tensor::Of(integers);
}

/// One position for each distinct key.
std::vector<int64_t> PositionsThatCount(const Tensor& keys, EqualKeys equal_keys) {
  std::unordered_set<std::string> seen;
  std::vector<int64_t> positions;
  for (int64_t i = 0; i < keys.size(); ++i) {
    const int64_t position = equal_keys == EqualKeys::kFirstCounts ? i : keys.size() - 1 - i;
    if (seen.insert(TextAt(keys, position)).second) positions.push_back(position);
  }
  std::ranges::sort(positions);
  return positions;
}

}  // namespace

Output LookUp(TypedScope& scope, Output x, const Tensor& keys, const Tensor& values,
              const Tensor& otherwise, EqualKeys equal_keys) {
  Require(keys.size() == values.size(), "it has {} keys and {} values", keys.size(), values.size());
  Require(IsFloat(keys.dtype()) == IsFloat(scope.dtype(x)), "the keys are {}, and the input is {}",
          keys.dtype(), scope.dtype(x));
  const Tensor table = AsKeys(keys).Reshaped({keys.size()});
  const bool has_nan_key =
      IsFloat(keys.dtype()) &&
      std::ranges::count(table.values<int64_t>(), std::bit_cast<int64_t>(kOneNan)) > 0;
  const std::vector<int64_t> kept = PositionsThatCount(table, equal_keys);
  const auto column = [&](const Tensor& all) {
    const Output whole = scope.Constant(all.Reshaped({all.size()}));
    if (std::ssize(kept) == all.size()) return whole;
    return scope.Add("GatherV2", {whole, Tensor::Of(kept), 0});
  };
  return scope.Add("StaticLookup", {AsKey(scope, x, has_nan_key), column(table), column(values),
                                    otherwise.Reshaped({})});
}

Output PositionAmong(TypedScope& scope, Output x, const Tensor& keys) {
  return LookUp(scope, x, keys, Tensor::Of(Counting(0, keys.size())), Tensor::Scalar<int64_t>(-1));
}

}  // namespace coppice::onnx
