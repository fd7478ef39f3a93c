#include "tools/import/weights.h"

#include <algorithm>
#include <filesystem>

#include "runtime/fail.h"
#include "runtime/values/memory.h"

namespace coppice {

Tensor TensorFromBytes(DType dtype, const Shape& shape, std::string_view bytes) {
  Require(dtype < DType::kString && bytes.size() == CheckedBytes(shape.elements(), SizeOf(dtype)),
          "{} bytes do not fit a tensor of {} {}", bytes.size(), dtype, shape);
  Tensor tensor(dtype, shape);
  if (dtype == DType::kBool) {
    std::ranges::copy(bytes, tensor.mutable_values<bool>().begin());
  } else {
    bytes.copy(reinterpret_cast<char*>(tensor.mutable_data()), bytes.size());
  }
  return tensor;
}

std::string PathWithinModel(const std::string& folder, const std::string& path) {
  namespace fs = std::filesystem;
  // The system would stop reading at a NUL, and so open another file than the one checked here.
  Require(path.find('\0') == std::string::npos, "it is not the name of a file");
  const fs::path root = fs::canonical(folder);
  // Only a path that exists is resolved to its end, so only such a one can be trusted.
  std::error_code error;
  const fs::path real = fs::canonical(root / path, error);
  Require(!error, "it cannot be found beside the model");
  Require(std::ranges::mismatch(root, real).in1 == root.end(),
          "it lies outside the model's folder");
  return real;
}

}  // namespace coppice
