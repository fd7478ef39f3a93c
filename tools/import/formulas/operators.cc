#include <array>

#include "tools/import/formulas/functions.h"
#include "tools/import/formulas/mistake.h"

namespace coppice::formulas {
namespace {

Output OnBoth(Terms& terms, const char* op, Call& call) {
  return terms.Add(op, {call[0].output, call[1].output});
}

/// Flags count as 0 and 1.
void UnifyNumbers(Terms& terms, Call& call) {
  terms.Unify(call.arguments);
  for (Term& term : call.arguments) term = terms.AsNumber(term);
}

void UnifyFloats(Terms& terms, Call& call) {
  UnifyNumbers(terms, call);
  for (Term& term : call.arguments) term.output = terms.AsFloat(term);
}

Term Plus(Terms& terms, Call& call) {
  if (call[0].is(Kind::kSpan) || call[1].is(Kind::kSpan)) {
    const Term& other = call[call[0].is(Kind::kSpan) ? 1 : 0];
    if (other.is(Kind::kDate) || other.is(Kind::kSpan))
      return {other.kind, OnBoth(terms, "AddV2", call)};
  }
  if (call[0].is(Kind::kText) && call[1].is(Kind::kText))
    return {Kind::kText, OnBoth(terms, "Add", call)};
  UnifyNumbers(terms, call);
  return {Kind::kNumber, OnBoth(terms, "AddV2", call)};
}

Term Minus(Terms& terms, Call& call) {
  if (call[0].is(Kind::kDate) && call[1].is(Kind::kSpan))
    return {Kind::kDate, OnBoth(terms, "Sub", call)};
  terms.UnifyOrdered(call.arguments);
  return {call[0].is(Kind::kNumber) ? Kind::kNumber : Kind::kSpan, OnBoth(terms, "Sub", call)};
}

Term Times(Terms& terms, Call& call) {
  UnifyNumbers(terms, call);
  return {Kind::kNumber, OnBoth(terms, "Mul", call)};
}

Term OnFloats(Terms& terms, Call& call) {
  UnifyFloats(terms, call);
  return {Kind::kNumber, OnBoth(terms, call.builtin.op, call)};
}

/// Integers stay integers unless the divisor may be 0, for which pandas gives infinity or NaN.
bool DividesIntegers(Terms& terms, Call& call) {
  UnifyNumbers(terms, call);
  if (terms.dtype(call[0].output) == DType::kInt64 && terms.constant(call[1].output) != nullptr &&
      terms.KnownNumber(call[1]) != 0)
    return true;
  UnifyFloats(terms, call);
  return false;
}

/// The floor of the rounded quotient would make 1 // 0.1 ten, where NumPy has nine.
Term FloorDivide(Terms& terms, Call& call) {
  if (DividesIntegers(terms, call)) return {Kind::kNumber, OnBoth(terms, "FloorDiv", call)};
  const Output x = call[0].output;
  const Output y = call[1].output;
  const Output remainder = OnBoth(terms, "TruncateMod", call);
  const Output toward_zero =
      terms.Add("Rint", {terms.Add("RealDiv", {terms.Add("Sub", {x, remainder}), y})});
  const Output rounded_up = terms.Add("NotEqual", {remainder, OnBoth(terms, "FloorMod", call)});
  const Output floor = terms.Add("Sub", {toward_zero, terms.Cast(rounded_up, terms.dtype(x))});
  const Output by_zero = terms.Add("Equal", {y, terms.Number(0, y)});
  return {Kind::kNumber, terms.Where(by_zero, OnBoth(terms, "RealDiv", call), floor)};
}

Term Modulo(Terms& terms, Call& call) {
  const bool is_whole = DividesIntegers(terms, call);
  const Output remainder = OnBoth(terms, "FloorMod", call);
  if (is_whole) return {Kind::kNumber, remainder};
  // Adding 0 keeps -4 % 2 from being -0.
  return {Kind::kNumber, terms.Add("AddV2", {remainder, terms.Number(0, remainder)})};
}

Term Equality(Terms& terms, Call& call) {
  for (const Term& term : call.arguments) {
    if (term.is(Kind::kNone)) FailAt(term.place, "nothing equals None; use isnull(x)");
  }
  terms.Unify(call.arguments);
  return {Kind::kFlag, OnBoth(terms, call.builtin.op, call)};
}

Term Ordering(Terms& terms, Call& call) {
  terms.UnifyOrdered(call.arguments);
  return {Kind::kFlag, OnBoth(terms, call.builtin.op, call)};
}

Term Connective(Terms& terms, Call& call) {
  return {Kind::kFlag, OnBoth(terms, call.builtin.op, call)};
}

Term OnOne(Terms& terms, Call& call) {
  return {call[0].kind, terms.Add(call.builtin.op, {call[0].output})};
}

constexpr auto kOperators = std::to_array<Builtin>({
    {"+", "x: T, y: T", "T", Plus},
    {"-", "x: T, y: T", "T", Minus},
    {"*", "x: number, y: number", "number", Times},
    {"/", "x: number, y: number", "number", OnFloats, "RealDiv"},
    {"**", "x: number, y: number", "number", OnFloats, "Pow"},
    {"//", "x: number, y: number", "number", FloorDivide},
    {"%", "x: number, y: number", "number", Modulo},
    {"-x", "x: number", "number", OnOne, "Neg"},
    {"+x", "x: number", "number", OnOne, "Identity"},
    {"==", "x: T, y: T", "flag", Equality, "Equal"},
    {"!=", "x: T, y: T", "flag", Equality, "NotEqual"},
    {"<", "x: T, y: T", "flag", Ordering, "Less"},
    {"<=", "x: T, y: T", "flag", Ordering, "LessEqual"},
    {">", "x: T, y: T", "flag", Ordering, "Greater"},
    {">=", "x: T, y: T", "flag", Ordering, "GreaterEqual"},
    {"and", "x: condition, y: condition", "flag", Connective, "LogicalAnd"},
    {"or", "x: condition, y: condition", "flag", Connective, "LogicalOr"},
    {"not", "x: condition", "flag", OnOne, "LogicalNot"},
    {"&", "x: flag, y: flag", "flag", Connective, "LogicalAnd"},
    {"|", "x: flag, y: flag", "flag", Connective, "LogicalOr"},
    {"~x", "x: flag", "flag", OnOne, "LogicalNot"},
});

}  // namespace

std::span<const Builtin> Operators() { return kOperators; }

}  // namespace coppice::formulas
