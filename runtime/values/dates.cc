#include "runtime/values/dates.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <span>

#include "runtime/values/text.h"

namespace coppice {
namespace {

namespace chrono = std::chrono;

constexpr auto kMonthNames =
    std::to_array<std::string_view>({"january", "february", "march", "april", "may", "june", "july",
                                     "august", "september", "october", "november", "december"});
constexpr auto kWeekdayNames = std::to_array<std::string_view>(
    {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"});

bool IsAsciiDigit(char c) { return '0' <= c && c <= '9'; }
char ToSmallLetter(char c) { return 'A' <= c && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
bool IsAsciiLetter(char c) { return 'a' <= ToSmallLetter(c) && ToSmallLetter(c) <= 'z'; }

/// Takes a date's parts off the front of a text. What does not match is left there.
class DateScanner {
 public:
  explicit DateScanner(std::string_view text) : rest_(text) {}

  bool at_end() const { return rest_.empty(); }

  bool Date(DateFields& date) {
    if (Name(kWeekdayNames)) Separators();
    if (digits() == 8) return Number(4, 4, date.year) && Packed(date.month) && Packed(date.day);
    if (digits() == 4) return YearFirst(date);
    if (digits() > 0) return Day(date) && MonthName(date) && Year(date);
    return MonthName(date) && (digits() == 4 || Day(date)) && Year(date);
  }

  bool Time(DateFields& date) {
    const bool has_t = Take("t");
    if (!has_t) Take(",");
    if (!has_t && !Spaces() && !Take(":")) return false;
    if (has_t && digits() >= 4) {
      if (!Packed(date.hour) || !Packed(date.minute)) return false;
      if (Packed(date.second)) Fraction(date);
    } else {
      if (!Number(1, 2, date.hour) || !Take(":") || !Packed(date.minute)) return false;
      if (Take(":")) {
        if (!Packed(date.second)) return false;
        Fraction(date);
      }
    }
    Spaces();
    if (const bool is_pm = Take("pm"); is_pm || Take("am")) {
      if (date.hour < 1 || date.hour > 12) return false;
      date.hour = date.hour % 12 + (is_pm ? 12 : 0);
      Spaces();
    }
    return at_end() || Offset(date.offset_minutes);
  }

  bool Offset(int& minutes) {
    if (Take("z") || Take("utc") || Take("gmt")) return true;
    const bool is_west = Take("-");
    int hours = 0;
    if ((!is_west && !Take("+")) || !Packed(hours)) return false;
    if ((Take(":") || !at_end()) && !Packed(minutes)) return false;
    if (hours > 23 || minutes > 59) return false;
    minutes = (hours * 60 + minutes) * (is_west ? -1 : 1);
    return true;
  }

 private:
  size_t digits() const { return std::ranges::find_if_not(rest_, IsAsciiDigit) - rest_.begin(); }

  bool Take(std::string_view word) {
    if (!std::ranges::equal(rest_.substr(0, word.size()), word, {}, ToSmallLetter)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  bool Skip(std::string_view characters) {
    const size_t count = std::min(rest_.find_first_not_of(characters), rest_.size());
    rest_.remove_prefix(count);
    return count > 0;
  }
  bool Spaces() { return Skip(" "); }
  void Separators() { Skip(" ,-/."); }

  bool Number(size_t least, size_t most, int& number) {
    size_t count = 0;
    int value = 0;
    for (; count < std::min(most, rest_.size()) && IsAsciiDigit(rest_[count]); ++count)
      value = 10 * value + (rest_[count] - '0');
    if (count < least) return false;
    rest_.remove_prefix(count);
    number = value;
    return true;
  }
  bool Packed(int& number) { return Number(2, 2, number); }

  /// Which of the names, from 1. Three letters of it are enough.
  std::optional<int> Name(std::span<const std::string_view> names) {
    const size_t size = std::ranges::find_if_not(rest_, IsAsciiLetter) - rest_.begin();
    for (size_t i = 0; size >= 3 && i < names.size(); ++i) {
      if (size <= names[i].size() && Take(names[i].substr(0, size))) return static_cast<int>(i) + 1;
    }
    return std::nullopt;
  }

  bool MonthName(DateFields& date) {
    Separators();
    date.month = Name(kMonthNames).value_or(0);
    Separators();
    return date.month != 0;
  }

  bool Day(DateFields& date) {
    if (digits() > 2 || !Number(1, 2, date.day)) return false;
    for (const std::string_view ending : {"st", "nd", "rd", "th"}) {
      if (Take(ending)) break;
    }
    return true;
  }

  bool Year(DateFields& date) {
    Separators();
    return Number(4, 4, date.year);
  }

  bool YearFirst(DateFields& date) {
    Number(4, 4, date.year);
    const std::string_view mark = rest_.substr(0, 1);
    if (mark.find_first_of("-/. ") != 0) return false;
    Take(mark);
    if (digits() == 0) return MonthName(date) && (at_end() || Day(date));
    Number(1, 2, date.month);
    // A month alone is its first day, but "2020.5" is a number.
    if (at_end()) return mark == "-" || mark == "/";
    return Take(mark) && Number(1, 2, date.day);
  }

  void Fraction(DateFields& date) {
    if (!Take(".") && !Take(",")) return;
    date.microsecond = MicrosOfFraction(rest_.substr(0, digits()));
    rest_.remove_prefix(digits());
  }

  std::string_view rest_;
};

}  // namespace

std::optional<int64_t> DateFields::Moment() const {
  const chrono::year_month_day date = chrono::year(year) / month / day;
  if (!date.ok() || year < 1 || hour > 23 || minute > 59 || second > 59) return std::nullopt;
  const auto time = chrono::sys_days(date) + chrono::hours(hour) +
                    chrono::minutes(minute - offset_minutes) + chrono::seconds(second) +
                    chrono::microseconds(microsecond);
  const int64_t moment = time.time_since_epoch().count();
  return IsInCalendar(static_cast<double>(moment)) ? std::optional(moment) : std::nullopt;
}

std::optional<DateFields> ReadPlainDate(std::string_view text) {
  DateScanner scanner(TrimSpace(text));
  DateFields date;
  if (scanner.Date(date) && (scanner.at_end() || scanner.Time(date)) && scanner.at_end())
    return date;
  return std::nullopt;
}

bool IsMissingDate(std::string_view text) {
  text = TrimSpace(text);
  return text.empty() || text == "NA" || text == "NaT" || text == "NaN" || text == "nan";
}

std::optional<int> ReadUtcOffset(std::string_view text) {
  DateScanner scanner(text);
  int minutes = 0;
  return scanner.Offset(minutes) && scanner.at_end() ? std::optional(minutes) : std::nullopt;
}

int MicrosOfFraction(std::string_view digits) {
  int micros = 0;
  for (size_t i = 0; i < 6; ++i) micros = 10 * micros + (i < digits.size() ? digits[i] - '0' : 0);
  return micros;
}

bool IsInCalendar(double moment) {
  constexpr auto kStartOf = [](int year) {
    const chrono::sys_days day = chrono::year(year) / 1 / 1;
    return static_cast<double>(day.time_since_epoch().count() * kMicrosPerDay);
  };
  return kStartOf(1) <= moment && moment < kStartOf(10'000);
}

std::string_view WriteDate(int64_t moment, DateBuffer& buffer) {
  const chrono::sys_time<chrono::microseconds> time{chrono::microseconds(moment)};
  const auto day = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date(day);
  const chrono::hh_mm_ss clock(time - day);
  char* end =
      fmt::format_to(buffer.data(), "{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
  if (time != day) {
    end = fmt::format_to(end, "T{:02}:{:02}:{:02}", clock.hours().count(), clock.minutes().count(),
                         clock.seconds().count());
  }
  if (clock.subseconds().count() != 0)
    end = fmt::format_to(end, ".{:06}", clock.subseconds().count());
  return {buffer.data(), end};
}

}  // namespace coppice
