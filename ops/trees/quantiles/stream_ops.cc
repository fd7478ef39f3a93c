#include <algorithm>
#include <memory>

#include "coppice/op.h"
#include "ops/common/indices.h"
#include "ops/common/rules.h"
#include "ops/trees/quantiles/summary_tensor.h"
#include "runtime/run/resource.h"

namespace coppice {
namespace {

struct QuantileStreams {
  static constexpr std::string_view kKind = "quantile stream";

  int64_t count() const { return std::ssize(streams); }

  /// What each stream starts as.
  QuantileStream fresh;
  std::vector<QuantileStream> streams;
  std::vector<std::vector<float>> boundaries;
};

/// Has `change` work on a copy of the streams, which then takes their place.
void Change(const Context& context, FunctionRef<void(QuantileStreams&)> change) {
  Resource& resource = ResourceOf(context.input(0));
  resource.Update<QuantileStreams>([&] {
    auto state = std::make_shared<QuantileStreams>(*resource.Read<QuantileStreams>());
    change(*state);
    return state;
  });
}

void RequireRoom(const Context& context, int64_t count, int64_t bytes_each) {
  const int64_t limit = context.limits().max_run_bytes;
  if (bytes_each > 0 && count > limit / bytes_each)
    FailLimit("the state of the quantile streams", "max_run_bytes", limit);
}

Replacement ResolveStreams(Rewriter& rewriter, const NodeInfo& node) {
  return ResolveHandle(rewriter, node, QuantileStreams::kKind,
                       node.attr<std::string>("shared_name"));
}

void IsInitialized(Context& context) {
  const bool created = ResourceOf(context.input(0)).Find<QuantileStreams>() != nullptr;
  context.Allocate<bool>(0, {})[0] = created;
}

Kernel MakeCreate(const NodeInfo& node) {
  return [max_elements = node.attr<int64_t>("max_elements")](Context& context) {
    RequireRank(context.input(1).shape(), 0, "epsilon");
    const QuantileStream fresh(context.input(1).item<float>(), max_elements);
    const int64_t count = ScalarIndex(context.input(2), "num_streams");
    Require(count >= 0, "num_streams cannot be negative, got {}", count);
    RequireRoom(context, count, sizeof(QuantileStream) + sizeof(std::vector<float>));
    Resource& resource = ResourceOf(context.input(0));
    resource.Update<QuantileStreams>([&] {
      if (auto existing = resource.Find<QuantileStreams>()) return existing;
      return std::make_shared<const QuantileStreams>(QuantileStreams{
          fresh, std::vector(count, fresh), std::vector<std::vector<float>>(count)});
    });
  };
}

void AddSummaries(Context& context) {
  Change(context, [&](QuantileStreams& state) {
    Require(context.input_count() - 1 == state.count(),
            "expected a summary for each of {} streams, got {}", state.count(),
            context.input_count() - 1);
    int64_t entries = 0;
    for (int i = 0; i < state.count(); ++i) {
      state.streams[i].AddSummary(SummaryEntries(context, context.input(i + 1)));
      entries += state.streams[i].size();
      RequireRoom(context, entries, sizeof(QuantileSummary::Entry));
    }
  });
}

Kernel MakeFlush(const NodeInfo& node) {
  return [quantiles = node.attr<bool>("generate_quantiles")](Context& context) {
    const int64_t buckets = ScalarIndex(context.input(1), "num_buckets");
    const int least = quantiles ? 3 : 2;
    Require(buckets >= least, "num_buckets must be at least {}, got {}", least, buckets);
    Change(context, [&](QuantileStreams& state) {
      if (quantiles) RequireRoom(context, buckets, state.count() * int64_t{sizeof(float)});
      for (int64_t i = 0; i < state.count(); ++i) {
        context.CheckInterrupt();
        const QuantileSummary& summary = state.streams[i].Finish();
        Require(!quantiles || !summary.empty(), "stream {} is empty, so it has no quantiles", i);
        state.boundaries[i] = quantiles ? summary.Quantiles(buckets) : summary.Boundaries(buckets);
        state.streams[i] = state.fresh;
      }
    });
  };
}

void FlushSummaries(Context& context) {
  Change(context, [&](QuantileStreams& state) {
    Require(context.output_count() <= state.count(),
            "num_features is {}, but there are only {} streams", context.output_count(),
            state.count());
    for (int i = 0; i < context.output_count(); ++i)
      OutputSummary(context, i, state.streams[i].Finish());
    std::ranges::fill(state.streams, state.fresh);
  });
}

void GetBoundaries(Context& context) {
  const auto state = ResourceOf(context.input(0)).Read<QuantileStreams>();
  Require(context.output_count() == state->count(), "num_features is {}, but there are {} streams",
          context.output_count(), state->count());
  for (int i = 0; i < context.output_count(); ++i) {
    const std::vector<float>& boundaries = state->boundaries[i];
    std::ranges::copy(boundaries, context.Allocate<float>(i, {std::ssize(boundaries)}).begin());
  }
}

void SetBoundaries(Context& context) {
  Change(context, [&](QuantileStreams& state) {
    const int count = context.input_count() - 1;
    Require(count <= state.count(), "got boundaries for {} streams, but there are only {}", count,
            state.count());
    int64_t total = 0;
    for (int i = 0; i < count; ++i) {
      RequireRank(context.input(i + 1).shape(), 1, "bucket_boundaries");
      const auto boundaries = context.input(i + 1).values<float>();
      total += std::ssize(boundaries);
      RequireRoom(context, total, sizeof(float));
      state.boundaries[i].assign(boundaries.begin(), boundaries.end());
    }
  });
}

void BoundariesShape(const NodeInfo& /*node*/, std::span<ValueType> outputs) {
  for (ValueType& output : outputs) output.shape = {Shape::kUnknown};
}

}  // namespace

void RegisterQuantileStreams(Registry& registry) {
  constexpr std::string_view kHandle = "quantile_stream_resource_handle: resource";
  registry.Add({
      .name = "BoostedTreesQuantileStreamResourceHandleOp",
      .summary = "Names a set of quantile streams.",
      .outputs = "resource: resource",
      .attrs = "container: string = '', shared_name: string = ''",
      .shape = ScalarShape,
      .expand = ResolveStreams,
  });
  registry.Add({
      .name = "IsBoostedTreesQuantileStreamResourceInitialized",
      .summary = "Whether a set of quantile streams has been created.",
      .inputs = kHandle,
      .outputs = "is_initialized: bool",
      .traits = kReadsResource,
      .shape = ScalarShape,
      .run = IsInitialized,
  });
  registry.Add({
      .name = "BoostedTreesCreateQuantileStreamResource",
      .summary = "Creates a set of empty quantile streams, unless it exists.",
      .inputs = "quantile_stream_resource_handle: resource, epsilon: float32, num_streams: int64",
      .attrs = "max_elements: int = 1099511627776",
      .traits = kWritesResource,
      .kernel = MakeCreate,
  });
  registry.Add({
      .name = "BoostedTreesQuantileStreamResourceAddSummaries",
      .summary = "Adds a summary to each quantile stream.",
      .inputs = "quantile_stream_resource_handle: resource, summaries: num_features * float32",
      .attrs = "num_features: int >= 0",
      .traits = kWritesResource,
      .cost = 5,
      .run = AddSummaries,
  });
  registry.Add({
      .name = "BoostedTreesQuantileStreamResourceFlush",
      .summary = "Turns what each quantile stream holds into its boundaries, and empties it.",
      .inputs = "quantile_stream_resource_handle: resource, num_buckets: int64",
      .attrs = "generate_quantiles: bool = false",
      .traits = kWritesResource,
      .kernel = MakeFlush,
  });
  registry.Add({
      .name = "BoostedTreesFlushQuantileSummaries",
      .summary = "The summary of each quantile stream, which is then emptied.",
      .inputs = kHandle,
      .outputs = "summaries: num_features * float32",
      .attrs = "num_features: int >= 0",
      .traits = kWritesResource,
      .shape = SummariesShape,
      .run = FlushSummaries,
  });
  registry.Add({
      .name = "BoostedTreesQuantileStreamResourceGetBucketBoundaries",
      .summary = "The boundaries of each quantile stream.",
      .inputs = kHandle,
      .outputs = "bucket_boundaries: num_features * float32",
      .attrs = "num_features: int >= 0",
      .traits = kReadsResource,
      .shape = BoundariesShape,
      .run = GetBoundaries,
  });
  registry.Add({
      .name = "BoostedTreesQuantileStreamResourceDeserialize",
      .summary = "Sets the boundaries of the first quantile streams.",
      .inputs =
          "quantile_stream_resource_handle: resource, bucket_boundaries: num_streams * float32",
      .attrs = "num_streams: int >= 1",
      .traits = kWritesResource,
      .run = SetBoundaries,
  });
}

}  // namespace coppice
