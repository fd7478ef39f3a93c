#include <limits>

#include "ops/transform/analyzers/statistic.h"

namespace coppice::transform {
namespace {

/// Greater than any value.
template <typename T>
constexpr T kBeyond = Int128{1} << 64U;
template <>
constexpr double kBeyond<double> = std::numeric_limits<double>::infinity();

template <typename T>
struct Range {
  using Number = T;

  void Add(T value) { Merge({value, value}); }
  void AddAll(std::span<const T> values) {
    // Looking for NaN apart leaves plain minimum and maximum instructions.
    Range all;
    bool has_nan = false;
    for (const T value : values) {
      all = {std::min(all.low, value), std::max(all.high, value)};
      has_nan |= IsNan(value);
    }
    if constexpr (std::is_floating_point_v<T>) {
      if (has_nan) all.low = all.high = std::numeric_limits<T>::quiet_NaN();
    }
    Merge(all);
  }
  void Merge(const Range& other) {
    // NaN compares false with everything, so once in, it stays.
    const bool is_nan = IsNan(other.low);
    low = other.low < low || is_nan ? other.low : low;
    high = other.high > high || is_nan ? other.high : high;
  }
  bool empty() const { return low == kBeyond<T> && high == -kBeyond<T>; }
  bool IsValid() const { return empty() || !(low > high); }

  T low = kBeyond<T>;
  T high = -kBeyond<T>;
};

template <typename T>
class Extremes final : public Statistic<Range<T>> {
 public:
  explicit Extremes(const NodeInfo& node)
      : Statistic<Range<T>>(node),
        with_min_(node.op() != "tft.max"),
        with_max_(node.op() != "tft.min") {
    if constexpr (std::is_same_v<T, Int128>) {
      min_of_nothing_ = LargestOf(this->dtype());
    } else if (node.input(0).layout == Layout::kSparse &&
               !node.attr<bool>("reduce_instance_dims")) {
      min_of_nothing_ = std::numeric_limits<double>::quiet_NaN();
    }
  }

 private:
  void AppendResults(std::span<const Range<T>> cells, std::vector<Tensor>& outputs) const override {
    const auto low = [&](const Range<T>& cell) {
      return cell.empty() ? min_of_nothing_ : cell.low;
    };
    const auto high = [&](const Range<T>& cell) {
      return cell.empty() ? -min_of_nothing_ : cell.high;
    };
    if (with_min_) outputs.push_back(this->Tabulate(cells, low));
    if (with_max_) outputs.push_back(this->Tabulate(cells, high));
  }

  bool with_min_;
  bool with_max_;
  T min_of_nothing_ = kBeyond<T>;
};

std::unique_ptr<Accumulator> MakeExtremes(const NodeInfo& node) {
  return IsFloat(node.input(0).dtype) ? Make<Extremes<double>>(node) : Make<Extremes<Int128>>(node);
}

}  // namespace

void RegisterExtremes(Registry& registry) {
  const auto add = [&](std::string_view name, std::string_view summary, std::string_view inputs,
                       std::string_view outputs) {
    registry.Add({
        .name = name,
        .summary = summary,
        .inputs = inputs,
        .outputs = outputs,
        .attrs = "T: numeric, reduce_instance_dims: bool = true",
        .traits = kAnyLayout,
        .shape = GroupShapes,
        .accumulator = MakeExtremes,
    });
  };
  add("tft.min", "The dataset's least value, or NaN if it holds one.", "x: T", "y: T");
  add("tft.max", "The dataset's greatest value, or NaN if it holds one.", "x: T", "y: T");
  add("tft.min_and_max", "The results of `tft.min` and `tft.max`, for the price of one.", "x: T",
      "min: T, max: T");
  add("tft.min_and_max_per_key",
      "The dataset's keys in ascending order, with the least and greatest value of each.",
      "x: T, key: string", "keys: string, min: T, max: T");
}

}  // namespace coppice::transform
