#include "tools/rows/csv/columns.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>

#include "runtime/table/batches.h"
#include "runtime/values/memory.h"

namespace coppice {
namespace {

constexpr uint64_t EachByte(uint8_t byte) { return 0x0101010101010101U * byte; }

/// Parses a decimal of up to 8 characters after its sign, within one word and with no branch on its
/// length. Both the digits and the power of ten are exact, so one division rounds correctly.
template <typename T>
bool ParseShortDecimal(std::string_view cell, char mark, T& number) {
  // Indexed by the mark's byte in the word; the last is for no mark.
  static constexpr std::array<T, 9> kScales = {1e7, 1e6, 1e5, 1e4, 1e3, 1e2, 1e1, 1, 1};
  if (cell.empty()) return false;
  const bool is_negative = cell[0] == '-';
  const size_t size = cell.size() - (is_negative ? 1 : 0);
  if (size - 1 >= sizeof(uint64_t)) return false;

  uint64_t word = 0;
  std::memcpy(&word, cell.data() + cell.size() - sizeof(word), sizeof(word));
  word = (word ^ EachByte('0')) & ~uint64_t{0} << (64 - 8 * size);
  const uint64_t others = word ^ EachByte(mark ^ '0');
  const uint64_t marks = (others - EachByte(1)) & ~others & EachByte(0x80);
  // The digits before the mark move up a byte, into its place.
  const uint64_t through_mark = marks == 0 ? 0 : marks ^ (marks - 1);
  word = (word & ~through_mark) | (word << 8U & through_mark);
  if ((((word + EachByte(0x76)) | word) & EachByte(0x80)) != 0 || (size == 1 && marks != 0))
    return false;

  word = (word * 10 + (word >> 8U)) & 0x00FF00FF00FF00FF;
  word = (word * 100 + (word >> 16U)) & 0x0000FFFF0000FFFF;
  const auto digits = static_cast<int32_t>(static_cast<uint32_t>(word * 10000 + (word >> 32U)));
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  const T magnitude = static_cast<T>(digits) / kScales[std::countr_zero(marks) / 8];
  number =
      std::bit_cast<T>(std::bit_cast<Bits>(magnitude) | Bits{is_negative} << (8 * sizeof(T) - 1));
  return true;
}

template <typename T>
[[gnu::noinline]] bool ParseLongDecimal(std::string_view cell, char mark, T& number) {
  const char* const start = cell.data();
  const char* const end = start + cell.size();
  const auto parsed = fast_float::from_chars_advanced(
      start, end, number, fast_float::parse_options(fast_float::general, mark));
  return parsed.ec == std::errc() && parsed.ptr == end;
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
  const char* const text = grid.text.bytes.data();
  for (size_t k = 0; k < width; ++k) {
    PrefetchAhead(grid, places[k]);
    const uint32_t* bounds = &grid.marks[0] + places[k];
    for (int64_t row = 0, rows = grid.rows; row < rows; ++row, bounds += stride) {
      const std::string_view cell(text + (bounds[0] + 1), bounds[1] - bounds[0] - 1);
      if (fast(cell, out[row * width + k])) [[likely]]
        continue;
      if (!ParseCell(cell, format, flat, static_cast<int64_t>(row * width + k)))
        bad(row, places[k]);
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
  const auto decimal = [mark = format.decimal](std::string_view cell, auto& number) {
    return ParseShortDecimal(cell, mark, number) || ParseLongDecimal(cell, mark, number);
  };
  const auto integer = [](std::string_view cell, auto& number) {
    const auto parsed = std::from_chars(cell.data(), cell.data() + cell.size(), number);
    return parsed.ec == std::errc() && parsed.ptr == cell.data() + cell.size();
  };
  if (is_plain && type.dtype == DType::kFloat32) {
    Fill<float>(grid, places, format, flat, bad, decimal);
  } else if (is_plain && type.dtype == DType::kFloat64) {
    Fill<double>(grid, places, format, flat, bad, decimal);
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
