#include <protozero/basic_pbf_writer.hpp>
#include <protozero/buffer_fixed.hpp>

#include <vector>

#include "coppice/op.h"
#include "ops/trees/ensemble/walk.h"
#include "runtime/run/resource.h"

namespace coppice {
namespace {

/// TensorFlow's DebugOutput message: the way of one row through the trees.
class Trace {
 public:
  explicit Trace(const RunContext& context)
      : features_(context.scratch()),
        logits_(context.scratch()),
        leaves_(context.scratch()),
        bytes_(context.scratch()) {}

  void Follow(const Ensemble& ensemble, const BucketizedFeatures& features, int64_t row) {
    features_.clear();
    leaves_.clear();
    const float root = TreeWalk(ensemble, 0, features).Logits(0, 1)[0];
    logits_.assign(1, ensemble.weight(0) * root);
    float base = 0;
    for (int64_t tree = 0; tree < std::ssize(ensemble.trees); ++tree) {
      const TreeWalk walk(ensemble, tree, features);
      const float weight = ensemble.weight(tree);
      const int32_t leaf = walk.Descend(row, 0, [&](const EnsembleNode::Split& split, int32_t to) {
        features_.push_back(split.feature);
        logits_.push_back(base + weight * walk.Logits(to, 1)[0]);
      });
      leaves_.push_back(leaf);
      // So a later tree that is only a leaf adds nothing, as in TensorFlow.
      base = logits_.back();
    }
  }

  /// The bytes last until the next call.
  std::string_view Serialize() {
    constexpr size_t kFields = 3;
    bytes_.resize(protozero::max_varint_length *
                  (features_.size() + logits_.size() + leaves_.size() + kFields));
    protozero::fixed_size_buffer_adaptor buffer(bytes_.data(), bytes_.size());
    protozero::basic_pbf_writer<protozero::fixed_size_buffer_adaptor> writer(buffer);
    writer.add_packed_int32(1, features_.begin(), features_.end());
    writer.add_packed_float(2, logits_.begin(), logits_.end());
    writer.add_packed_int32(3, leaves_.begin(), leaves_.end());
    return {buffer.data(), buffer.size()};
  }

 private:
  std::pmr::vector<int32_t> features_;
  std::pmr::vector<float> logits_;
  std::pmr::vector<int32_t> leaves_;
  std::pmr::vector<char> bytes_;
};

void DebugOutputs(Context& context) {
  const auto ensemble = ResourceOf(context.input(0)).Read<Ensemble>();
  const BucketizedFeatures features(context, 1);
  const auto messages = context.Allocate<std::string_view>(0, {features.rows()});
  Trace trace(context);
  for (int64_t row = 0; row < features.rows(); ++row) {
    context.CheckInterrupt();
    trace.Follow(*ensemble, features, row);
    messages[row] = context.CopyText(trace.Serialize());
  }
}

void DebugOutputsShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const int64_t logits = node.attr<int64_t>("logits_dimension");
  Require(logits == 1, "logits_dimension must be 1, got {}", logits);
  outputs[0].shape = {KnownRowCount(node)};
}

}  // namespace

void RegisterDebugOutputs(Registry& registry) {
  registry.Add({
      .name = "BoostedTreesExampleDebugOutputs",
      .summary = "For each row, a DebugOutput message with the splits that it passes and its logit "
                 "after each.",
      .inputs =
          "tree_ensemble_handle: resource, bucketized_features: num_bucketized_features * int32",
      .outputs = "examples_debug_outputs_serialized: string",
      .attrs = "num_bucketized_features: int >= 1, logits_dimension: int",
      .traits = kReadsResource,
      .cost = 200,
      .shape = DebugOutputsShape,
      .rows = RowsAfterHandle,
      .run = DebugOutputs,
  });
}

}  // namespace coppice
