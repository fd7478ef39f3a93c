#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "coppice/graph.h"

namespace coppice {

/// Checks what needs no knowledge of ops: unique names, and references that lead backwards.
void CheckStructure(const Graph& graph, const Limits& limits = {});

/// Splits "name:K" into the name and K, which is 0 if it is left out.
std::pair<std::string_view, int> SplitReference(std::string_view reference);

/// Marks `roots` and every node that they depend on, except through inputs that are `cut`.
std::vector<bool> NodesNeededBy(std::span<const Node> nodes, std::span<const int> roots,
                                const std::function<bool(Output)>& cut = nullptr);

/// Moves nodes after their inputs, and otherwise keeps their order. Returns each one's new
/// position.
std::vector<int> SortNodes(std::vector<Node>& nodes);

/// Drops the nodes and functions that no signature and no initializer needs.
void DropUnused(Graph& graph);

/// After nodes have moved, updates a node's references, or the signatures' and the initializer's.
void Renumber(Node& node, std::span<const int> moved_to);
void RenumberRoots(Graph& graph, std::span<const int> moved_to);

/// The names of the functions that a node's attributes refer to.
std::vector<std::string> FunctionsNamedBy(const Node& node);

/// The type that a `Placeholder` node declares, and the node that declares a type.
ValueType PlaceholderType(const Node& node);
Node MakePlaceholder(std::string name, const ValueType& type);

/// Such as "node 'sum' (AddV2)".
std::string Describe(const Node& node);

/// Hands out names, adding "_1", "_2" and so on to those that are taken.
class UniqueNames {
 public:
  std::string Take(const std::string& wanted);

 private:
  std::unordered_map<std::string, int> suffixes_;
};

}  // namespace coppice
