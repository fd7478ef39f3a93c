#pragma once

#include <cstdint>
#include <span>

#include "coppice/kernel.h"
#include "ops/sparse/accumulate.h"

namespace coppice {

/// What a segment's total is divided by.
enum class Divisor : uint8_t { kNone, kCount, kRootOfCount };

/// Makes output 0 the totals of `segments` groups of the rows of input 0. Row `sources[i]`, or row
/// i if that is null, belongs to `ids[i]`. The caller has checked both, and that the ids ascend.
void ReduceSegments(Context& context, Combiner combiner, Divisor divisor,
                    std::span<const int64_t> ids, const int64_t* sources, int64_t segments);

}  // namespace coppice
