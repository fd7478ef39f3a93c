#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/table/row_reader.h"

namespace coppice::review {

/// Where a batch is in its table, and how it writes its cells.
struct BatchPlace {
  /// Such as "line 12".
  std::string Of(int64_t row) const;

  const Batch& batch;
  int64_t rows = 0;
  CellFormat format = {};
};

/// A column that a batch carries along, such as the label: text from a file, or typed from memory.
class KeptColumn {
 public:
  KeptColumn(const Tensor& cells, std::string name, const BatchPlace& place);

  /// Empty if the value is missing.
  std::string Text(int64_t row) const;
  /// NaN if the value is missing, and nothing for a word. True and false are 1 and 0.
  std::optional<double> Number(int64_t row);

  /// Why `Number` gave nothing, and where.
  std::string ExplainWord(int64_t row) const;
  [[noreturn]] void Refuse(int64_t row, const std::string& cause) const;

 private:
  std::string Place(int64_t row) const;

  Tensor cells_;
  std::string name_;
  BatchPlace place_;
  Tensor parsed_{DType::kFloat64, {}};
};

/// Checks the first kept column as weights. Without a name, every row weighs 1.
std::vector<double> WeightsOf(const std::string& name, const BatchPlace& place);

/// The number that a text such as "1.0" or "True" stands for, if any.
std::optional<double> NumberOfText(std::string_view text);

/// Whether a word stands for a missing one. Python marks scikit-learn's kinds of gap with SUB.
inline bool IsGap(std::string_view word) { return word.empty() || word[0] == '\x1a'; }

}  // namespace coppice::review
