#pragma once

#include <utility>

#include "coppice/fit.h"
#include "runtime/table/row_reader.h"

namespace coppice {

/// A dataset that knows where its rows come from, so that a fit can name one that an op refuses.
class BatchDataset : public Dataset {
 public:
  /// `Fit` says how often it will read the rows, before it first does.
  virtual void ExpectPasses(int /*passes*/) {}
  virtual RowReader::Loader NextBatch() = 0;

  Loader Next() final {
    RowReader::Loader load = NextBatch();
    if (load == nullptr) return nullptr;
    return [load = std::move(load)] { return load().values; };
  }
};

}  // namespace coppice
