#pragma once

#include <cstdint>
#include <memory>

#include "coppice/arrow_abi.h"
#include "runtime/table/column.h"

namespace coppice {

/// The type of a column's elements, through any lists and encodings. kNone if it has none that a
/// tensor can hold.
DType ElementTypeOf(const ArrowSchema& schema);

/// A column of a record batch. What points into the batch keeps `owner` alive.
TypedColumn ReadArrowColumn(const ArrowSchema& schema, const ArrowArray& batch, size_t place,
                            const std::shared_ptr<const void>& owner);

}  // namespace coppice
