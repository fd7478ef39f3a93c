#pragma once

#include <arrow/result.h>

#include <memory>
#include <utility>

#include "coppice/error.h"
#include "tools/arrow/module.h"

namespace coppice::arrow_module {

std::unique_ptr<ArrowInput> OpenInput(ArrowSource source);
std::unique_ptr<ArrowOutput> CreateOutput(ArrowFormat format);

inline void Check(const arrow::Status& status) {
  if (status.ok()) return;
  throw Error(status.IsOutOfMemory()      ? ErrorCode::kLimit
              : status.IsNotImplemented() ? ErrorCode::kUnsupported
                                          : ErrorCode::kInvalid,
              status.message());
}

template <typename T>
T Checked(arrow::Result<T> result) {
  Check(result.status());
  return result.MoveValueUnsafe();
}

}  // namespace coppice::arrow_module
