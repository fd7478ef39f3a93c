#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tools/import/formulas/syntax.h"
#include "tools/import/formulas/terms.h"

namespace coppice::formulas {

struct Call;

/// An operator or a function of the language: one row of its table.
///
/// `parameters` lists `name: TYPE`, with `?` if it may be left out. The type says both what an
/// argument is converted to and what an input that is used there must be:
///
/// - `number`, `text`, `date`, `span` and `flag` are those kinds, and `condition` is a flag made of
///   anything.
/// - `key` is anything as text, and `sequence` is text or a matrix, whose parts are the result.
/// - Those of type `T` are alike, as are those of type `U`. A list counts as its items, and a
///   `dict` leads from `T` to `U`.
/// - `int`, `float` and `string` are constants, and `any` is left as it is.
struct Builtin {
  std::string_view name;
  std::string_view parameters;
  std::string_view result;
  Term (*lower)(Terms& terms, Call& call);
  /// For a lowering that several rows share.
  const char* op = "";
};

struct Parameter {
  std::string_view name;
  std::string_view type;
  bool is_optional = false;
};

struct Call {
  Term& operator[](size_t position) { return arguments[position]; }
  bool has(size_t position) const { return !arguments[position].is(Kind::kNone); }

  const Builtin& builtin;
  /// One for each parameter. What was left out is None.
  std::vector<Term> arguments;
};

// The table's parts, each beside its lowerings.
std::span<const Builtin> Operators();
std::span<const Builtin> MathFunctions();
std::span<const Builtin> ChoiceFunctions();
std::span<const Builtin> TextFunctions();
std::span<const Builtin> DateFunctions();
std::span<const Builtin> Statistics();

std::vector<const Builtin*> AllBuiltins();
std::vector<Parameter> ParametersOf(const Builtin& builtin);

/// A call's function, with the expression that each of its parameters is given.
struct BoundCall {
  const Builtin& builtin;
  std::vector<Parameter> parameters;
  std::vector<std::optional<size_t>> expressions;
};
BoundCall BindCall(const Expression& call, const Script& script);

/// `lowered` has the terms of the expressions before the call.
Term LowerCall(Terms& terms, const BoundCall& bound, std::span<const Term> lowered, size_t place);

// Lowerings that more than one part uses.
Output TextContains(Terms& terms, const Term& text, const Term& part);
Term ExtremeOfTwo(Terms& terms, const char* op, const Term& x, const Term& y);

}  // namespace coppice::formulas
