#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "coppice/arrow_abi.h"
#include "coppice/value.h"

namespace coppice {

/// An Arrow array with its type, which owns its buffers and has no nulls.
struct ArrowColumn {
  /// Whether the two have one schema.
  bool HasTypeOf(const ArrowColumn& other) const;

  void Export(ArrowSchema* out) const;
  void Export(ArrowArray* out) const;

  std::string name;
  std::string format;
  int64_t length = 0;
  /// Those after the bits of validity.
  std::vector<Tensor> buffers = {};
  std::vector<ArrowColumn> children = {};
};

/// A copy of a value whose first dimension is the rows. Each further one is a list, of fixed size
/// if `declared` gives that, except that [rows, 1] is a plain column.
ArrowColumn ToArrow(std::string name, const Value& value, const Shape& declared);
/// A column with the same value in each row.
ArrowColumn RepeatedToArrow(std::string name, const Tensor& value, int64_t rows);

}  // namespace coppice
