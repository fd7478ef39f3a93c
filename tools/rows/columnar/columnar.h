#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "runtime/table/arrow/write_table.h"
#include "tools/arrow/module.h"
#include "tools/rows/rows.h"

// Parquet files, and Arrow's IPC files and streams. The module of tools/arrow is loaded for the
// first of them, and without it they are refused as unsupported.

namespace coppice {

/// The format that a file's first bytes show.
std::optional<ArrowFormat> ColumnarFormatOf(std::string_view start);
/// The format that an extension in lower case stands for, such as ".parquet".
std::optional<ArrowFormat> ColumnarFormatNamed(std::string_view extension);

/// If the bytes are those of a plain file at `path`, only the parts that are needed are read.
std::unique_ptr<RowReader> OpenColumnar(ByteStream bytes, const ReadOptions& options,
                                        const std::string& path = {});
/// All the files in and under a folder, as one table.
std::unique_ptr<RowReader> OpenColumnarFolder(const std::string& folder,
                                              const ReadOptions& options);

/// Each call returns the next bytes of the file, which may be none.
class ColumnarWriter {
 public:
  explicit ColumnarWriter(ArrowFormat format);

  /// `results` is a record batch, and any kept columns go in front of its own.
  std::string Write(const ArrowColumn& results, const KeptArrays& kept = {},
                    std::span<const std::string> kept_names = {});
  /// There must have been a batch, if only one with no rows.
  std::string Finish();

 private:
  std::unique_ptr<ArrowOutput> output_;
};

}  // namespace coppice
