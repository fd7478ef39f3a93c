#include "runtime/table/examples.h"

#include <protozero/pbf_writer.hpp>

#include <algorithm>
#include <cmath>
#include <set>

#include "runtime/fail.h"
#include "runtime/passes/passes.h"
#include "runtime/run/session_parts.h"
#include "runtime/table/batches.h"

namespace coppice {
namespace {

/// The keys of a parsing node, from an argument that is either one vector or a list of scalars.
std::vector<std::string> KeysOf(const NodeInfo& node, std::string_view argument, size_t count) {
  std::vector<std::string> keys;
  for (int input = node.first_input(argument); keys.size() < count && input < node.input_count();
       ++input) {
    if (node.constant(input) == nullptr) break;
    for (const std::string_view key : node.constant(input)->values<std::string_view>())
      keys.emplace_back(key);
  }
  keys.resize(std::min(keys.size(), count));
  return keys;
}

/// Adds the features of a parsing node whose outputs are among `used`.
void AddFeatures(const NodeInfo& node, const std::set<int>& used, std::set<std::string>& known,
                 std::vector<ExampleFeature>& features) {
  const auto types = [&](std::string_view name) {
    return node.find_attr(name) != nullptr ? node.attr<std::vector<DType>>(name)
                                           : std::vector<DType>();
  };
  int first_output = 0;
  const auto add = [&](std::string_view keys_argument, const std::vector<DType>& dtypes,
                       int outputs_each, bool is_dense) {
    const int count = static_cast<int>(dtypes.size());
    const std::vector<std::string> keys =
        count == 0 ? std::vector<std::string>() : KeysOf(node, keys_argument, count);
    for (int i = 0; i < std::ssize(keys); ++i) {
      bool is_used = false;
      for (int part = 0; part < outputs_each; ++part)
        is_used = is_used || used.contains(first_output + part * count + i);
      const Tensor* fallback =
          is_dense ? node.constant(node.first_input("dense_defaults") + i) : nullptr;
      const bool is_required = fallback != nullptr && fallback->size() == 0;
      if ((!is_used && !is_required) || !known.insert(keys[i]).second) continue;
      // A sparse feature's values follow its indices.
      const int values = first_output + i + (outputs_each == 3 ? count : 0);
      features.push_back({{keys[i],
                           {dtypes[i], {Shape::kUnknown, Shape::kUnknown}, Layout::kRagged},
                           !is_required,
                           is_required && dtypes[i] == DType::kInt64},
                          fmt::format("{}:{}", node.name(), values)});
    }
    first_output += outputs_each * count;
  };
  add("sparse_keys", types("sparse_types"), 3, false);
  add("dense_keys", types("Tdense"), 1, true);
  add("ragged_keys", types("ragged_value_types"), 2, false);
}

void WriteFeature(protozero::pbf_writer& features, const std::string& key, const Tensor& values) {
  // Features.feature is a map, whose value is a Feature with one of three lists.
  protozero::pbf_writer entry(features, 1);
  entry.add_string(1, key);
  protozero::pbf_writer feature(entry, 2);
  if (values.dtype() == DType::kString) {
    protozero::pbf_writer list(feature, 1);
    for (const std::string_view text : values.values<std::string_view>())
      list.add_bytes(1, text.data(), text.size());
  } else if (values.dtype() == DType::kFloat32) {
    protozero::pbf_writer(feature, 2)
        .add_packed_float(1, values.values<float>().begin(), values.values<float>().end());
  } else {
    protozero::pbf_writer(feature, 3)
        .add_packed_int64(1, values.values<int64_t>().begin(), values.values<int64_t>().end());
  }
}

}  // namespace

std::vector<ExampleFeature> FindExampleFeatures(const Session& session,
                                                const Signature& signature) {
  std::vector<ExampleFeature> features;
  if (signature.inputs.size() != 1 || signature.inputs[0].type.dtype != DType::kString)
    return features;
  Planning planning = PlanningOf(session);
  const Program program = Optimize(
      Lower(planning, session.graph(), signature.inputs, TensorsOf(signature.outputs)).program);
  const std::vector<bool> live = program.LiveNodes();
  std::map<int, std::set<int>> used;
  for (const Output result : program.results) used[result.node].insert(result.index);
  for (size_t i = 0; i < live.size(); ++i) {
    if (!live[i]) continue;
    for (const Output input : program.nodes[i].node.inputs) used[input.node].insert(input.index);
  }
  std::set<std::string> known;
  for (const auto& [position, indices] : used) {
    const NodeInfo node(program, program.nodes[position]);
    if (node.op().starts_with("ParseExample")) AddFeatures(node, indices, known, features);
  }
  return features;
}

std::optional<ExampleEncoder> ExampleEncoder::For(const Session& session,
                                                  const Signature& signature) {
  ExampleEncoder encoder;
  for (const ExampleFeature& feature : FindExampleFeatures(session, signature))
    encoder.columns_.push_back(feature.column);
  if (encoder.columns_.empty()) return std::nullopt;
  encoder.input_ = signature.inputs[0];
  return encoder;
}

NamedValues ExampleEncoder::Encode(const Batch& batch) const {
  const Tensor missing = Tensor::Of({std::nanf("")});
  std::vector<const Value*> values(columns_.size());
  std::ranges::transform(columns_, values.begin(),
                         [&](const InputColumn& column) { return &batch.values.at(column.name); });
  const int64_t rows = values[0]->Type().shape[0];
  for (const Value* value : values) {
    Require(value->layout == Layout::kRagged && value->structure.size() == 1 &&
                value->tensor.rank() == 1 && value->Type().shape[0] == rows,
            "each feature needs a value, or a list of them, for each of {} rows", rows);
  }
  std::vector<std::string> examples(rows);
  for (int64_t row = 0; row < rows; ++row) {
    protozero::pbf_writer example(examples[row]);
    protozero::pbf_writer features(example, 1);
    for (size_t i = 0; i < columns_.size(); ++i) {
      const auto splits = values[i]->structure[0].values<int64_t>();
      if (splits[row] < splits[row + 1]) {
        WriteFeature(features, columns_[i].name,
                     values[i]->tensor.Rows(splits[row], splits[row + 1]));
      } else if (!columns_[i].optional) {
        WriteFeature(features, columns_[i].name,
                     columns_[i].type.dtype == DType::kString ? Tensor::Of({""}) : missing);
      }
    }
  }
  return {{input_.name, AssembleColumn(input_.type, Tensor::Of(examples), rows, {})}};
}

}  // namespace coppice
