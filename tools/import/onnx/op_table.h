#pragma once

#include <string_view>

#include "tools/import/onnx/call.h"

namespace coppice::onnx {

/// How one ONNX op becomes Coppice's.
struct OnnxOp {
  std::string_view name;
  Translate* translate;
  int most_inputs;
  /// Every attribute that it has in any opset, with spaces between them.
  std::string_view attributes = {};
  std::string_view core_op = {};
};

/// Null if the op is not supported.
const OnnxOp* FindOnnxOp(const OnnxNode& node);

/// Throws one error that lists every op, opset and attribute that is not supported, each with a
/// node.
void CheckOnnxSupport(const OnnxModel& model);

}  // namespace coppice::onnx
