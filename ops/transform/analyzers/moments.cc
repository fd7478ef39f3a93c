#include <limits>

#include "ops/transform/analyzers/finite_sums.h"
#include "ops/transform/analyzers/statistic.h"

namespace coppice::transform {
namespace {

/// The mean of the finite values, and the sum of their squared distances from it. Parts are merged
/// by the formula of Chan, Golub and LeVeque, which subtracts no large numbers.
template <bool WithVariance>
struct Moments {
  using Number = double;

  void Add(double value) {
    if (std::isfinite(value)) Merge({1, {value}, {}});
  }

  template <typename T>
  void AddAll(std::span<const T> values) {
    const FiniteSums sums = SumFinite(values);
    if (sums.count == 0) return;
    if (!std::isfinite(sums.sum)) {
      // Values near the largest double have a mean, though their sum overflows.
      for (const T value : values) Add(value);
      return;
    }
    Moments part{sums.count, {sums.sum / sums.count}, {}};
    if constexpr (WithVariance) {
      const FiniteSums around = SumFiniteAround(values, part.mean.high);
      part.mean.low = around.sum / sums.count;
      part.squares.high = std::isinf(around.squares)
                              ? around.squares
                              : std::max(0.0, around.squares - around.sum * part.mean.low);
    }
    Merge(part);
  }

  void Merge(const Moments& other) {
    if (other.count == 0) return;
    if (count == 0) return void(*this = other);
    const double gap = other.mean.Minus(mean);
    const double share = other.count / (count + other.count);
    mean.Add(std::isfinite(gap) ? gap * share : other.mean.high * share - mean.high * share);
    if constexpr (WithVariance) {
      squares.Add(other.squares);
      squares.Add(gap * gap * count * share);
    }
    count += other.count;
  }

  bool IsValid() const { return IsCount(count) && squares.value() >= 0; }

  double count = 0;
  CompensatedSum mean;
  CompensatedSum squares;
};

template <bool WithVariance>
class MeanAndVariance final : public Statistic<Moments<WithVariance>> {
 public:
  using Cell = Moments<WithVariance>;

  explicit MeanAndVariance(const NodeInfo& node)
      : Statistic<Cell>(node), with_mean_(node.op() != "tft.var") {}

 private:
  void AppendResults(std::span<const Cell> cells, std::vector<Tensor>& outputs) const override {
    // A column without values gives NaN, unless all columns of its key are without: then 0.
    std::vector<Cell> filled(cells.begin(), cells.end());
    const int64_t width = this->groups().columns();
    const auto is_empty = [](const Cell& cell) { return cell.count == 0; };
    for (auto row = filled.begin(); row != filled.end(); row += width) {
      const double stand_in =
          std::all_of(row, row + width, is_empty) ? 0 : std::numeric_limits<double>::quiet_NaN();
      std::replace_if(row, row + width, is_empty, Cell{1, {stand_in}, {stand_in}});
    }
    if (with_mean_)
      outputs.push_back(this->Tabulate(filled, [](const Cell& cell) { return cell.mean.value(); }));
    if constexpr (WithVariance) {
      outputs.push_back(this->Tabulate(
          filled, [](const Cell& cell) { return cell.squares.value() / cell.count; }));
    }
  }

  bool with_mean_;
};

void MomentTypes(const NodeInfo& node, std::span<ValueType> outputs) {
  GroupShapes(node, outputs);
  DType dtype = IsFloat(node.input(0).dtype) ? node.input(0).dtype : DType::kFloat32;
  if (const Attribute* wanted = node.find_attr("output_dtype")) dtype = wanted->as<DType>();
  for (ValueType& output : outputs.subspan(IsPerKey(node) ? 1 : 0)) output.dtype = dtype;
}

}  // namespace

void RegisterMoments(Registry& registry) {
  constexpr std::string_view kAttrs =
      "T: numeric, reduce_instance_dims: bool = true, output_dtype: numeric?";
  registry.Add({
      .name = "tft.mean",
      .summary = "The mean of the dataset's finite values, over all or for each column.",
      .inputs = "x: T",
      .outputs = "y: ?",
      .attrs = kAttrs,
      .traits = kAnyLayout,
      .shape = MomentTypes,
      .accumulator = Make<MeanAndVariance<false>>,
  });
  registry.Add({
      .name = "tft.var",
      .summary = "The population variance of the dataset's finite values.",
      .inputs = "x: T",
      .outputs = "y: ?",
      .attrs = kAttrs,
      .traits = kAnyLayout,
      .shape = MomentTypes,
      .accumulator = Make<MeanAndVariance<true>>,
  });
  registry.Add({
      .name = "tft.mean_and_var",
      .summary = "The results of `tft.mean` and `tft.var`, for the price of one.",
      .inputs = "x: T",
      .outputs = "mean: ?, var: ?",
      .attrs = kAttrs,
      .traits = kAnyLayout,
      .shape = MomentTypes,
      .accumulator = Make<MeanAndVariance<true>>,
  });
  registry.Add({
      .name = "tft.mean_and_var_per_key",
      .summary = "The dataset's keys in ascending order, with the mean and variance of each.",
      .inputs = "x: T, key: string",
      .outputs = "keys: string, mean: ?, var: ?",
      .attrs = kAttrs,
      .traits = kAnyLayout,
      .shape = MomentTypes,
      .accumulator = Make<MeanAndVariance<true>>,
  });
}

}  // namespace coppice::transform
