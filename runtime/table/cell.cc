#include "runtime/table/cell.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>

#include "runtime/values/dispatch.h"
#include "runtime/values/text.h"

namespace coppice {
namespace {

constexpr std::string_view kDigits = "0123456789";

char OtherMark(char mark) { return mark == '.' ? ',' : '.'; }

std::string_view WithoutSign(std::string_view text) {
  return text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
}

/// "12.00" as "12". A table with gaps is often written with its whole numbers as floats.
std::string_view WithoutZeroFraction(std::string_view text, char mark) {
  const size_t last = text.find_last_not_of('0');
  return last != std::string_view::npos && last > 0 && text[last] == mark ? text.substr(0, last)
                                                                          : text;
}

/// Whether `mark` parts the digits into thousands, as in "12,345,678".
bool IsGrouped(std::string_view digits, char mark) {
  constexpr size_t kGroupSize = std::string_view(",000").size();
  // The first group has one to three digits, and does not start with 0.
  if (digits.size() <= kGroupSize || digits.size() % kGroupSize == 0 || digits[0] == '0')
    return false;
  for (size_t i = 0; i < digits.size(); ++i) {
    const bool wants_mark = (digits.size() - i) % kGroupSize == 0;
    if (wants_mark ? digits[i] != mark : kDigits.find(digits[i]) == std::string_view::npos)
      return false;
  }
  return true;
}

/// Whether the mark that is not the file's decimal one can only be there to group thousands. In
/// "1,234" it might be a decimal comma, but not in "1,234.5" or "1,234,567".
bool HasClearThousands(std::string_view number, const CellFormat& format) {
  const char other = OtherMark(format.decimal);
  const std::string_view whole = number.substr(0, number.find(format.decimal));
  const std::string_view fraction = number.substr(whole.size());
  if (!IsGrouped(whole, other) || fraction.find(other) != std::string_view::npos) return false;
  return format.groups_thousands || !fraction.empty() || std::ranges::count(whole, other) > 1;
}

/// The number as C writes it, in `buffer` if it had to change. Where its marks leave a doubt, the
/// result is empty, which parses as no number.
std::string_view Normalize(std::string_view text, const CellFormat& format, std::string& buffer) {
  if (text.starts_with('+') && !text.substr(1).starts_with('-')) text.remove_prefix(1);
  if (format.decimal == '.' && text.find(',') == std::string_view::npos) return text;
  buffer = text;
  const bool had_other_mark = std::erase(buffer, OtherMark(format.decimal)) > 0;
  if (had_other_mark && !HasClearThousands(WithoutSign(text), format)) return "";
  std::ranges::replace(buffer, ',', '.');
  return buffer;
}

template <typename T>
std::optional<T> ParseFloat(std::string_view text) {
  T number = 0;
  const auto parsed = fast_float::from_chars(text.data(), text.data() + text.size(), number);
  // What is out of range becomes infinity or zero, which later releases of fast_float also report.
  const bool is_number = parsed.ec != std::errc::invalid_argument;
  return is_number && parsed.ptr == text.data() + text.size() ? std::optional(number)
                                                              : std::nullopt;
}

template <typename T>
std::optional<T> ParseExactly(std::string_view digits) {
  T number = 0;
  const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return parsed.ec == std::errc() && parsed.ptr == digits.data() + digits.size()
             ? std::optional(number)
             : std::nullopt;
}

/// The digits of a number such as "1e+05", which is how R writes 100000. One with a point, such as
/// a spreadsheet's 1.23457E+11, has probably lost digits, and will not parse as an integer.
std::optional<std::string> WithPowerAsZeros(std::string_view text) {
  const size_t power = text.find("e+");
  if (power == std::string_view::npos || power == 0) return std::nullopt;
  const std::string_view exponent = text.substr(power + 2);
  const std::optional<uint8_t> zeros = ParseExactly<uint8_t>(exponent);
  if (exponent.size() != 2 || !zeros || kDigits.find(text[power - 1]) == std::string_view::npos)
    return std::nullopt;
  return std::string(text.substr(0, power)).append(*zeros, '0');
}

template <typename T>
std::optional<T> ParseInteger(std::string_view text) {
  text = WithoutZeroFraction(text, '.');
  const std::optional<std::string> expanded = WithPowerAsZeros(text);
  return ParseExactly<T>(expanded ? *expanded : text);
}

std::optional<bool> ParseBool(std::string_view text) {
  const std::string word = Lowercase(text);
  if (word == "true" || word == "1") return true;
  if (word == "false" || word == "0") return false;
  return std::nullopt;
}

template <typename T>
std::optional<T> Parse(std::string_view cell, const CellFormat& format) {
  const bool is_missing = format.IsMissing(cell, kDTypeOf<T>);
  if constexpr (std::is_same_v<T, std::string_view>) {
    return is_missing ? "" : format.trims_text ? TrimSpace(cell) : cell;
  } else if constexpr (std::is_same_v<T, bool>) {
    return is_missing ? std::nullopt : ParseBool(TrimSpace(cell));
  } else if constexpr (std::is_same_v<T, Float16>) {
    const std::optional<double> wide = Parse<double>(cell, format);
    return wide ? std::optional(static_cast<Float16>(*wide)) : std::nullopt;
  } else {
    std::string buffer;
    const std::string_view text = Normalize(TrimSpace(cell), format, buffer);
    if constexpr (std::is_integral_v<T>) {
      return is_missing ? std::nullopt : ParseInteger<T>(text);
    } else {
      return is_missing ? std::numeric_limits<T>::quiet_NaN() : ParseFloat<T>(text);
    }
  }
}

}  // namespace

bool CellFormat::IsMissing(std::string_view cell, DType dtype) const {
  const bool is_text = dtype == DType::kString;
  if (!is_text || trims_text) cell = TrimSpace(cell);
  return cell.empty() || (!is_text && cell == "NA") ||
         // A missing value that is spelled -999 may also have been saved as -999.0.
         std::ranges::any_of(missing, [&](std::string_view spelling) {
           return cell == spelling || (!is_text && WithoutZeroFraction(cell, decimal) == spelling);
         });
}

bool ParseCell(std::string_view cell, const CellFormat& format, Tensor& column, int64_t position) {
  return Dispatch(AllTypes(), column.dtype(), [&]<typename T>() {
    std::optional<T> value = Parse<T>(cell, format);
    // A column of numbers also takes true and false.
    if (!value && !format.IsMissing(cell, kDTypeOf<T>)) {
      if (const std::optional<bool> truth = ParseBool(TrimSpace(cell)))
        value = Parse<T>(*truth ? "1" : "0", {});
    }
    if (value) column.mutable_values<T>()[position] = *value;
    return value.has_value();
  });
}

bool LooksLikeNumber(std::string_view cell) {
  return Parse<double>(cell, {}) || Parse<double>(cell, {.decimal = ','});
}

std::string ExplainMissing(DType dtype) {
  return fmt::format("the value is missing, and {} has no way to say so", dtype);
}

std::string ExplainBadWidth(int64_t wanted, int64_t got, bool is_null) {
  return fmt::format("expected {} value{}, got {}", wanted, wanted == 1 ? "" : "s",
                     is_null ? "none" : std::to_string(got));
}

std::string ExplainBadCell(std::string_view cell, const CellFormat& format, DType dtype) {
  if (format.IsMissing(cell, dtype)) return ExplainMissing(dtype);
  if (dtype == DType::kBool) return Quote(cell) + " is not true or false";
  const char other = OtherMark(format.decimal);
  if (UseOfMark(cell, other) != MarkUse::kNone) {
    return fmt::format(
        "{} is not a number with the decimal mark '{}'; say which mark the file has with --decimal",
        Quote(cell), format.decimal);
  }
  Tensor number(DType::kFloat64, {});
  if (ParseCell(cell, format, number, 0))
    return fmt::format("{} is not a whole number that fits {}", Quote(cell), dtype);
  const bool has_digits = cell.find_first_of(kDigits) != std::string_view::npos;
  return Quote(cell) + " is not a number" +
         (has_digits ? "" : "; if it means a missing value, leave it empty or name it with --na");
}

MarkUse UseOfMark(std::string_view cell, char mark) {
  const std::string_view number = WithoutSign(TrimSpace(cell));
  std::string buffer;
  if (std::ranges::count(number, mark) != 1 ||
      !ParseFloat<double>(Normalize(number, {.decimal = mark}, buffer)))
    return MarkUse::kNone;
  return IsGrouped(number, mark) ? MarkUse::kAmbiguous : MarkUse::kDecimal;
}

}  // namespace coppice
