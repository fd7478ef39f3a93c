#pragma once

// What CatBoost's two formats have in common.

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "coppice/forest.h"
#include "tools/import/forests/document.h"

namespace coppice {

struct CatboostModel {
  /// `index` counts among the numbers or among the categories, and is how the rest refers to one.
  struct Column {
    std::string name;
    int32_t index = 0;
    bool is_category = false;
    bool nan_is_above_borders = false;
  };

  /// Some categories and some outcomes of tests, which together are one category.
  struct Combination {
    auto operator<=>(const Combination&) const = default;

    std::vector<int32_t> categories = {};
    /// A number's index and a border, and a category's index and a hash.
    std::vector<std::pair<int32_t, float>> number_tests = {};
    std::vector<std::pair<int32_t, int32_t>> category_tests = {};
  };

  enum class CounterKind : uint8_t { kBorders, kBuckets, kMean, kFrequency };

  /// What training counted for each value of a combination.
  struct Table {
    CounterKind kind = CounterKind::kBorders;
    /// A row is a count for each class, a sum and a count, or one count.
    int64_t width = 0;
    std::vector<uint64_t> keys = {};
    std::vector<double> cells = {};
    int32_t denominator = 0;
  };

  /// A feature that is a ratio of a table's counts.
  struct Counter {
    Combination combination;
    size_t table = 0;
    int32_t target_class = 0;
    float prior_top = 0;
    float prior_bottom = 1;
    float shift = 0;
    float scale = 1;
  };

  struct Test {
    enum Kind : uint8_t { kNumber, kOneHot, kCounter };

    Kind kind;
    /// The index of a number or a category, or the position of a counter.
    int32_t subject;
    /// A border, which the subject must be above, or the hash that it must have.
    double operand;
  };

  /// By their places among all columns.
  std::map<int32_t, Column> columns;
  std::vector<Table> tables;
  std::vector<Counter> counters;
  std::vector<Test> tests;

  int32_t dimension = 1;
  double scale = 1;
  /// None, one for all, or one for each.
  std::vector<double> biases;
  size_t tree_count = 0;
  bool has_weights = false;
  /// Parents come first. A split's `feature` is the number of a test, whose rows go right if it
  /// holds. Only leaves have covers.
  std::function<Tree(size_t index)> read_tree;

  /// The loss's name, or empty.
  std::string loss;
  /// Of each output, or for a single output of its two sides, the class among `class_names`.
  std::vector<int32_t> classes;
  std::vector<std::string> class_names;
  /// The probability above which the second of two classes is chosen.
  double class_threshold = 0.5;
};

CatboostModel ReadCbm(std::string_view bytes);
/// The document must outlive the model.
CatboostModel ReadCatboostJson(const Document& root);

// For both readers.

void AddColumn(CatboostModel& model, int32_t place, CatboostModel::Column column);
[[noreturn]] void RefuseColumn(std::string_view kind, std::string_view name, int32_t place);
/// Whether an entry of the model's metadata is one that `ReadModelInfo` takes. Those are JSON.
bool BearsOnScoring(std::string_view key);
void ReadModelInfo(CatboostModel& model, std::string_view key, const Document& value);
/// A tree whose every level has one test. The last of `tests` is the root's.
Tree SymmetricTree(std::span<const int32_t> tests, std::span<const double> values,
                   std::span<const double> weights, int32_t dimension);

}  // namespace coppice
