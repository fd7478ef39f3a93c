#include <protozero/pbf_reader.hpp>

#include <utility>

#include "ops/trees/ensemble/ensemble.h"
#include "runtime/fail.h"

namespace coppice {
namespace {

using Reader = protozero::pbf_reader;
using Wire = protozero::pbf_wire_type;

/// A field's number and the member that it fills.
template <typename T>
struct Field {
  uint32_t number;
  T& target;
};
template <typename T>
Field(uint32_t, T&) -> Field<T>;

/// Follows protobuf's rules: a message that comes twice is merged, and a field of an unknown number
/// or an unexpected wire type is skipped.
class Parser {
 public:
  explicit Parser(const Limits& limits) : limit_(limits.max_run_bytes) {}

  void Merge(Reader message, Ensemble& ensemble) {
    MergeFields(message, Field{1, ensemble.trees}, Field{2, ensemble.weights},
                Field{3, ensemble.tree_growth}, Field{4, ensemble.growth});
  }

 private:
  void Merge(Reader message, EnsembleGrowth& growth) {
    MergeFields(message, Field{1, growth.trees_attempted}, Field{2, growth.layers_attempted},
                Field{3, growth.last_layer_begin}, Field{4, growth.last_layer_end});
  }
  void Merge(Reader message, TreeGrowth& growth) {
    MergeFields(message, Field{2, growth.layers}, Field{3, growth.finalized},
                Field{4, growth.pruned_nodes});
  }
  void Merge(Reader message, TreeGrowth::PrunedNode& node) {
    MergeFields(message, Field{1, node.new_id}, Field{2, node.logit_change});
  }
  void Merge(Reader message, EnsembleTree& tree) {
    // Nodes are large, so counting them is cheaper than moving them as the list grows.
    int64_t count = 0;
    for (Reader ahead = message; ahead.next(1, Wire::length_delimited); ahead.skip()) ++count;
    tree.reserve(std::min(count, (limit_ - used_) / int64_t{sizeof(EnsembleNode)}));
    MergeFields(message, Field{1, tree});
  }
  void Merge(Reader message, EnsembleNode::Metadata& metadata) {
    MergeFields(message, Field{1, metadata.gain}, Field{2, metadata.original_leaf});
  }

  void Merge(Reader message, EnsembleNode& node) {
    using Kind = EnsembleNode::Kind;
    while (message.next()) {
      if (!IsOneOfFirst(message, 4)) {
        ReadField(message, Field{777, node.metadata});
        continue;
      }
      const auto kind = static_cast<Kind>(message.tag());
      if (kind != node.kind && node.kind != Kind::kNone)
        node = {.metadata = std::move(node.metadata)};
      node.kind = kind;
      auto& [feature, dimension, threshold, left, right, direction, dense_threshold] = node.split;
      if (kind == Kind::kLeaf) {
        Merge(message.get_message(), node.leaf);
      } else if (kind == Kind::kDense) {
        MergeFields(message.get_message(), Field{1, feature}, Field{2, dense_threshold},
                    Field{3, left}, Field{4, right});
      } else {
        MergeFields(message.get_message(), Field{1, feature}, Field{2, threshold}, Field{3, left},
                    Field{4, right}, Field{5, dimension}, Field{6, direction});
      }
    }
  }

  void Merge(Reader message, EnsembleLeaf& leaf) {
    using Form = EnsembleLeaf::Form;
    while (message.next()) {
      if (!IsOneOfFirst(message, 2)) {
        ReadField(message, Field{3, leaf.scalar});
        continue;
      }
      const auto form = static_cast<Form>(message.tag());
      if (std::exchange(leaf.form, form) != form) {
        leaf.values.clear();
        leaf.indices.clear();
      }
      if (form == Form::kVector) {
        MergeFields(message.get_message(), Field{1, leaf.values});
      } else {
        MergeFields(message.get_message(), Field{1, leaf.indices}, Field{2, leaf.values});
      }
    }
  }

  template <typename T>
  void Merge(Reader message, std::shared_ptr<const T>& target) {
    auto made = std::make_shared<T>();
    Merge(message, *made);
    target = std::move(made);
  }
  template <typename T>
  void Merge(Reader message, std::optional<T>& target) {
    Merge(message, target ? *target : target.emplace(T{}));
  }

  /// Whether the field is a message, and among the first `count` of its parent.
  static bool IsOneOfFirst(const Reader& field, uint32_t count) {
    return field.wire_type() == Wire::length_delimited && field.tag() <= count;
  }

  template <typename... T>
  void MergeFields(Reader message, Field<T>... fields) {
    while (message.next()) ReadField(message, fields...);
  }

  template <typename... T>
  void ReadField(Reader& field, Field<T>... choices) {
    if (!((field.tag() == choices.number && Read(field, choices.target)) || ...)) field.skip();
  }

  template <typename T>
  static constexpr Wire kWireOf = std::is_integral_v<T>      ? Wire::varint
                                  : std::is_same_v<T, float> ? Wire::fixed32
                                                             : Wire::length_delimited;

  /// False if the field has another wire type.
  template <typename T>
  bool Read(Reader& field, T& target) {
    if (field.wire_type() != kWireOf<T>) return false;
    if constexpr (std::is_integral_v<T>) {
      target = static_cast<T>(field.get_uint64());
    } else if constexpr (std::is_same_v<T, float>) {
      target = field.get_float();
    } else {
      Merge(field.get_message(), target);
    }
    return true;
  }

  template <typename T>
  bool Read(Reader& field, std::vector<T>& list) {
    if (field.wire_type() == kWireOf<T>) return Read(field, Append(list));
    if (field.wire_type() != Wire::length_delimited) return false;
    if constexpr (std::is_same_v<T, float>) {
      for (const float value : field.get_packed_float()) Append(list) = value;
    } else if constexpr (std::is_same_v<T, int32_t>) {
      for (const int32_t value : field.get_packed_int32()) Append(list) = value;
    }
    return true;
  }

  /// Two bytes make a node, so the size of the input says little about the memory that it takes.
  template <typename T>
  T& Append(std::vector<T>& list) {
    used_ += sizeof(T);
    if (used_ > limit_) FailLimit("the ensemble", "max_run_bytes", limit_);
    return list.emplace_back();
  }

  int64_t limit_;
  int64_t used_ = 0;
};

}  // namespace

Ensemble ParseEnsemble(std::string_view bytes, const Limits& limits) {
  Ensemble ensemble;
  try {
    Parser(limits).Merge(Reader(bytes.data(), bytes.size()), ensemble);
  } catch (const protozero::exception& error) {
    Fail("the {} bytes are not a TreeEnsemble message ({})", bytes.size(), error.what());
  }
  return ensemble;
}

}  // namespace coppice
