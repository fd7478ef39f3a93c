#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "coppice/tensor.h"

namespace coppice {

/// The fused data of a JoinRows node.
struct JoinedRows {
  /// What one input adds to each row.
  struct Part {
    /// The input's elements for each row.
    int64_t count;
    /// The bytes that they make.
    int64_t size;
    /// If there is one, the input holds indices into it.
    std::optional<Tensor> table;
  };

  std::vector<Part> parts;
  /// With the number of rows unknown.
  Shape result;
};

}  // namespace coppice
