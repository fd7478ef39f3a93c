#include "tools/import/tensorflow/legacy.h"

#include <algorithm>
#include <array>

namespace coppice {
namespace {

constexpr std::array<std::string_view, 9> kOpsWithV2 = {
    "HashTable",         "MutableHashTable", "InitializeTable",
    "LookupTableExport", "LookupTableFind",  "LookupTableImport",
    "LookupTableInsert", "LookupTableSize",  "InitializeTableFromTextFile"};

/// Every handle of this name is to a resource of its own.
constexpr const char* kAnonymousName = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

/// Before this version, a placeholder of any shape was written as a scalar.
constexpr int kFirstWithScalarPlaceholders = 22;

bool IsReferenceVariable(const Node& node) {
  return node.op == "VariableV2" || node.op == "Variable";
}

}  // namespace

std::string ModernOpName(const std::string& op) {
  if (op == "RefSwitch") return "Switch";
  return std::ranges::count(kOpsWithV2, op) > 0 ? op + "V2" : op;
}

void ModernizeAttributes(Node& node, int producer) {
  if (IsReferenceVariable(node) || node.op == "VarHandleOp" || node.op.ends_with("HashTableV2")) {
    Attribute& name = node.attrs.try_emplace("shared_name", "").first->second;
    if (name == "" || name == kAnonymousName) name = node.name;
  }
  if (node.op == "Placeholder" && producer < kFirstWithScalarPlaceholders) {
    const auto shape = node.attrs.find("shape");
    if (shape != node.attrs.end() && shape->second == Shape()) node.attrs.erase(shape);
  }
}

void ReferenceVariables::Rewrite(Node& node, bool is_known_op) {
  const auto next_position = [&] { return static_cast<int>(nodes_.size()); };
  if (IsReferenceVariable(node) && node.attrs.contains("dtype")) {
    const Output handle = add_({node.name + "/handle", "VarHandleOp", {}, node.attrs});
    const std::vector<int> control_inputs = node.control_inputs;
    node = Read(node.name, handle);
    node.control_inputs = control_inputs;
    references_[next_position()] = handle;
    return;
  }
  const auto target =
      node.inputs.empty() ? references_.end() : references_.find(node.inputs[0].node);
  if (target == references_.end()) return ReadAgainIfWritten(node);
  const Output handle = target->second;
  const bool assigns = node.op == "Assign" || node.op == "AssignAdd" || node.op == "AssignSub";
  if (assigns && node.inputs.size() == 2) {
    RewriteAssignment(node, handle);
    references_[next_position()] = handle;
  } else if (!is_known_op && node.op != "Merge") {
    // It may write to the variable, so an initializer must not pass it over.
    node.inputs[0] = handle;
  } else {
    ReadAgainIfWritten(node);
    if (node.op == "Identity" && node.name.ends_with("/read")) reads_[next_position()] = handle;
  }
}

Node ReferenceVariables::Read(std::string name, Output handle) const {
  const Attribute& dtype = nodes_[handle.node].attrs.at("dtype");
  return {std::move(name), "ReadVariableOp", {handle}, {{"dtype", dtype}}};
}

// A reference shares the variable's memory, and so does its "read" node: whatever runs after an
// assignment sees the new value through them.
void ReferenceVariables::ReadAgainIfWritten(Node& node) {
  for (Output& input : node.inputs) {
    const auto& aliases = reads_.contains(input.node) ? reads_ : references_;
    const auto alias = aliases.find(input.node);
    if (alias == aliases.end() || last_writes_[alias->second] <= input.node) continue;
    Node read = Read(node.name + "/read_again", alias->second);
    read.control_inputs = {input.node};
    input = add_(std::move(read));
  }
}

void ReferenceVariables::RewriteAssignment(Node& node, Output handle) {
  // If the reference is another assignment's result, that one must run too.
  const std::vector<int>& earlier = nodes_[node.inputs[0].node].control_inputs;
  Node write{node.name + "/assign", node.op + "VariableOp", {node.inputs[1]}, {}, earlier};
  ReadAgainIfWritten(write);
  const Output value = write.inputs[0];
  write.inputs.insert(write.inputs.begin(), handle);
  write.control_inputs.insert(write.control_inputs.end(), node.control_inputs.begin(),
                              node.control_inputs.end());
  last_writes_[handle] = add_(std::move(write)).node;
  node = node.op == "Assign" ? Node{node.name, "Identity", {value}} : Read(node.name, handle);
  node.control_inputs = {last_writes_[handle]};
}

}  // namespace coppice
