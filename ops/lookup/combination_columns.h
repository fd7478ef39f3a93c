#pragma once

// CatBoost's counters are rows of tables, found by a hash that combines categories with the
// outcomes of tests. A model has hundreds of them, and nearly all have a single category.
//
// That hash is a sum of odd multiples of its parts, so each key can be solved for the category,
// once for each pattern of outcomes. A row then finds each of its categories once, and a counter is
// an array indexed by the category's number and the outcomes' bits.

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "coppice/kernel.h"
#include "ops/lookup/integer_index.h"
#include "runtime/passes/program.h"

namespace coppice {

/// Works out float32 columns of the form `table[StaticLookup(CombineHashes(...))]` together.
class CombinationColumns {
 public:
  /// Takes on the columns of `table[ids]` and says so, if `ids` are of that form.
  bool Add(const Program& program, Output ids, const Tensor& table);
  /// Call it once, after the last `Add`.
  void LayOut();

  int64_t count() const { return count_; }
  /// What the columns are made from. Each has one element for each row.
  std::span<const Output> inputs() const { return inputs_; }
  /// The rough time for a row.
  double nanoseconds() const { return static_cast<double>(count_); }

  /// Fills the columns, one after another. The context's first inputs are `inputs()`.
  void Fill(const Context& context, int64_t rows, float* columns) const;

 private:
  /// One input of CombineHashes.
  struct Term {
    enum Kind : uint8_t { kHash, kFlag, kAbove, kNotAtMost };

    Kind kind;
    int input;
    float border = 0;
    uint64_t factor = 0;
  };

  /// Numbers the hashes of one input that any key was solved for.
  struct Category {
    int input;
    IntegerIndex known{std::pmr::new_delete_resource()};
  };

  struct Combination {
    /// Those that are hashes come first.
    std::vector<Term> terms;
    Tensor keys;
    /// The table's row for each key, and last for any other.
    std::vector<int64_t> key_rows;
    Tensor table;
    /// A row's place is found from this category, or else by its key.
    std::optional<size_t> category = {};
    std::optional<IntegerIndex> by_key = {};
    int64_t width = 0;
    int64_t place_count = 0;
    /// Column after column, a value for each place. The first places are for what is not known.
    std::vector<float> values = {};
  };

  /// A category's hash and a pattern of outcomes that give one of the keys.
  struct Solution {
    int32_t hash;
    uint32_t pattern;
    size_t key;
  };

  Term TermOf(const Program& program, Output part);
  int InputNumber(Output tensor);
  static std::vector<Solution> Solve(const Combination& combination);
  void LayOut(Combination& combination, std::span<const Solution> solutions) const;
  /// Gives each number a further, lowest bit.
  static void AddOutcomes(const Context& context, const Term& term, Block strip,
                          const int32_t* from, int32_t* to);
  static void FindPlaces(const Context& context, const Combination& combination, Block strip,
                         int32_t* places);

  std::vector<Output> inputs_;
  std::map<Output, int> input_numbers_;
  std::deque<Category> categories_;
  std::vector<Combination> combinations_;
  int64_t count_ = 0;
};

}  // namespace coppice
