#pragma once

#include <map>

#include "tools/import/onnx/tree_nodes.h"

namespace coppice::onnx {

/// The matrix that a forest reads in place of a node's input.
///
/// Coppice's forest tests whether a value's whole part is in a set of small numbers, where ONNX
/// tests equality with any number. A feature of category codes needs only to have its fractions
/// taken out. Any other gets a second column, with a code for each value that it is compared with.
class ForestFeatures {
 public:
  ForestFeatures(TypedScope& scope, const StatedForest& stated, Output input);

  Output matrix() const { return matrix_; }
  int32_t width() const { return width_; }

  // For a test of equality that has members.
  int32_t ColumnOf(const StatedNode& node) const { return CodingOf(node).column; }
  int32_t CodeOf(const StatedNode& node, double member) const {
    return CodingOf(node).codes.at(member);
  }

 private:
  struct Coding {
    int32_t column = 0;
    std::map<double, int32_t> codes;
  };

  const Coding& CodingOf(const StatedNode& node) const {
    return codings_.at({node.feature, node.truncates});
  }
  /// Adds the column of codes for a feature, or for its whole part.
  Output Encode(TypedScope& scope, int32_t feature, bool truncates, Coding& coding);

  Output matrix_;
  int32_t width_ = 0;
  std::map<std::pair<int32_t, bool>, Coding> codings_;
};

}  // namespace coppice::onnx
