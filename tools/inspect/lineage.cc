#include "tools/inspect/lineage.h"

#include <algorithm>
#include <bit>
#include <set>

#include "ops/trees/forest/origin.h"
#include "runtime/graph/signatures.h"
#include "runtime/passes/passes.h"
#include "runtime/run/session_parts.h"
#include "runtime/table/examples.h"
#include "runtime/values/dispatch.h"
#include "runtime/values/elements.h"
#include "runtime/values/text.h"
#include "tools/import/tensorflow/support.h"

namespace coppice {

namespace {

/// The value that an output compares with a constant, if that is all it does.
std::optional<Output> ComparedBy(const std::vector<Node>& nodes, Output output) {
  while (nodes[output.node].op == "Cast" || nodes[output.node].op == "Identity")
    output = nodes[output.node].inputs.at(0);
  const Node& node = nodes[output.node];
  if (node.op != "Equal") return std::nullopt;
  const auto is_constant = [&](size_t input) {
    return nodes[node.inputs.at(input).node].op == "Const";
  };
  return is_constant(0) != is_constant(1) ? std::optional(node.inputs[is_constant(0) ? 1 : 0])
                                          : std::nullopt;
}

}  // namespace

Lineage::Lineage(const Session& session, const Signature& signature, Columns kind)
    : session_(session),
      signature_(signature),
      nodes_(session.graph().nodes),
      reached_(NodesOfSignature(session.graph(), signature)),
      inputs_(signature.inputs) {
  for (const ExampleFeature& feature : FindExampleFeatures(session, signature)) {
    columns_[session.graph().FindOutput(feature.values)] = feature.column.name;
  }
  for (const SignatureInput& input :
       columns_.empty() ? std::span(signature.inputs) : std::span<const SignatureInput>()) {
    columns_[input.tensor] = input.name;
    if (nodes_[input.tensor.node].op == "SparseTensor")
      columns_[nodes_[input.tensor.node].inputs.at(1)] = input.name;
  }
  if (kind == Columns::kWithStages) AddStageColumns();
}

void Lineage::AddStageColumns() {
  const Graph& graph = session_.graph();
  const std::span<const SignatureOutput> outputs = StageOutputs(graph, signature_);
  if (outputs.empty()) return;
  Signature whole = signature_;
  whole.outputs.insert(whole.outputs.end(), outputs.begin(), outputs.end());
  reached_ = NodesOfSignature(graph, whole);
  std::multiset<Output> compared;
  for (const SignatureOutput& output : outputs) {
    if (const auto column = ComparedBy(nodes_, output.tensor)) compared.insert(*column);
  }
  Planning planning = PlanningOf(session_);
  Lowered lowered = Lower(planning, graph, signature_.inputs, TensorsOf(outputs));
  Optimize(lowered);
  for (size_t i = 0; i < outputs.size(); ++i) {
    const ValueType& type = lowered.output_types[i];
    const auto column = ComparedBy(nodes_, outputs[i].tensor);
    // One-hot columns, apart or as a matrix, are known by what they encode.
    if (type.layout != Layout::kDense || forests::RowWidth(type.shape) != 1 ||
        (column && compared.count(*column) > 1))
      continue;
    std::string name = outputs[i].name;
    while (name.starts_with(kHiddenPrefix)) name.erase(0, kHiddenPrefix.size());
    if (!columns_.emplace(outputs[i].tensor, name).second) continue;
    inputs_.push_back({outputs[i].name, outputs[i].tensor, type});
    computed_.insert(outputs[i].tensor);
  }
}

std::vector<Output> Lineage::Ancestors(Output tensor) const {
  std::vector<Output> found = {tensor};
  std::set<Output> seen = {tensor};
  for (size_t next = 0; next < found.size(); ++next) {
    const Output each = found[next];
    const Node& node = nodes_[each.node];
    if (columns_.contains(each) || node.op == "Shape" || node.op.starts_with("ParseExample"))
      continue;
    // These pair each output with one input.
    const bool is_parallel = (node.op == "IdentityN" || node.op == "BoostedTreesBucketize") &&
                             each.index < std::ssize(node.inputs);
    for (const Output input :
         is_parallel ? std::span(node.inputs).subspan(each.index, 1) : std::span(node.inputs)) {
      if (seen.insert(input).second) found.push_back(input);
    }
  }
  return found;
}

std::optional<Output> Lineage::ColumnOf(Output tensor) const {
  std::vector<Output> sources = Ancestors(tensor);
  std::erase_if(sources, [&](Output each) { return !columns_.contains(each); });
  return sources.size() == 1 ? std::optional(sources[0]) : std::nullopt;
}

std::optional<int> Lineage::Ancestor(Output tensor,
                                     std::initializer_list<std::string_view> ops) const {
  for (const Output each : Ancestors(tensor)) {
    if (std::ranges::count(ops, nodes_[each.node].op) > 0) return each.node;
  }
  return std::nullopt;
}

std::optional<Tensor> Lineage::Constant(Output tensor) const {
  try {
    Planning planning = PlanningOf(session_);
    const Program program = Optimize(Lower(planning, session_.graph(), {}, {&tensor, 1}).program);
    const Tensor* value = program.nodes[program.results[0].node].constant;
    return value != nullptr ? std::optional(*value) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::map<int64_t, std::string> Lineage::Vocabulary(int lookup) const {
  const Node* source = nodes_[lookup].op == "StaticLookup" ? &nodes_[lookup] : nullptr;
  for (const int position : session_.graph().initializer) {
    const Node& node = nodes_[position];
    if (source == nullptr && node.inputs.size() == 3 &&
        node.op.find("Table") != std::string::npos &&
        Constant(node.inputs[0]) == Constant(nodes_[lookup].inputs[0])) {
      source = &node;
    }
  }
  std::optional<Tensor> keys = source != nullptr ? Constant(source->inputs[1]) : std::nullopt;
  const std::optional<Tensor> numbers =
      source != nullptr ? Constant(source->inputs[2]) : std::nullopt;
  std::map<int64_t, std::string> vocabulary;
  if (!keys || !numbers || keys->size() != numbers->size() || !IsNumeric(numbers->dtype()))
    return vocabulary;
  const Tensor owner = *keys;
  // A label that is a number is looked up by its bits.
  if (nodes_[nodes_[lookup].inputs[0].node].op == "Bitcast" && keys->dtype() == DType::kInt64) {
    keys = Tensor::Borrow(DType::kFloat64, owner.shape(), owner.data());
  }
  for (int64_t i = 0; i < keys->size(); ++i) {
    const double number = NumberAt(*numbers, i);
    if (std::abs(number) < 0x1p62) vocabulary[static_cast<int64_t>(number)] = TextAt(*keys, i);
  }
  return vocabulary;
}

std::string Lineage::Reference(Output tensor) const {
  return fmt::format("{}:{}", nodes_[tensor.node].name, tensor.index);
}

}  // namespace coppice
