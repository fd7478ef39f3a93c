// Generated from the ops' declarations by `./dev generate`. Do not edit.
// clang-format off
#pragma once

#include "coppice/scope.h"

namespace coppice::ops {

/// The parameter of a function at position `index`.
struct Argument : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Dtype(DType value) const { Attrs copy = *this; copy.dtype_ = value; return copy; }
    [[nodiscard]] Attrs Shape(const coppice::Shape& value) const { Attrs copy = *this; copy.shape_ = value; return copy; }
    std::optional<DType> dtype_;
    coppice::Shape shape_ = coppice::Shape::Unknown();
  };
  Argument(const Scope& scope, int64_t index) : Argument(scope, index, Attrs()) {}
  Argument(const Scope& scope, int64_t index, const Attrs& attrs)
      : NodeBuilder(scope, "Argument", {}, {{"index", index}, {"dtype", attrs.dtype_}, {"shape", attrs.shape_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// A constant. If a fit made it, `learned_by` names the analyzer's op.
struct Const : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Dtype(DType value) const { Attrs copy = *this; copy.dtype_ = value; return copy; }
    [[nodiscard]] Attrs LearnedBy(const std::string& value) const { Attrs copy = *this; copy.learned_by_ = value; return copy; }
    std::optional<DType> dtype_;
    std::optional<std::string> learned_by_;
  };
  Const(const Scope& scope, const Tensor& value) : Const(scope, value, Attrs()) {}
  Const(const Scope& scope, const Tensor& value, const Attrs& attrs)
      : NodeBuilder(scope, "Const", {}, {{"value", value}, {"dtype", attrs.dtype_}, {"learned_by", attrs.learned_by_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Passes its input on.
struct Identity : NodeBuilder {
  Identity(const Scope& scope, const Input& input)
      : NodeBuilder(scope, "Identity", {InputList{input}}, {}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Passes several inputs on.
struct IdentityN : NodeBuilder {
  IdentityN(const Scope& scope, const InputList& input)
      : NodeBuilder(scope, "IdentityN", {input}, {}), output(NextOutputs(std::ssize(input))) {}
  std::vector<Output> output;
};

/// Does nothing, but stands for its control inputs.
struct NoOp : NodeBuilder {
  explicit NoOp(const Scope& scope)
      : NodeBuilder(scope, "NoOp", {}, {}) {}
};

/// Stands for an input of a signature.
struct Placeholder : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Shape(const coppice::Shape& value) const { Attrs copy = *this; copy.shape_ = value; return copy; }
    [[nodiscard]] Attrs Layout(const std::string& value) const { Attrs copy = *this; copy.layout_ = value; return copy; }
    coppice::Shape shape_ = coppice::Shape::Unknown();
    std::string layout_ = "dense";
  };
  Placeholder(const Scope& scope, DType dtype) : Placeholder(scope, dtype, Attrs()) {}
  Placeholder(const Scope& scope, DType dtype, const Attrs& attrs)
      : NodeBuilder(scope, "Placeholder", {}, {{"dtype", dtype}, {"shape", attrs.shape_}, {"layout", attrs.layout_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// The values and the N row splits of a ragged value.
struct RaggedParts : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs N(int64_t value) const { Attrs copy = *this; copy.n_ = value; return copy; }
    int64_t n_ = 1;
  };
  RaggedParts(const Scope& scope, const Input& ragged) : RaggedParts(scope, ragged, Attrs()) {}
  RaggedParts(const Scope& scope, const Input& ragged, const Attrs& attrs)
      : NodeBuilder(scope, "RaggedParts", {InputList{ragged}}, {{"N", attrs.n_}}), values(NextOutput()), row_splits(NextOutputs(attrs.n_)) {}
  Output values;
  std::vector<Output> row_splits;
};

/// Groups values and row splits, outermost first, into a ragged value.
struct RaggedTensor : NodeBuilder {
  RaggedTensor(const Scope& scope, const Input& values, const InputList& row_splits)
      : NodeBuilder(scope, "RaggedTensor", {InputList{values}, row_splits}, {{"N", std::ssize(row_splits)}}), ragged(NextOutput()) {}
  operator Output() const { return ragged; }
  Output ragged;
};

/// The three tensors of a sparse value.
struct SparseParts : NodeBuilder {
  SparseParts(const Scope& scope, const Input& sparse)
      : NodeBuilder(scope, "SparseParts", {InputList{sparse}}, {}), indices(NextOutput()), values(NextOutput()), dense_shape(NextOutput()) {}
  Output indices;
  Output values;
  Output dense_shape;
};

/// Groups three tensors into a sparse value, for a signature or a `tft` op.
struct SparseTensor : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Shape(const coppice::Shape& value) const { Attrs copy = *this; copy.shape_ = value; return copy; }
    coppice::Shape shape_ = coppice::Shape::Unknown();
  };
  SparseTensor(const Scope& scope, const Input& indices, const Input& values, const Input& dense_shape) : SparseTensor(scope, indices, values, dense_shape, Attrs()) {}
  SparseTensor(const Scope& scope, const Input& indices, const Input& values, const Input& dense_shape, const Attrs& attrs)
      : NodeBuilder(scope, "SparseTensor", {InputList{indices}, InputList{values}, InputList{dense_shape}}, {{"shape", attrs.shape_}}), sparse(NextOutput()) {}
  operator Output() const { return sparse; }
  Output sparse;
};

}  // namespace coppice::ops
