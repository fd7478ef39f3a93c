#pragma once

#include <array>
#include <memory>
#include <mutex>

#include "coppice/kernel.h"
#include "ops/trees/forest/block_layout.h"
#include "ops/trees/forest/channels.h"
#include "ops/trees/forest/cost.h"
#include "ops/trees/forest/lane_layout.h"
#include "ops/trees/forest/step_layout.h"

namespace coppice::forests {

/// The ways to score rows. The first two take one at a time.
enum class Method : uint8_t { kLanes, kSteps, kTiles, kBlocks };
inline constexpr std::array kMethods = {Method::kLanes, Method::kSteps, Method::kTiles,
                                        Method::kBlocks};

/// A forest laid out for speed. Each batch takes the method that should be fastest for its size.
class Margins {
 public:
  /// For features of type float32 or float64.
  Margins(FlatForest forest, DType dtype);

  const FlatForest& forest() const { return forest_; }
  const Cost& cost(Method method) const { return costs_[static_cast<size_t>(method)]; }
  Method Fastest(int64_t rows) const;
  /// The rough time for a row of a large batch.
  double nanoseconds() const;

  /// Makes output 0, which is [rows, outputs].
  void Compute(Context& context, const Features& features, int64_t rows) const;
  /// The same by one method, whose cost must be finite.
  void Compute(Method method, Context& context, const Features& features, int64_t rows) const;

 private:
  /// A layout is made when it is first needed, so that a process that never needs it starts sooner.
  template <typename Layout>
  struct Lazy {
    std::unique_ptr<const Layout> layout;
    std::once_flag made;
  };
  struct Rows;

  template <typename Layout>
  const Layout& Get(Lazy<Layout>& lazy) const;
  Rows Allocate(Context& context, const Features& features, int64_t rows) const;
  void Add(Method method, const Rows& rows) const;
  void AddByLanes(const Rows& rows) const;
  void AddBySteps(const Rows& rows) const;
  void AddByTiles(const Rows& rows) const;
  template <typename V>
  void AddByBlocks(const Rows& rows) const;

  FlatForest forest_;
  Channels channels_;
  std::array<Cost, kMethods.size()> costs_;
  Method for_one_row_;
  mutable Lazy<LaneLayout> lanes_;
  mutable Lazy<StepLayout> steps_;
  mutable Lazy<BlockLayout> blocks_;
};

}  // namespace coppice::forests
