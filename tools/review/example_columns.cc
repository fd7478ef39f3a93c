#include "tools/review/example_columns.h"

#include "coppice/ops/graph.h"
#include "coppice/ops/parsing.h"

namespace coppice::review {
namespace {

/// Its outputs are the values and the row splits of each feature.
Graph ParserOf(const std::vector<InputColumn>& features) {
  std::vector<std::string> keys;
  std::vector<DType> types;
  for (const InputColumn& feature : features) {
    keys.push_back(feature.name);
    types.push_back(feature.type.dtype);
  }
  Graph graph;
  const Scope scope(graph);
  const Output examples = ops::Placeholder(scope, DType::kString);
  const Tensor none(DType::kString, {0});
  const ops::ParseExampleV2 parsed(scope, examples, none, none, none, Tensor::Of(keys), {}, 0, {},
                                   types, std::vector(keys.size(), DType::kInt64), {});
  Signature signature = {"parse", {{"examples", examples, {DType::kString, {Shape::kUnknown}}}}};
  for (size_t i = 0; i < keys.size(); ++i) {
    signature.outputs.push_back({"values of " + keys[i], parsed.ragged_values[i]});
    signature.outputs.push_back({"splits of " + keys[i], parsed.ragged_row_splits[i]});
  }
  graph.signatures = {signature};
  return graph;
}

}  // namespace

ExampleColumns::ExampleColumns(const std::vector<InputColumn>& features)
    : session_(ParserOf(features), {.threads = 1}) {
  for (const InputColumn& feature : features) names_.push_back(feature.name);
}

NamedValues ExampleColumns::Parse(const Tensor& examples) const {
  const NamedValues parts = session_.Run("", {{"examples", examples.Reshaped({examples.size()})}});
  NamedValues columns;
  for (const std::string& name : names_) {
    columns[name] =
        Value::Ragged(parts.at("values of " + name).tensor, {parts.at("splits of " + name).tensor});
  }
  return columns;
}

}  // namespace coppice::review
