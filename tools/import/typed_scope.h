#pragma once

#include <optional>
#include <string>
#include <vector>

#include "coppice/scope.h"
#include "ops/array/trace.h"
#include "runtime/passes/rewriter.h"

namespace coppice {

/// A scope that knows each node's type, shape and, if it is a small constant, value as soon as it
/// is added. ONNX and formulas leave these to inference, and what they lower to depends on them.
class TypedScope {
 public:
  TypedScope(Graph& graph, const Limits& limits);

  /// Has the names of the nodes that follow start with `prefix`.
  void Enter(const std::string& prefix) { scope_ = root_.Within(prefix); }
  /// For builders that know only a `Scope`.
  const Scope& scope() const { return scope_; }
  const Limits& limits() const { return planning_.limits; }

  /// Adds a node and returns its first output. A node whose value is known becomes a constant.
  Output Add(const std::string& op, const InputList& inputs, Attributes attrs = {});
  Output Constant(const Tensor& value) { return Add("Const", {}, {{"value", value}}); }
  /// `value`, in a run that fails with the subject and `message` wherever a condition is false.
  Output Checked(Output value, Output conditions, Output subjects, const std::string& message);

  DType dtype(Output x) { return rewriter_.type(Typed(x)).dtype; }
  Shape shape(Output x) { return rewriter_.type(Typed(x)).shape; }
  /// Null unless the value is known.
  const Tensor* constant(Output x) { return rewriter_.constant(Typed(x)); }
  /// What is known of the elements of a vector of sizes.
  std::optional<std::vector<TracedIndex>> Trace(Output sizes) {
    return TraceIndices(rewriter_.program(), Typed(sizes));
  }

  // These fail as unsupported if the rank is not known.
  int Rank(Output x);
  /// An axis of `x`, counted from the front.
  int Axis(Output x, int64_t axis);

  Output Cast(Output x, DType to);
  /// A scalar of the type of `like`.
  Output Number(double value, Output like) {
    return Cast(Constant(Tensor::Scalar(value)), dtype(like));
  }
  Output Sizes(Output x) { return Add("Shape", {x}, {{"out_type", DType::kInt64}}); }
  Output Size(Output x, int64_t axis);
  /// A tensor of one element, as a scalar.
  Output Scalar(Output x);
  /// `x[..., begin:end]`.
  Output LastSlice(Output x, int64_t begin, std::optional<int64_t> end);
  /// `x`, in a run that fails unless its last size is `width`.
  Output WithWidth(Output x, int64_t width);

 private:
  Output Typed(Output x);
  void TypeNewNodes();

  Graph& graph_;
  Scope root_;
  Scope scope_;
  Planning planning_;
  Rewriter rewriter_;
  /// What each node's outputs have become in the rewriter's program.
  std::vector<std::vector<Output>> typed_;
};

}  // namespace coppice
