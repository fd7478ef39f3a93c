#pragma once

#include <cstring>
#include <string_view>

#include "coppice/kernel.h"

namespace coppice {

/// Copies a `Piece` at each offset. A loop over them would not be unrolled.
template <typename Piece>
inline void CopyPieces(char* out, const char* in, auto... offsets) {
  (std::memcpy(out + offsets, in + offsets, sizeof(Piece)), ...);
}

/// Copies `text` to `out` and returns its end. A short text takes no call and few branches.
inline char* AppendText(char* out, std::string_view text) {
  const size_t size = text.size();
  const char* in = text.data();
  if (size - 4 <= 12) [[likely]] {
    // Four overlapping words cover any size from 4 to 16.
    const size_t inner = size / 8 * 4;
    CopyPieces<uint32_t>(out, in, 0, inner, size - 4 - inner, size - 4);
  } else if (size > 16) {
    std::memcpy(out, in, size);
  } else if (size > 0) {
    CopyPieces<char>(out, in, 0, size / 2, size - 1);
  }
  return out + size;
}

/// Makes an output a copy of `source` that does not depend on it, the bytes of strings included.
inline void CopyToOutput(Context& context, int output, const Tensor& source) {
  Tensor& copy = context.Allocate(output, source.shape());
  std::copy_n(source.data(), source.byte_size(), copy.mutable_data());
  if (source.dtype() != DType::kString) return;
  for (std::string_view& text : copy.mutable_values<std::string_view>())
    text = context.CopyText(text);
}

}  // namespace coppice
