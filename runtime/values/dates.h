#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

// A moment is a count of microseconds since the start of 1970, in UTC. Tables hold it as text.

namespace coppice {

inline constexpr int64_t kMicrosPerSecond = 1'000'000;
inline constexpr int64_t kMicrosPerDay = 86'400 * kMicrosPerSecond;

/// A date and a time as they were written, which need not exist.
struct DateFields {
  /// Nothing for the 30th of February, and outside the years 1 to 9999.
  std::optional<int64_t> Moment() const;

  int year = 0;
  int month = 1;
  int day = 1;
  int hour = 0;
  int minute = 0;
  int second = 0;
  int microsecond = 0;
  int offset_minutes = 0;
};

/// Reads the spellings that cannot be misread: the year first, or the month by its English name.
/// A time and an offset may follow. "20200506" is among them, though it is also a number.
std::optional<DateFields> ReadPlainDate(std::string_view text);

/// An empty cell, or what R, NumPy and pandas write for a missing date.
bool IsMissingDate(std::string_view text);

/// Reads "Z", "UTC", "+02", "+0200" or "+02:00" as minutes.
std::optional<int> ReadUtcOffset(std::string_view text);

/// The microseconds of the digits after a second's decimal mark.
int MicrosOfFraction(std::string_view digits);

/// Whether a moment is within the years 1 to 9999.
bool IsInCalendar(double moment);

using DateBuffer = std::array<char, 32>;

/// "2020-05-06", and unless it is midnight "T07:08:09" and any fraction. The moment must be in the
/// calendar.
std::string_view WriteDate(int64_t moment, DateBuffer& buffer);

}  // namespace coppice
