#include <protozero/pbf_writer.hpp>

#include "ops/trees/ensemble/ensemble.h"

namespace coppice {
namespace {

/// Writes as proto3 does: numbers that are zero are left out, and messages that are empty are not.
/// protozero's nested writers drop those, so each message is written apart.
class Message {
 public:
  Message& Int(uint32_t field, int64_t value) {
    if (value != 0) writer().add_int64(field, value);
    return *this;
  }
  Message& Float(uint32_t field, float value) {
    if (value != 0) writer().add_float(field, value);
    return *this;
  }
  Message& Ints(uint32_t field, std::span<const int32_t> values) {
    writer().add_packed_int32(field, values.begin(), values.end());
    return *this;
  }
  Message& Floats(uint32_t field, std::span<const float> values) {
    writer().add_packed_float(field, values.begin(), values.end());
    return *this;
  }
  Message& Child(uint32_t field, const Message& child) {
    writer().add_message(field, child.bytes_);
    return *this;
  }

  std::string Take() { return std::move(bytes_); }

 private:
  protozero::pbf_writer writer() { return protozero::pbf_writer(bytes_); }

  std::string bytes_;
};

Message Write(const EnsembleLeaf& leaf) {
  Message message;
  if (leaf.form == EnsembleLeaf::Form::kVector) message.Child(1, Message().Floats(1, leaf.values));
  if (leaf.form == EnsembleLeaf::Form::kSparse)
    message.Child(2, Message().Ints(1, leaf.indices).Floats(2, leaf.values));
  message.Float(3, leaf.scalar);
  return message;
}

Message Write(const EnsembleNode::Split& split, EnsembleNode::Kind kind) {
  Message message;
  // A split has one kind of threshold, and the other is zero.
  message.Int(1, split.feature).Int(2, split.threshold).Float(2, split.dense_threshold);
  message.Int(3, split.left).Int(4, split.right).Int(5, split.dimension);
  if (kind == EnsembleNode::Kind::kInequality) message.Int(6, split.default_direction);
  return message;
}

Message Write(const EnsembleNode& node) {
  Message message;
  if (node.kind != EnsembleNode::Kind::kNone) {
    message.Child(static_cast<uint32_t>(node.kind),
                  node.is_leaf() ? Write(node.leaf) : Write(node.split, node.kind));
  }
  if (node.metadata) {
    Message metadata;
    metadata.Float(1, node.metadata->gain);
    if (node.metadata->original_leaf) metadata.Child(2, Write(*node.metadata->original_leaf));
    message.Child(777, metadata);
  }
  return message;
}

Message Write(const EnsembleTree& tree) {
  Message message;
  for (const EnsembleNode& node : tree) message.Child(1, Write(node));
  return message;
}

Message Write(const TreeGrowth& growth) {
  Message message;
  message.Int(2, growth.layers).Int(3, growth.finalized ? 1 : 0);
  for (const TreeGrowth::PrunedNode& node : growth.pruned_nodes)
    message.Child(4, Message().Int(1, node.new_id).Floats(2, node.logit_change));
  return message;
}

Message Write(const EnsembleGrowth& growth) {
  Message message;
  message.Int(1, growth.trees_attempted).Int(2, growth.layers_attempted);
  message.Int(3, growth.last_layer_begin).Int(4, growth.last_layer_end);
  return message;
}

}  // namespace

std::string SerializeEnsemble(const Ensemble& ensemble) {
  Message message;
  for (const auto& tree : ensemble.trees) message.Child(1, Write(*tree));
  message.Floats(2, ensemble.weights);
  for (const auto& growth : ensemble.tree_growth) message.Child(3, Write(*growth));
  if (ensemble.growth) message.Child(4, Write(*ensemble.growth));
  return message.Take();
}

}  // namespace coppice
