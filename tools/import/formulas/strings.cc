#include <re2/re2.h>

#include <array>

#include "tools/import/formulas/functions.h"
#include "tools/import/formulas/mistake.h"

namespace coppice::formulas {
namespace {

Term ChangeCase(Terms& terms, Call& call) {
  return {Kind::kText, terms.Add(call.builtin.op, {call[0].output}, {{"encoding", "utf-8"}})};
}

Term Strip(Terms& terms, Call& call) {
  return {Kind::kText, terms.Add("StringStrip", {call[0].output})};
}

Output LengthOf(Terms& terms, const Term& text) {
  const Output length = terms.Add("StringLength", {text.output}, {{"unit", "UTF8_CHAR"}});
  return terms.Cast(length, DType::kInt64);
}

/// Whether each text has `pattern` between what matches `before` and `after`.
Output Matches(Terms& terms, const Term& text, std::string_view before, std::string_view pattern,
               std::string_view after) {
  const std::string whole = fmt::format("(?s:{})(?:{})(?s:{})", before, pattern, after);
  return terms.Add("StaticRegexFullMatch", {text.output}, {{"pattern", whole}});
}

std::string Verbatim(Terms& terms, const Term& text) {
  return RE2::QuoteMeta(terms.KnownText(text));
}

bool AsksForRegex(Terms& terms, const Term& choice) {
  return !choice.is(Kind::kNone) && terms.KnownNumber(choice) != 0;
}

std::string CheckedRegex(Terms& terms, const Term& text) {
  const RE2 regex(terms.KnownText(text), RE2::Quiet);
  if (!regex.ok())
    FailAt(text.place, "this is no pattern in RE2's syntax: {}", Quote(regex.error()));
  return regex.pattern();
}

Term Contains(Terms& terms, Call& call) {
  if (!AsksForRegex(terms, call[2])) return {Kind::kFlag, TextContains(terms, call[0], call[1])};
  return {Kind::kFlag, Matches(terms, call[0], ".*", CheckedRegex(terms, call[1]), ".*")};
}

Term StartsWith(Terms& terms, Call& call) {
  return {Kind::kFlag, Matches(terms, call[0], "", Verbatim(terms, call[1]), ".*")};
}

Term EndsWith(Terms& terms, Call& call) {
  return {Kind::kFlag, Matches(terms, call[0], ".*", Verbatim(terms, call[1]), "")};
}

Term Replace(Terms& terms, Call& call) {
  const bool is_regex = AsksForRegex(terms, call[3]);
  const std::string pattern = is_regex ? CheckedRegex(terms, call[1]) : Verbatim(terms, call[1]);
  std::string rewrite = terms.KnownText(call[2]);
  if (!is_regex) RE2::GlobalReplace(&rewrite, R"(\\)", R"(\\\\)");
  if (std::string problem; !RE2(pattern, RE2::Quiet).CheckRewriteString(rewrite, &problem))
    FailAt(call[2].place, "this does not suit the pattern: {}", Quote(problem));
  return {Kind::kText, terms.Add("StaticRegexReplace", {call[0].output},
                                 {{"pattern", pattern}, {"rewrite", rewrite}})};
}

/// As Python slices: a negative position counts from the end, and one past an end is that end.
Term Characters(Terms& terms, const Term& text, int64_t start, std::optional<int64_t> stop) {
  const Output length = LengthOf(terms, text);
  const auto within = [&](int64_t position) {
    if (position >= 0) return terms.Add("Minimum", {length, position});
    return terms.Add("Maximum", {terms.Add("AddV2", {length, position}), int64_t{0}});
  };
  const Output first = within(start);
  const Output count = terms.Add("Sub", {stop ? within(*stop) : length, first});
  return {Kind::kText, terms.Add("Substr", {text.output, first, count}, {{"unit", "UTF8_CHAR"}})};
}

Term Slice(Terms& terms, Call& call) {
  return Characters(terms, call[0], call.has(1) ? terms.KnownInteger(call[1]) : 0,
                    call.has(2) ? std::optional(terms.KnownInteger(call[2])) : std::nullopt);
}

/// One character of a text, or one of the numbers that a model gives for each row.
Term Item(Terms& terms, Call& call) {
  const int64_t index = terms.KnownInteger(call[1]);
  if (call[0].is(Kind::kText))
    return Characters(terms, call[0], index, index == -1 ? std::nullopt : std::optional(index + 1));
  if (!call[0].is(Kind::kMatrix)) FailKind(call[0], "text, or several numbers for each row");
  const int64_t width = terms.shape(call[0].output)[1];
  if (index < -width || index >= width) FailAt(call[1].place, "a row has only {} numbers", width);
  return terms.Of(terms.Add("GatherV2", {call[0].output, (index + width) % width, 1}));
}

Term ToFloat(Terms& terms, Call& call) {
  if (!call[0].is(Kind::kText))
    return {Kind::kNumber, terms.Cast(terms.AsNumber(call[0]).output, DType::kFloat64)};
  const Term text = Strip(terms, call);
  const Output filled = terms.Add("SelectV2", {terms.IsMissing(text), "nan", text.output});
  return {Kind::kNumber, terms.Add("StringToNumber", {filled}, {{"out_type", DType::kFloat64}})};
}

constexpr auto kTextFunctions = std::to_array<Builtin>({
    {"lower", "x: text", "text", ChangeCase, "StringLower"},
    {"upper", "x: text", "text", ChangeCase, "StringUpper"},
    {"strip", "x: text", "text", Strip},
    {"len", "x: text", "number",
     [](Terms& terms, Call& call) { return terms.Of(LengthOf(terms, call[0])); }},
    {"contains", "x: text, part: string, regex: int?", "flag", Contains},
    {"startswith", "x: text, prefix: string", "flag", StartsWith},
    {"endswith", "x: text, suffix: string", "flag", EndsWith},
    {"replace", "x: text, old: string, new: string, regex: int?", "text", Replace},
    {"slice", "x: text, start: int?, stop: int?", "text", Slice},
    {"[:]", "x: text, start: int?, stop: int?", "text", Slice},
    {"[]", "x: sequence, index: int", "T", Item},
    {"str", "x: key", "text", [](Terms& /*terms*/, Call& call) { return call[0]; }},
    {"float", "x: any", "number", ToFloat},
});

}  // namespace

Output TextContains(Terms& terms, const Term& text, const Term& part) {
  return Matches(terms, text, ".*", Verbatim(terms, part), ".*");
}

std::span<const Builtin> TextFunctions() { return kTextFunctions; }

}  // namespace coppice::formulas
