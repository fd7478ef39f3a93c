#include "tools/import/formulas/terms.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "runtime/values/dates.h"
#include "runtime/values/elements.h"
#include "tools/import/formulas/mistake.h"

namespace coppice::formulas {
namespace {

constexpr double kGap = std::numeric_limits<double>::quiet_NaN();

Term With(Term term, Kind kind, Output output) {
  term.kind = kind;
  term.output = output;
  return term;
}

}  // namespace

std::string_view DescribeKind(Kind kind) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"None", "a number", "true or false", "text", "a date", "a difference of dates",
       "several numbers for each row", "a list", "a learned list", "a dict"});
  return kNames[static_cast<size_t>(kind)];
}

void FailKind(const Term& term, std::string_view wanted) {
  std::string_view hint;
  if (term.is(Kind::kSpan)) hint = "; days(x) and seconds(x) count it";
  if (term.is(Kind::kMatrix)) hint = "; x[0] is the first";
  if (term.is(Kind::kText) && wanted == "a number") hint = "; float(x) reads one";
  FailAt(term.place, "expected {}, got {}{}", wanted, DescribeKind(term.kind), hint);
}

Term Terms::Of(Output value, size_t place) {
  const DType type = dtype(value);
  if (type == DType::kString) return {Kind::kText, value, place};
  if (type == DType::kBool) return {Kind::kFlag, value, place};
  if (type == DType::kFloat32) return {Kind::kNumber, value, place};
  const bool is_whole = IsInteger(type) && type != DType::kUInt64;
  return {Kind::kNumber, Cast(value, is_whole ? DType::kInt64 : DType::kFloat64), place};
}

Term Terms::AsNumber(Term term) {
  if (term.is(Kind::kNumber)) return term;
  if (!term.is(Kind::kFlag)) FailKind(term, "a number");
  return With(term, Kind::kNumber, Cast(term.output, DType::kFloat64));
}

Output Terms::AsFloat(const Term& term) {
  return IsFloat(dtype(term.output)) ? term.output : Cast(term.output, DType::kFloat64);
}

Term Terms::AsCondition(Term term) {
  if (term.is(Kind::kFlag)) return term;
  if (term.is(Kind::kText)) return With(term, Kind::kFlag, Add("NotEqual", {term.output, ""}));
  if (!term.is(Kind::kNumber)) FailKind(term, "a condition");
  return With(term, Kind::kFlag, Add("NotEqual", {term.output, Number(0, term.output)}));
}

Term Terms::Spelled(Term term) {
  const Output x = term.output;
  if (term.is(Kind::kText)) return term;
  if (term.is(Kind::kDate)) return With(term, Kind::kText, Add("FormatDate", {x}));
  if (term.is(Kind::kFlag)) return With(term, Kind::kText, Add("SelectV2", {x, "True", "False"}));
  if (!term.is(Kind::kNumber)) FailKind(term, "text");
  if (dtype(x) == DType::kInt64) return With(term, Kind::kText, Add("AsString", {x}));
  // So many digits survive the way from text to a float and back.
  const int digits = dtype(x) == DType::kFloat32 ? 7 : 15;
  const Output text = Add("AsString", {x}, {{"shortest", true}, {"precision", digits}});
  return With(term, Kind::kText, Add("SelectV2", {IsMissing(term), "", text}));
}

Term Terms::AsDate(Term term, const std::string& format) {
  if (term.is(Kind::kDate)) return term;
  if (!term.is(Kind::kText)) FailKind(term, "a date");
  const Output moment =
      Add("ParseDate", {term.output}, {{"format", format}, {"column", term.column}});
  if (constant(term.output) != nullptr && constant(moment) == nullptr) {
    FailAt(term.place, "{} is not a date such as {}", Quote(KnownText(term)),
           Quote(format.empty() ? "2020-12-31" : format));
  }
  return With(term, Kind::kDate, moment);
}

bool Terms::StandsForGap(const Term& term) {
  if (!term.is(Kind::kNumber)) return term.is(Kind::kNone);
  return constant(term.output) != nullptr && std::isnan(KnownNumber(term));
}

/// As in NumPy, a constant or a flag does not widen the type of what it meets.
DType Terms::CommonType(std::span<const Term> numbers) {
  bool has_column = false;
  bool all_whole = true;
  bool all_narrow = true;
  for (const Term& number : numbers) {
    const DType type = number.is(Kind::kNone) ? DType::kFloat64 : dtype(number.output);
    all_whole = all_whole && !IsFloat(type);
    if (!number.is(Kind::kNumber) || constant(number.output) != nullptr) continue;
    has_column = true;
    all_narrow = all_narrow && type == DType::kFloat32;
  }
  if (has_column && all_whole) return DType::kInt64;
  return has_column && all_narrow ? DType::kFloat32 : DType::kFloat64;
}

void Terms::Unify(std::span<Term> terms) {
  const auto is_gap = [&](const Term& term) { return StandsForGap(term); };
  const auto first = std::ranges::find_if_not(terms, is_gap);
  Kind kind = first == terms.end() ? Kind::kNumber : first->kind;
  if (kind > Kind::kSpan) FailKind(*first, "one value");
  for (const Term& term : terms) {
    if (kind == Kind::kFlag && !term.is(Kind::kFlag)) kind = Kind::kNumber;
    if (kind == Kind::kText && term.is(Kind::kDate)) kind = Kind::kDate;
  }
  for (Term& term : terms) {
    if (kind == Kind::kDate && term.is(Kind::kText)) term = AsDate(term);
    if (term.is(kind) || is_gap(term) || (kind == Kind::kNumber && term.is(Kind::kFlag))) continue;
    if (kind == Kind::kSpan && term.is(Kind::kNumber)) FailKind(*first, "a number");
    FailKind(term, DescribeKind(kind));
  }
  if (kind == Kind::kFlag) return;
  const DType type = kind == Kind::kNumber ? CommonType(terms) : DType::kFloat64;
  for (Term& term : terms) {
    if (is_gap(term))
      term.output = Constant(kind == Kind::kText ? Tensor::Scalar("") : Tensor::Scalar(kGap));
    if (kind != Kind::kText) term.output = Cast(term.output, type);
    term.kind = kind;
  }
}

void Terms::UnifyOrdered(std::span<Term> terms) {
  Unify(terms);
  for (Term& term : terms) {
    if (term.is(Kind::kFlag)) term = AsNumber(term);
    if (!term.is(Kind::kText)) continue;
    if (constant(term.output) != nullptr && !ReadPlainDate(KnownText(term)))
      FailAt(term.place, "text has no order unless it is a date; use in [...] or map");
    term = AsDate(term);
  }
}

Output Terms::IsMissing(const Term& term) {
  if (term.is(Kind::kText)) return Add("Equal", {term.output, ""});
  if (IsFloat(dtype(term.output))) return Add("IsNan", {term.output});
  return Add("NotEqual", {term.output, term.output});
}

Output Terms::KeepGaps(const Term& x, Output y) {
  if (!IsFloat(dtype(x.output))) return y;
  const Output floats = AsFloat({Kind::kNumber, y});
  return Where(IsMissing(x), Number(kGap, floats), floats);
}

const Tensor& Terms::Known(const Term& term) {
  if (term.is(Kind::kNone) || term.kind > Kind::kSpan) FailKind(term, "one value");
  const Tensor* value = constant(term.output);
  if (value == nullptr)
    FailAt(term.place, "expected a constant, which does not depend on the data");
  return *value;
}

double Terms::KnownNumber(const Term& term) { return NumberAt(Known(AsNumber(term)), 0); }

int64_t Terms::KnownInteger(const Term& term) {
  const double number = KnownNumber(term);
  if (std::trunc(number) != number || std::abs(number) > std::numeric_limits<int32_t>::max())
    FailAt(term.place, "expected a whole number of 32 bits, got {}", number);
  return static_cast<int64_t>(number);
}

std::string Terms::KnownText(const Term& term) {
  if (!term.is(Kind::kText)) FailKind(term, "text");
  return TextAt(Known(term), 0);
}

std::vector<double> Terms::KnownNumbers(const Term& list) {
  if (!list.is(Kind::kList)) FailKind(list, "a list");
  if (list.items->empty()) FailAt(list.place, "the list is empty");
  std::vector<double> numbers;
  numbers.reserve(list.items->size());
  for (const Term& item : *list.items) numbers.push_back(KnownNumber(item));
  return numbers;
}

}  // namespace coppice::formulas
