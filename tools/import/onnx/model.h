// The parts of an ONNX file that the importer reads. Texts point into the file's bytes.

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "coppice/tensor.h"

namespace coppice::onnx {

/// A single value is a list of one.
struct OnnxAttribute {
  /// The format's own numbers.
  enum Kind : uint8_t {
    kUnstated = 0,
    kFloat = 1,
    kInt = 2,
    kString = 3,
    kTensor = 4,
    kFloats = 6,
    kInts = 7,
    kStrings = 8,
    kSparseTensor = 11,
  };

  int64_t kind = kUnstated;
  std::vector<int64_t> ints;
  std::vector<float> floats;
  std::vector<std::string_view> strings;
  /// A message that is yet to be read.
  std::string_view tensor;
};

struct OnnxNode {
  /// Its name, or else its first output's, as names are optional.
  std::string_view Label() const { return name.empty() && !outputs.empty() ? outputs[0] : name; }

  std::string_view name;
  std::string_view op;
  /// Empty for ONNX's own.
  std::string_view domain;
  /// An empty name stands for an optional one that is left out.
  std::vector<std::string_view> inputs;
  std::vector<std::string_view> outputs;
  std::map<std::string_view, OnnxAttribute> attributes;
};

struct OnnxValue {
  std::string_view name;
  /// 0 for a value that is not a tensor.
  int64_t element_type = 0;
  Shape shape = Shape::Unknown();
};

struct OnnxModel {
  std::string_view producer;
  std::string_view producer_version;
  /// The version of each domain's ops.
  std::map<std::string_view, int64_t> opsets;
  std::map<std::string_view, std::string_view> metadata;

  std::vector<OnnxNode> nodes;
  std::vector<OnnxValue> inputs;
  std::vector<OnnxValue> outputs;
  /// Messages that are yet to be read.
  std::vector<std::string_view> initializers;
  std::vector<std::string_view> sparse_initializers;
};

OnnxModel ParseModel(std::string_view bytes);

/// Reads a message of two texts.
std::pair<std::string_view, std::string_view> ParseEntry(std::string_view message);

/// The nodes in an order in which each comes after those that make its inputs.
std::vector<const OnnxNode*> InRunningOrder(const std::vector<OnnxNode>& nodes);

}  // namespace coppice::onnx
