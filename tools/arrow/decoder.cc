#include "tools/arrow/decoder.h"

#include <arrow/array/array_base.h>
#include <arrow/array/concatenate.h>
#include <arrow/buffer.h>
#include <arrow/io/file.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/memory_pool.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>

#include <algorithm>
#include <bit>
#include <exception>
#include <utility>

#include "tools/arrow/parts.h"

namespace coppice::arrow_module {
namespace {

/// Enough rows to spread what each column costs in a batch, unless they are very long.
int64_t RowsOfBatch(int64_t columns, int64_t bytes_per_row = 0) {
  constexpr int64_t kCells = 128 << 10;
  constexpr int64_t kMostBytes = 16 << 20;
  const int64_t rows = std::clamp<int64_t>(kCells / std::max<int64_t>(columns, 1), 1024, 16384);
  // A power of two leaves no kernel a part of a block.
  return std::bit_floor<uint64_t>(
      std::clamp<int64_t>(kMostBytes / std::max<int64_t>(bytes_per_row, 1), 1, rows));
}

class ParquetDecoder : public Decoder {
 public:
  ParquetDecoder(std::shared_ptr<arrow::io::RandomAccessFile> file, ArrowSource source,
                 arrow::MemoryPool* pool)
      : for_each_(std::move(source.for_each)), pool_(pool) {
    // A column is then held a page at a time, however large its row group is.
    parquet::ReaderProperties pages(pool);
    pages.enable_buffered_stream();
    pages.set_page_checksum_verification(true);
    parquet::ArrowReaderProperties arrays(/*use_threads=*/false);
    arrays.set_pre_buffer(false);
    // Or a UUID would be kept as mere bytes.
    arrays.set_arrow_extensions_enabled(true);
    // Spark's timestamps reach years that nanoseconds do not.
    arrays.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
    parquet::arrow::FileReaderBuilder builder;
    Check(builder.Open(std::move(file), pages));
    file_ = Checked(builder.memory_pool(pool)->properties(arrays)->Build());
    Check(file_->GetSchema(&schema_));
    metadata_ = file_->parquet_reader()->metadata();
  }

  std::shared_ptr<arrow::Schema> schema() const override { return schema_; }

  void Start(const std::vector<int>& columns) override {
    arrow::FieldVector fields;
    for (const int column : columns) {
      AddLeaves(file_->manifest().schema_fields.at(column), columns_.emplace_back().leaves);
      fields.push_back(schema_->field(column));
    }
    chosen_ = arrow::schema(std::move(fields));
  }

  /// The columns are decoded side by side: where their pages start together, as a row group's do,
  /// one batch has the work of many, and the other threads would wait for it.
  std::shared_ptr<arrow::RecordBatch> Next() override {
    while (rows_read_ == group_end_) {
      if (next_group_ == metadata_->num_row_groups()) return nullptr;
      OpenGroup(next_group_++);
    }
    const int64_t rows = std::min(batch_rows_, group_end_ - rows_read_);
    arrow::ArrayVector arrays(columns_.size());
    std::vector<std::exception_ptr> failures(columns_.size());
    for_each_(static_cast<int>(columns_.size()), [&](int i) {
      try {
        arrays[i] = Take(*columns_[i].reader, rows);
      } catch (...) {
        failures[i] = std::current_exception();
      }
    });
    for (const std::exception_ptr& failure : failures) {
      if (failure) std::rethrow_exception(failure);
    }
    rows_read_ += rows;
    return arrow::RecordBatch::Make(chosen_, rows, std::move(arrays));
  }

  int64_t batch_rows() const override { return batch_rows_; }
  double progress() const override {
    return static_cast<double>(rows_read_) /
           static_cast<double>(std::max<int64_t>(metadata_->num_rows(), 1));
  }

 private:
  struct Column {
    std::vector<int> leaves;
    /// Of the current row group.
    std::unique_ptr<arrow::RecordBatchReader> reader;
  };

  static void AddLeaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
    if (field.is_leaf()) leaves.push_back(field.column_index);
    for (const parquet::arrow::SchemaField& child : field.children) AddLeaves(child, leaves);
  }

  void OpenGroup(int index) {
    const auto group = metadata_->RowGroup(index);
    const int64_t left = metadata_->num_rows() - group_end_;
    const bool is_last = next_group_ == metadata_->num_row_groups();
    if (group->num_rows() < 0 || group->num_rows() > left || (is_last && group->num_rows() < left))
      Check(arrow::Status::Invalid("the footer's counts of rows do not add up"));
    if (group->num_rows() == 0) return;
    group_end_ += group->num_rows();
    batch_rows_ = RowsOfBatch(group->num_columns(), group->total_byte_size() / group->num_rows());
    file_->set_batch_size(batch_rows_);
    for (Column& column : columns_)
      column.reader = Checked(file_->GetRecordBatchReader({index}, column.leaves));
  }

  /// A reader gives a batch in pieces if its dictionary changes.
  std::shared_ptr<arrow::Array> Take(arrow::RecordBatchReader& reader, int64_t rows) const {
    arrow::ArrayVector pieces;
    for (int64_t taken = 0; taken < rows; taken += pieces.back()->length()) {
      const auto batch = Checked(reader.Next());
      if (batch == nullptr || batch->num_columns() != 1)
        Check(arrow::Status::Invalid("a column has fewer rows than the footer counts"));
      pieces.push_back(batch->column(0));
    }
    return pieces.size() == 1 ? pieces[0] : Checked(arrow::Concatenate(pieces, pool_));
  }

  decltype(ArrowSource::for_each) for_each_;
  arrow::MemoryPool* pool_;
  std::unique_ptr<parquet::arrow::FileReader> file_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  std::shared_ptr<arrow::Schema> schema_;
  std::shared_ptr<arrow::Schema> chosen_;
  std::vector<Column> columns_;
  int next_group_ = 0;
  int64_t batch_rows_ = 1;
  int64_t rows_read_ = 0;
  int64_t group_end_ = 0;
};

arrow::ipc::IpcReadOptions IpcOptions(arrow::MemoryPool* pool, std::vector<int> columns = {}) {
  arrow::ipc::IpcReadOptions options;
  options.memory_pool = pool;
  options.use_threads = false;
  options.included_fields = std::move(columns);
  return options;
}

class IpcFileDecoder : public Decoder {
 public:
  IpcFileDecoder(std::shared_ptr<arrow::io::RandomAccessFile> file, arrow::MemoryPool* pool)
      : file_(std::move(file)), pool_(pool), reader_(Open({})), schema_(reader_->schema()) {}

  std::shared_ptr<arrow::Schema> schema() const override { return schema_; }

  void Start(const std::vector<int>& columns) override {
    reader_ = Open(columns);
    wants_none_ = columns.empty();
  }

  std::shared_ptr<arrow::RecordBatch> Next() override {
    if (next_ == reader_->num_record_batches()) return nullptr;
    const auto batch = Checked(reader_->ReadRecordBatch(next_++));
    return wants_none_ ? Checked(batch->SelectColumns({})) : batch;
  }

  int64_t batch_rows() const override { return RowsOfBatch(schema_->num_fields()); }
  double progress() const override {
    return static_cast<double>(next_) / std::max(reader_->num_record_batches(), 1);
  }

 private:
  /// No `columns` means all of them.
  std::shared_ptr<arrow::ipc::RecordBatchFileReader> Open(std::vector<int> columns) const {
    return Checked(
        arrow::ipc::RecordBatchFileReader::Open(file_, IpcOptions(pool_, std::move(columns))));
  }

  std::shared_ptr<arrow::io::RandomAccessFile> file_;
  arrow::MemoryPool* pool_;
  std::shared_ptr<arrow::ipc::RecordBatchFileReader> reader_;
  std::shared_ptr<arrow::Schema> schema_;
  bool wants_none_ = false;
  int next_ = 0;
};

class PulledBytes : public arrow::io::InputStream {
 public:
  PulledBytes(ArrowSource source, arrow::MemoryPool* pool)
      : read_(std::move(source.read)), pool_(pool) {}

  arrow::Result<int64_t> Read(int64_t size, void* out) override {
    const auto count = static_cast<int64_t>(read_(static_cast<char*>(out), size));
    position_ += count;
    return count;
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t size) override {
    ARROW_ASSIGN_OR_RAISE(const std::shared_ptr buffer, arrow::AllocateBuffer(size, pool_));
    return arrow::SliceBuffer(buffer, 0, *Read(size, buffer->mutable_data()));
  }
  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return {}; }
  bool closed() const override { return false; }

 private:
  std::function<size_t(char*, size_t)> read_;
  arrow::MemoryPool* pool_;
  int64_t position_ = 0;
};

class IpcStreamDecoder : public Decoder {
 public:
  IpcStreamDecoder(ArrowSource source, arrow::MemoryPool* pool)
      : bytes_(std::move(source), pool),
        reader_(Checked(arrow::ipc::RecordBatchStreamReader::Open(&bytes_, IpcOptions(pool)))) {}

  std::shared_ptr<arrow::Schema> schema() const override { return reader_->schema(); }
  void Start(const std::vector<int>& columns) override { columns_ = columns; }

  std::shared_ptr<arrow::RecordBatch> Next() override {
    if (const auto batch = Checked(reader_->Next())) return Checked(batch->SelectColumns(columns_));
    if (char more = 0; Checked(bytes_.Read(1, &more)) > 0)
      Check(arrow::Status::Invalid("bytes follow the end of the stream, and may have been rows"));
    return nullptr;
  }

  int64_t batch_rows() const override { return RowsOfBatch(schema()->num_fields()); }
  double progress() const override { return 0; }

 private:
  PulledBytes bytes_;
  std::shared_ptr<arrow::ipc::RecordBatchStreamReader> reader_;
  std::vector<int> columns_;
};

}  // namespace

std::unique_ptr<Decoder> OpenDecoder(ArrowSource source, arrow::MemoryPool* pool) {
  if (source.format == ArrowFormat::kIpcStream)
    return std::make_unique<IpcStreamDecoder>(std::move(source), pool);
  std::shared_ptr<arrow::io::RandomAccessFile> file;
  if (source.path.empty()) {
    file = std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(source.bytes));
  } else {
    // Arrow reads an IPC file's footer on a thread of its own, which may let go of it after `pool`
    // has gone. What is read is no larger than the file, so it needs no bound.
    file = Checked(arrow::io::ReadableFile::Open(source.path, arrow::system_memory_pool()));
  }
  if (source.format == ArrowFormat::kParquet)
    return std::make_unique<ParquetDecoder>(file, std::move(source), pool);
  return std::make_unique<IpcFileDecoder>(file, pool);
}

}  // namespace coppice::arrow_module
