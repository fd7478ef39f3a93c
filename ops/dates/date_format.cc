#include "ops/dates/date_format.h"

#define ONLY_C_LOCALE 1
#include <date/date.h>

#include <algorithm>
#include <array>
#include <istream>
#include <span>

#include "runtime/fail.h"
#include "runtime/values/text.h"

namespace coppice {
namespace {

constexpr size_t kLongestDate = 128;

/// A stream of bytes that it does not own.
class BorrowedBytes : public std::streambuf {
 public:
  explicit BorrowedBytes(std::span<char> bytes) {
    setg(bytes.data(), bytes.data(), bytes.data() + bytes.size());
  }
};

bool ReadPattern(std::span<char> text, const std::string& pattern, DateFields& fields) {
  BorrowedBytes bytes(text);
  std::istream stream(&bytes);
  stream.imbue(std::locale::classic());
  date::fields<std::chrono::seconds> read;
  date::from_stream(stream, pattern.c_str(), read);
  if (stream.fail() || bytes.in_avail() > 0) return false;
  fields.year = static_cast<int>(read.ymd.year());
  fields.month = static_cast<int>(static_cast<unsigned>(read.ymd.month()));
  fields.day = static_cast<int>(static_cast<unsigned>(read.ymd.day()));
  fields.hour = static_cast<int>(read.tod.hours().count());
  fields.minute = static_cast<int>(read.tod.minutes().count());
  fields.second = static_cast<int>(read.tod.seconds().count());
  // The library would take "20" for a year of four digits.
  return fields.year >= 1000;
}

}  // namespace

DateFormat::DateFormat(std::string_view format) {
  constexpr std::string_view kDirectives = "YymbBdaAHIpMSfzFT%";
  std::string seen;
  for (size_t i = 0; i < format.size(); ++i) {
    Require(format[i] != '\0', "a date's format cannot hold a zero byte");
    if (format[i] != '%') {
      pattern_ += format[i];
      continue;
    }
    const char directive = ++i < format.size() ? format[i] : ' ';
    Require(kDirectives.find(directive) != std::string_view::npos,
            "the format {} has {}, and may have only %Y %y %m %b %B %d %a %A %H %I %p %M %S %f "
            "%z %F %T and %%",
            Quote(format), Quote(format.substr(i - 1, 2)));
    seen += directive;
    if (directive == 'f') {
      Require(pattern_.ends_with('.') || pattern_.ends_with(','),
              "%f must follow a point or a comma");
      decimal_mark_ = pattern_.back();
    } else if (directive == 'z') {
      Require(i + 1 == format.size(), "%z must end the format");
      ends_with_offset_ = true;
    } else {
      pattern_ += {'%', directive};
    }
  }
  const auto has = [&](std::string_view any) {
    return seen.find_first_of(any) != std::string::npos;
  };
  Require(has("YyF"), "the format {} has no year, which is %Y or %y", Quote(format));
  has_month_ = has("mbBF");
  has_day_ = has("dF");
  Require(has_month_ || !has_day_, "the format {} has a day but no month, which is %m, %b or %B",
          Quote(format));
  Require(has("I") == has("p"), "the format {} needs both %I and %p, or else %H", Quote(format));
  Require(!format.starts_with("%Y-%d"), "the format {} cannot be told from ISO 8601",
          Quote(format));
}

std::optional<DateFields> DateFormat::Read(std::string_view text) const {
  DateFields fields;
  text = TrimSpace(text);
  if (ends_with_offset_) {
    const size_t start = std::min(text.find_last_of("+-ZUG"), text.size());
    const std::optional<int> offset = ReadUtcOffset(text.substr(start));
    if (!offset) return std::nullopt;
    fields.offset_minutes = *offset;
    text = text.substr(0, start);
  }
  std::string_view after_fraction;
  if (decimal_mark_) {
    // Without the mark this is 0, and the pattern will not match.
    const size_t start = text.rfind(*decimal_mark_) + 1;
    const size_t end = std::min(text.find_first_not_of("0123456789", start), text.size());
    fields.microsecond = MicrosOfFraction(text.substr(start, end - start));
    after_fraction = text.substr(end);
    text = text.substr(0, start);
  }
  if (text.size() + after_fraction.size() > kLongestDate) return std::nullopt;
  std::array<char, kLongestDate> bytes;
  char* const end =
      std::ranges::copy(after_fraction, std::ranges::copy(text, bytes.data()).out).out;
  if (!ReadPattern({bytes.data(), end}, pattern_, fields)) return std::nullopt;
  if (!has_month_) fields.month = 1;
  if (!has_day_) fields.day = 1;
  return fields;
}

}  // namespace coppice
