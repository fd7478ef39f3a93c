#pragma once

#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

namespace coppice {

// The weighted quantile sketch of Chen and Guestrin's XGBoost paper, with TensorFlow's choices of
// what to keep. Both classes reuse their memory, so an arena suits them.

struct WeightedValue {
  float value;
  float weight;
};

/// Some of a set of weighted values, in rising order, each with bounds on its rank.
class QuantileSummary {
 public:
  struct Entry {
    /// At least this much weight lies before the next value.
    float after() const { return low + weight; }
    /// At most this much weight lies before this value.
    float before() const { return high - weight; }

    float value;
    float weight;
    /// Bounds on the weight below the value, and up to it.
    float low;
    float high;
  };

  explicit QuantileSummary(std::pmr::memory_resource* memory = std::pmr::new_delete_resource())
      : entries_(memory) {}

  std::span<const Entry> entries() const { return entries_; }
  int64_t size() const { return std::ssize(entries_); }
  bool empty() const { return entries_.empty(); }
  float total_weight() const { return empty() ? 0 : entries_.back().high; }

  void Clear() { entries_.clear(); }
  void Assign(std::span<const Entry> entries);
  /// Adds to an exact summary a value that is not below any before it.
  void Append(WeightedValue next);
  /// Becomes the summary of both sets, neither of which may be this one.
  void AssignMerged(const QuantileSummary& a, const QuantileSummary& b);

  /// Keeps about `size` entries, at the price of an error in rank of `max(1 / size, epsilon)`.
  void Compress(int64_t size, double epsilon);

  /// At most `count` distinct values that are evenly spread, with the least and the greatest.
  /// `count` is at least 2.
  std::vector<float> Boundaries(int64_t count) const;
  /// Exactly `count` values at evenly spaced ranks. `count` is at least 2, and there are entries.
  std::vector<float> Quantiles(int64_t count) const;

 private:
  /// The most by which a rank may be off, as a share of the total weight.
  double RankError() const;

  std::pmr::vector<Entry> entries_;
};

/// Summarizes up to `max_elements` values in little memory, with ranks within `epsilon`.
class QuantileStream {
 public:
  /// Throws unless `epsilon` is between 0 and 1 and `max_elements` is positive.
  QuantileStream(double epsilon, int64_t max_elements,
                 std::pmr::memory_resource* memory = std::pmr::new_delete_resource());

  /// How many values are best summarized at a time.
  int64_t run_length() const;
  /// How many entries it holds.
  int64_t size() const;

  /// Adds values of weight 1, in any order, and skips NaN.
  void AddValues(std::span<const float> values);
  /// Adds a run of values in rising order, none NaN, with positive weights.
  void AddSorted(std::span<const WeightedValue> run);
  void AddSummary(std::span<const QuantileSummary::Entry> entries);

  /// The summary of all that was added, which lasts until the next call. It empties the stream.
  const QuantileSummary& Finish();

 private:
  /// Merges `carry_` into the levels, as a carry goes into a binary counter.
  void Propagate();
  void TakeIntoCarry(QuantileSummary& level);

  double epsilon_;
  int64_t max_elements_;
  int64_t block_size_;
  std::pmr::vector<QuantileSummary> levels_;
  QuantileSummary carry_;
  QuantileSummary spare_;
};

}  // namespace coppice
