#include "tools/import/tensorflow/initializer.h"

#include "runtime/fail.h"
#include "runtime/graph/op_def.h"
#include "tools/import/tensorflow/assets.h"
#include "tools/import/tensorflow/support.h"

namespace coppice {

InitializerBuilder::InitializerBuilder(Graph& graph, std::string folder,
                                       const std::vector<int>& roots,
                                       std::map<int, std::string> assets)
    : graph_(graph), folder_(std::move(folder)), assets_(std::move(assets)) {
  const std::vector<bool> reached = NodesNeededBy(graph.nodes, roots);
  for (int i = 0; i < std::ssize(reached); ++i) {
    const Node& node = graph.nodes[i];
    names_.Take(node.name);
    const OpDef* def = FindOp(AllOps(), node.op);
    const bool may_write =
        def == nullptr || def->has(kWritesResource) || !FunctionsNamedBy(node).empty();
    if (reached[i] && may_write) writers_.push_back(i);
  }
}

Output InitializerBuilder::Source(Output output) const {
  for (const Node* node = &graph_.nodes[output.node];
       (node->op == "Identity" || node->op == "IdentityN") &&
       output.index < std::ssize(node->inputs);
       node = &graph_.nodes[output.node]) {
    output = node->inputs[output.index];
  }
  return output;
}

std::string InitializerBuilder::ResourceKey(const Node& node) {
  const bool is_handle =
      node.op.ends_with("HandleOp") || (node.inputs.empty() && node.attrs.contains("shared_name"));
  if (!is_handle) return "";
  const auto name = node.attrs.find("shared_name");
  return node.op + ":" + (name == node.attrs.end() ? "" : name->second.as<std::string>());
}

// The path may pass through a variable, which the checkpoint gives a stale value and the init op
// a fresh one.
std::optional<std::string> InitializerBuilder::AssetOf(Output path) const {
  std::vector<Output> sources = {Source(path)};
  if (const Node& read = graph_.nodes[sources[0].node];
      read.op == "ReadVariableOp" && !read.inputs.empty()) {
    for (const int writer : writers_) {
      const Node& node = graph_.nodes[writer];
      if (node.op != "AssignVariableOp" || node.inputs.size() != 2) continue;
      if (Source(node.inputs[0]) == Source(read.inputs[0]))
        sources.push_back(Source(node.inputs[1]));
    }
  }
  for (const Output source : sources) {
    if (const auto found = assets_.find(source.node); found != assets_.end()) return found->second;
  }
  return std::nullopt;
}

Output InitializerBuilder::AddConstant(const std::string& name, const Tensor& value) {
  graph_.nodes.push_back({names_.Take(name), "Const", {}, {{"value", value}}});
  return {static_cast<int>(graph_.nodes.size()) - 1, 0};
}

Output InitializerBuilder::Restored(Output restored) {
  if (const auto found = restored_.find(restored); found != restored_.end()) return found->second;
  const auto text_input = [&](size_t input) {
    const Node& restore = graph_.nodes[restored.node];
    const Node* list =
        input < restore.inputs.size() ? &graph_.nodes[Source(restore.inputs[input]).node] : nullptr;
    if (list != nullptr && list->op == "Const" && list->attrs.contains("value")) {
      const auto texts = list->attrs.at("value").as<Tensor>().values<std::string_view>();
      if (restored.index < std::ssize(texts)) return std::string(texts[restored.index]);
    }
    Fail("{} does not name what it restores", Describe(restore));
  };
  if (!bundle_) bundle_.emplace(folder_ + "/variables/variables");
  const std::string key = text_input(1);
  return restored_[restored] = AddConstant("restored/" + key, bundle_->Read(key, text_input(2)));
}

void InitializerBuilder::InlineTableAsset(int position) {
  const Node node = graph_.nodes[position];
  const std::optional<std::string> asset =
      node.inputs.size() == 2 ? AssetOf(node.inputs[1]) : std::nullopt;
  if (!asset) Fail("{} reads a file that is not one of the model's assets", Describe(node));
  const TableContents contents =
      ReadTableAsset(folder_, *asset, node, graph_.nodes[Source(node.inputs[0]).node]);
  const Output keys = AddConstant(node.name + "/keys", contents.keys);
  const Output values = AddConstant(node.name + "/values", contents.values);
  graph_.nodes[position] = {node.name, "LookupTableImportV2", {node.inputs[0], keys, values}};
}

void InitializerBuilder::Detach(int root, std::set<std::string>& resources) {
  if (graph_.nodes[root].op == "InitializeTableFromTextFileV2") InlineTableAsset(root);
  std::set<int> seen;
  for (std::vector<int> todo = {root}; !todo.empty();) {
    const int position = todo.back();
    todo.pop_back();
    if (!seen.insert(position).second) continue;
    // Writers run in the order of their positions, which is all that control inputs say here.
    if (!graph_.nodes[position].inputs.empty() || position == root)
      graph_.nodes[position].control_inputs.clear();
    resources.insert(ResourceKey(graph_.nodes[position]));
    for (size_t i = 0; i < graph_.nodes[position].inputs.size(); ++i) {
      Output source = Source(graph_.nodes[position].inputs[i]);
      if (graph_.nodes[source.node].op == "RestoreV2") source = Restored(source);
      graph_.nodes[position].inputs[i] = source;
      todo.push_back(source.node);
    }
  }
}

std::set<int> InitializerBuilder::NodesFor(const std::vector<bool>& signature_nodes) {
  std::set<std::string> resources;
  ForEachReachedNode(graph_, signature_nodes,
                     [&](const Node& node) { resources.insert(ResourceKey(node)); });
  const auto is_needed_resource = [&](Output input) {
    const std::string key = ResourceKey(graph_.nodes[Source(input).node]);
    return !key.empty() && resources.contains(key);
  };
  // A writer may read other resources, whose writers are then needed too.
  std::set<int> needed;
  for (size_t known = 0; std::exchange(known, resources.size()) != resources.size();) {
    for (const int writer : writers_) {
      if (std::ranges::any_of(graph_.nodes[writer].inputs, is_needed_resource) &&
          needed.insert(writer).second)
        Detach(writer, resources);
    }
  }
  return needed;
}

}  // namespace coppice
