#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "ops/common/radix_sort.h"
#include "ops/trees/quantiles/summary.h"
#include "runtime/fail.h"

namespace coppice {
namespace {

/// The size of a level, such that the errors of all levels add up to at most `epsilon`.
int64_t LevelSize(double epsilon, int64_t max_elements) {
  Require(epsilon > 0 && epsilon < 1, "epsilon must be between 0 and 1, got {}", epsilon);
  Require(max_elements > 0, "max_elements must be positive, got {}", max_elements);
  // No level is ever this large, and twice as much does not overflow.
  constexpr int64_t kEndless = int64_t{1} << 60;
  if (epsilon <= std::numeric_limits<double>::epsilon())
    return std::clamp<int64_t>(max_elements, 2, kEndless);
  double size = 2;
  for (int levels = 1; std::ldexp(size, levels) < static_cast<double>(max_elements); ++levels)
    size = std::ceil(levels / epsilon) + 1;
  return static_cast<int64_t>(size);
}

}  // namespace

QuantileStream::QuantileStream(double epsilon, int64_t max_elements,
                               std::pmr::memory_resource* memory)
    : epsilon_(epsilon),
      max_elements_(max_elements),
      block_size_(LevelSize(epsilon, max_elements)),
      levels_(memory),
      carry_(memory),
      spare_(memory) {}

int64_t QuantileStream::run_length() const { return std::min(2 * block_size_, max_elements_); }

int64_t QuantileStream::size() const {
  int64_t size = 0;
  for (const QuantileSummary& level : levels_) size += level.size();
  return size;
}

void QuantileStream::AddValues(std::span<const float> values) {
  const int64_t length = std::min(run_length(), std::ssize(values));
  std::pmr::vector<float> buffer(2 * length, levels_.get_allocator());
  for (auto next = values.begin(); next != values.end();) {
    int64_t count = 0;
    for (; next != values.end() && count < length; ++next) {
      buffer[count] = *next;
      count += std::isnan(*next) ? 0 : 1;
    }
    const std::span run = std::span(buffer).last(count);
    RadixSort(std::span(buffer).first(count), run,
              [](float value) { return SortableBits<uint32_t>(value); });
    carry_.Clear();
    for (const float value : run) carry_.Append({value, 1});
    Propagate();
  }
}

void QuantileStream::AddSorted(std::span<const WeightedValue> run) {
  carry_.Clear();
  for (const WeightedValue next : run) carry_.Append(next);
  Propagate();
}

void QuantileStream::AddSummary(std::span<const QuantileSummary::Entry> entries) {
  carry_.Assign(entries);
  Propagate();
}

const QuantileSummary& QuantileStream::Finish() {
  carry_.Clear();
  for (QuantileSummary& level : levels_) TakeIntoCarry(level);
  return carry_;
}

void QuantileStream::Propagate() {
  if (carry_.empty()) return;
  for (size_t i = 0;; ++i) {
    carry_.Compress(block_size_, epsilon_);
    if (i == levels_.size()) levels_.emplace_back(levels_.get_allocator().resource());
    QuantileSummary& level = levels_[i];
    const bool was_empty = level.empty();
    if (!was_empty) TakeIntoCarry(level);
    if (was_empty || carry_.size() <= block_size_ + 1) {
      std::swap(level, carry_);
      return;
    }
  }
}

void QuantileStream::TakeIntoCarry(QuantileSummary& level) {
  spare_.AssignMerged(carry_, level);
  std::swap(carry_, spare_);
  level.Clear();
}

}  // namespace coppice
