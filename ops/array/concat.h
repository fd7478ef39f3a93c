#pragma once

#include <cstdint>
#include <span>

#include "coppice/kernel.h"

namespace coppice {

/// A source of `size` bytes for each row of a result.
struct Columns {
  const std::byte* data;
  int64_t size;
  /// If not null, `data` is a table of `table_rows` rows, and these pick one for each row.
  const int64_t* indices = nullptr;
  int64_t table_rows = 0;
};

/// Fills each of the `rows` rows of `output`, which is not empty, from the sources in turn.
void JoinColumns(const Context& context, std::span<const Columns> sources, int64_t rows,
                 Tensor& output);

}  // namespace coppice
