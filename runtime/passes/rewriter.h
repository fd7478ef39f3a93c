#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/passes/program.h"

namespace coppice {

/// The dense tensors of a value of any layout, in the manner of `Value`.
struct ValueParts {
  Output values;
  /// Indices and dense shape, or row splits, or nothing.
  std::vector<Output> structure;
};

/// Positions of nodes by a hash of their contents, with open addressing.
struct NodesByHash {
  struct Slot {
    uint32_t hash = 0;
    int node = -1;
  };

  std::vector<Slot> slots;
  size_t count = 0;
};

/// Builds a program node by node. Each node is checked and then offered to the rules in turn, and
/// the first replacement takes its place. The nodes that a rule adds go the same way.
class Rewriter {
 public:
  Rewriter(Planning& planning, std::span<const RewriteRule> rules)
      : program_(planning), rules_(rules) {}

  // For rules. What they add carries the name of the node that it replaces.

  /// Adds a node and returns its first output, or all of them.
  Output Add(std::string op, std::vector<Output> inputs, Attributes attrs = {});
  std::vector<Output> AddAll(std::string op, std::vector<Output> inputs, Attributes attrs = {},
                             FusedData fused = {});
  Output Constant(const Tensor& value);

  const ValueType& type(Output output) const { return program_.type(output); }
  const Tensor* constant(Output output) const { return program_.nodes[output.node].constant; }
  NodeInfo Producer(Output output) const { return ProducerOf(program_, output); }
  /// The node that makes `output`, if it is of that op.
  std::optional<NodeInfo> Producer(Output output, std::string_view op) const;
  /// Whether fusing the producer into its consumer would leave no work to be done twice.
  bool HasOneUse(Output output) const;

  ValueParts Parts(Output value);
  /// A value with the layout and structure of `like`, and other stored values.
  Output WithValues(Output like, Output values);

  /// Adds what a function needs for its results and effects, and returns the results.
  std::vector<Output> Inline(const Function& function, std::span<const Output> arguments);

  // For passes.

  std::vector<Output> AddNode(Node node, FusedData fused = {});
  /// Adds a node of an earlier pass, if nothing that it depends on has changed since its check.
  std::vector<Output> AddChecked(TypedNode typed);
  /// Adds what `results` and `effects` need of `nodes`, with `fed` values in place of some outputs.
  std::vector<Output> Import(std::span<const Node> nodes, std::span<const Output> results,
                             std::span<const int> effects, const std::map<Output, Output>& fed);
  /// Has the producers of `outputs` run even if nothing uses them, as they may fail.
  void Keep(std::span<const Output> outputs);
  /// If the producer of `old` was to run for the sake of its errors, hands that duty on.
  void KeepInstead(Output old, std::span<const Output> outputs);

  Program& program() { return program_; }
  Planning& planning() const { return *program_.planning; }
  /// How many nodes the rules have replaced.
  size_t replaced() const { return replaced_; }
  /// The nodes so far, for the sharing pass.
  NodesByHash& nodes_by_hash() { return nodes_by_hash_; }

 private:
  std::vector<Output> Offer(TypedNode&& typed);

  Program program_;
  std::span<const RewriteRule> rules_;
  /// The node that a rule is looking at.
  const TypedNode* current_ = nullptr;
  size_t replaced_ = 0;
  NodesByHash nodes_by_hash_;
};

/// One pass: the live nodes of `program`, put through `rules`.
Program Rewrite(Program program, std::span<const RewriteRule> rules);

/// Counts one level of functions within functions while it lives.
class NestingGuard {
 public:
  explicit NestingGuard(Planning& planning);
  NestingGuard(const NestingGuard&) = delete;
  NestingGuard& operator=(const NestingGuard&) = delete;
  ~NestingGuard() { --planning_.nesting; }

 private:
  Planning& planning_;
};

}  // namespace coppice
