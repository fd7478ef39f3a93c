#include "tools/import/tensorflow/node_importer.h"

#include <unordered_map>

#include "runtime/fail.h"
#include "runtime/graph/op_def.h"
#include "tools/import/tensorflow/legacy.h"
#include "tools/import/tensorflow/protos.h"

namespace coppice {
namespace {

/// That of TensorFlow 2.19.
constexpr int kNewestGraphVersion = 2025;

constexpr int kUnseen = -1;
constexpr int kOnPath = -2;

/// "^node", "node", "node:K" or, in a function, "node:ARGUMENT:K".
struct Reference {
  explicit Reference(std::string_view text) : is_control(text.starts_with('^')) {
    std::tie(node, index) = SplitReference(text.substr(is_control ? 1 : 0));
    if (const size_t colon = node.find(':'); colon != std::string_view::npos) {
      argument = node.substr(colon + 1);
      node = node.substr(0, colon);
    }
  }

  bool is_control;
  std::string_view node;
  std::string_view argument;
  int index = 0;
};

/// Where the tensors of an op's output argument start among its outputs.
int FirstOutput(const Node& node, const OpDef* def, std::string_view argument) {
  if (argument.empty() || def == nullptr || def->outputs.size() == 1) return 0;
  int64_t first = 0;
  for (const ArgDef& arg : def->outputs) {
    if (arg.name == argument) return static_cast<int>(first);
    first += std::clamp<int64_t>(ArgLength(arg, node.attrs).value_or(0), 0, Limits().max_nodes);
  }
  Fail("{} has no output {}", Describe(node), Quote(argument));
}

/// Attributes of the ops that the importer replaces, which have no declaration.
void CopyPlainAttributes(const tf::NodeDef& source, Node& node) {
  for (const tf::AttrEntry& entry : source.attr()) {
    if (entry.key().starts_with('_') || entry.value().has_func()) continue;
    node.attrs.emplace(entry.key(), ConvertAttribute(entry.value(), {}));
  }
}

void CopyAttributes(const tf::NodeDef& source, const OpDef& def, Node& node) {
  for (const tf::AttrEntry& entry : source.attr()) {
    if (entry.key().starts_with('_')) continue;
    const AttrDef* attr = def.FindAttr(entry.key());
    if (attr == nullptr) Fail(ErrorCode::kUnsupported, "the attribute {}", entry.key());
    node.attrs.emplace(entry.key(), ConvertAttribute(entry.value(), *attr));
  }
}

}  // namespace

/// The main graph, or one use of a function.
class NodeImporter::Frame {
 public:
  using NodeDefs = google::protobuf::RepeatedPtrField<tf::NodeDef>;

  Frame(NodeImporter& importer, const NodeDefs& sources, std::vector<Node>& nodes,
        UniqueNames& names, int depth)
      : importer_(importer),
        nodes_(nodes),
        names_(names),
        depth_(depth),
        variables_(nodes, [this](Node node) { return Add(std::move(node)); }) {
    if (depth > Limits().max_nesting)
      FailLimit("the depth of functions within functions", "max_nesting", Limits().max_nesting);
    for (const tf::NodeDef& source : sources) {
      if (!entries_.emplace(source.name(), Entry{&source}).second)
        Fail("more than one node is named {}", Quote(source.name()));
      // The main graph's nodes have first claim to their names.
      if (depth == 0) names.Take(source.name());
    }
  }

  Output Import(std::string_view text) {
    const Reference root(text);
    // A stack of our own, as a chain of nodes can be longer than the call stack allows.
    std::vector<std::pair<Entry*, int>> path;
    const auto enter = [&](const Reference& reference) {
      if (IsArgument(reference)) return;
      Entry& entry = Find(reference.node);
      if (entry.position == kOnPath) Fail("the node {} depends on itself", Quote(reference.node));
      if (entry.position != kUnseen) return;
      entry.position = kOnPath;
      path.emplace_back(&entry, 0);
    };
    for (enter(root); !path.empty();) {
      Entry& entry = *path.back().first;
      const int next = path.back().second++;
      if (next < InputCount(*entry.source)) {
        enter(Reference(entry.source->input(next)));
      } else {
        entry.position = Convert(*entry.source);
        path.pop_back();
      }
    }
    return Resolve(root);
  }

  Output Add(Node node) {
    node.name = names_.Take(node.name);
    return Append(std::move(node));
  }

  /// Imports a function's results as the inputs of `call`, and its effects as control inputs.
  void ImportBody(const tf::FunctionDef& function, const std::vector<Output>& arguments,
                  Node& call) {
    const auto& signature = function.signature();
    Require(signature.input_arg_size() == std::ssize(arguments),
            "the function {} takes {} arguments, got {}", signature.name(),
            signature.input_arg_size(), arguments.size());
    for (int i = 0; i < signature.input_arg_size(); ++i)
      arguments_[signature.input_arg(i).name()] = arguments[i];
    std::map<std::string_view, std::string_view> results;
    for (const tf::NameEntry& entry : function.ret()) results[entry.key()] = entry.value();
    for (const auto& result : signature.output_arg())
      call.inputs.push_back(Import(results[result.name()]));
    std::vector<std::string_view> effects;
    for (const tf::NameEntry& entry : function.control_ret()) effects.emplace_back(entry.value());
    std::ranges::sort(effects);
    for (const std::string_view effect : effects)
      call.control_inputs.push_back(Import("^" + std::string(effect)).node);
  }

 private:
  struct Entry {
    const tf::NodeDef* source;
    int position = kUnseen;
  };

  /// A loop of TensorFlow 1 is refused later; cutting it here keeps the graph free of cycles.
  static int InputCount(const tf::NodeDef& source) {
    return source.op().ends_with("NextIteration") ? 0 : source.input_size();
  }

  bool IsArgument(const Reference& reference) const {
    return reference.argument.empty() && arguments_.contains(reference.node) &&
           !(reference.is_control && entries_.contains(reference.node));
  }

  Entry& Find(std::string_view name) {
    const auto found = entries_.find(name);
    if (found == entries_.end()) Fail("there is no node {}", Quote(name));
    return found->second;
  }

  Output Resolve(const Reference& reference) {
    if (IsArgument(reference)) return arguments_.at(reference.node);
    const int position = Find(reference.node).position;
    const Node& node = nodes_[position];
    const int64_t first =
        FirstOutput(node, FindOp(importer_.registry_, node.op), reference.argument);
    return {position, static_cast<int>(std::min(first + reference.index, Limits().max_nodes))};
  }

  Output Append(Node node) {
    if (++importer_.nodes_added_ > Limits().max_nodes)
      FailLimit("the graph, with its functions inlined,", "max_nodes", Limits().max_nodes);
    nodes_.push_back(std::move(node));
    return {static_cast<int>(nodes_.size()) - 1, 0};
  }

  int Convert(const tf::NodeDef& source) {
    Node node{depth_ == 0 ? source.name() : names_.Take(source.name()), source.op()};
    for (int i = 0; i < InputCount(source); ++i) {
      const Reference reference(source.input(i));
      if (reference.is_control) {
        node.control_inputs.push_back(Resolve(reference).node);
      } else {
        node.inputs.push_back(Resolve(reference));
      }
    }
    try {
      if (node.op.ends_with("PartitionedCall") || importer_.library_.contains(node.op)) {
        InlineCall(source, node);
      } else {
        node.op = ModernOpName(node.op);
        ConvertAttributes(source, node);
        ModernizeAttributes(node, importer_.producer_);
        variables_.Rewrite(node, FindOp(importer_.registry_, node.op) != nullptr);
      }
    } catch (...) {
      RethrowAt(Describe(node));
    }
    return Append(std::move(node)).node;
  }

  void InlineCall(const tf::NodeDef& source, Node& node) {
    const tf::AttrValue* callee = FindAttr(source, "f");
    const tf::FunctionDef& function =
        importer_.FindFunction(callee != nullptr ? callee->func().name() : node.op);
    const std::vector<Output> arguments = std::exchange(node.inputs, {});
    Frame(importer_, function.node_def(), nodes_, names_, depth_ + 1)
        .ImportBody(function, arguments, node);
    node.op = "IdentityN";
  }

  void ConvertAttributes(const tf::NodeDef& source, Node& node) {
    try {
      if (const OpDef* def = FindOp(importer_.registry_, node.op)) {
        CopyAttributes(source, *def, node);
      } else {
        CopyPlainAttributes(source, node);
      }
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kUnsupported) throw;
      // RestoreV2 lists the types of variables that may never be needed.
      if (FindOp(importer_.registry_, node.op) != nullptr)
        node.op += fmt::format(" with {}", error.what());
      return;
    }
    for (const std::string& name : FunctionsNamedBy(node))
      importer_.ImportFunction(name, depth_ + 1);
  }

  NodeImporter& importer_;
  std::vector<Node>& nodes_;
  UniqueNames& names_;
  int depth_;
  ReferenceVariables variables_;
  std::unordered_map<std::string_view, Entry> entries_;
  std::unordered_map<std::string_view, Output> arguments_;
};

NodeImporter::NodeImporter(const tf::GraphDef& source, Graph& graph, const Registry& registry)
    : graph_(graph),
      registry_(registry),
      producer_(source.versions().producer()),
      main_(std::make_unique<Frame>(*this, source.node(), graph.nodes, names_, 0)) {
  CheckVersion("the graph's min_consumer", source.versions().min_consumer(), kNewestGraphVersion);
  for (const tf::FunctionDef& function : source.library().function())
    library_[function.signature().name()] = &function;
}

NodeImporter::~NodeImporter() = default;

Output NodeImporter::Import(std::string_view reference) { return main_->Import(reference); }

Output NodeImporter::Add(Node node) { return main_->Add(std::move(node)); }

ValueType NodeImporter::DeclaredType(Output tensor) const {
  const Node& node = graph_.nodes[tensor.node];
  if (node.op == "Placeholder") return PlaceholderType(node);
  const OpDef* def = FindOp(registry_, node.op);
  if (def == nullptr || def->outputs.size() != 1 || def->outputs[0].has_mixed_types()) return {};
  const auto type = node.attrs.find(def->outputs[0].type_attr);
  return {type != node.attrs.end() ? type->second.as<DType>() : def->outputs[0].dtype};
}

const tf::FunctionDef& NodeImporter::FindFunction(const std::string& name) const {
  const auto found = library_.find(name);
  if (found == library_.end()) Fail("there is no function {}", Quote(name));
  return *found->second;
}

void NodeImporter::ImportFunction(const std::string& name, int depth) {
  if (std::exchange(imported_functions_[name], true)) return;
  const tf::FunctionDef& source = FindFunction(name);
  Function function{name};
  UniqueNames names;
  Frame frame(*this, source.node_def(), function.nodes, names, depth);
  std::vector<Output> arguments;
  for (const auto& argument : source.signature().input_arg()) {
    arguments.push_back(
        frame.Add({argument.name(), "Argument", {}, {{"index", std::ssize(arguments)}}}));
  }
  Node call;
  frame.ImportBody(source, arguments, call);
  function.results = std::move(call.inputs);
  function.effects = std::move(call.control_inputs);
  graph_.functions.push_back(std::move(function));
}

}  // namespace coppice
