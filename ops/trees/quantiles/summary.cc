#include "ops/trees/quantiles/summary.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <utility>

namespace coppice {
namespace {

using Entry = QuantileSummary::Entry;

/// The most weight that can lie between two entries.
float Gap(const Entry& lower, const Entry& upper) { return upper.before() - lower.after(); }

/// The values that are left after dropping, one by one, the inner entry whose neighbours are
/// closest.
std::vector<float> Thin(std::span<const Entry> entries, int64_t count) {
  struct Neighbours {
    int64_t lower;
    int64_t upper;
  };
  const int64_t size = std::ssize(entries);
  std::vector<Neighbours> around(size);
  std::set<std::pair<float, int64_t>> by_gap;
  const auto key = [&](int64_t i) {
    const float gap = Gap(entries[around[i].lower], entries[around[i].upper]);
    return std::pair(std::isnan(gap) ? std::numeric_limits<float>::infinity() : gap, i);
  };
  const auto link = [&](int64_t i, Neighbours neighbours) {
    const bool inner = 0 < i && i < size - 1;
    if (inner) by_gap.erase(key(i));
    around[i] = neighbours;
    if (inner) by_gap.insert(key(i));
  };
  for (int64_t i = 0; i < size; ++i) link(i, {i - 1, i + 1});
  for (int64_t left = size; left > count; --left) {
    const auto [lower, upper] = around[by_gap.begin()->second];
    by_gap.erase(by_gap.begin());
    link(lower, {around[lower].lower, upper});
    link(upper, {lower, around[upper].upper});
  }
  std::vector<float> values;
  for (int64_t i = 0; i < size; i = around[i].upper) values.push_back(entries[i].value);
  return values;
}

}  // namespace

void QuantileSummary::Assign(std::span<const Entry> entries) {
  entries_.assign(entries.begin(), entries.end());
}

void QuantileSummary::Append(WeightedValue next) {
  if (empty() || entries_.back().value != next.value)
    entries_.push_back({next.value, 0, total_weight(), 0});
  Entry& last = entries_.back();
  last.weight += next.weight;
  last.high = last.after();
}

void QuantileSummary::AssignMerged(const QuantileSummary& a, const QuantileSummary& b) {
  struct Cursor {
    bool done() const { return next == end; }
    /// Bounds on the weight that this side has below the other's next value.
    float least() const { return next == begin ? 0 : next[-1].after(); }
    float most() const { return done() ? total : next->before(); }

    const Entry* begin;
    const Entry* next;
    const Entry* end;
    float total;
  };
  const auto start = [](const QuantileSummary& summary) {
    const Entry* begin = summary.entries_.data();
    return Cursor{begin, begin, begin + summary.size(), summary.total_weight()};
  };
  const auto take = [](Cursor& from, const Cursor& other) {
    const Entry& entry = *from.next++;
    return Entry{entry.value, entry.weight, entry.low + other.least(), entry.high + other.most()};
  };
  Cursor x = start(a);
  Cursor y = start(b);
  entries_.resize(a.size() + b.size());
  Entry* out = entries_.data();
  while (!x.done() && !y.done()) {
    if (x.next->value < y.next->value) {
      *out++ = take(x, y);
    } else if (x.next->value > y.next->value) {
      *out++ = take(y, x);
    } else {
      const Entry& p = *x.next++;
      const Entry& q = *y.next++;
      *out++ = {p.value, p.weight + q.weight, p.low + q.low, p.high + q.high};
    }
  }
  while (!x.done()) *out++ = take(x, y);
  while (!y.done()) *out++ = take(y, x);
  entries_.resize(out - entries_.data());
}

void QuantileSummary::Compress(int64_t size, double epsilon) {
  size = std::max<int64_t>(size, 2);
  const int64_t count = this->size();
  if (count <= size) return;
  const double limit = total_weight() * std::max(1.0 / static_cast<double>(size), epsilon);
  // The credit spreads the entries that are kept, even where the limit would allow longer steps.
  int64_t credit = 0;
  int64_t kept = 1;
  for (int64_t at = 0; at < count - 1; credit -= count) {
    int64_t next = at + 1;
    for (; next < count && credit < count && Gap(entries_[at], entries_[next]) <= limit; ++next)
      credit += size;
    at = std::max(at + 1, next - 1);
    entries_[kept++] = entries_[at];
  }
  entries_.resize(kept);
}

double QuantileSummary::RankError() const {
  float most = 0;
  for (int64_t i = 1; i < size(); ++i) {
    const Entry& entry = entries_[i];
    most = std::max({most, entry.high - entry.low - entry.weight, Gap(entries_[i - 1], entry)});
  }
  return static_cast<double>(most) / total_weight();
}

std::vector<float> QuantileSummary::Boundaries(int64_t count) const {
  if (empty()) return {};
  QuantileSummary compressed = *this;
  compressed.Compress(count, static_cast<float>(RankError() + 1.0 / static_cast<double>(count)));
  return Thin(compressed.entries(), count);
}

std::vector<float> QuantileSummary::Quantiles(int64_t count) const {
  std::vector<float> quantiles(count);
  const Entry* at = entries_.data();
  const Entry* last = &entries_.back();
  for (int64_t i = 0; i < count; ++i) {
    const float twice_rank =
        2 * (static_cast<float>(i) * total_weight() / static_cast<float>(count - 1));
    while (at != last && at[1].low + at[1].high <= twice_rank) ++at;
    quantiles[i] =
        at == last || twice_rank < at->after() + at[1].before() ? at->value : at[1].value;
  }
  return quantiles;
}

}  // namespace coppice
