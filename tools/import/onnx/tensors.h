#pragma once

#include <map>
#include <string>
#include <string_view>

#include "coppice/limits.h"
#include "coppice/tensor.h"
#include "runtime/file/files.h"

namespace coppice::onnx {

/// The type that ONNX gives this number. One that Coppice lacks is an error of `kUnsupported`.
DType ElementTypeOf(int64_t number);

struct OnnxTensor {
  std::string_view name;
  Tensor value;
};

/// Reads a model's tensors, which may keep their elements in files within its folder.
class OnnxTensorReader {
 public:
  OnnxTensorReader(std::string folder, const Limits& limits)
      : folder_(std::move(folder)), limits_(limits) {}

  OnnxTensor Read(std::string_view message);
  /// Gives a sparse tensor as a dense one.
  OnnxTensor ReadSparse(std::string_view message);

 private:
  using Entries = std::map<std::string_view, std::string_view>;

  std::string_view ExternalBytes(const Entries& place, size_t expected_size);

  std::string folder_;
  const Limits& limits_;
  std::map<std::string, SharedBytes> files_;
  int64_t external_bytes_ = 0;
};

}  // namespace coppice::onnx
