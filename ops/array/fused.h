#pragma once

#include "runtime/program.h"

namespace coppice {

/// For a fused op that its inputs describe in full. Equal nodes of such an op can be shared.
inline FusedData NoFusedData() {
  static constexpr char kMark = 0;
  return {std::shared_ptr<const void>(std::shared_ptr<const void>(), &kMark)};
}

}  // namespace coppice
