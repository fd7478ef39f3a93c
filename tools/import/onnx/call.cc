#include "tools/import/onnx/call.h"

#include <algorithm>

namespace coppice::onnx {
namespace {

const OnnxAttribute& AttributeOf(const OnnxNode& node, std::string_view name,
                                 OnnxAttribute::Kind kind) {
  static const OnnxAttribute absent;
  const auto found = node.attributes.find(name);
  if (found == node.attributes.end()) return absent;
  const OnnxAttribute& attribute = found->second;
  // An exporter cannot always tell the kind of an empty list.
  const bool is_empty = attribute.ints.empty() && attribute.floats.empty() &&
                        attribute.strings.empty() && attribute.tensor.empty();
  Require(attribute.kind == kind || is_empty, "the attribute {} is of the wrong kind", name);
  return attribute;
}

/// A writer may leave out a value that is 0 or empty.
template <typename T>
T OnlyValue(const OnnxCall& call, std::string_view name, const std::vector<T>& list,
            const std::optional<T>& otherwise) {
  if (call.Has(name)) return list.empty() ? T() : list.back();
  if (!otherwise) Fail("the attribute {} is missing", name);
  return *otherwise;
}

}  // namespace

Output OnnxCall::input(size_t index) const {
  const std::optional<Output> given = optional_input(index);
  if (!given) Fail("input {} is missing", index + 1);
  return *given;
}

std::optional<Output> OnnxCall::optional_input(size_t index) const {
  return index < inputs.size() ? inputs[index] : std::nullopt;
}

std::vector<Output> OnnxCall::all_inputs() const {
  std::vector<Output> all = {input(0)};
  while (all.size() < inputs.size()) all.push_back(input(all.size()));
  return all;
}

int64_t OnnxCall::Int(std::string_view name, std::optional<int64_t> otherwise) const {
  return OnlyValue(*this, name, AttributeOf(node, name, OnnxAttribute::kInt).ints, otherwise);
}

bool OnnxCall::Flag(std::string_view name, bool otherwise) const {
  return Int(name, otherwise ? 1 : 0) != 0;
}

float OnnxCall::Float(std::string_view name, std::optional<float> otherwise) const {
  return OnlyValue(*this, name, AttributeOf(node, name, OnnxAttribute::kFloat).floats, otherwise);
}

std::string OnnxCall::String(std::string_view name,
                             std::optional<std::string_view> otherwise) const {
  return std::string(
      OnlyValue(*this, name, AttributeOf(node, name, OnnxAttribute::kString).strings, otherwise));
}

const std::vector<int64_t>& OnnxCall::Ints(std::string_view name) const {
  return AttributeOf(node, name, OnnxAttribute::kInts).ints;
}

const std::vector<float>& OnnxCall::Floats(std::string_view name) const {
  return AttributeOf(node, name, OnnxAttribute::kFloats).floats;
}

const std::vector<std::string_view>& OnnxCall::Strings(std::string_view name) const {
  return AttributeOf(node, name, OnnxAttribute::kStrings).strings;
}

size_t OnnxCall::Choice(std::string_view name,
                        std::initializer_list<std::string_view> choices) const {
  const std::string given = String(name, *choices.begin());
  const auto* found = std::ranges::find(choices, given);
  if (found == choices.end())
    Fail("{} must be one of {}, got {}", name, QuoteNames(choices), Quote(given));
  return found - choices.begin();
}

Tensor OnnxCall::AsTensor(std::string_view name) const {
  Require(Has(name), "the attribute {} is missing", name);
  const OnnxAttribute& attribute = node.attributes.at(name);
  // clang-format off
  switch (attribute.kind) {
    case OnnxAttribute::kFloat: return Tensor::Scalar(Float(name));
    case OnnxAttribute::kInt: return Tensor::Scalar(Int(name));
    case OnnxAttribute::kString: return Tensor::Scalar(String(name));
    case OnnxAttribute::kFloats: return Tensor::Of(attribute.floats);
    case OnnxAttribute::kInts: return Tensor::Of(attribute.ints);
    case OnnxAttribute::kStrings: return Tensor::Of(attribute.strings);
    case OnnxAttribute::kTensor: return tensors.Read(attribute.tensor).value;
    case OnnxAttribute::kSparseTensor: return tensors.ReadSparse(attribute.tensor).value;
    default: Fail("the attribute {} is of the wrong kind", name);
  }
  // clang-format on
}

std::optional<Tensor> OnnxCall::FirstOf(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) {
    if (!Has(name)) continue;
    if (Tensor value = AsTensor(name); value.size() > 0) return value;
  }
  return std::nullopt;
}

std::optional<Output> OnnxCall::AttributeOrInput(TypedScope& scope, std::string_view name,
                                                 size_t index) const {
  const std::optional<Output> given =
      Has(name) ? scope.Constant(Tensor::Of(Ints(name))) : optional_input(index);
  return given ? std::optional(scope.Cast(*given, DType::kInt64)) : std::nullopt;
}

}  // namespace coppice::onnx
