// An Estimator's categorical column makes its dense input sparse, maps the values and makes them
// dense again:
//
//     SparseToDense(Where(mask), Shape(x), f(GatherNd(x, Where(mask))), default)
//
// That is SelectV2(mask, f(x), default), whose rows are independent.

#include <algorithm>
#include <array>
#include <map>

#include "coppice/op.h"
#include "runtime/passes/rewriter.h"

namespace coppice {
namespace {

/// Whether a node maps elements one by one, and no element's value can make it fail.
bool IsTotalMap(const NodeInfo& node) {
  static constexpr auto kOps = std::to_array<std::string_view>({"Add",
                                                                "AddV2",
                                                                "AsString",
                                                                "Bucketize",
                                                                "Cast",
                                                                "Equal",
                                                                "Greater",
                                                                "GreaterEqual",
                                                                "Less",
                                                                "LessEqual",
                                                                "LogicalAnd",
                                                                "LogicalNot",
                                                                "LogicalOr",
                                                                "LookupTableFindV2",
                                                                "Maximum",
                                                                "Minimum",
                                                                "Mul",
                                                                "NotEqual",
                                                                "SelectV2",
                                                                "StaticLookup",
                                                                "StringToHashBucket",
                                                                "StringToHashBucketFast",
                                                                "StringToHashBucketStrong",
                                                                "Sub"});
  return std::ranges::find(kOps, node.op()) != kOps.end() && !IsStateful(node);
}

/// Whether an input is a table's contents, and so is not broadcast.
bool IsTableInput(const NodeInfo& node, int input) {
  return node.op() == "StaticLookup" && (input == 1 || input == 2);
}

/// Whether an input must be a constant. A look-up's default is not taken element by element.
bool IsSetting(const NodeInfo& node, int input) {
  if (node.op() == "StaticLookup") return input != 0;
  return node.op() == "LookupTableFindV2" && input != 1;
}

/// The nodes that compute `result` from `source`, element by element.
class ElementMap {
 public:
  ElementMap(Rewriter& rewriter, Output result) : rewriter_(rewriter), result_(result) {
    is_found_ = Collect(result);
  }

  bool is_found() const { return is_found_; }
  Output source() const { return *source_; }

  /// Adds the same nodes for another source.
  Output Apply(Output source) const {
    std::map<Output, Output> mapped = {{*source_, source}};
    for (const Output step : steps_) {
      const NodeInfo node = rewriter_.Producer(step);
      std::vector<Output> inputs = InputsOf(node);
      for (Output& input : inputs) {
        if (const auto found = mapped.find(input); found != mapped.end()) input = found->second;
      }
      mapped[step] = rewriter_.Add(node.op(), std::move(inputs), AttrsOf(node));
    }
    return mapped.at(result_);
  }

 private:
  /// Bounds the recursion, and the nodes that are repeated.
  static constexpr int kMostSteps = 16;

  bool Collect(Output value) {
    if (std::ranges::find(steps_, value) != steps_.end()) return true;
    const NodeInfo node = rewriter_.Producer(value);
    if (value == source_ || !IsTotalMap(node)) {
      if (!source_) source_ = value;
      return value == source_;
    }
    if (++visited_ > kMostSteps) return false;
    for (int i = 0; i < node.input_count(); ++i) {
      const Tensor* constant = node.constant(i);
      if (constant == nullptr ? IsSetting(node, i) || !Collect(InputsOf(node)[i])
                              : constant->rank() > 0 && !IsTableInput(node, i))
        return false;
    }
    steps_.push_back(value);
    return source_.has_value();
  }

  Rewriter& rewriter_;
  Output result_;
  std::optional<Output> source_;
  /// Each comes after its inputs.
  std::vector<Output> steps_;
  int visited_ = 0;
  bool is_found_ = false;
};

/// The first value in a chain of element-wise ops. All of them have its shape.
std::optional<Output> Origin(Rewriter& rewriter, Output value) {
  const ElementMap map(rewriter, value);
  return map.is_found() ? std::optional(map.source()) : std::nullopt;
}

bool SpellsShapeOf(Rewriter& rewriter, Output sizes, Output origin) {
  if (const Tensor* known = rewriter.constant(sizes)) {
    const Shape& shape = rewriter.type(origin).shape;
    return shape.elements() >= 0 && *known == Tensor::Of(std::span(shape.begin(), shape.end()));
  }
  const auto shape = rewriter.Producer(sizes, "Shape");
  return shape && Origin(rewriter, InputsOf(*shape)[0]) == origin;
}

/// Whether the mask leaves out one value, which `map` turns into `fallback` anyway.
bool IsMaskNeedless(Rewriter& rewriter, Output mask, Output x, const ElementMap& map,
                    Output fallback) {
  const auto test = rewriter.Producer(mask, "NotEqual");
  // Equal floats can have different bits.
  if (!test || IsFloat(rewriter.type(x).dtype) || InputsOf(*test)[0] != x ||
      test->constant(1) == nullptr || rewriter.constant(fallback) == nullptr)
    return false;
  const Tensor* mapped = rewriter.constant(map.Apply(InputsOf(*test)[1]));
  return mapped != nullptr && *mapped == *rewriter.constant(fallback);
}

Replacement StayDense(Rewriter& rewriter, const NodeInfo& node) {
  const Output indices = InputsOf(node)[0];
  const Output fallback = InputsOf(node)[3];
  const auto where = rewriter.Producer(indices, "Where");
  const ElementMap map(rewriter, InputsOf(node)[2]);
  if (!where || !map.is_found() || node.input(3).shape.rank() != 0) return std::nullopt;
  const auto gather = rewriter.Producer(map.source(), "GatherNd");
  if (!gather || InputsOf(*gather)[1] != indices) return std::nullopt;

  const Output mask = InputsOf(*where)[0];
  const Output x = InputsOf(*gather)[0];
  const std::optional<Output> origin = Origin(rewriter, x);
  if (!origin || rewriter.type(x).shape.rank() < 1 || rewriter.type(mask).dtype != DType::kBool ||
      Origin(rewriter, mask) != origin || !SpellsShapeOf(rewriter, InputsOf(node)[1], *origin))
    return std::nullopt;

  const Output mapped = map.Apply(x);
  if (IsMaskNeedless(rewriter, mask, x, map, fallback)) return {{mapped}};
  return {{rewriter.Add("SelectV2", {mask, mapped, fallback})}};
}

}  // namespace

void RegisterMaskedRoundTrip(Registry& registry) {
  AddFusion(registry, "SparseToDense", StayDense);
}

}  // namespace coppice
