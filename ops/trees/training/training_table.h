#pragma once

#include <memory>
#include <string>
#include <vector>

#include "coppice/function_ref.h"
#include "coppice/train.h"
#include "runtime/parallel/parallel.h"
#include "runtime/table/feed.h"
#include "runtime/table/typed_table.h"

namespace coppice {

/// Reads the tables that `Train` takes, each from one source or several.
class TrainingTables {
 public:
  using Open = FunctionRef<std::unique_ptr<Feed>(size_t source)>;

  /// `options` have the pool that does the work.
  explicit TrainingTables(const TrainOptions& options) : options_(options) {}

  /// The first call chooses the columns and their types by its first source. Later ones read the
  /// same, but their sources may lack the weights.
  NamedValues Read(size_t sources, Open open);

 private:
  void ChooseColumns(Feed& feed);
  void DropAbsentWeight(Feed& feed);
  void ReadBatches(Feed& feed, std::vector<NamedValues>& batches) const;

  const TrainOptions& options_;
  std::vector<InputColumn> columns_;
};

/// Trains on the parts of a table, and validates on those of another if there are any.
TrainedModel TrainOnTables(std::vector<TypedTable> parts, std::vector<TypedTable> validation,
                           TrainOptions options);

}  // namespace coppice
