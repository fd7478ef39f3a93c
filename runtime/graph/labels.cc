#include <algorithm>
#include <map>

#include "coppice/compose.h"
#include "coppice/error.h"
#include "runtime/graph/metadata.h"
#include "runtime/table/variants.h"
#include "runtime/values/elements.h"
#include "runtime/values/text.h"

namespace coppice {
namespace {

/// A line of the metadata `features`: the name and the labels, with tabs between them.
FeatureInfo ParseFeature(std::string_view line) {
  FeatureInfo feature;
  std::string* field = &feature.name;
  for (size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '\t') {
      field = &feature.labels.emplace_back();
    } else if (line[i] == '\\' && i + 1 < line.size()) {
      const char escaped = line[++i];
      *field += escaped == 't' ? '\t' : escaped == 'n' ? '\n' : escaped;
    } else {
      *field += line[i];
    }
  }
  return feature;
}

/// The keys of each look-up that a value goes straight into. A number is looked up by its bits.
std::map<Output, Tensor> KeysByValue(const Graph& graph) {
  std::map<Output, Tensor> found;
  for (const Node& lookup : graph.nodes) {
    if (lookup.op != "StaticLookup" || lookup.inputs.size() < 2) continue;
    const Attributes& constant = graph.nodes.at(lookup.inputs[1].node).attrs;
    if (!constant.contains("value") || constant.at("value").kind() != Attribute::Kind::kTensor)
      continue;
    Tensor keys = constant.at("value").as<Tensor>();
    Output value = lookup.inputs[0];
    if (const Node& bits = graph.nodes.at(value.node);
        bits.op == "Bitcast" && keys.dtype() == DType::kInt64) {
      const Node& plus_zero = graph.nodes.at(bits.inputs.at(0).node);
      if (plus_zero.op != "AddV2") continue;
      value = plus_zero.inputs.at(0);
      keys = Tensor::Borrow(DType::kFloat64, keys.shape(), keys.data());
    }
    found.emplace(value, keys);
  }
  return found;
}

std::vector<FeatureInfo> InputsAsFeatures(const Graph& graph) {
  const Signature* signature = nullptr;
  try {
    signature = VariantsOf(graph, graph.FindSignature()).back();
  } catch (const Error&) {
    return {};
  }
  const std::map<Output, Tensor> keys = KeysByValue(graph);
  std::vector<FeatureInfo> features;
  for (const SignatureInput& input : signature->inputs) {
    FeatureInfo& feature = features.emplace_back(FeatureInfo{input.name});
    const auto found = keys.find(input.tensor);
    for (int64_t i = 0; found != keys.end() && i < found->second.size(); ++i)
      feature.labels.push_back(TextAt(found->second, i));
  }
  return features;
}

}  // namespace

std::vector<FeatureInfo> FeaturesOf(const Graph& graph) {
  const auto stored = graph.metadata.find(kFeaturesKey);
  if (stored == graph.metadata.end()) return InputsAsFeatures(graph);
  std::vector<FeatureInfo> features;
  for (const std::string_view line : Split(stored->second, '\n'))
    features.push_back(ParseFeature(line));
  return features;
}

std::vector<std::string> ClassLabels(const Graph& graph) {
  const auto stored = graph.metadata.find(kClassLabelsKey);
  if (stored == graph.metadata.end()) return {};
  const std::vector<std::string_view> labels = Split(stored->second, '\n');
  return {labels.begin(), labels.end()};
}

}  // namespace coppice
