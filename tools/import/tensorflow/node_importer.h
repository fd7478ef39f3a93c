#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "coppice/op.h"
#include "runtime/graph/graph_tools.h"
#include "tools/import/tensorflow/messages.pb.h"

namespace coppice {

/// Copies into a graph the nodes of a GraphDef that are asked for, and all that they need.
///
/// Calls are inlined, so every node keeps its TensorFlow name where that is unique, and variables
/// of TensorFlow 1 become resources. A node that Coppice cannot run is copied too, under an op name
/// that no registry knows, as it may yet be pruned or replaced.
class NodeImporter {
 public:
  NodeImporter(const tf::GraphDef& source, Graph& graph, const Registry& registry);
  ~NodeImporter();

  /// The output that "name" or "name:K" stands for.
  Output Import(std::string_view reference);

  /// Adds a node of the importer's own, with its name made unique.
  Output Add(Node node);

  /// What the node that makes a tensor says of it. The type is `kNone` if it does not say.
  ValueType DeclaredType(Output tensor) const;

 private:
  class Frame;

  const tf::FunctionDef& FindFunction(const std::string& name) const;
  /// Adds a branch or a loop's body to the graph's functions, once.
  void ImportFunction(const std::string& name, int depth);

  Graph& graph_;
  const Registry& registry_;
  /// The version of the format that the graph was written in.
  int producer_;
  std::map<std::string, const tf::FunctionDef*> library_;
  std::map<std::string, bool> imported_functions_;
  int64_t nodes_added_ = 0;
  UniqueNames names_;
  std::unique_ptr<Frame> main_;
};

}  // namespace coppice
