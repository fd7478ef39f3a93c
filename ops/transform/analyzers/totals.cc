#include <numeric>

#include "ops/transform/analyzers/statistic.h"

namespace coppice::transform {
namespace {

struct FloatSum {
  using Number = double;

  void Add(double value) { sum.Add(value); }
  void AddAll(std::span<const double> values) {
    // A short run loses next to nothing in plain addition, which is several times faster.
    constexpr size_t kRun = 16;
    for (size_t first = 0; first < values.size(); first += kRun) {
      const auto run = values.subspan(first, std::min(kRun, values.size() - first));
      sum.Add(std::accumulate(run.begin(), run.end(), 0.0));
    }
  }
  void Merge(const FloatSum& other) { sum.Add(other.sum); }
  bool IsValid() const { return std::isfinite(sum.low); }
  double Result(DType /*dtype*/) const { return sum.value(); }

  CompensatedSum sum;
};

struct IntegerSum {
  using Number = Int128;

  void Add(Int128 value) { sum += value; }
  void Merge(const IntegerSum& other) {
    sum += other.sum;
    RequireIntact(IsValid());
  }
  /// Adding up to this would take 2^56 values.
  bool IsValid() const { return -(Int128{1} << 120U) < sum && sum < Int128{1} << 120U; }
  Int128 Result(DType dtype) const {
    Require(-LargestOf(dtype) - 1 <= sum && sum <= LargestOf(dtype), "the sum, {}, overflows {}",
            static_cast<double>(sum), dtype);
    return sum;
  }

  Int128 sum = 0;
};

/// What a value of any type is read as when only its presence matters.
struct Presence {};

void ReadNumbers(const Tensor& /*tensor*/, int64_t /*first*/, int64_t /*stride*/,
                 std::span<Presence> /*out*/) {}

struct Count {
  using Number = Presence;

  void Add(Presence /*value*/) { ++count; }
  void AddAll(std::span<const Presence> values) { count += static_cast<double>(values.size()); }
  void Merge(const Count& other) { count += other.count; }
  bool IsValid() const { return IsCount(count); }
  double Result(DType /*dtype*/) const { return count; }

  double count = 0;
};

template <typename Cell>
class Total final : public Statistic<Cell> {
 public:
  using Statistic<Cell>::Statistic;

 private:
  void AppendResults(std::span<const Cell> cells, std::vector<Tensor>& outputs) const override {
    outputs.push_back(
        this->Tabulate(cells, [&](const Cell& cell) { return cell.Result(this->dtype()); }));
  }
};

std::unique_ptr<Accumulator> MakeSum(const NodeInfo& node) {
  return IsFloat(node.input(0).dtype) ? Make<Total<FloatSum>>(node) : Make<Total<IntegerSum>>(node);
}

void SumType(const NodeInfo& node, std::span<ValueType> outputs) {
  GroupShapes(node, outputs);
  const DType dtype = node.input(0).dtype;
  if (IsFloat(dtype)) {
    outputs[0].dtype = std::max(dtype, DType::kFloat32);
  } else {
    outputs[0].dtype = dtype <= DType::kInt64 ? DType::kInt64 : DType::kUInt64;
  }
}

}  // namespace

void RegisterTotals(Registry& registry) {
  registry.Add({
      .name = "tft.sum",
      .summary = "The sum of the dataset's values, which is exact and of 64 bits for integers.",
      .inputs = "x: T",
      .outputs = "y: ?",
      .attrs = "T: numeric, reduce_instance_dims: bool = true",
      .traits = kAnyLayout,
      .shape = SumType,
      .accumulator = MakeSum,
  });
  registry.Add({
      .name = "tft.size",
      .summary = "How many values the dataset stores, NaN included.",
      .inputs = "x: T",
      .outputs = "y: int64",
      .attrs = "T: type, reduce_instance_dims: bool = true",
      .traits = kAnyLayout,
      .shape = GroupShapes,
      .accumulator = Make<Total<Count>>,
  });
}

}  // namespace coppice::transform
