#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "tools/import/formulas/functions.h"
#include "tools/import/formulas/mistake.h"

// The `tft` ops, made to skip missing values and to leave them missing, as pandas does.

namespace coppice::formulas {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

Output ColumnOf(Terms& terms, const Term& term) {
  if (terms.shape(term.output).rank() == 0)
    FailAt(term.place, "expected a column, got one value for all the rows");
  return term.output;
}

Output FloatColumnOf(Terms& terms, const Term& term) {
  return terms.AsFloat({term.kind, ColumnOf(terms, term)});
}

Output WithGapsAs(Terms& terms, const Term& term, double value) {
  const Output x = FloatColumnOf(terms, term);
  return terms.Where(terms.IsMissing(term), terms.Number(value, x), x);
}

/// The constant arguments, as the attributes of the same names.
Attributes SettingsOf(Terms& terms, Call& call) {
  Attributes attrs;
  const std::vector<Parameter> parameters = ParametersOf(call.builtin);
  for (size_t i = 0; i < parameters.size(); ++i) {
    const auto& [name, type, is_optional] = parameters[i];
    if (is_optional && !call.has(i)) continue;
    if (type == "int") attrs.emplace(name, terms.KnownInteger(call[i]));
    if (type == "float") attrs.emplace(name, terms.KnownNumber(call[i]));
  }
  return attrs;
}

std::string OpOf(const Call& call) { return "tft." + std::string(call.builtin.name); }

/// How many values a mean or a variance is of, less `lost`. If that leaves none it is NaN.
Output DegreesOfFreedom(Terms& terms, Output x, int64_t lost) {
  const Output count =
      terms.Add("tft.sum", {terms.Cast(terms.Add("IsFinite", {x}), terms.dtype(x))});
  const Output left = terms.Add("Sub", {count, terms.Number(static_cast<double>(lost), x)});
  return terms.Where(terms.Add("Greater", {left, terms.Number(0, x)}), left,
                     terms.Number(std::nan(""), x));
}

Term Mean(Terms& terms, Call& call) {
  terms.UnifyOrdered(call.arguments);
  const Output x = FloatColumnOf(terms, call[0]);
  // The op's mean of nothing is 0.
  const Term count = {Kind::kNumber, DegreesOfFreedom(terms, x, 0)};
  return {call[0].kind, terms.KeepGaps(count, terms.Add("tft.mean", {x}))};
}

Term Variance(Terms& terms, Call& call) {
  const Output x = FloatColumnOf(terms, call[0]);
  const Output count = DegreesOfFreedom(terms, x, 0);
  const Output freedom =
      call.has(1) ? DegreesOfFreedom(terms, x, terms.KnownInteger(call[1])) : count;
  const Output correction = terms.Add("RealDiv", {count, freedom});
  return {Kind::kNumber, terms.Add("Mul", {terms.Add("tft.var", {x}), correction})};
}

Term Deviation(Terms& terms, Call& call) {
  return {Kind::kNumber, terms.Add("Sqrt", {Variance(terms, call).output})};
}

Output LearnExtreme(Terms& terms, const Term& x, bool is_least) {
  const double beyond = is_least ? kInfinity : -kInfinity;
  const Output extreme =
      terms.Add(is_least ? "tft.min" : "tft.max", {WithGapsAs(terms, x, beyond)});
  const Output found_none = terms.Add("Equal", {extreme, terms.Number(beyond, extreme)});
  return terms.Where(found_none, terms.Number(std::nan(""), extreme), extreme);
}

/// With two arguments it is Python's function, and with one NumPy's.
Term MinOrMax(Terms& terms, Call& call) {
  if (call.has(1)) return ExtremeOfTwo(terms, call.builtin.op, call[0], call[1]);
  terms.UnifyOrdered({call.arguments.data(), 1});
  return {call[0].kind, LearnExtreme(terms, call[0], call.builtin.name == "min")};
}

Term Total(Terms& terms, Call& call) {
  return terms.Of(terms.Add("tft.sum", {WithGapsAs(terms, call[0], 0)}));
}

Term Size(Terms& terms, Call& call) {
  terms.Unify(call.arguments);
  return terms.Of(terms.Add("tft.size", {ColumnOf(terms, call[0])}));
}

Term Quantiles(Terms& terms, Call& call) {
  Attributes attrs = SettingsOf(terms, call);
  attrs.try_emplace("epsilon", std::min(0.01, 1 / std::max(1.0, terms.KnownNumber(call[1]))));
  return {Kind::kLearnedList, terms.Add(OpOf(call), {ColumnOf(terms, call[0])}, attrs)};
}

Term Vocabulary(Terms& terms, Call& call) {
  return {Kind::kLearnedList,
          terms.Add(OpOf(call), {ColumnOf(terms, call[0])}, SettingsOf(terms, call))};
}

Term MapColumn(Terms& terms, Call& call) {
  const Output y = terms.Add(OpOf(call), {ColumnOf(terms, call[0])}, SettingsOf(terms, call));
  return terms.Of(terms.KeepGaps(call[0], y));
}

/// Missing values get a key of their own, so that they spoil no other key's range.
Term MapPerKey(Terms& terms, Call& call) {
  const Output key =
      terms.Add("SelectV2", {terms.IsMissing(call[0]), "(missing value)", call[1].output});
  const Output y = terms.Add(OpOf(call), {ColumnOf(terms, call[0]), key}, SettingsOf(terms, call));
  return terms.Of(terms.KeepGaps(call[0], y));
}

/// One NaN would leave the op of this name with no range. As there, a sigmoid stands in for none.
Term ScaleToRange(Terms& terms, Call& call) {
  call.arguments.resize(3);
  const double low = call.has(1) ? terms.KnownNumber(call[1]) : 0;
  const double high = call.has(2) ? terms.KnownNumber(call[2]) : 1;
  if (!(low < high)) FailAt(call[1].place, "output_min must be less than output_max");
  const Output x = FloatColumnOf(terms, call[0]);
  const Output min = LearnExtreme(terms, call[0], /*is_least=*/true);
  const Output max = LearnExtreme(terms, call[0], /*is_least=*/false);
  const Output share =
      terms.Add("RealDiv", {terms.Add("Sub", {x, min}), terms.Add("Sub", {max, min})});
  const Output unit = terms.Where(terms.Add("Less", {min, max}), share, terms.Add("Sigmoid", {x}));
  if (low == 0 && high == 1) return {Kind::kNumber, unit};
  const Output stretched = terms.Add("Mul", {unit, terms.Number(high - low, x)});
  return {Kind::kNumber, terms.Add("AddV2", {stretched, terms.Number(low, x)})};
}

Term ApplyBuckets(Terms& terms, Call& call) {
  Output boundaries = call[1].output;
  if (!call[1].is(Kind::kLearnedList)) {
    const std::vector<double> given = terms.KnownNumbers(call[1]);
    if (!std::ranges::is_sorted(given) ||
        std::ranges::any_of(given, [](double x) { return std::isnan(x); }))
      FailAt(call[1].place, "the boundaries must not fall");
    boundaries = terms.Constant(Tensor::Of(given).Reshaped({1, std::ssize(given)}));
  }
  return terms.Of(terms.KeepGaps(call[0], terms.Add(OpOf(call), {call[0].output, boundaries})));
}

Term ApplyVocabulary(Terms& terms, Call& call) {
  Output vocabulary = call[1].output;
  if (!call[1].is(Kind::kLearnedList)) {
    if (!call[1].is(Kind::kList)) FailKind(call[1], "a list");
    std::vector<std::string> words;
    words.reserve(call[1].items->size());
    for (const Term& word : *call[1].items) words.push_back(terms.KnownText(terms.Spelled(word)));
    vocabulary = terms.Constant(Tensor::Of(words));
  }
  return terms.Of(terms.Add(OpOf(call), {call[0].output, vocabulary}, SettingsOf(terms, call)));
}

constexpr auto kStatistics = std::to_array<Builtin>({
    {"mean", "x: T", "T", Mean},
    {"var", "x: number, ddof: int?", "number", Variance},
    {"std", "x: number, ddof: int?", "number", Deviation},
    {"min", "x: T, y: T?", "T", MinOrMax, "Minimum"},
    {"max", "x: T, y: T?", "T", MinOrMax, "Maximum"},
    {"sum", "x: number", "number", Total},
    {"size", "x: T", "number", Size},
    {"quantiles", "x: number, num_buckets: int, epsilon: float?", "any", Quantiles},
    {"vocabulary", "x: key, top_k: int?, frequency_threshold: float?", "any", Vocabulary},
    {"scale_to_z_score", "x: number", "number", MapColumn},
    {"scale_to_0_1", "x: number", "number", ScaleToRange},
    {"scale_by_min_max", "x: number, output_min: float?, output_max: float?", "number",
     ScaleToRange},
    {"bucketize", "x: number, num_buckets: int, epsilon: float?", "number", MapColumn},
    {"scale_to_z_score_per_key", "x: number, key: key", "number", MapPerKey},
    {"scale_to_0_1_per_key", "x: number, key: key", "number", MapPerKey},
    {"scale_by_min_max_per_key", "x: number, key: key, output_min: float?, output_max: float?",
     "number", MapPerKey},
    {"bucketize_per_key", "x: number, key: key, num_buckets: int, epsilon: float?", "number",
     MapPerKey},
    {"apply_buckets", "x: number, bucket_boundaries: any", "number", ApplyBuckets},
    {"apply_buckets_with_interpolation", "x: number, bucket_boundaries: any", "number",
     ApplyBuckets},
    {"compute_and_apply_vocabulary",
     "x: key, default_value: int?, top_k: int?, frequency_threshold: float?, num_oov_buckets: int?",
     "number", MapColumn},
    {"apply_vocabulary", "x: key, vocabulary: any, default_value: int?, num_oov_buckets: int?",
     "number", ApplyVocabulary},
    {"hash_strings", "x: key, hash_buckets: int", "number", MapColumn},
});

}  // namespace

std::span<const Builtin> Statistics() { return kStatistics; }

}  // namespace coppice::formulas
