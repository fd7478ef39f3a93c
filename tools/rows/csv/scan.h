#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace coppice {

struct MarkCounts {
  size_t marks = 0;
  size_t separators = 0;
  bool has_quotes = false;
  /// Some quote does other than enclose a whole cell that is all on one line.
  bool has_hard_quotes = false;
};

/// Writes the position of each CR, LF and separator outside quotes. `positions` needs room for one
/// for each byte and 64 more, and 64 bytes past the end of `text` must be readable.
MarkCounts FindMarks(std::string_view text, char separator, uint32_t* positions);

/// How many times a byte occurs.
size_t CountByte(std::string_view text, char byte);

}  // namespace coppice
