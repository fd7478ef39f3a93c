#include <array>

#include "ops/dates/date_format.h"
#include "tools/import/formulas/functions.h"
#include "tools/import/formulas/mistake.h"

namespace coppice::formulas {
namespace {

Term ReadDate(Terms& terms, Call& call) {
  if (!call.has(1)) return terms.AsDate(call[0]);
  const std::string format = terms.KnownText(call[1]);
  try {
    const DateFormat checked(format);
  } catch (const Error& error) {
    FailAt(call[1].place, "{}", error.what());
  }
  return terms.AsDate(call[0], format);
}

Term PartOfDate(Terms& terms, Call& call) {
  const std::string part(call.builtin.name);
  return {Kind::kNumber, terms.Add("DatePart", {call[0].output}, {{"part", part}})};
}

/// Whole days, rounded down as pandas does.
Term CountDays(Terms& terms, Call& call) {
  return {Kind::kNumber, terms.Add("FloorDiv", {call[0].output, double{kMicrosPerDay}})};
}

Term CountSeconds(Terms& terms, Call& call) {
  return {Kind::kNumber, terms.Add("RealDiv", {call[0].output, double{kMicrosPerSecond}})};
}

constexpr auto kDateFunctions = std::to_array<Builtin>({
    {"date", "x: key, format: string?", "date", ReadDate},
    {"days", "difference: span", "number", CountDays},
    {"seconds", "difference: span", "number", CountSeconds},
    {"year", "x: date", "number", PartOfDate},
    {"month", "x: date", "number", PartOfDate},
    {"day", "x: date", "number", PartOfDate},
    {"dayofweek", "x: date", "number", PartOfDate},
    {"dayofyear", "x: date", "number", PartOfDate},
    {"hour", "x: date", "number", PartOfDate},
});

}  // namespace

std::span<const Builtin> DateFunctions() { return kDateFunctions; }

}  // namespace coppice::formulas
