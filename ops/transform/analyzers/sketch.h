#pragma once

#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

namespace coppice::transform {

/// A deterministic, mergeable sketch of a weighted distribution, whose ranks are off by at most
/// `epsilon` times the total weight, and not at all up to `20 / epsilon` distinct values.
///
/// Values are sorted a buffer at a time into summaries, which add up like the bits of a binary
/// counter. A summary of weight W with more than k = 20 / epsilon points is thinned to the points
/// at ranks W/2k, 3W/2k and so on, which moves no rank by more than W/2k. That happens to a value
/// at most once in each of 40 levels, enough for 2^53 values: hence the bound, and the most memory
/// that it can take, 40 k points and the buffers.
///
/// The BoostedTrees ops have a sketch of their own because they must repeat TensorFlow's, whose
/// float32 ranks stop counting at 2^24.
class Sketch {
 public:
  struct Point {
    /// The value's `SortableBits`.
    uint32_t key;
    double weight;
  };
  using Points = std::pmr::vector<Point>;

  /// What the sketches of one accumulator share. They work one at a time.
  struct Workshop {
    Workshop(double epsilon, std::pmr::memory_resource* memory);

    size_t most_points;
    size_t buffer_size;
    std::pmr::vector<uint32_t> spare_keys;
    Points spare;
    Points carry;
  };

  /// The parts of a saved sketch, for any number of sketches in a row.
  struct Saved {
    /// For each sketch its number of runs, and then their lengths: the buffers, then each level.
    std::vector<int64_t> lengths;
    std::vector<float> values;
    std::vector<double> weights;
  };
  struct SavedView {
    std::span<const int64_t> lengths;
    std::span<const float> values;
    std::span<const double> weights;
  };

  explicit Sketch(Workshop& workshop);

  // These skip NaN, and weights that are not positive.
  void Add(std::span<const float> values);
  void Add(float value, double weight);

  void AppendTo(Saved& saved) const;
  /// Checks the first sketch of `saved`, takes it in and removes it.
  void MergeFrom(SavedView& saved);

  /// With n - 1 boundaries, the kth is the least value whose cumulative weight is over k/n of the
  /// total. They are 0 if there are no values. It empties the sketch.
  void Boundaries(std::span<float> boundaries);

 private:
  /// These empty a buffer into the workshop's carry.
  void SummarizeKeys();
  void SummarizePoints();
  /// Adds the carry to the counter at `level`.
  void Carry(size_t level);

  Workshop* workshop_;
  /// The buffers for values of weight 1, and for the others.
  std::pmr::vector<uint32_t> keys_;
  Points points_;
  std::pmr::vector<Points> levels_;
};

}  // namespace coppice::transform
