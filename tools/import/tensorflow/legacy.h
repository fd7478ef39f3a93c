// What TensorFlow 1 wrote in other ways than TensorFlow 2 does.

#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "coppice/graph.h"

namespace coppice {

/// The op that has replaced an old one and differs only in taking resources for references.
std::string ModernOpName(const std::string& op);

/// Spells out what is left to a node's name, or meant something else in version `producer`.
void ModernizeAttributes(Node& node, int producer);

/// Turns variables that are passed by reference into resources.
class ReferenceVariables {
 public:
  /// `add` appends to `nodes`.
  ReferenceVariables(const std::vector<Node>& nodes, std::function<Output(Node)> add)
      : nodes_(nodes), add_(std::move(add)) {}

  /// Call it for each node just before that is appended.
  void Rewrite(Node& node, bool is_known_op);

 private:
  Node Read(std::string name, Output handle) const;
  void ReadAgainIfWritten(Node& node);
  void RewriteAssignment(Node& node, Output handle);

  const std::vector<Node>& nodes_;
  std::function<Output(Node)> add_;
  /// The handle for each node that gives a reference, and for each variable's "read" node.
  std::map<int, Output> references_;
  std::map<int, Output> reads_;
  /// For each handle, the position of the latest node that writes to it.
  std::map<Output, int> last_writes_;
};

}  // namespace coppice
