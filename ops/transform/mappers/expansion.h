#pragma once

#include <initializer_list>
#include <string_view>
#include <vector>

#include "runtime/fail.h"
#include "runtime/passes/rewriter.h"

namespace coppice::transform {

inline constexpr uint32_t kMapperTraits = kMapper | kAnyLayout;

/// Shorthand for the nodes that mappers are made of. All of it returns dense values.
class Expansion {
 public:
  Expansion(Rewriter& rewriter, const NodeInfo& node) : rewriter_(rewriter), node_(node) {}

  Output operator()(std::string op, std::vector<Output> inputs, Attributes attrs = {}) const {
    return rewriter_.Add(std::move(op), std::move(inputs), std::move(attrs));
  }

  Output input(int index) const { return InputsOf(node_)[index]; }
  /// The stored values of an input.
  Output Values(int index) const { return rewriter_.Parts(input(index)).values; }
  /// The node's result: `values` in the layout of input 0.
  Replacement LikeInput(Output values) const {
    return std::vector{rewriter_.WithValues(input(0), values)};
  }
  /// Those of the named attributes that the node has.
  Attributes Attrs(std::initializer_list<std::string_view> names) const;

  Output Scalar(double number, DType dtype) const;
  Output Int(int64_t number) const { return rewriter_.Constant(Tensor::Scalar(number)); }
  Output Ints(const std::vector<int64_t>& numbers) const {
    return rewriter_.Constant(Tensor::Of(numbers));
  }

  /// Adds nothing if `x` has that type.
  Output Cast(Output x, DType dtype) const;
  /// As int64.
  Output Size(Output x) const;
  Output Gather(Output table, Output indices, int axis = 0) const;
  /// A vector without its first `front` and last `back` elements.
  Output Trim(Output vector, int64_t front, int64_t back) const;
  /// The int64 position of each key in `table`, counted from `first`, or else `missing`.
  Output Find(Output keys, Output table, int64_t first, Output missing) const;

  /// For an op with the inputs (x, key): the result of `Find`, in a shape that broadcasts to the
  /// stored values of x. An unseen key gives 0, and the others count from 1.
  Output FindKeyOfValues(Output table) const;
  /// A table with a row for each key, after a row of zeros for unseen keys.
  Output WithUnseenRow(Output table) const;

 private:
  Rewriter& rewriter_;
  const NodeInfo& node_;
};

/// The parts of input 0, which must be a sparse matrix: indices, values and dense shape.
std::vector<Output> SparseMatrixParts(Rewriter& rewriter, const NodeInfo& node);

}  // namespace coppice::transform
