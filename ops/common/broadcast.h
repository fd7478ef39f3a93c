#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>

#include "coppice/function_ref.h"
#include "coppice/shape.h"

namespace coppice {

/// The shape that two shapes broadcast to, by NumPy's rules. Either may be partly unknown.
Shape BroadcastShapes(const Shape& a, const Shape& b);

/// Walks a broadcast result in runs, along which each operand either advances or stays put.
/// Neighbouring dimensions are merged, so operands of one shape make a single run.
class Broadcast {
 public:
  static constexpr int kMostOperands = 3;
  using Offsets = std::array<int64_t, kMostOperands>;

  /// Each operand's shape must broadcast to `result`.
  Broadcast(const Shape& result, std::initializer_list<const Shape*> operands);

  /// Whether an operand advances along a run.
  bool advances(int operand) const { return strides_[0][operand] != 0; }

  /// Calls `visit` for the runs that cover the result's elements from `begin` to `end`.
  void ForEachRun(
      int64_t begin, int64_t end,
      FunctionRef<void(int64_t position, const Offsets& offsets, int64_t count)> visit) const;

 private:
  /// The merged dimensions, innermost first.
  int rank_ = 0;
  std::array<int64_t, Shape::kMaxRank> sizes_{1};
  std::array<Offsets, Shape::kMaxRank> strides_{};
};

}  // namespace coppice
