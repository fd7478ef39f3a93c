#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "coppice/detail/rewriting.h"
#include "coppice/graph.h"
#include "coppice/kernel.h"

namespace coppice {

class Accumulator;
class Program;
struct OpDef;
struct TypedNode;

/// What is known of a node at planning time. Attributes have their defaults filled in.
class COPPICE_API NodeInfo {
 public:
  NodeInfo(const Program& program, const TypedNode& node) : program_(&program), node_(&node) {}

  const std::string& name() const;
  const std::string& op() const;

  int input_count() const;
  const ValueType& input(int index) const;
  /// The position of the first input of a declared argument, for ops that take several lists.
  int first_input(std::string_view argument) const;
  /// The input's value, if it is already known.
  const Tensor* constant(int index) const;
  /// Whether row i of the input depends on row i of the graph's inputs alone.
  bool by_row(int index) const;

  int output_count() const;
  const ValueType& output(int index) const;

  /// Null for an optional attribute that was left out.
  const Attribute* find_attr(std::string_view name) const;
  const Attribute& attr(std::string_view name) const;
  template <typename T>
  const T& attr(std::string_view name) const {
    return attr(name).as<T>();
  }

 private:
  friend const Program& ProgramOf(const NodeInfo& node);
  friend const TypedNode& TypedOf(const NodeInfo& node);

  const Program* program_;
  const TypedNode* node_;
};

enum OpTraits : uint32_t {
  /// Outputs may share the elements of inputs.
  kForwards = 1U << 0U,
  /// Never folded or shared, and kept in order with other stateful nodes.
  kStateful = 1U << 1U,
  /// Reads the resource that is input 0. It is stateful unless that resource is frozen.
  kReadsResource = 1U << 2U,
  /// Changes the resource that is input 0.
  kWritesResource = 1U << 3U,
  /// Inputs may be sparse or ragged. Such an op is a macro or an analyzer.
  kAnyLayout = 1U << 4U,
  /// A macro that `Fit` expands in the graph that it returns.
  kMapper = 1U << 5U,
  /// Made only by a fusion, and never saved.
  kFused = 1U << 6U,
};

/// Everything about an op. Its texts must outlive the registry.
///
/// `inputs` and `outputs` list `name: TYPE`, where TYPE is a type, a type attribute or an
/// attribute of kind `types`; `name: N * TYPE` is a list of N. A last input may end in `?` to be
/// optional, and an output of type `?` gets its type from `shape`.
///
/// `attrs` lists `name: KIND`, with `= default`, or `?` to be optional. KIND is an
/// `Attribute::Kind` (`int >= 1` sets a minimum), `any`, `'a' | 'b'` for a choice of strings, or a
/// choice of types such as `float | int32`. The sets of types are `float`, `integer`, `numeric`,
/// `index` (int32 and int64), `type` (all that a graph's user can hold) and `handle`. As a lone
/// `float` is the kind, the set alone is written `floating`.
struct Op {
  std::string_view name = {};
  /// One sentence.
  std::string_view summary = {};
  std::string_view inputs = {};
  std::string_view outputs = {};
  std::string_view attrs = {};
  uint32_t traits = 0;
  /// Rough nanoseconds for each element of the inputs, which decides what is worth a thread.
  double cost = 1;
  /// Fills in what it can of the outputs' shapes, and throws if the node cannot run.
  void (*shape)(const NodeInfo& node, std::span<ValueType> outputs) = nullptr;
  /// Asked when each input is a constant or `by_row`: is every output `by_row` then? If all nodes
  /// agree, a large batch goes through the plan in blocks of rows.
  bool (*rows)(const NodeInfo& node) = nullptr;

  /// The kernel, if it needs no preparation.
  void (*run)(Context& context) = nullptr;
  /// Or what builds the kernel.
  Kernel (*kernel)(const NodeInfo& node) = nullptr;
  /// Or, for an analyzer, what builds its accumulator.
  std::unique_ptr<Accumulator> (*accumulator)(const NodeInfo& node) = nullptr;
  /// Or, for one of Coppice's own macros, what replaces the node. An op with a kernel may replace
  /// only some nodes.
  RewriteRule expand = nullptr;
};

/// The ops that a session knows. It starts with those that give a graph its structure.
class COPPICE_API Registry {
 public:
  Registry();

  /// The family that the ops added from now on are listed under.
  void BeginFamily(std::string_view family) { family_ = family; }
  void Add(const Op& op);

 private:
  friend const OpDef* FindOp(const Registry& registry, std::string_view name);
  friend std::vector<const OpDef*> ListOps(const Registry& registry);
  friend void AddFusion(Registry& registry, std::string_view op, RewriteRule rule);
  friend std::span<const RewriteRule> FusionsOf(const Registry& registry, std::string_view op);
  class Declaration;

  std::string_view family_;
  std::map<std::string_view, std::shared_ptr<Declaration>> ops_;
  std::map<std::string_view, std::vector<RewriteRule>> fusions_;
};

/// Every op of every family. A program that never calls this links only the families it adds.
COPPICE_API const Registry& AllOps();

}  // namespace coppice
