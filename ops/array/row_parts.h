#pragma once

// A matrix of features is often put together from columns that only ids decide. Whatever reads it
// can read the ids instead, and the matrix is then never made.

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "runtime/passes/rewriter.h"

namespace coppice {

/// Some neighbouring columns of a matrix.
struct RowPart {
  enum class Kind : uint8_t {
    /// They are `values`.
    kValues,
    /// They are the row of `table` that an id picks. An id outside it is an error.
    kTableRows,
    /// A column has its value in row 1 of `table` where the id is its mark, and else that in row 0.
    kOneHot,
    /// They are `values`, and count how often each mark is in a row of the matrix `ids`.
    kCounts,
  };

  bool is_one_hot() const { return kind == Kind::kOneHot; }

  Kind kind;
  int64_t width;
  /// `width` elements for each row, in any shape.
  Output values = {};
  /// int32 or int64: one for each row in any shape, except for `kCounts`.
  Output ids = {};
  Tensor table = {};
  /// One for each column. They are from 0 to 2^23, so float32 tells them from all other ids.
  std::vector<int64_t> marks = {};
};

/// The parts of a matrix from left to right, or none if no ids decide any. It sees through joins,
/// views, choices of columns and arithmetic on columns, and may add nodes that nothing uses.
std::vector<RowPart> PartsOfRows(Rewriter& rewriter, Output matrix);

/// The matrix that these parts make. There is at least one, and none is one-hot.
Output JoinParts(Rewriter& rewriter, std::span<const RowPart> parts);

/// The matrix of ids whose one-hot vectors a Sum adds up row by row, if that is what it does.
std::optional<Output> CountedIds(const NodeInfo& sum);

}  // namespace coppice
