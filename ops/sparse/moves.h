#pragma once

#include <cstdint>
#include <span>

#include "coppice/tensor.h"

namespace coppice {

// These move elements of any type. The caller has checked every position.

/// Fills `to` with copies of `pattern`, whose size divides its own.
void FillWithPattern(const Tensor& pattern, Tensor& to);

/// Element i of `to` becomes element `sources[i]` of `from`.
void GatherElements(const Tensor& from, std::span<const int64_t> sources, Tensor& to);

/// Element `targets[i]` of `to` becomes element i of `from`, or `from` itself if it is a scalar.
void ScatterElements(const Tensor& from, std::span<const int64_t> targets, Tensor& to);

}  // namespace coppice
