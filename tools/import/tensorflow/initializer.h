#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "coppice/op.h"
#include "runtime/graph/graph_tools.h"
#include "tools/import/tensorflow/bundle.h"

namespace coppice {

/// Turns a SavedModel's restore and init ops into an initializer that reads no file and sets up
/// only the resources that the signatures use.
class InitializerBuilder {
 public:
  /// `roots` are those ops' nodes, and `assets` has the file that each asset's node stands for.
  InitializerBuilder(Graph& graph, std::string folder, const std::vector<int>& roots,
                     std::map<int, std::string> assets);

  /// The nodes that set up what a signature uses. Constants are appended to the graph, which
  /// needs sorting afterwards.
  std::set<int> NodesFor(const std::vector<bool>& signature_nodes);

 private:
  /// Follows a value back through the nodes that only pass it on.
  Output Source(Output output) const;
  /// Empty unless the node is a handle.
  static std::string ResourceKey(const Node& node);
  std::optional<std::string> AssetOf(Output path) const;
  Output AddConstant(const std::string& name, const Tensor& value);
  Output Restored(Output restored);
  void InlineTableAsset(int position);
  /// Replaces files by constants in all that a node needs, and adds the resources that it reads.
  void Detach(int root, std::set<std::string>& resources);

  Graph& graph_;
  std::string folder_;
  std::map<int, std::string> assets_;
  std::optional<Bundle> bundle_;
  std::vector<int> writers_;
  std::map<Output, Output> restored_;
  UniqueNames names_;
};

}  // namespace coppice
