#include "ops/transform/analyzers/sketch.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "ops/common/radix_sort.h"
#include "ops/transform/analyzers/state.h"

namespace coppice::transform {
namespace {

using Point = Sketch::Point;
using Points = Sketch::Points;

constexpr size_t kLevels = 40;
constexpr uint32_t kSignBit = 1U << 31U;

uint32_t KeyOf(float value) { return SortableBits<uint32_t>(value); }
uint32_t KeyOf(uint32_t key) { return key; }
uint32_t KeyOf(const Point& point) { return point.key; }

float ValueOf(uint32_t key) {
  return std::bit_cast<float>(key >= kSignBit ? key ^ kSignBit : ~key);
}

template <typename Item>
void Sort(std::pmr::vector<Item>& items, std::pmr::vector<Item>& sorted) {
  sorted.resize(items.size());
  RadixSort<Item>(items, sorted, [](const Item& item) { return KeyOf(item); });
  items.clear();
}

/// Adds up the weights of neighbours that are equal.
void Collapse(Points& points) {
  size_t count = 0;
  for (const Point point : points) {
    if (count > 0 && points[count - 1].key == point.key) {
      points[count - 1].weight += point.weight;
    } else {
      points[count++] = point;
    }
  }
  points.resize(count);
}

/// Moves the points of `other` into `points`.
void Absorb(Points& points, Points& other, Points& spare) {
  spare.resize(points.size() + other.size());
  const Point* a = points.data();
  const Point* b = other.data();
  const Point* const a_end = a + points.size();
  const Point* const b_end = b + other.size();
  Point* out = spare.data();
  // Which side is next is a coin toss, so this has no branch on it.
  while (a != a_end && b != b_end) {
    const bool take_a = a->key <= b->key;
    const bool take_b = b->key <= a->key;
    *out++ = {std::min(a->key, b->key), a->weight * take_a + b->weight * take_b};
    a += take_a;
    b += take_b;
  }
  spare.resize(std::copy(b, b_end, std::copy(a, a_end, out)) - spare.data());
  points.swap(spare);
  other.clear();
}

double TotalWeight(const Points& points) {
  double total = 0;
  for (const Point& point : points) total += point.weight;
  return total;
}

void Thin(Points& points, size_t most) {
  if (points.size() <= most) return;
  const double step = TotalWeight(points) / static_cast<double>(most);
  double weight = 0;
  double marks_before = 0;
  size_t count = 0;
  for (const Point point : points) {
    weight += point.weight;
    const double marks = std::floor(weight / step + 0.5);
    points[count] = {point.key, (marks - marks_before) * step};
    count += marks > marks_before ? 1 : 0;
    marks_before = marks;
  }
  points.resize(count);
}

template <typename T>
std::span<const T> Take(std::span<const T>& items, int64_t count) {
  RequireIntact(0 <= count && count <= std::ssize(items));
  return std::exchange(items, items.subspan(count)).first(count);
}

}  // namespace

Sketch::Workshop::Workshop(double epsilon, std::pmr::memory_resource* memory)
    : most_points(static_cast<size_t>(std::min(std::ceil(kLevels / (2 * epsilon)), 0x1p53))),
      // Several times as many values as are kept of them make the merging cheap beside the sorting.
      buffer_size(std::clamp<size_t>(8 * most_points, 1U << 14U, 1U << 20U)),
      spare_keys(memory),
      spare(memory),
      carry(memory) {}

Sketch::Sketch(Workshop& workshop)
    : workshop_(&workshop),
      keys_(workshop.spare.get_allocator()),
      points_(workshop.spare.get_allocator()),
      levels_(workshop.spare.get_allocator()) {}

void Sketch::Add(std::span<const float> values) {
  while (!values.empty()) {
    size_t count = keys_.size();
    const auto taken = Take(values, std::min(values.size(), workshop_->buffer_size - count));
    keys_.resize(count + taken.size());
    for (const float value : taken) {
      keys_[count] = KeyOf(value);
      count += std::isnan(value) ? 0 : 1;
    }
    keys_.resize(count);
    if (count < workshop_->buffer_size) continue;
    SummarizeKeys();
    Carry(0);
  }
}

void Sketch::Add(float value, double weight) {
  if (std::isnan(value) || !(weight > 0)) return;
  Require(std::isfinite(weight), "a weight must be finite as a float32");
  points_.push_back({KeyOf(value), weight});
  if (points_.size() < workshop_->buffer_size) return;
  SummarizePoints();
  Carry(0);
}

void Sketch::SummarizeKeys() {
  std::pmr::vector<uint32_t>& sorted = workshop_->spare_keys;
  Points& carry = workshop_->carry;
  const size_t most = workshop_->most_points;
  Sort(keys_, sorted);
  size_t distinct = 1;
  for (size_t i = 1; i < sorted.size(); ++i) distinct += sorted[i] != sorted[i - 1] ? 1 : 0;
  // With equal weights, the points that thinning would keep are at known places.
  const size_t count = distinct > most ? most : sorted.size();
  const double step = static_cast<double>(sorted.size()) / std::max<double>(count, 1);
  carry.resize(count);
  for (int64_t i = 0; i < std::ssize(carry); ++i)
    carry[i] = {sorted[static_cast<int64_t>((static_cast<double>(i) + 0.5) * step)], step};
  Collapse(carry);
}

void Sketch::SummarizePoints() {
  Sort(points_, workshop_->carry);
  Collapse(workshop_->carry);
  Thin(workshop_->carry, workshop_->most_points);
}

void Sketch::Carry(size_t level) {
  Points& carry = workshop_->carry;
  for (; level < levels_.size() && !levels_[level].empty(); ++level) {
    Absorb(carry, levels_[level], workshop_->spare);
    Thin(carry, workshop_->most_points);
  }
  if (level == kLevels) Fail(ErrorCode::kLimit, "there are too many values for quantiles");
  if (level >= levels_.size()) levels_.resize(level + 1);
  levels_[level] = carry;
}

void Sketch::AppendTo(Saved& saved) const {
  const auto append = [&](uint32_t key, double weight) {
    saved.values.push_back(ValueOf(key));
    saved.weights.push_back(weight);
  };
  saved.lengths.push_back(1 + std::ssize(levels_));
  saved.lengths.push_back(std::ssize(keys_) + std::ssize(points_));
  for (const uint32_t key : keys_) append(key, 1);
  for (const Point& point : points_) append(point.key, point.weight);
  for (const Points& level : levels_) {
    saved.lengths.push_back(std::ssize(level));
    for (const Point& point : level) append(point.key, point.weight);
  }
}

void Sketch::MergeFrom(SavedView& saved) {
  const auto lengths = Take(saved.lengths, Take(saved.lengths, 1)[0]);
  RequireIntact(lengths.size() <= 1 + kLevels);
  Points& carry = workshop_->carry;
  for (size_t run = 0; run < lengths.size(); ++run) {
    const auto values = Take(saved.values, lengths[run]);
    const auto weights = Take(saved.weights, lengths[run]);
    carry.clear();
    for (size_t i = 0; i < values.size(); ++i) {
      RequireIntact(!std::isnan(values[i]) && weights[i] > 0 && weights[i] < 0x1p200);
      if (run == 0) {
        Add(values[i], weights[i]);
      } else {
        RequireIntact(i == 0 || values[i - 1] < values[i]);
        carry.push_back({KeyOf(values[i]), weights[i]});
      }
    }
    if (run == 0 || carry.empty()) continue;
    RequireIntact(carry.size() <= workshop_->most_points);
    Carry(run - 1);
  }
}

void Sketch::Boundaries(std::span<float> boundaries) {
  Points all(points_.get_allocator());
  if (!keys_.empty()) {
    SummarizeKeys();
    all = workshop_->carry;
  }
  if (!points_.empty()) {
    SummarizePoints();
    Absorb(all, workshop_->carry, workshop_->spare);
  }
  for (Points& level : levels_) Absorb(all, level, workshop_->spare);
  if (all.empty()) return void(std::ranges::fill(boundaries, 0));

  const double total = TotalWeight(all);
  const auto buckets = static_cast<double>(boundaries.size() + 1);
  auto point = all.begin();
  double weight = point->weight;
  for (size_t k = 0; k < boundaries.size(); ++k) {
    while (weight * buckets <= total * static_cast<double>(k + 1) && point + 1 != all.end())
      weight += (++point)->weight;
    boundaries[k] = ValueOf(point->key);
  }
}

}  // namespace coppice::transform
