#include <algorithm>
#include <array>
#include <set>

#include "runtime/values/elements.h"
#include "tools/import/formulas/functions.h"
#include "tools/import/formulas/mistake.h"

namespace coppice::formulas {
namespace {

Term Choose(Terms& terms, Call& call) {
  terms.Unify(std::span(call.arguments).subspan(1));
  return {call[1].kind, terms.Where(call[0].output, call[1].output, call[2].output)};
}

Term IsNull(Terms& terms, Call& call) {
  terms.Unify(call.arguments);
  return {Kind::kFlag, terms.IsMissing(call[0])};
}

Term NotNull(Terms& terms, Call& call) {
  return {Kind::kFlag, terms.Add("LogicalNot", {IsNull(terms, call).output})};
}

Term FillGaps(Terms& terms, Call& call) {
  terms.Unify(call.arguments);
  return {call[0].kind, terms.Where(terms.IsMissing(call[0]), call[1].output, call[0].output)};
}

/// A vector of constants that have been given one type.
Tensor VectorOf(Terms& terms, std::span<const Term> constants) {
  Tensor vector(terms.dtype(constants[0].output), {std::ssize(constants)});
  const size_t size = SizeOf(vector.dtype());
  std::byte* next = vector.mutable_data();
  for (const Term& constant : constants)
    next = std::copy_n(terms.Known(constant).data(), size, next);
  return vector.Copy();
}

/// A table's keys are strings or integers, so a float goes by its bits, with one NaN and one zero.
Output AsKey(Terms& terms, Output x) {
  if (terms.dtype(x) == DType::kString) return x;
  if (!IsFloat(terms.dtype(x))) return terms.Cast(x, DType::kInt64);
  const Output wide = terms.Cast(x, DType::kFloat64);
  const Output plain = terms.KeepGaps({Kind::kNumber, wide}, terms.Add("AddV2", {wide, 0.0}));
  return terms.Add("Bitcast", {plain}, {{"type", DType::kInt64}});
}

/// Gives `x` and the keys, which follow it, the type that a table takes.
void UnifyKeys(Terms& terms, std::span<Term> x_and_keys) {
  terms.Unify(x_and_keys);
  for (Term& term : x_and_keys) term.output = AsKey(terms, term.output);
}

Output IsAmong(Terms& terms, Output x, std::span<const Term> keys) {
  std::set<std::string> seen;
  std::vector<Term> distinct;
  for (const Term& key : keys) {
    if (seen.insert(TextAt(terms.Known(key), 0)).second) distinct.push_back(key);
  }
  Tensor yes(DType::kBool, {std::ssize(distinct)});
  std::ranges::fill(yes.mutable_values<bool>(), true);
  return terms.Add("StaticLookup", {x, VectorOf(terms, distinct), yes, false});
}

Term IsIn(Terms& terms, Call& call) {
  if (call[1].is(Kind::kText)) return {Kind::kFlag, TextContains(terms, call[1], call[0])};
  if (!call[1].is(Kind::kList)) FailKind(call[1], "a list");
  if (call[1].items->empty()) FailAt(call[1].place, "the list is empty");
  std::vector<Term> all = *call[1].items;
  all.insert(all.begin(), call[0]);
  UnifyKeys(terms, all);
  return {Kind::kFlag, IsAmong(terms, all[0].output, std::span(all).subspan(1))};
}

Term Map(Terms& terms, Call& call) {
  const std::vector<Term>& items = *call[1].items;
  if (items.empty()) FailAt(call[1].place, "the dict is empty");
  std::vector<Term> keys = {call[0]};
  std::vector<Term> values;
  for (size_t i = 0; i < items.size(); ++i) (i % 2 == 0 ? keys : values).push_back(items[i]);
  values.push_back(call[2]);
  UnifyKeys(terms, keys);
  terms.Unify(values);
  const Output x = keys.front().output;
  const Term fallback = values.back();
  keys.erase(keys.begin());
  values.pop_back();

  std::set<std::string> seen;
  for (const Term& key : keys) {
    if (!seen.insert(TextAt(terms.Known(key), 0)).second)
      FailAt(key.place, "the dict has this key already");
  }
  const bool is_fixed = terms.constant(fallback.output) != nullptr;
  const Output found = terms.Add("StaticLookup", {x, VectorOf(terms, keys), VectorOf(terms, values),
                                                  is_fixed ? fallback.output : values[0].output});
  if (is_fixed) return {fallback.kind, found};
  return {fallback.kind, terms.Where(IsAmong(terms, x, keys), found, fallback.output)};
}

constexpr auto kChoiceFunctions = std::to_array<Builtin>({
    {"where", "condition: condition, x: T, y: T", "T", Choose},
    {"isnull", "x: T", "flag", IsNull},
    {"isna", "x: T", "flag", IsNull},
    {"isnan", "x: number", "flag", IsNull},
    {"notnull", "x: T", "flag", NotNull},
    {"notna", "x: T", "flag", NotNull},
    {"fillna", "x: T, value: T", "T", FillGaps},
    {"in", "x: T, values: T", "flag", IsIn},
    {"isin", "x: T, values: T", "flag", IsIn},
    {"map", "x: T, mapping: dict, default: U?", "U", Map},
});

}  // namespace

std::span<const Builtin> ChoiceFunctions() { return kChoiceFunctions; }

}  // namespace coppice::formulas
