#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/table/row_reader.h"
#include "tools/rows/byte_stream.h"

namespace coppice {

class ThreadPool;

struct ReadOptions {
  /// The encoding of text that is not UTF-8.
  std::string encoding = {};
  /// Further spellings of a missing value.
  std::vector<std::string> missing = {};
  /// Each is worked out from the file if it is 0.
  char separator = 0;
  char decimal = 0;
  bool skip_empty_rows = false;

  /// Columns that each batch carries along as text.
  std::vector<std::string> keep = {};
  /// Those of them that a matrix never takes by position.
  std::vector<std::string> row_labels = {};
  /// From a Parquet or Arrow file they come as `Batch::kept_arrays` instead.
  bool keep_arrays = false;
  /// A bad row is set aside, where it would otherwise be an error.
  bool reject_bad_rows = false;
  /// The file is one batch.
  bool whole = false;

  int64_t max_row_bytes = int64_t{64} << 20;
  /// What may be held at once after decompression: a whole file, or all of an .npz file's arrays.
  int64_t max_batch_bytes = (int64_t{2} << 30) - 1;

  Note note = [](const std::string&) {};
  /// If there is one, its threads share the decoding of a Parquet file's columns.
  std::shared_ptr<ThreadPool> pool = nullptr;
};

/// Opens a file in any of the formats, or a folder of Parquet files. The extension decides the
/// format, or else the first bytes do.
std::unique_ptr<RowReader> OpenRows(const std::string& path, const ReadOptions& options);

// The formats.
std::unique_ptr<RowReader> OpenCsv(ByteStream stream, const ReadOptions& options);
std::unique_ptr<RowReader> OpenJsonRows(ByteStream stream, const ReadOptions& options);
std::unique_ptr<RowReader> OpenTfRecord(ByteStream stream, const ReadOptions& options);
/// {"inputs": ...}, whose tensors are taken just as they are.
std::unique_ptr<RowReader> OpenRequest(std::string_view text, const ReadOptions& options);
/// {"instances": [...]}, the body of a request to TensorFlow Serving. Null if it is another object.
std::unique_ptr<RowReader> OpenInstances(std::string_view text, const ReadOptions& options);

/// All that is left of a file that must be read as one batch.
std::string_view PeekAll(ByteStream& stream, const ReadOptions& options);

/// A batch's text and cells stay in the second-level cache.
inline constexpr size_t kChunkBytes = 384 << 10;

/// The size of a batch's text. It is larger for a wide file, so that what each
/// column costs in a batch is spread over enough rows.
size_t ChunkBytesFor(size_t columns, size_t bytes_per_cell);

/// Takes the next batch's bytes. `last_end` gives the end of the last whole row in a text, or 0.
Chunk TakeRows(ByteStream& stream, const ReadOptions& options, size_t chunk_bytes,
               FunctionRef<size_t(std::string_view)> last_end);

/// Throws unless `text` is UTF-8.
void CheckUtf8(std::string_view text, int64_t first_line);

}  // namespace coppice
