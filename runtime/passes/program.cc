#include "runtime/passes/program.h"

#include "runtime/fail.h"
#include "runtime/run/resource.h"

namespace coppice {

Planning::Planning(const Graph& graph, const Registry& registry, const Limits& limits,
                   Resources* resources, bool optimize)
    : registry(registry), limits(limits), resources(resources), optimize(optimize) {
  for (const Function& function : graph.functions) functions[function.name] = &function;
}

const Function& Planning::FindFunction(std::string_view name) const {
  const auto found = functions.find(name);
  if (found == functions.end()) Fail("there is no function {}", Quote(name));
  return *found->second;
}

std::vector<bool> Program::LiveNodes() const {
  std::vector<bool> live(nodes.size());
  for (const Output result : results) live[result.node] = true;
  auto typed = nodes.rbegin();
  for (size_t i = nodes.size(); i-- > 0; ++typed) {
    if (typed->kept) live[i] = true;
    if (!live[i]) continue;
    for (const Output input : typed->node.inputs) live[input.node] = true;
  }
  return live;
}

bool IsStateful(const NodeInfo& node) {
  const OpDef& def = *TypedOf(node).def;
  if (def.has(kStateful | kWritesResource)) return true;
  return def.has(kReadsResource) && FrozenResource(node) == nullptr;
}

const std::string& NodeInfo::name() const { return node_->node.name; }
const std::string& NodeInfo::op() const { return node_->node.op; }
int NodeInfo::input_count() const { return static_cast<int>(node_->node.inputs.size()); }
int NodeInfo::output_count() const { return static_cast<int>(node_->outputs.size()); }
const ValueType& NodeInfo::output(int index) const { return node_->outputs.at(index); }

const ValueType& NodeInfo::input(int index) const {
  return program_->type(node_->node.inputs.at(index));
}

int NodeInfo::first_input(std::string_view argument) const {
  int64_t position = 0;
  for (const ArgDef& arg : node_->def->inputs) {
    if (arg.name == argument) return static_cast<int>(position);
    position += ArgLength(arg, node_->node.attrs).value_or(0);
  }
  Fail("{} has no input {}", op(), argument);
}

const Tensor* NodeInfo::constant(int index) const {
  return program_->nodes[node_->node.inputs.at(index).node].constant;
}

bool NodeInfo::by_row(int index) const {
  return program_->nodes[node_->node.inputs.at(index).node].by_row;
}

const Attribute* NodeInfo::find_attr(std::string_view name) const {
  const auto found = node_->node.attrs.find(name);
  return found == node_->node.attrs.end() ? nullptr : &found->second;
}

const Attribute& NodeInfo::attr(std::string_view name) const {
  const Attribute* value = find_attr(name);
  Require(value != nullptr, "the attribute {} is missing", name);
  return *value;
}

}  // namespace coppice
