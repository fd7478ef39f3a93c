#include <algorithm>
#include <array>
#include <cmath>

#include "tools/import/formulas/functions.h"
#include "tools/import/formulas/mistake.h"

namespace coppice::formulas {
namespace {

Term OfFloat(Terms& terms, Call& call) {
  return {Kind::kNumber, terms.Add(call.builtin.op, {terms.AsFloat(call[0])})};
}

Term OfNumber(Terms& terms, Call& call) {
  return {Kind::kNumber, terms.Add(call.builtin.op, {call[0].output})};
}

Term TestFloat(Terms& terms, Call& call) { return {Kind::kFlag, OfFloat(terms, call).output}; }

/// It is exact at the powers of the base, so that floor(log10(1000)) is 3.
Term Logarithm(Terms& terms, const Term& term, double base) {
  const Output x = terms.AsFloat(term);
  const Output y = terms.Add("RealDiv", {terms.Add("Log", {x}), terms.Number(std::log(base), x)});
  const Output nearest = terms.Add("Rint", {y});
  const Output power = terms.Add("Pow", {terms.Number(base, x), nearest});
  return {Kind::kNumber, terms.Where(terms.Add("Equal", {power, x}), nearest, y)};
}

Term Truncate(Terms& terms, Call& call) {
  const Output x = terms.AsFloat(call[0]);
  return {Kind::kNumber, terms.Add("TruncateDiv", {x, terms.Number(1, x)})};
}

Term Round(Terms& terms, Call& call) {
  const Output x = terms.AsFloat(call[0]);
  const int64_t decimals = call.has(1) ? terms.KnownInteger(call[1]) : 0;
  if (decimals == 0) return {Kind::kNumber, terms.Add("Rint", {x})};
  const Output scale = terms.Number(std::pow(10.0, std::abs(decimals)), x);
  const Output whole = terms.Add("Rint", {terms.Add(decimals > 0 ? "Mul" : "RealDiv", {x, scale})});
  return {Kind::kNumber, terms.Add(decimals > 0 ? "RealDiv" : "Mul", {whole, scale})};
}

Term Extreme(Terms& terms, Call& call) {
  return ExtremeOfTwo(terms, call.builtin.op, call[0], call[1]);
}

Term Clip(Terms& terms, Call& call) {
  if (!call.has(1) && !call.has(2)) FailAt(call[1].place, "clip needs a lower or an upper bound");
  const Term raised = call.has(1) ? ExtremeOfTwo(terms, "Maximum", call[0], call[1]) : call[0];
  return call.has(2) ? ExtremeOfTwo(terms, "Minimum", raised, call[2]) : raised;
}

Term Interpolate(Terms& terms, Call& call) {
  const std::vector<double> xs = terms.KnownNumbers(call[1]);
  const std::vector<double> ys = terms.KnownNumbers(call[2]);
  if (xs.size() != ys.size())
    FailAt(call[2].place, "expected {} values, one for each point, got {}", xs.size(), ys.size());
  // Each point starts a piece, and the last piece is flat.
  std::vector<double> slopes(xs.size());
  for (size_t i = 0; i < xs.size(); ++i) {
    if (!std::isfinite(xs[i]) || (i > 0 && xs[i] < xs[i - 1]))
      FailAt((*call[1].items)[i].place, "the points must be finite, and must not fall");
    if (!std::isfinite(ys[i])) FailAt((*call[2].items)[i].place, "the values must be finite");
    if (i > 0 && xs[i] > xs[i - 1]) slopes[i - 1] = (ys[i] - ys[i - 1]) / (xs[i] - xs[i - 1]);
  }
  const Output given = terms.Cast(call[0].output, DType::kFloat64);
  const Output x = terms.Add("Minimum", {terms.Add("Maximum", {given, xs.front()}), xs.back()});
  const Tensor starts = Tensor::Of(xs);
  const Output reached =
      terms.Add("tft.apply_buckets", {given, starts.Reshaped({1, std::ssize(xs)})});
  const Output piece = terms.Add("Maximum", {terms.Add("Sub", {reached, int64_t{1}}), int64_t{0}});
  const auto of_piece = [&](const Tensor& table) {
    return terms.Add("GatherV2", {table, piece, 0});
  };
  const Output along = terms.Add("Sub", {x, of_piece(starts)});
  const Output rise = terms.Add("Mul", {of_piece(Tensor::Of(slopes)), along});
  return {Kind::kNumber, terms.Add("AddV2", {rise, of_piece(Tensor::Of(ys))})};
}

constexpr auto kMathFunctions = std::to_array<Builtin>({
    {"abs", "x: number", "number", OfNumber, "Abs"},
    {"sign", "x: number", "number", OfNumber, "Sign"},
    {"sqrt", "x: number", "number", OfFloat, "Sqrt"},
    {"square", "x: number", "number", OfNumber, "Square"},
    {"exp", "x: number", "number", OfFloat, "Exp"},
    {"expm1", "x: number", "number", OfFloat, "Expm1"},
    {"log", "x: number", "number", OfFloat, "Log"},
    {"log1p", "x: number", "number", OfFloat, "Log1p"},
    {"log2", "x: number", "number",
     [](Terms& terms, Call& call) { return Logarithm(terms, call[0], 2); }},
    {"log10", "x: number", "number",
     [](Terms& terms, Call& call) { return Logarithm(terms, call[0], 10); }},
    {"sigmoid", "x: number", "number", OfFloat, "Sigmoid"},
    {"sin", "x: number", "number", OfFloat, "Sin"},
    {"cos", "x: number", "number", OfFloat, "Cos"},
    {"tan", "x: number", "number", OfFloat, "Tan"},
    {"arcsin", "x: number", "number", OfFloat, "Asin"},
    {"arccos", "x: number", "number", OfFloat, "Acos"},
    {"arctan", "x: number", "number", OfFloat, "Atan"},
    {"tanh", "x: number", "number", OfFloat, "Tanh"},
    {"floor", "x: number", "number", OfFloat, "Floor"},
    {"ceil", "x: number", "number", OfFloat, "Ceil"},
    {"trunc", "x: number", "number", Truncate},
    {"int", "x: number", "number", Truncate},
    {"round", "x: number, decimals: int?", "number", Round},
    {"isfinite", "x: number", "flag", TestFloat, "IsFinite"},
    {"isinf", "x: number", "flag", TestFloat, "IsInf"},
    {"minimum", "x: T, y: T", "T", Extreme, "Minimum"},
    {"maximum", "x: T, y: T", "T", Extreme, "Maximum"},
    {"clip", "x: T, lower: T?, upper: T?", "T", Clip},
    {"interp", "x: number, xp: any, fp: any", "number", Interpolate},
});

}  // namespace

Term ExtremeOfTwo(Terms& terms, const char* op, const Term& x, const Term& y) {
  std::array both = {x, y};
  terms.UnifyOrdered(both);
  return {both[0].kind, terms.Add(op, {both[0].output, both[1].output}), x.place};
}

std::span<const Builtin> MathFunctions() { return kMathFunctions; }

}  // namespace coppice::formulas
