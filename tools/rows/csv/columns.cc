#include "tools/rows/csv/columns.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

#include "runtime/table/batches.h"
#include "runtime/values/memory.h"
#include "tools/rows/csv/decimals.h"

namespace coppice {
namespace {

template <typename T>
bool ParseLongDecimal(std::string_view cell, char mark, T& number) {
  const char* const start = cell.data();
  const char* const end = start + cell.size();
  const auto parsed = fast_float::from_chars_advanced(
      start, end, number, fast_float::parse_options(fast_float::chars_format::general, mark));
  return parsed.ec != std::errc::invalid_argument && parsed.ptr == end;
}

/// The rows of a wide file lie too far apart for the processor to foresee them. So every few
/// columns this asks for each row's next marks and text.
void PrefetchAhead(const CellGrid& grid, size_t place) {
  constexpr size_t kWide = 256;
  constexpr size_t kEvery = 8;
  constexpr size_t kMarksAhead = 32;
  constexpr size_t kCellsAhead = 15;
  if (grid.stride < kWide || place % kEvery != 0 || place + kMarksAhead >= grid.stride) return;
  const uint32_t* bounds = &grid.marks[0] + place;
  for (int64_t row = 0; row < grid.rows; ++row, bounds += grid.stride) {
    __builtin_prefetch(bounds + kMarksAhead);
    __builtin_prefetch(grid.text.bytes.data() + bounds[kCellsAhead]);
  }
}

/// `fast` stores a cell in its usual form, or leaves it to the general parser.
template <typename T, typename Fast>
void Fill(const CellGrid& grid, std::span<const size_t> places, const CellFormat& format,
          Tensor& flat, BadCell bad, const Fast& fast) {
  T* const out = reinterpret_cast<T*>(flat.mutable_data());
  const size_t width = places.size();
  const size_t stride = grid.stride;
  const std::string_view text = grid.text.bytes;
  const bool has_quotes = grid.has_quotes;
  for (size_t k = 0; k < width; ++k) {
    PrefetchAhead(grid, places[k]);
    const uint32_t* bounds = &grid.marks[0] + places[k];
    for (int64_t row = 0, rows = grid.rows; row < rows; ++row, bounds += stride) {
      const std::string_view cell = CellGrid::Between(text, bounds, has_quotes);
      if (fast(cell, out[row * width + k])) [[likely]]
        continue;
      if (!ParseCell(cell, format, flat, static_cast<int64_t>(row * width + k)))
        bad(row, places[k]);
    }
  }
}

/// Takes `count` cells of a column's elements, from the `first` on.
template <bool HasQuotes>
void Collect(const CellGrid& grid, std::span<const size_t> places, size_t first, size_t count,
             DecimalCells& cells) {
  const std::string_view text = grid.text.bytes;
  const size_t stride = grid.stride;
  const uint32_t* row = &grid.marks[0] + first / places.size() * stride;
  if (places.size() == 1) {
    row += places[0];
    for (size_t i = 0; i < count; ++i, row += stride)
      cells.Set(i, CellGrid::Between(text, row, HasQuotes));
    return;
  }
  for (size_t i = 0, k = first % places.size(); i < count; k = 0, row += stride) {
    for (const size_t place : places.subspan(k, std::min(places.size() - k, count - i)))
      cells.Set(i++, CellGrid::Between(text, row + place, HasQuotes));
  }
}

/// Short decimals go through vectors, and what those refuse goes to ever more general parsers.
template <typename T>
void FillDecimals(const CellGrid& grid, std::span<const size_t> places, const CellFormat& format,
                  Tensor& flat, BadCell bad) {
  const std::span<T> out = flat.mutable_values<T>();
  if (places.size() == 1) PrefetchAhead(grid, places[0]);
  DecimalCells cells{};
  std::array<T, DecimalCells::kSize> last;
  for (size_t first = 0; first < out.size(); first += last.size()) {
    const size_t count = std::min(last.size(), out.size() - first);
    (grid.has_quotes ? Collect<true> : Collect<false>)(grid, places, first, count, cells);
    const bool is_full = count == last.size();
    uint64_t refused =
        ParseShortDecimals(cells, format.decimal, is_full ? &out[first] : last.data());
    if (!is_full) {
      std::copy_n(last.begin(), count, &out[first]);
      refused &= (uint64_t{1} << count) - 1;
    }
    for (; refused != 0; refused &= refused - 1) {
      const size_t at = first + std::countr_zero(refused);
      const auto row = static_cast<int64_t>(at / places.size());
      const size_t place = places[at % places.size()];
      const std::string_view cell = grid.cell(row, place);
      if (!ParseLongDecimal(cell, format.decimal, out[at]) &&
          !ParseCell(cell, format, flat, static_cast<int64_t>(at)))
        bad(row, place);
    }
  }
}

/// Uninitialized elements. Strings keep the grid's text alive.
Tensor AllocateBeside(const CellGrid& grid, DType dtype, int64_t size) {
  std::shared_ptr<std::byte> elements = AllocateShared(CheckedBytes(size, SizeOf(dtype)));
  const std::byte* const data = elements.get();
  if (dtype != DType::kString) return Tensor::Borrow(dtype, {size}, data, std::move(elements));
  using Owners = std::pair<std::shared_ptr<std::byte>, std::shared_ptr<const void>>;
  return Tensor::Borrow(dtype, {size}, data,
                        std::make_shared<Owners>(std::move(elements), grid.text.owner));
}

Value ParseWithGaps(const CellGrid& grid, const InputColumn& column, std::span<const size_t> places,
                    const CellFormat& format, BadCell bad) {
  const ValueType& type = column.type;
  Tensor flat = AllocateBeside(grid, type.dtype, grid.rows * std::ssize(places));
  std::vector<int64_t> splits = {0};
  for (int64_t row = 0; row < grid.rows; ++row) {
    int64_t& end = splits.emplace_back(splits.back());
    for (const size_t place : places) {
      const std::string_view cell = grid.cell(row, place);
      if (!format.IsMissing(cell, type.dtype) && !ParseCell(cell, format, flat, end++))
        bad(row, place);
    }
    if (column.needs_value && end == splits[row]) bad(row, places[0]);
  }
  return AssembleColumn(type, flat.Rows(0, splits.back()), grid.rows, splits);
}

}  // namespace

Value ParseColumn(const CellGrid& grid, const InputColumn& column, std::span<const size_t> places,
                  const CellFormat& format, BadCell bad) {
  const ValueType& type = column.type;
  if (type.layout != Layout::kDense) return ParseWithGaps(grid, column, places, format, bad);
  Tensor flat = AllocateBeside(grid, type.dtype, grid.rows * std::ssize(places));
  // A spelling of missing may look like a value.
  const bool is_plain = type.dtype == DType::kString
                            ? format.missing.empty() && !format.trims_text
                            : std::ranges::none_of(format.missing, LooksLikeNumber);
  const auto integer = [](std::string_view cell, auto& number) {
    const auto parsed = std::from_chars(cell.data(), cell.data() + cell.size(), number);
    return parsed.ec == std::errc() && parsed.ptr == cell.data() + cell.size();
  };
  if (is_plain && type.dtype == DType::kFloat32) {
    FillDecimals<float>(grid, places, format, flat, bad);
  } else if (is_plain && type.dtype == DType::kFloat64) {
    FillDecimals<double>(grid, places, format, flat, bad);
  } else if (is_plain && type.dtype == DType::kInt64) {
    Fill<int64_t>(grid, places, format, flat, bad, integer);
  } else if (is_plain && type.dtype == DType::kInt32) {
    Fill<int32_t>(grid, places, format, flat, bad, integer);
  } else if (is_plain && type.dtype == DType::kString) {
    Fill<std::string_view>(grid, places, format, flat, bad,
                           [](std::string_view cell, std::string_view& text) {
                             text = cell;
                             return true;
                           });
  } else {
    Fill<std::byte>(grid, places, format, flat, bad,
                    [](std::string_view /*cell*/, std::byte& /*unused*/) { return false; });
  }
  return AssembleColumn(type, flat, grid.rows, {});
}

}  // namespace coppice
