#include <algorithm>
#include <optional>

#include "ops/transform/analyzers/groups.h"
#include "ops/transform/mappers/expansion.h"

namespace coppice::transform {
namespace {

/// Two statistics of a mapper's input, for the dataset, for each column or for each key.
///
/// Arithmetic on them should come before `ForValues`, so that planning folds it.
class Learned {
 public:
  Learned(Rewriter& rewriter, const NodeInfo& node, const std::string& analyzer, Output x,
          Attributes attrs = {})
      : add_(rewriter, node) {
    const bool by_column = node.attr<bool>("elementwise");
    attrs.emplace("reduce_instance_dims", !by_column);
    if (IsPerKey(node)) {
      const auto outputs = rewriter.AddAll(analyzer + "_per_key", {x, add_.input(1)}, attrs);
      statistics_ = {add_.WithUnseenRow(outputs[1]), add_.WithUnseenRow(outputs[2])};
      keys_ = add_.FindKeyOfValues(outputs[0]);
      return;
    }
    statistics_ = rewriter.AddAll(analyzer, {x}, attrs);
    if (by_column && node.input(0).layout == Layout::kSparse && node.input(0).shape.rank() != 1) {
      const Output indices = rewriter.Parts(x).structure[0];
      columns_ = add_("Slice", {indices, add_.Ints({0, 1}), add_.Ints({-1, -1})});
    }
  }

  Output operator[](int index) const { return statistics_[index]; }

  /// What a statistic holds for each stored value, in a shape that broadcasts to the values.
  Output ForValues(Output statistic) const {
    if (keys_) return add_.Gather(statistic, *keys_);
    return columns_ ? add_("GatherNd", {statistic, *columns_}) : statistic;
  }

 private:
  Expansion add_;
  std::vector<Output> statistics_;
  std::optional<Output> keys_;
  std::optional<Output> columns_;
};

Replacement ScaleToZScore(Rewriter& rewriter, const NodeInfo& node) {
  const Expansion add(rewriter, node);
  const Learned learned(rewriter, node, "tft.mean_and_var", add.input(0),
                        add.Attrs({"output_dtype"}));
  const Output mean = learned[0];
  const DType dtype = rewriter.type(mean).dtype;
  const Output deviation = add("Sqrt", {learned[1]});
  const Output is_constant = add("Equal", {deviation, add.Scalar(0, dtype)});
  const Output divisor = add("SelectV2", {is_constant, add.Scalar(1, dtype), deviation});
  const Output centered = add("Sub", {add.Cast(add.Values(0), dtype), learned.ForValues(mean)});
  return add.LikeInput(add("RealDiv", {centered, learned.ForValues(divisor)}));
}

Replacement ScaleToRange(Rewriter& rewriter, const NodeInfo& node, double low, double high) {
  Require(low < high, "output_min must be less than output_max, got {} and {}", low, high);
  const Expansion add(rewriter, node);
  const Output x = add.Cast(add.Values(0), DType::kFloat32);
  const Learned learned(rewriter, node, "tft.min_and_max", rewriter.WithValues(add.input(0), x));
  const Output min = learned[0];
  const Output max = learned[1];
  const Output has_range = learned.ForValues(add("Less", {min, max}));
  const Output share = add("RealDiv", {add("Sub", {x, learned.ForValues(min)}),
                                       learned.ForValues(add("Sub", {max, min}))});
  Output y = add("SelectV2", {has_range, share, add("Sigmoid", {x})});
  if (high - low != 1) y = add("Mul", {y, add.Scalar(high - low, DType::kFloat32)});
  if (low != 0) y = add("AddV2", {y, add.Scalar(low, DType::kFloat32)});
  return add.LikeInput(y);
}

Replacement ScaleByMinMax(Rewriter& rewriter, const NodeInfo& node) {
  return ScaleToRange(rewriter, node, node.attr<double>("output_min"),
                      node.attr<double>("output_max"));
}

Replacement ScaleToUnit(Rewriter& rewriter, const NodeInfo& node) {
  return ScaleToRange(rewriter, node, 0, 1);
}

/// Once fitted, nearly every column has a range, and `ScaleToRange` needs no sigmoid. The
/// quotient already has the shape that the choice would broadcast to.
Replacement DropUnusedSigmoid(Rewriter& rewriter, const NodeInfo& node) {
  const Tensor* has_range = node.constant(0);
  const auto share = rewriter.Producer(InputsOf(node)[1], "RealDiv");
  const auto sigmoid = rewriter.Producer(InputsOf(node)[2], "Sigmoid");
  if (has_range == nullptr || !share || !sigmoid) return std::nullopt;
  const auto shifted = rewriter.Producer(InputsOf(*share)[0], "Sub");
  if (!shifted || InputsOf(*shifted)[0] != InputsOf(*sigmoid)[0] ||
      shifted->input(1).shape != has_range->shape() ||
      std::ranges::count(has_range->values<bool>(), false) > 0)
    return std::nullopt;
  return std::vector{InputsOf(node)[1]};
}

}  // namespace

void RegisterScaling(Registry& registry) {
  const auto add_both = [&](Op op, std::string_view per_key_name, std::string_view summary) {
    op.inputs = "x: T";
    op.traits = kMapperTraits;
    registry.Add(op);
    op.name = per_key_name;
    op.summary = summary;
    op.inputs = "x: T, key: string";
    registry.Add(op);
  };
  add_both(
      {
          .name = "tft.scale_to_z_score",
          .summary = "Subtracts the dataset's mean, and divides by its standard deviation if that "
                     "is not 0.",
          .outputs = "y: ?",
          .attrs = "T: numeric, elementwise: bool = false, output_dtype: floating?",
          .expand = ScaleToZScore,
      },
      "tft.scale_to_z_score_per_key",
      "The z-score among the values of the same key; an unseen key leaves a value as it is.");
  add_both(
      {
          .name = "tft.scale_by_min_max",
          .summary = "Maps the dataset's range onto the given one, by a sigmoid if it has none.",
          .outputs = "y: float32",
          .attrs = "T: numeric, output_min: float = 0, output_max: float = 1, "
                   "elementwise: bool = false",
          .expand = ScaleByMinMax,
      },
      "tft.scale_by_min_max_per_key",
      "Maps the range of each key's values onto the given one, by a sigmoid if it has none.");
  add_both(
      {
          .name = "tft.scale_to_0_1",
          .summary = "Maps the dataset's range onto 0 to 1, by a sigmoid if it has none.",
          .outputs = "y: float32",
          .attrs = "T: numeric, elementwise: bool = false",
          .expand = ScaleToUnit,
      },
      "tft.scale_to_0_1_per_key",
      "Maps the range of each key's values onto 0 to 1, by a sigmoid if it has none.");
  AddFusion(registry, "SelectV2", DropUnusedSigmoid);
}

}  // namespace coppice::transform
