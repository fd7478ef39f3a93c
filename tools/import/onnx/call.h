#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/fail.h"
#include "tools/import/onnx/model.h"
#include "tools/import/onnx/tensors.h"
#include "tools/import/typed_scope.h"

namespace coppice::onnx {

/// What the translations learn about a model as a whole.
struct OnnxFindings {
  /// The classes that these tensors have a column for or hold one of.
  std::map<Output, Tensor> class_labels;
};

/// An ONNX node, as its translation sees it.
struct OnnxCall {
  Output input(size_t index) const;
  std::optional<Output> optional_input(size_t index) const;
  std::vector<Output> all_inputs() const;
  bool wants_output(size_t index) const {
    return index < node.outputs.size() && !node.outputs[index].empty();
  }

  // Attributes. Without `otherwise`, a single value is required. An absent list is empty.
  bool Has(std::string_view name) const { return node.attributes.contains(name); }
  int64_t Int(std::string_view name, std::optional<int64_t> otherwise = {}) const;
  bool Flag(std::string_view name, bool otherwise = false) const;
  float Float(std::string_view name, std::optional<float> otherwise = {}) const;
  std::string String(std::string_view name, std::optional<std::string_view> otherwise = {}) const;
  const std::vector<int64_t>& Ints(std::string_view name) const;
  const std::vector<float>& Floats(std::string_view name) const;
  const std::vector<std::string_view>& Strings(std::string_view name) const;
  /// The position of a string among `choices`, of which the first is the default.
  size_t Choice(std::string_view name, std::initializer_list<std::string_view> choices) const;
  /// An attribute of any kind, as a scalar, a vector or the tensor that it is.
  Tensor AsTensor(std::string_view name) const;
  /// The first of these attributes that is there and not empty, in the same way.
  std::optional<Tensor> FirstOf(std::initializer_list<std::string_view> names) const;

  /// A list of integers that later opsets have made an input, if there is one.
  std::optional<Output> AttributeOrInput(TypedScope& scope, std::string_view name,
                                         size_t index) const;

  const OnnxNode& node;
  /// The version of the node's domain.
  int64_t opset;
  /// For a translation that serves several ops, the Coppice op that the table names.
  std::string core_op;
  std::vector<std::optional<Output>> inputs;
  OnnxTensorReader& tensors;
  OnnxFindings& findings;
};

using Outputs = std::vector<Output>;

/// Adds the nodes that do what an ONNX node does, and returns a value for each of its outputs.
using Translate = Outputs(TypedScope& scope, const OnnxCall& call);

}  // namespace coppice::onnx
