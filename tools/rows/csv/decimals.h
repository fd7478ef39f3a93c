#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace coppice {

/// Cells set side by side, so that they can be parsed in the lanes of vectors.
struct alignas(64) DecimalCells {
  static constexpr size_t kSize = 64;

  /// The cell's first byte and the 8 before its end are read, even if it is empty.
  void Set(size_t index, std::string_view cell) {
    const char* const start = cell.data();
    std::memcpy(&tails[index], start + cell.size() - sizeof(uint64_t), sizeof(uint64_t));
    heads[index] = static_cast<uint8_t>(*start);
    sizes[index] = cell.size();
  }

  std::array<uint64_t, kSize> tails;
  std::array<uint64_t, kSize> heads;
  std::array<uint64_t, kSize> sizes;
};

/// Writes a number for each cell, correctly rounded, and NaN for an empty one. It takes a minus
/// sign and then up to 8 characters: digits and one `mark`. The result has a bit for each cell that
/// is anything else, whose number means nothing.
uint64_t ParseShortDecimals(const DecimalCells& cells, char mark, float* numbers);
uint64_t ParseShortDecimals(const DecimalCells& cells, char mark, double* numbers);

}  // namespace coppice
