#pragma once

// A LightGBM file: a header, a section for each tree, and notes on training.

#include <initializer_list>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "ops/trees/model/model_graph.h"
#include "runtime/fail.h"
#include "runtime/values/text.h"
#include "tools/text/model_number.h"

namespace coppice {

/// The `key=value` lines of the header or of one tree.
class LightgbmSection {
 public:
  void Add(std::string_view line);

  bool Has(std::string_view key) const { return values_.contains(key); }
  std::string_view Text(std::string_view key) const { return Has(key) ? values_.at(key) : ""; }
  int32_t Count(std::string_view key, int32_t least) const;
  /// Refuses any other key as unsupported, since it might change an answer.
  void RequireKnown(std::initializer_list<std::string_view> keys) const;

  template <typename T>
  std::vector<T> Numbers(std::string_view key, int64_t count = -1) const {
    return At(key, [&] {
      std::vector<T> numbers;
      for (const std::string_view word : Split(Text(key), ' ')) {
        if (!word.empty()) numbers.push_back(ParseModelNumber<T>(word));
      }
      Require(count < 0 || std::ssize(numbers) == count, "expected {} values, got {}", count,
              numbers.size());
      return numbers;
    });
  }

 private:
  std::map<std::string_view, std::string_view> values_;
};

struct LightgbmText {
  /// Throws if the text is cut short.
  explicit LightgbmText(std::string_view text);

  /// The rest of the first line after the trees that starts with `prefix`.
  std::string_view Note(std::string_view prefix) const;

  LightgbmSection header;
  std::vector<LightgbmSection> trees;
  std::vector<std::string_view> notes;
};

/// The features' names and labels: an empty list if they have no names, and nothing if it cannot
/// be told which features the labels belong to.
std::optional<std::vector<Feature>> ReadLightgbmFeatures(const LightgbmText& file);

/// Adds the signatures of a model whose leaves are linear in the features. `forest` finds the
/// leaves, and `trees` are the sections that it was made of.
void AddLinearLeaves(ModelGraph& graph, const ModelInfo& info, const ConstantForest& forest,
                     std::span<const LightgbmSection> trees);

}  // namespace coppice
