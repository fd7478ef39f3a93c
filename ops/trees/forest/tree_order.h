#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "ops/trees/forest/flat_forest.h"
#include "ops/trees/forest/tile_sums.h"

namespace coppice::forests {

/// The order in which the lane and step layouts keep the trees: those of one output together, so
/// that their leaves add up in registers.
class TreeOrder {
 public:
  /// The places of the trees of one output.
  struct Run {
    int32_t output;
    size_t begin;
    size_t end;
  };

  explicit TreeOrder(const FlatForest& forest)
      : width_(forest.leaf_width()), trees_(forest.trees().size()) {
    const auto output_of = [&](int32_t tree) { return forest.trees()[tree].first_output; };
    std::iota(trees_.begin(), trees_.end(), 0);
    std::ranges::sort(trees_, {}, [&](int32_t tree) { return std::pair(output_of(tree), tree); });
    for (size_t i = 0; i < trees_.size(); ++i) {
      if (runs_.empty() || runs_.back().output != output_of(trees_[i]))
        runs_.push_back({output_of(trees_[i]), i, i});
      ++runs_.back().end;
    }
  }

  /// The forest's number for the tree in each place.
  std::span<const int32_t> trees() const { return trees_; }
  std::span<const Run> runs() const { return runs_; }

  /// Adds each tree's leaf to `outputs`, which are of the values' type. Its values are row
  /// `leaf_at(place)` of `values`.
  template <typename LeafAt>
  void AddLeaves(const ValueList& values, const LeafAt& leaf_at, void* outputs) const {
    if (width_ >= kWideLeaf) return AddWide(values, leaf_at, outputs);
    values.Visit(
        [&]<typename V>(const V* first) { Add(first, leaf_at, static_cast<V*>(outputs)); });
  }

 private:
  /// A single sum would wait for each addition.
  static constexpr size_t kChains = 8;
  /// With this many values, the lanes of a vector are the chains.
  static constexpr size_t kWideLeaf = 4;

  template <typename V, typename LeafAt>
  void Add(const V* values, const LeafAt& leaf_at, V* outputs) const {
    for (const Run& run : runs_) {
      V* out = outputs + run.output;
      if (width_ == 1) {
        *out += Sum(run, [&](size_t place) { return values[leaf_at(place)]; });
      } else {
        for (size_t i = 0; i < width_; ++i)
          out[i] += Sum(run, [&](size_t place) { return values[leaf_at(place) * width_ + i]; });
      }
    }
  }

  template <typename LeafAt>
  void AddWide(const ValueList& values, const LeafAt& leaf_at, void* outputs) const {
    std::array<uint32_t, 32> leaves;
    for (const Run& run : runs_) {
      for (size_t first = run.begin; first < run.end; first += leaves.size()) {
        const size_t count = std::min(leaves.size(), run.end - first);
        for (size_t i = 0; i < count; ++i) leaves[i] = leaf_at(first + i);
        AddTile(values, width_, {leaves.data(), count, 0}, 1,
                {outputs, static_cast<size_t>(run.output), 0});
      }
    }
  }

  template <typename ValueAt>
  static auto Sum(const Run& run, const ValueAt& value_at) {
    using V = decltype(value_at(0));
    std::array<V, kChains> sums{};
    size_t place = run.begin;
    for (; place + kChains <= run.end; place += kChains) {
#pragma GCC unroll 8
      for (size_t i = 0; i < kChains; ++i) sums[i] += value_at(place + i);
    }
    V rest = 0;
    for (; place < run.end; ++place) rest += value_at(place);
    return ((sums[0] + sums[1]) + (sums[2] + sums[3])) +
           ((sums[4] + sums[5]) + (sums[6] + sums[7])) + rest;
  }

  size_t width_;
  std::vector<int32_t> trees_;
  std::vector<Run> runs_;
};

}  // namespace coppice::forests
