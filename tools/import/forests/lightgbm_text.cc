#include "tools/import/forests/lightgbm_text.h"

#include <algorithm>

namespace coppice {

void LightgbmSection::Add(std::string_view line) {
  const size_t equals = std::min(line.find('='), line.size());
  if (!line.empty())
    values_[line.substr(0, equals)] = line.substr(std::min(equals + 1, line.size()));
}

int32_t LightgbmSection::Count(std::string_view key, int32_t least) const {
  constexpr int32_t kMost = 1 << 24;
  const int32_t count = Numbers<int32_t>(key, 1)[0];
  Require(least <= count && count <= kMost, "{} cannot be {}", key, count);
  return count;
}

void LightgbmSection::RequireKnown(std::initializer_list<std::string_view> keys) const {
  for (const auto& [key, value] : values_) {
    if (std::ranges::find(keys, key) == keys.end())
      Fail(ErrorCode::kUnsupported, "the field {} is not supported", Quote(key));
  }
}

LightgbmText::LightgbmText(std::string_view text) {
  const std::vector<std::string_view> lines = SplitLines(text);
  // Early files go from the last tree straight to the importances.
  const auto end_of_trees = std::ranges::find_if(lines, [](std::string_view line) {
    return TrimSpace(line) == "end of trees" || TrimSpace(line) == "feature importances:";
  });
  Require(end_of_trees != lines.end(), "the LightGBM model is cut short");
  for (auto line = lines.begin(); line != end_of_trees; ++line) {
    if (line->starts_with("Tree=")) trees.emplace_back();
    (trees.empty() ? header : trees.back()).Add(TrimSpace(*line));
  }
  notes.assign(end_of_trees, lines.end());
  // The category labels come last, so without this they would be lost unnoticed.
  Require(
      std::ranges::count(notes, "parameters:") <= std::ranges::count(notes, "end of parameters"),
      "the LightGBM model is cut short");
}

std::string_view LightgbmText::Note(std::string_view prefix) const {
  const auto found =
      std::ranges::find_if(notes, [&](std::string_view line) { return line.starts_with(prefix); });
  return found == notes.end() ? "" : TrimSpace(found->substr(prefix.size()));
}

}  // namespace coppice
