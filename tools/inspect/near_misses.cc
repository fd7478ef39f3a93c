#include "tools/inspect/near_misses.h"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "runtime/fail.h"
#include "runtime/table/terms.h"
#include "runtime/values/text.h"

namespace coppice {
namespace {

std::string Simplified(std::string_view word) { return Lowercase(TrimSpace(word)); }

bool Respells(const Node& node) {
  static const std::set<std::string_view> ops = {
      "RegexReplace",  "StaticRegexReplace", "StringLower", "StringSplit",
      "StringSplitV2", "StringStrip",        "StringUpper"};
  return ops.contains(node.op);
}

}  // namespace

std::vector<std::string> DescribeNearMisses(const Graph& graph, const NamedValues& columns) {
  if (std::ranges::any_of(graph.nodes, Respells)) return {};
  std::unordered_set<std::string_view> unknown;
  for (const auto& [name, column] : columns) {
    if (column.tensor.dtype() != DType::kString) continue;
    for (const std::string_view word : column.tensor.values<std::string_view>())
      unknown.insert(word);
  }
  if (!unknown.empty()) ForEachTerm(graph, [&](std::string_view term) { unknown.erase(term); });
  if (unknown.empty()) return {};

  std::unordered_multimap<std::string, std::string_view> by_simplified;
  for (const std::string_view word : unknown) by_simplified.emplace(Simplified(word), word);
  std::unordered_map<std::string_view, std::string_view> meant;
  ForEachTerm(graph, [&](std::string_view term) {
    const auto [begin, end] = by_simplified.equal_range(Simplified(term));
    for (auto word = begin; word != end; ++word) meant.emplace(word->second, term);
    by_simplified.erase(begin, end);
  });

  std::vector<std::string> warnings;
  for (const auto& [name, column] : columns) {
    if (meant.empty() || column.tensor.dtype() != DType::kString) continue;
    const auto words = column.tensor.values<std::string_view>();
    const auto word = std::ranges::find_if(words, [&](auto each) { return meant.contains(each); });
    if (word == words.end()) continue;
    warnings.push_back(fmt::format("column {}: {} is an unknown word to the graph, which has {}",
                                   Quote(name), Quote(*word), Quote(meant.at(*word))));
  }
  return warnings;
}

}  // namespace coppice
