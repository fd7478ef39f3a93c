// The names of a LightGBM model's features, and the labels of a DataFrame's categories.

#include <algorithm>
#include <charconv>
#include <cmath>

#include "tools/import/forests/document.h"
#include "tools/import/forests/forests.h"
#include "tools/import/forests/label_columns.h"
#include "tools/import/forests/lightgbm_text.h"

namespace coppice {
namespace {

using LabelList = std::vector<Document>;
using LabelCodes = std::map<std::string, double>;

bool AreAll(const LabelList& labels, Document::Kind kind) {
  return std::ranges::all_of(labels, [&](const Document& label) { return label.kind() == kind; });
}

bool IsNumeral(std::string_view text) {
  double number = 0;
  return std::from_chars(text.begin(), text.end(), number).ptr == text.end();
}

/// As Python prints them.
std::vector<std::string> LabelTexts(const LabelList& labels) {
  std::vector<std::string> texts;
  for (const Document& label : labels) {
    const bool is_bool = label.kind() == Document::Kind::kBool;
    texts.push_back(!is_bool ? label.Text() : label.Integer() != 0 ? "True" : "False");
  }
  return texts;
}

Output LookUpCodes(const Scope& scope, Output words, const LabelCodes& codes) {
  std::vector<std::string> keys;
  std::vector<double> values;
  for (const auto& [key, value] : codes) {
    keys.push_back(key);
    values.push_back(value);
  }
  return AddOp(scope, "StaticLookup", {words, Tensor::Of(keys), Tensor::Of(values), std::nan("")});
}

void GiveLabels(Feature& feature, const LabelList& labels) {
  const std::vector<std::string> texts = LabelTexts(labels);
  const bool are_numbers = AreAll(labels, Document::Kind::kNumber);
  feature.labels = are_numbers ? NumberLabels(texts) : Tensor::Of(texts);
  if (are_numbers || !AreAll(labels, Document::Kind::kBool)) return;
  // Files spell a boolean in many ways.
  LabelCodes codes;
  for (size_t i = 0; i < labels.size(); ++i)
    codes[labels[i].Text()] = codes[std::to_string(labels[i].Integer())] = static_cast<double>(i);
  feature.encode = [codes](const Scope& scope, Output column) {
    return LookUpCodes(scope, AddOp(scope, "StringLower", {column}), codes);
  };
}

/// For a feature that may have any of several lists, or none. Then each cell settles it: a label
/// stands for its code and a number for itself. Returns false if a cell could be read in two ways.
bool GiveLabelsOrNumbers(Feature& feature, const std::vector<const LabelList*>& lists) {
  LabelCodes codes;
  for (const LabelList* list : lists) {
    if (!AreAll(*list, Document::Kind::kString)) return false;
    for (size_t i = 0; i < list->size(); ++i) {
      const auto& [label, code] = *codes.emplace((*list)[i].String(), i).first;
      if (code != static_cast<double>(i) || IsNumeral(label)) return false;
    }
  }
  for (const char* word : {"false", "False", "FALSE"}) codes.emplace(word, 0);
  for (const char* word : {"true", "True", "TRUE"}) codes.emplace(word, 1);
  feature.encode = [codes](const Scope& scope, Output column) {
    const Output code = LookUpCodes(scope, column, codes);
    const Output is_unknown = AddOp(scope, "IsNan", {code});
    // A decimal comma matches too, so that it is refused and not taken for an unknown label.
    const Output is_numeral =
        AddOp(scope, "StaticRegexFullMatch", {column},
              {{"pattern", R"(\s*[-+]?([.,]?\d[\d.,]*([eE][-+]?\d+)?|(?i:inf|infinity))\s*)"}});
    const Output numeral = AddOp(
        scope, "SelectV2", {AddOp(scope, "LogicalAnd", {is_unknown, is_numeral}), column, "nan"});
    const Output number =
        AddOp(scope, "StringToNumber", {numeral}, {{"out_type", DType::kFloat64}});
    return AddOp(scope, "SelectV2", {is_unknown, number, code});
  };
  return true;
}

/// An entry of `feature_infos`: "none" if it is unused, "[least:most]", or "code:code:...".
ColumnClues ReadClues(std::string_view info) {
  if (info == "none") return {.least_labels = 0};
  const bool is_range = info.starts_with('[') && info.ends_with(']');
  ColumnClues clues{.is_categorical = !is_range, .least_labels = 0};
  for (const std::string_view word :
       Split(is_range ? info.substr(1, info.size() - 2) : info, ':')) {
    const auto code = ParseModelNumber<double>(word);
    if (code < 0 && !is_range) continue;
    const bool is_code = code >= 0 && code < 0x1p31 && code == std::floor(code);
    if (!is_code) return {.is_categorical = !is_range, .least_labels = {}};
    clues.least_labels = std::max(clues.least_labels.value_or(0), static_cast<int64_t>(code) + 1);
  }
  return clues;
}

std::vector<ColumnClues> ReadAllClues(const LightgbmText& file) {
  std::vector<ColumnClues> clues;
  for (const std::string_view info : Split(file.header.Text("feature_infos"), ' '))
    clues.push_back(At("feature_infos", [&] { return ReadClues(info); }));
  const std::string_view declared = file.Note("[categorical_feature:");
  for (const std::string_view word : Split(declared.substr(0, declared.find(']')), ',')) {
    if (word.find_first_not_of("0123456789") != std::string_view::npos) continue;
    const auto column = ParseModelNumber<uint32_t>(word);
    if (column < clues.size()) clues[column].is_categorical = true;
  }
  return clues;
}

/// Returns false if it cannot be told which features the lists of labels belong to.
bool AssignLabels(std::span<const Document> given, const std::vector<ColumnClues>& clues,
                  std::vector<Feature>& features) {
  std::vector<LabelList> lists;
  std::vector<int64_t> sizes;
  for (const Document& list : given) {
    lists.push_back(list.ReadItems());
    sizes.push_back(std::ssize(lists.back()));
  }
  const std::vector<LabelChoices> choices = FindLabelColumns(clues, sizes);
  if (choices.empty() || choices.size() != features.size()) return false;
  for (size_t i = 0; i < features.size(); ++i) {
    std::vector<const LabelList*> candidates;
    for (const size_t list : choices[i].lists) candidates.push_back(&lists[list]);
    if (candidates.size() == 1 && !choices[i].may_have_none) {
      GiveLabels(features[i], *candidates[0]);
    } else if (!candidates.empty() && !GiveLabelsOrNumbers(features[i], candidates)) {
      return false;
    }
  }
  return true;
}

}  // namespace

std::optional<std::vector<Feature>> ReadLightgbmFeatures(const LightgbmText& file) {
  std::vector<Feature> features;
  bool has_names = false;
  for (const std::string_view name : Split(file.header.Text("feature_names"), ' ')) {
    has_names = has_names || name != fmt::format("Column_{}", features.size());
    features.push_back({std::string(name)});
  }
  const std::string_view text = file.Note("pandas_categorical:");
  return At("pandas_categorical", [&]() -> std::optional<std::vector<Feature>> {
    const Document lists = Document::Parse(text.empty() ? "null" : text);
    // Only a DataFrame gives a list here, and then even names like the defaults are its own.
    if (lists.kind() == Document::Kind::kNull) return has_names ? features : std::vector<Feature>();
    if (lists.items().empty() || AssignLabels(lists.items(), ReadAllClues(file), features))
      return features;
    return std::nullopt;
  });
}

}  // namespace coppice
