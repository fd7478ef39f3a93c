#pragma once

#include <cstdint>
#include <span>

#include "coppice/op.h"

namespace coppice {

/// Row i of a ragged dimension holds the items from `splits[i]` to `splits[i + 1]`.
using RowSplits = std::span<const int64_t>;

inline int64_t RowCount(RowSplits splits) { return std::ssize(splits) - 1; }
int64_t LongestRow(RowSplits splits);

/// How much of the items the rows must cover.
enum class Cover : uint8_t { kAll, kSome };

/// Checks that `splits` is a vector that ascends within `items`.
RowSplits CheckedSplits(const RunContext& context, const Tensor& splits, int64_t items,
                        Cover cover = Cover::kAll);

/// The same for `count` inputs from `first` on, outermost first, that partition the next input.
std::span<const RowSplits> NestedSplits(const Context& context, int first, int count,
                                        Cover cover = Cover::kAll);

/// Gives an output of type int32 or int64 these splits.
void OutputSplits(Context& context, int output, RowSplits splits);

}  // namespace coppice
