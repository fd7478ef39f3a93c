#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tools/arrow/module.h"
#include "tools/rows/raw_file.h"
#include "tools/rows/rows.h"

namespace coppice {

/// One Parquet or Arrow file, as the module reads it.
class ColumnarFile {
 public:
  /// `path` is where the bytes are from, if anywhere.
  ColumnarFile(ByteStream bytes, std::string path, const ReadOptions& options);

  const Header& header() const { return header_; }

  /// Its batches will have those columns, and then the constants.
  void Start(const std::vector<int>& columns, const std::vector<ConstantColumn>& constants);
  /// The first call always gives a batch, if only one with no rows.
  std::optional<SharedRecords> Next();

  int64_t rows_read() const { return rows_read_; }
  double progress() const;

 private:
  /// What the batches keep alive.
  struct Source {
    std::optional<ByteStream> stream;
    Chunk whole;
    std::unique_ptr<ArrowInput> input;
  };

  /// Puts Arrow's words for a failure into a message for the user.
  void Explaining(FunctionRef<void()> work) const;
  void RequireUnchanged() const;
  void ThrowIfFailed(int status) const;

  std::string path_;
  std::optional<FileVersion> version_;
  ArrowFormat format_;
  std::shared_ptr<Source> source_ = std::make_shared<Source>();
  Header header_;
  std::shared_ptr<ArrowArrayStream> stream_;
  std::shared_ptr<ArrowSchema> schema_;
  int64_t rows_read_ = 0;
};

}  // namespace coppice
