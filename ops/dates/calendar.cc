#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <string>

#include "coppice/op_rules.h"
#include "runtime/fail.h"
#include "runtime/values/dates.h"

namespace coppice {
namespace {

namespace chrono = std::chrono;
using Moment = chrono::sys_time<chrono::microseconds>;

int64_t WholeMicros(double moment) {
  Require(IsInCalendar(moment), "{} microseconds from 1970 is outside the years 1 to 9999", moment);
  return static_cast<int64_t>(std::floor(moment));
}

chrono::sys_days DayOf(Moment moment) { return chrono::floor<chrono::days>(moment); }
chrono::year_month_day DateOf(Moment moment) { return DayOf(moment); }

struct CalendarPart {
  std::string_view name;
  int64_t (*of)(Moment moment);
};

constexpr auto kCalendarParts = std::to_array<CalendarPart>({
    {"year", [](Moment t) -> int64_t { return static_cast<int>(DateOf(t).year()); }},
    {"month", [](Moment t) -> int64_t { return static_cast<unsigned>(DateOf(t).month()); }},
    {"day", [](Moment t) -> int64_t { return static_cast<unsigned>(DateOf(t).day()); }},
    {"dayofweek", [](Moment t) -> int64_t { return chrono::weekday(DayOf(t)).iso_encoding() - 1; }},
    {"dayofyear",
     [](Moment t) -> int64_t {
       return (DayOf(t) - chrono::sys_days(DateOf(t).year() / 1 / 1)).count() + 1;
     }},
    {"hour", [](Moment t) -> int64_t { return (t - DayOf(t)) / chrono::hours(1); }},
});

Kernel MakeDatePart(const NodeInfo& node) {
  const std::string_view name = node.attr<std::string>("part");
  return [of = std::ranges::find(kCalendarParts, name, &CalendarPart::name)->of](Context& context) {
    const auto part = [of](double moment) {
      if (std::isnan(moment)) return moment;
      return static_cast<double>(of(Moment(chrono::microseconds(WholeMicros(moment)))));
    };
    const Tensor& moments = context.input(0);
    std::ranges::transform(moments.values<double>(),
                           context.Allocate<double>(0, moments.shape()).begin(), part);
  };
}

void FormatDate(Context& context) {
  const auto moments = context.input(0).values<double>();
  const auto texts = context.Allocate<std::string_view>(0, context.input(0).shape());
  for (size_t i = 0; i < moments.size(); ++i) {
    DateBuffer buffer;
    texts[i] =
        std::isnan(moments[i]) ? "" : context.CopyText(WriteDate(WholeMicros(moments[i]), buffer));
  }
}

}  // namespace

void RegisterCalendar(Registry& registry) {
  registry.Add({
      .name = "DatePart",
      .summary = "A part of each of ParseDate's moments, in UTC; Monday is 0, and NaN stays NaN.",
      .inputs = "moments: float64",
      .outputs = "parts: float64",
      .attrs = "part: 'year' | 'month' | 'day' | 'dayofweek' | 'dayofyear' | 'hour'",
      .cost = 10,
      .shape = SameShape,
      .rows = RowsOfFirstInput,
      .kernel = MakeDatePart,
  });
  registry.Add({
      .name = "FormatDate",
      .summary = "Writes ParseDate's moments in ISO 8601, with no time at midnight; NaN is empty.",
      .inputs = "moments: float64",
      .outputs = "text: string",
      .cost = 100,
      .shape = SameShape,
      .rows = RowsOfFirstInput,
      .run = FormatDate,
  });
}

}  // namespace coppice
