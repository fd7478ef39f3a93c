#pragma once

#include "coppice/tensor.h"
#include "runtime/values/dispatch.h"

namespace coppice {

/// TensorFlow's rule: a scalar is true unless it is 0 or "", and any other tensor unless empty.
inline bool IsTrue(const Tensor& predicate) {
  if (predicate.rank() > 0) return predicate.size() > 0;
  if (predicate.dtype() == DType::kBool) return predicate.item<bool>();
  return Dispatch(AllTypes(), predicate.dtype(),
                  [&]<typename T>() { return predicate.item<T>() != T(); });
}

}  // namespace coppice
