#pragma once

#include <span>
#include <string>
#include <vector>

#include "coppice/session.h"
#include "runtime/table/cell.h"
#include "runtime/table/typed_table.h"

namespace coppice::review {

/// How rows reach a model, and which of its outputs is the score.
struct ScoreOptions {
  std::string signature = {};
  /// By default it is found by its name or type.
  std::string score = {};
  /// A column of the rows' weights.
  std::string weight = {};
  /// Other columns that are no features, for a model that takes columns by position.
  std::vector<std::string> keep = {};
};

/// What an observer needs of each batch.
struct Needs {
  std::string signature;
  /// The score comes first.
  std::vector<std::string> outputs;
  /// The columns to carry along, and those of them that are never features.
  std::vector<std::string> kept;
  std::vector<std::string> row_labels;
};

/// Sums up scored rows. It is shown one batch at a time and in order, so that its result is the
/// same for any number of threads.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual const Needs& needs() const = 0;
  /// `format` is how the kept columns write their numbers.
  virtual void Add(const Batch& batch, std::span<const Value> outputs,
                   const CellFormat& format) = 0;
};

/// Shows an observer tables in memory or Arrow streams.
void ObserveTables(const Session& session, std::vector<TypedTable> parts, Observer& observer);

/// The needs of these options: the score, the weights as the first kept column, and the others.
Needs NeedsOf(const Session& session, const ScoreOptions& options);

/// How many rows a batch has, going by its scores, which must have a row for each.
int64_t CountRows(const Batch& batch, const Value& scores, const std::string& name);

}  // namespace coppice::review
