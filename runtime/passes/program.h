#pragma once

#include <deque>
#include <memory>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "coppice/op.h"
#include "runtime/graph/op_def.h"

namespace coppice {

class Resources;

/// What the passes of one plan share, including those of the functions that it calls.
struct Planning {
  Planning(const Graph& graph, const Registry& registry, const Limits& limits, Resources* resources,
           bool optimize);

  const Function& FindFunction(std::string_view name) const;

  const Registry& registry;
  const Limits& limits;
  /// Null while a graph is only being typed.
  Resources* resources;
  bool optimize;
  bool check_shapes = false;
  std::unordered_map<std::string_view, const Function*> functions;

  int64_t nodes_inlined = 0;
  int64_t bytes_folded = 0;
  int64_t nesting = 0;
};

/// What a fusion has worked out for the kernel of a `kFused` op.
struct FusedData {
  std::shared_ptr<const void> data;
  /// In place of the op's `cost`, unless it is 0.
  double cost = 0;
};

/// A node that has been checked against its op.
struct TypedNode {
  Node node;
  const OpDef* def = nullptr;
  std::vector<ValueType> outputs;
  FusedData fused;
  /// The value of a `Const`.
  const Tensor* constant = nullptr;
  /// Row i of each output depends only on row i of the program's arguments.
  bool by_row = false;
  /// It runs even if nothing uses its outputs.
  bool kept = false;
  /// How many inputs and results used it before the current pass.
  int uses = 0;
};

/// A graph between passes: typed, with `Argument` nodes for inputs and no control inputs.
class Program {
 public:
  explicit Program(Planning& planning) : planning(&planning) {}

  const ValueType& type(Output output) const { return nodes[output.node].outputs[output.index]; }

  /// Marks the nodes that the results and the kept nodes depend on.
  std::vector<bool> LiveNodes() const;

  Planning* planning;
  /// A deque, so that a rule can add nodes while it looks at others.
  std::deque<TypedNode> nodes;
  std::vector<Output> results;
};

/// Checks a node whose inputs are in `program`, fills in its attributes and types its outputs.
TypedNode CheckNode(const Program& program, Node node, FusedData fused = {});

inline NodeInfo ProducerOf(const Program& program, Output output) {
  return {program, program.nodes[output.node]};
}
inline const Program& ProgramOf(const NodeInfo& node) { return *node.program_; }
inline const TypedNode& TypedOf(const NodeInfo& node) { return *node.node_; }
inline const Limits& LimitsOf(const NodeInfo& node) { return ProgramOf(node).planning->limits; }
inline const std::vector<Output>& InputsOf(const NodeInfo& node) {
  return TypedOf(node).node.inputs;
}
inline const Attributes& AttrsOf(const NodeInfo& node) { return TypedOf(node).node.attrs; }

/// What the fusion that made this node left for its kernel.
template <typename T>
std::shared_ptr<const T> FusedDataOf(const NodeInfo& node) {
  return std::static_pointer_cast<const T>(TypedOf(node).fused.data);
}

/// Whether running the node twice, or at another time, could give another result.
bool IsStateful(const NodeInfo& node);

}  // namespace coppice
