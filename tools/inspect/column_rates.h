#pragma once

#include <span>
#include <string>
#include <vector>

#include "tools/inspect/lineage.h"

namespace coppice {

/// Counts, over a file, how often each column is missing and how often no vocabulary knows it.
class ColumnRates {
 public:
  ColumnRates(const Session& session, const Lineage& lineage);

  /// What to compute for each batch, in the order that `Add` takes it.
  const std::vector<std::string>& fetches() const { return fetches_; }
  void Add(std::span<const Value> fetched);

  int64_t rows() const { return rows_; }
  std::string Report() const;
  std::string Json() const;

 private:
  struct Counts {
    std::string name;
    /// The position in `fetches_` of its values, and of a look-up's keys, results and default.
    size_t values = 0;
    std::optional<size_t> lookup = {};
    /// For each place in a row, if a row is a vector.
    std::vector<int64_t> present = {};
    int64_t looked_up = 0;
    int64_t unknown = 0;
    std::string example = {};
  };

  static std::string NameOf(const Counts& counts, size_t place);
  static void CountUnknown(std::span<const Value> lookup, Counts& counts);

  std::vector<std::string> fetches_;
  std::vector<Counts> columns_;
  /// Where the rows are counted: an input of the signature.
  size_t rows_from_ = 0;
  int64_t rows_ = 0;
};

}  // namespace coppice
