#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/table/arrow/kept_arrays.h"
#include "runtime/table/binder.h"
#include "tools/rows/rows.h"

namespace coppice {

/// A record batch, and where it is from.
struct PlacedRecords {
  int64_t rows() const { return records.array->length; }
  /// Such as "year=2020/part-0.parquet: row 7".
  std::string PlaceOf(int64_t row) const;

  SharedRecords records;
  /// Its file's name within a folder, if it is in one.
  std::string part;
  int64_t rows_before_in_part = 0;
  int64_t rows_before = 0;
};

/// Turns record batches into the batches of a `RowReader`. Any thread may use it.
class BatchMaker {
 public:
  BatchMaker(Header header, std::vector<InputColumn> inputs, const ReadOptions& options);

  /// The header's places that a record batch must have, which are in rising order.
  const std::vector<size_t>& wanted() const { return wanted_; }

  /// One batch of them all.
  Batch Make(const std::vector<PlacedRecords>& sources) const;

 private:
  struct Bound;

  size_t PlaceInRecords(size_t place) const;
  ColumnBatch Slice(const PlacedRecords& source, int64_t begin, int64_t end) const;
  void Bind(const PlacedRecords& source, int64_t begin, int64_t end, Bound& bound) const;
  Value AsText(const PlacedRecords& source, size_t place) const;
  std::vector<Tensor> KeptText(const std::vector<PlacedRecords>& sources) const;
  std::vector<RejectedRow> Origins(const std::vector<PlacedRecords>& sources,
                                   const std::vector<int64_t>& rows) const;

  Header header_;
  ReadOptions options_;
  Binder binder_;
  std::vector<size_t> wanted_;
};

}  // namespace coppice
