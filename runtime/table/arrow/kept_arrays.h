#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "coppice/arrow_abi.h"

namespace coppice {

/// A record batch, which is released along with the last pointer to it.
struct SharedRecords {
  std::shared_ptr<const ArrowSchema> schema;
  std::shared_ptr<const ArrowArray> array;
};

/// Columns on their way from a reader to a writer, in types that tensors may lack.
struct KeptArrays {
  std::vector<SharedRecords> batches;
  /// Which columns of each batch.
  std::vector<size_t> places;
  /// The rows that have not been set aside, in order, counted through all the batches.
  std::vector<int64_t> rows;
};

}  // namespace coppice
