#include "runtime/graph/structural_ops.h"

#include "runtime/fail.h"
#include "runtime/graph/graph_tools.h"
#include "runtime/passes/rewriter.h"

namespace coppice {
namespace {

void ConstType(const NodeInfo& node, std::span<ValueType> outputs) {
  const auto& value = node.attr<Tensor>("value");
  if (const Attribute* dtype = node.find_attr("dtype")) {
    Require(dtype->as<DType>() == value.dtype(), "dtype is {}, but the value is {}",
            dtype->as<DType>(), value.dtype());
  }
  outputs[0] = {value.dtype(), value.shape()};
}

void DeclaredType(const NodeInfo& node, std::span<ValueType> outputs) {
  outputs[0] = PlaceholderType(TypedOf(node).node);
}

Replacement FailUnfed(Rewriter& /*rewriter*/, const NodeInfo& /*node*/) {
  Fail("it has no value, as it is not an input here");
}

Replacement PassInputsOn(Rewriter& /*rewriter*/, const NodeInfo& node) { return InputsOf(node); }

void SameTypes(const NodeInfo& node, std::span<ValueType> outputs) {
  for (int i = 0; i < node.input_count(); ++i) outputs[i] = node.input(i);
}

void SparseType(const NodeInfo& node, std::span<ValueType> outputs) {
  Shape shape = node.attr<Shape>("shape");
  if (const int64_t rank = node.input(2).shape[0]; !shape.has_rank() && rank >= 0) {
    shape = {};
    while (shape.rank() < rank) shape.push_back(Shape::kUnknown);
  }
  outputs[0] = {node.input(1).dtype, shape, Layout::kSparse};
}

void RaggedType(const NodeInfo& node, std::span<ValueType> outputs) {
  Shape shape = node.input(0).shape;
  for (int level = 1; level < node.input_count(); ++level) {
    shape = shape.With(0, Shape::kUnknown).WithInserted(0, Shape::kUnknown);
  }
  outputs[0] = {node.input(0).dtype, shape, Layout::kRagged};
}

void SparsePartTypes(const NodeInfo& node, std::span<ValueType> outputs) {
  Require(node.input(0).layout == Layout::kSparse, "expected a sparse value, got {}",
          node.input(0));
  const int64_t rank = node.input(0).shape.rank();
  outputs[0].shape = {Shape::kUnknown, rank};
  outputs[1].shape = {Shape::kUnknown};
  outputs[2].shape = {rank};
}

void RaggedPartTypes(const NodeInfo& node, std::span<ValueType> outputs) {
  const ValueType& ragged = node.input(0);
  Require(ragged.layout == Layout::kRagged, "expected a ragged value, got {}", ragged);
  for (ValueType& splits : outputs) splits.shape = {Shape::kUnknown};
  outputs[0].shape = ragged.shape.From(node.output_count() - 1).With(0, Shape::kUnknown);
}

Replacement Ungroup(Rewriter& rewriter, const NodeInfo& node) {
  return InputsOf(rewriter.Producer(InputsOf(node)[0]));
}

}  // namespace

int RaggedRank(const Shape& dense_shape) {
  int rank = 1;
  for (int axis = 2; axis < dense_shape.rank(); ++axis) {
    if (dense_shape[axis] == Shape::kUnknown) rank = axis;
  }
  return rank;
}

void RegisterStructuralOps(Registry& registry) {
  registry.Add({
      .name = "Const",
      .summary = "A constant. If a fit made it, `learned_by` names the analyzer's op.",
      .outputs = "output: ?",
      .attrs = "value: tensor, dtype: type?, learned_by: string?",
      .shape = ConstType,
  });
  registry.Add({
      .name = "Placeholder",
      .summary = "Stands for an input of a signature.",
      .outputs = "output: dtype",
      .attrs = "dtype: type, shape: shape = ?, layout: 'dense' | 'sparse' | 'ragged' = 'dense'",
      .shape = DeclaredType,
      .expand = FailUnfed,
  });
  registry.Add({
      .name = "Argument",
      .summary = "The parameter of a function at position `index`.",
      .outputs = "output: dtype",
      .attrs = "index: int >= 0, dtype: type | handle?, shape: shape = ?",
      .shape = DeclaredType,
  });
  registry.Add({
      .name = "NoOp",
      .summary = "Does nothing, but stands for its control inputs.",
      .expand = PassInputsOn,
  });
  registry.Add({
      .name = "Identity",
      .summary = "Passes its input on.",
      .inputs = "input: T",
      .outputs = "output: T",
      .attrs = "T: type | handle",
      .traits = kAnyLayout,
      .shape = SameTypes,
      .expand = PassInputsOn,
  });
  registry.Add({
      .name = "IdentityN",
      .summary = "Passes several inputs on.",
      .inputs = "input: T",
      .outputs = "output: T",
      .attrs = "T: types | handle",
      .traits = kAnyLayout,
      .shape = SameTypes,
      .expand = PassInputsOn,
  });
  registry.Add({
      .name = "SparseTensor",
      .summary = "Groups three tensors into a sparse value, for a signature or a `tft` op.",
      .inputs = "indices: int64, values: T, dense_shape: int64",
      .outputs = "sparse: T",
      .attrs = "T: type, shape: shape = ?",
      .shape = SparseType,
  });
  registry.Add({
      .name = "RaggedTensor",
      .summary = "Groups values and row splits, outermost first, into a ragged value.",
      .inputs = "values: T, row_splits: N * int64",
      .outputs = "ragged: T",
      .attrs = "T: type, N: int >= 1",
      .shape = RaggedType,
  });
  registry.Add({
      .name = "SparseParts",
      .summary = "The three tensors of a sparse value.",
      .inputs = "sparse: T",
      .outputs = "indices: int64, values: T, dense_shape: int64",
      .attrs = "T: type",
      .traits = kAnyLayout,
      .shape = SparsePartTypes,
      .expand = Ungroup,
  });
  registry.Add({
      .name = "RaggedParts",
      .summary = "The values and the N row splits of a ragged value.",
      .inputs = "ragged: T",
      .outputs = "values: T, row_splits: N * int64",
      .attrs = "T: type, N: int >= 1 = 1",
      .traits = kAnyLayout,
      .shape = RaggedPartTypes,
      .expand = Ungroup,
  });
}

}  // namespace coppice
