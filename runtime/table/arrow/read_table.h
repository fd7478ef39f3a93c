#pragma once

#include "coppice/arrow_abi.h"
#include "runtime/table/typed_table.h"

namespace coppice {

Header HeaderOf(const ArrowSchema& schema);

/// Takes over a stream, even if it throws. Batches are pulled from it as they are asked for.
TypedTable ReadArrowStream(ArrowArrayStream* given);

/// Borrows one record batch.
TypedTable ReadArrowBatch(const ArrowSchema& schema, const ArrowArray& batch);

}  // namespace coppice
