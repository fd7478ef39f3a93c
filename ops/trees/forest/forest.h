#pragma once

#include <cstdint>
#include <vector>

#include "coppice/forest.h"

namespace coppice {

/// A whole forest as trees, for code that reads or changes them. Parents come before their
/// children, and sets are in rising order.
struct Forest {
  int32_t feature_count = 0;
  int32_t leaf_width = 1;
  /// Where each output starts.
  std::vector<double> base;
  std::vector<Tree> trees;
  bool has_cover = false;
  /// The type in which leaves are kept and added up.
  DType value_type = DType::kFloat32;
};

}  // namespace coppice
