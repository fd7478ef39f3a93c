#pragma once

#include <array>
#include <optional>

#include "ops/array/sizes.h"

namespace coppice {

/// The part of a tensor that a slice takes.
struct Window {
  struct Axis {
    /// Before a run this may be `kNotKnown`, and `count` may be unknown.
    int64_t begin;
    int64_t step;
    int64_t count;
    /// It takes all of the dimension, in order.
    bool is_whole;
  };

  /// One for each dimension of the input.
  std::array<Axis, Shape::kMaxRank> axes;
  Shape result;
  /// Whether the result's first dimension is the input's.
  bool starts_alike = true;
};

/// The attributes of a StridedSlice: bit i is about entry i of its inputs.
struct SliceMasks {
  explicit SliceMasks(const NodeInfo& node);

  uint64_t begin;
  uint64_t end;
  uint64_t ellipsis;
  uint64_t new_axis;
  uint64_t shrink_axis;
};

Window SliceWindow(const Shape& input, const IndexList& begin, const IndexList& size);
Window StridedWindow(const Shape& input, const IndexList& begin, const IndexList& end,
                     const IndexList& strides, const SliceMasks& masks);

/// What planning can tell of the window of a Slice or StridedSlice on an input of that shape.
std::optional<Window> KnownWindow(const NodeInfo& node, const Shape& input);

}  // namespace coppice
