#pragma once

// Traces a forest's features back through a program, a column at a time.

#include <cstdint>
#include <optional>
#include <vector>

#include "ops/array/views.h"
#include "runtime/passes/program.h"

namespace coppice::forests {

using coppice::RowWidth;

/// One number of each row, within a tensor.
struct Column {
  /// The width of a matrix of ids in which a row may have any number, padded with negative ones.
  static constexpr int64_t kSeveralIds = -2;

  auto operator<=>(const Column&) const = default;

  Output tensor;
  /// The tensor's elements for each row, whatever its shape. If this is unknown, the tensor must
  /// turn out to be a vector or a matrix.
  int64_t width;
  int64_t element;
};

enum class Purpose : uint8_t {
  /// The steps that are passed will not be run, so they must neither fail nor change a value.
  kFusing,
  /// Casts, joins and any reshaping may be passed too.
  kDescribing,
};

/// What a feature is made from. With neither of the last two, it is the column.
struct Origin {
  struct Buckets {
    /// Where each bucket ends, but for the last, which has no end.
    std::vector<float> bounds;
    /// If so, NaN is in the first bucket.
    bool includes_bound;
  };

  Column column;
  /// It is the column's bucket among these.
  std::optional<Buckets> buckets = {};
  /// It is 1 where the column has this value, and 0 elsewhere. For several ids, it counts them.
  std::optional<int32_t> indicated = {};
};

/// Goes back through the nodes that only move a column's elements.
Column SkipMoves(const Program& program, Column column, Purpose purpose);

/// For element `element` of each row of `features`.
Origin TraceFeature(const Program& program, Output features, int64_t element, Purpose purpose);

}  // namespace coppice::forests
