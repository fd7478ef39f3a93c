#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/values/dates.h"

namespace coppice {

/// A format in the notation of strptime, with English names whatever the locale.
class DateFormat {
 public:
  /// Throws unless it is a format that can give a date.
  explicit DateFormat(std::string_view format);

  /// Nothing unless the whole text has the format.
  std::optional<DateFields> Read(std::string_view text) const;

 private:
  /// Without %f and %z, which the library does not read as Python does.
  std::string pattern_;
  /// What comes before %f, if the format has that.
  std::optional<char> decimal_mark_;
  bool ends_with_offset_ = false;
  bool has_month_ = false;
  bool has_day_ = false;
};

}  // namespace coppice
