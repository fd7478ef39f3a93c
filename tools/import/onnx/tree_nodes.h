#pragma once

#include <cstdint>
#include <vector>

#include "tools/import/onnx/call.h"

namespace coppice::onnx {

struct LeafWeight {
  int32_t target;
  double value;
};

/// A node as a file states it. Several may share a child.
struct StatedNode {
  /// In the order in which TreeEnsemble numbers them.
  enum Mode : uint8_t { kLeq, kLt, kGte, kGt, kEq, kNeq, kMember, kLeaf };

  bool tests_equality() const { return mode == kEq || mode == kNeq || mode == kMember; }

  Mode mode = kLeaf;
  bool missing_is_true = false;
  /// Whether a test of equality looks only at the whole part of its feature.
  bool truncates = false;
  int32_t feature = 0;
  /// Positions among all the nodes.
  int32_t if_true = 0;
  int32_t if_false = 0;
  /// The number by which the file knows a leaf.
  int32_t number = 0;
  double threshold = 0;
  /// What a test of equality compares with. NaN is left out, as it equals nothing.
  std::vector<double> members = {};
  std::vector<LeafWeight> weights = {};
};

struct StatedForest {
  std::vector<StatedNode> nodes;
  std::vector<int32_t> roots;
  int32_t targets = 0;
};

/// The trees of a TreeEnsembleClassifier or Regressor, whose weights' attributes start with
/// `prefix`.
StatedForest ReadTreesByIds(const OnnxCall& call, const std::string& prefix, int64_t targets);

/// Those of a TreeEnsemble.
StatedForest ReadTreesByPositions(const OnnxCall& call);

/// The numbers of an attribute, which has a second name for when they are float64.
std::vector<double> NumbersOf(const OnnxCall& call, const std::string& name);

}  // namespace coppice::onnx
