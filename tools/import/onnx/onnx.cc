#include "tools/import/onnx/onnx.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <unordered_map>

#include "runtime/graph/graph_tools.h"
#include "runtime/graph/metadata.h"
#include "runtime/values/elements.h"
#include "runtime/values/text.h"
#include "tools/import/onnx/op_table.h"
#include "tools/text/graph_text.h"

namespace coppice {
namespace onnx {
namespace {

/// In a reference to a node, a colon starts the number of an output.
std::string NodeNameFor(std::string_view value) {
  std::string name(value.substr(0, value.size() - (value.ends_with(":0") ? 2 : 0)));
  std::ranges::replace(name, ':', '_');
  return name.empty() ? "value" : name;
}

class ModelTranslator {
 public:
  ModelTranslator(const OnnxModel& model, std::string folder, const Limits& limits)
      : model_(model), tensors_(std::move(folder), limits), scope_(graph_, limits) {}

  Graph Run() {
    Signature signature{std::string(kDefaultSignature)};
    for (const std::string_view message : model_.initializers) AddWeights(tensors_.Read(message));
    for (const std::string_view message : model_.sparse_initializers)
      AddWeights(tensors_.ReadSparse(message));
    // Older files list their weights among the inputs too.
    std::vector<OnnxValue> inputs = model_.inputs;
    std::erase_if(inputs, [&](const OnnxValue& input) { return values_.contains(input.name); });
    for (const OnnxValue& input : inputs)
      At("the input " + Quote(input.name), [&] { signature.inputs.push_back(AddInput(input)); });
    for (const OnnxNode* node : InRunningOrder(model_.nodes))
      At(fmt::format("node {} ({})", Quote(node->Label()), node->op), [&] { AddNode(*node); });
    std::set<std::string_view> listed;
    for (const OnnxValue& output : model_.outputs) {
      if (listed.insert(output.name).second)
        signature.outputs.push_back({std::string(output.name), Find(output.name)});
    }
    AddMetadata(signature);
    graph_.signatures.push_back(std::move(signature));
    NameNodes();
    DropUnused(graph_);
    return std::move(graph_);
  }

 private:
  Output Find(std::string_view name) const {
    const auto found = values_.find(name);
    if (found == values_.end()) Fail("nothing makes the value {}", Quote(name));
    return found->second;
  }

  /// Each value gets a node of its own, so that it can be fetched by its name.
  Output Define(std::string_view name, Output value) {
    if (value.index != 0 || value_names_.contains(value.node))
      value = {scope_.scope().AddNode("Identity", {{value}}), 0};
    value_names_[value.node] = name;
    if (!values_.emplace(name, value).second) Fail("two values are named {}", Quote(name));
    return value;
  }

  void AddWeights(const OnnxTensor& weights) {
    Define(weights.name, scope_.Constant(weights.value));
  }

  SignatureInput AddInput(const OnnxValue& input) {
    if (input.element_type == 0)
      Fail(ErrorCode::kUnsupported, "it is a map, a sequence or another value that is no tensor");
    const ValueType type{ElementTypeOf(input.element_type), input.shape};
    const Output value = scope_.Add("Placeholder", {}, MakePlaceholder("", type).attrs);
    return {std::string(input.name), Define(input.name, value), type};
  }

  void AddNode(const OnnxNode& node) {
    const OnnxOp& op = *FindOnnxOp(node);
    OnnxCall call{node,     model_.opsets.at(node.domain), std::string(op.core_op), {}, tensors_,
                  findings_};
    for (const std::string_view name : node.inputs)
      call.inputs.push_back(name.empty() ? std::nullopt : std::optional(Find(name)));
    Require(std::ssize(node.inputs) <= op.most_inputs, "it takes at most {} inputs, got {}",
            op.most_inputs, node.inputs.size());
    Require(!node.outputs.empty(), "it has no output");
    scope_.Enter(NodeNameFor(node.outputs[0]));
    const Outputs results = op.translate(scope_, call);
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      if (!call.wants_output(i)) continue;
      Require(i < results.size(), "it has only {} outputs", results.size());
      Define(node.outputs[i], results[i]);
    }
  }

  /// The model's own names have first claim.
  void NameNodes() {
    UniqueNames names;
    for (const auto& [node, name] : value_names_)
      graph_.nodes[node].name = names.Take(NodeNameFor(name));
    for (int node = 0; node < std::ssize(graph_.nodes); ++node) {
      if (!value_names_.contains(node))
        graph_.nodes[node].name = names.Take(graph_.nodes[node].name);
    }
  }

  const Tensor* ClassLabelsOf(Output output) const {
    while (!findings_.class_labels.contains(output)) {
      const Node& node = graph_.nodes[output.node];
      if (node.op != "Identity" && node.op != "Cast") return nullptr;
      output = node.inputs[0];
    }
    return &findings_.class_labels.at(output);
  }

  void AddMetadata(const Signature& signature) {
    for (const auto& [key, value] : model_.metadata)
      graph_.metadata["onnx." + std::string(key)] = value;
    const std::string producer = fmt::format("{} {}", model_.producer, model_.producer_version);
    graph_.metadata[kSourceKey] =
        model_.producer.empty() ? "ONNX" : fmt::format("ONNX from {}", TrimSpace(producer));
    for (const SignatureOutput& output : signature.outputs) {
      const Tensor* labels = ClassLabelsOf(output.tensor);
      if (labels == nullptr) continue;
      std::string lines;
      for (int64_t i = 0; i < labels->size(); ++i) lines += TextAt(*labels, i) + "\n";
      if (std::ranges::count(lines, '\n') == labels->size())
        graph_.metadata[kClassLabelsKey] = lines;
    }
  }

  const OnnxModel& model_;
  OnnxTensorReader tensors_;
  OnnxFindings findings_;
  Graph graph_;
  TypedScope scope_;
  std::unordered_map<std::string_view, Output> values_;
  std::map<int, std::string_view> value_names_;
};

}  // namespace
}  // namespace onnx

// A file starts with its ir_version, a small number in field 1. A SavedModel has 1 there.
bool IsOnnx(const ModelFile& file) {
  constexpr char kVersionField = 0x08;
  const std::string_view bytes = file.bytes;
  return file.extension == ".onnx" ||
         (bytes.size() > 2 && bytes[0] == kVersionField && bytes[1] >= 3 && bytes[1] < ' ');
}

Graph ImportOnnx(const ModelFile& file, const ImportOptions& options) {
  const onnx::OnnxModel model = onnx::ParseModel(file.bytes);
  onnx::CheckOnnxSupport(model);
  const std::filesystem::path path = std::filesystem::absolute(file.path.empty() ? "." : file.path);
  return onnx::ModelTranslator(model, path.parent_path(), options.limits).Run();
}

}  // namespace coppice
