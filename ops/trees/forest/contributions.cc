#include "ops/trees/forest/contributions.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "ops/trees/forest/worker_scratch.h"
#include "runtime/fail.h"

namespace coppice::forests {

Contributions::Contributions(const FlatForest& forest, DType dtype,
                             const std::vector<std::set<int32_t>>& derived, double empty_share)
    : feature_count_(forest.feature_count()),
      column_count_(feature_count_ - static_cast<int32_t>(derived.size())),
      channels_(forest, dtype),
      layout_(LayOut(forest, derived, empty_share)) {}

Contributions::AnyLayout Contributions::LayOut(const FlatForest& forest,
                                               const std::vector<std::set<int32_t>>& derived,
                                               double empty_share) {
  Require(0 <= empty_share && empty_share <= 1, "empty_share must be from 0 to 1");
  Require(forest.has_cover(), "contributions need the forest's covers, and it has none");
  CreditRules rules = {column_count_, column_count_, {}, empty_share};
  std::map<std::set<int32_t>, int32_t> players;
  for (const std::set<int32_t>& columns : derived) {
    Require(*columns.begin() >= 0 && *columns.rbegin() < column_count_,
            "a feature must be derived from the first {}", column_count_);
    const int32_t player = columns.size() == 1
                               ? *columns.begin()
                               : players.emplace(columns, rules.player_count).first->second;
    if (player == rules.player_count) {
      teams_.push_back(columns);
      ++rules.player_count;
    }
    rules.derived_players.push_back(player);
  }
  return forest.base().Visit([&]<typename V>(const V* /*base*/) -> AnyLayout {
    return CreditLayout<V>(forest, channels_, rules);
  });
}

void Contributions::Compute(Context& context, const Features& features, int64_t rows) const {
  std::visit([&](const auto& layout) { Compute(layout, context, features, rows); }, layout_);
}

template <typename V>
void Contributions::Compute(const CreditLayout<V>& layout, Context& context,
                            const Features& features, int64_t rows) const {
  const Shape shape = {rows, std::ssize(layout.bias), column_count_ + int64_t{1}};
  V* out = context.Allocate<V>(0, shape).data();
  if (rows == 0) return;
  const auto kernel = CreditKernel<V>::Best();
  const auto lanes = static_cast<int64_t>(kernel.lanes);
  const int64_t total_size = Shape{shape[1], layout.player_count, lanes}.elements();
  const int64_t task_size =
      lanes * Context::BlockSize(100 + 5.0 * static_cast<double>(layout.gains.size()));
  const bool several = rows > task_size;
  const WorkerScratch<uint8_t> all_bytes(context, several, channels_.row_bytes());
  const WorkerScratch<V> all_channels(context, several, channels_.count() * lanes);
  const WorkerScratch<V> scratch(context, several,
                                 layout.scratch_vectors * lanes + layout.scratch_elements);
  const WorkerScratch<V> all_totals(context, several, total_size);
  context.ForEachBlock(rows, task_size, [&](Block task) {
    uint8_t* bytes = all_bytes[task];
    V* channels = all_channels[task];
    V* totals = all_totals[task];
    for (int64_t first = task.begin; first < task.end; first += lanes) {
      const int64_t count = std::min(lanes, task.end - first);
      // The last row also fills the lanes that are left.
      for (int64_t lane = 0; lane < lanes; ++lane) {
        if (lane < count) QuantizeRow(channels_, features, first + lane, bytes);
        for (int64_t i = 0, end = channels_.count(); i < end; ++i)
          channels[i * lanes + lane] = bytes[i];
      }
      std::fill_n(totals, total_size, 0);
      (count == 1 ? kernel.add_lone_row : kernel.add_rows)(layout, channels, scratch[task], totals);
      for (int64_t lane = 0; lane < count; ++lane) {
        const auto total_of = [&](int64_t index) {
          const V* vector = totals + index * lanes;
          return count == 1 ? std::accumulate(vector, vector + lanes, V{0}) : vector[lane];
        };
        Write(layout, total_of, out + (first + lane) * shape[1] * shape[2]);
      }
    }
  });
}

template <typename V, typename TotalOf>
void Contributions::Write(const CreditLayout<V>& layout, const TotalOf& total_of, V* out) const {
  int64_t index = 0;
  for (const double bias : layout.bias) {
    for (int32_t column = 0; column < column_count_; ++column) out[column] = total_of(index++);
    for (const std::set<int32_t>& team : teams_) {
      const V part = total_of(index++) / static_cast<V>(team.size());
      for (const int32_t column : team) out[column] += part;
    }
    out += column_count_;
    *out++ = static_cast<V>(bias);
  }
}

std::vector<std::set<int32_t>> DerivedFeatures(const Attributes& attrs) {
  std::vector<std::set<int32_t>> derived;
  if (!attrs.contains("derived_sizes") || !attrs.contains("derived_from")) return derived;
  std::span<const int64_t> rest = attrs.at("derived_from").as<std::vector<int64_t>>();
  for (const int64_t size : attrs.at("derived_sizes").as<std::vector<int64_t>>()) {
    Require(1 <= size && size <= std::ssize(rest), "derived_sizes does not fit derived_from");
    std::set<int32_t>& columns = derived.emplace_back();
    for (const int64_t column : rest.first(size))
      columns.insert(static_cast<int32_t>(std::clamp<int64_t>(column, -1, INT32_MAX)));
    rest = rest.subspan(size);
  }
  Require(rest.empty(), "derived_sizes does not fit derived_from");
  return derived;
}

}  // namespace coppice::forests
