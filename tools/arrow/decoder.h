#pragma once

#include <arrow/type_fwd.h>

#include <memory>
#include <vector>

#include "tools/arrow/module.h"

namespace coppice::arrow_module {

/// Makes batches of one format's bytes. It decodes them on no threads but the host's.
class Decoder {
 public:
  virtual ~Decoder() = default;

  virtual std::shared_ptr<arrow::Schema> schema() const = 0;
  /// Reads only these columns, which are in rising order.
  virtual void Start(const std::vector<int>& columns) = 0;
  /// Null at the end. The batch has not been validated.
  virtual std::shared_ptr<arrow::RecordBatch> Next() = 0;
  /// The rows of a batch that stays in cache. `Next` may give more.
  virtual int64_t batch_rows() const = 0;
  virtual double progress() const = 0;
};

std::unique_ptr<Decoder> OpenDecoder(ArrowSource source, arrow::MemoryPool* pool);

}  // namespace coppice::arrow_module
