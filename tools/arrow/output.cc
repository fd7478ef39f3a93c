#include <arrow/array/array_dict.h>
#include <arrow/array/concatenate.h>
#include <arrow/buffer.h>
#include <arrow/c/bridge.h>
#include <arrow/compute/cast.h>
#include <arrow/io/interfaces.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>
#include <parquet/arrow/writer.h>

#include <utility>

#include "tools/arrow/parts.h"

namespace coppice::arrow_module {
namespace {

using Records = std::shared_ptr<arrow::RecordBatch>;

/// A second handle on one of Arrow's C structures, for an importer to take over.
template <typename T>
T Lend(const std::shared_ptr<const T>& shared) {
  T lent = *shared;
  lent.private_data = new std::shared_ptr<const T>(shared);
  lent.release = [](T* self) {
    delete static_cast<std::shared_ptr<const T>*>(self->private_data);
    self->release = nullptr;
  };
  return lent;
}

Records Import(const SharedRecords& records) {
  ArrowSchema schema = Lend(records.schema);
  ArrowArray array = Lend(records.array);
  return Checked(arrow::ImportRecordBatch(&array, &schema));
}

/// The files of a folder may differ in a column's width or encoding. A cast that would lose
/// something fails.
std::shared_ptr<arrow::Array> AsTypeOf(const arrow::Field& field,
                                       const std::shared_ptr<arrow::Array>& column) {
  if (column->type()->Equals(field.type())) return column;
  const auto cast = arrow::compute::Cast(*column, field.type());
  if (!cast.ok())
    Check(arrow::Status::Invalid("the column '", field.name(), "' changes from ", *field.type(),
                                 " to ", *column->type(), ": ", cast.status().message()));
  return *cast;
}

/// One column of several batches, with only those of their rows.
std::shared_ptr<arrow::Array> Gather(const std::vector<Records>& batches, int place,
                                     const std::vector<int64_t>& rows) {
  arrow::ArrayVector runs;
  auto row = rows.begin();
  int64_t start = 0;
  for (const Records& batch : batches) {
    const auto column = AsTypeOf(*batches[0]->schema()->field(place), batch->column(place));
    const int64_t end = start + batch->num_rows();
    while (row != rows.end() && *row < end) {
      const int64_t first = *row;
      int64_t count = 0;
      for (; row != rows.end() && *row == first + count && *row < end; ++row) ++count;
      runs.push_back(column->Slice(first - start, count));
    }
    start = end;
  }
  if (runs.empty()) return batches[0]->column(place)->Slice(0, 0);
  return runs.size() == 1 ? runs[0]
                          : Checked(arrow::Concatenate(runs, arrow::system_memory_pool()));
}

/// An IPC file's dictionary may grow from batch to batch, but not be replaced.
std::shared_ptr<arrow::Array> ExtendDictionary(std::shared_ptr<arrow::Array>& known,
                                               const std::shared_ptr<arrow::Array>& column) {
  const auto& coded = static_cast<const arrow::DictionaryArray&>(*column);
  if (known == nullptr) known = coded.dictionary();
  if (known->Equals(coded.dictionary())) return column;
  const auto unifier = Checked(arrow::DictionaryUnifier::Make(known->type()));
  std::shared_ptr<arrow::Buffer> new_codes;
  Check(unifier->Unify(*known));
  Check(unifier->Unify(*coded.dictionary(), &new_codes));
  Check(unifier->GetResultWithIndexType(coded.dict_type()->index_type(), &known));
  return Checked(coded.Transpose(coded.type(), known, new_codes->data_as<int32_t>()));
}

/// Arrow cannot write a dictionary of views, which is how Polars holds categories.
std::shared_ptr<arrow::DataType> TypeForParquet(const std::shared_ptr<arrow::DataType>& type) {
  const auto* const coded = dynamic_cast<const arrow::DictionaryType*>(type.get());
  if (coded == nullptr || coded->value_type()->id() != arrow::Type::STRING_VIEW) return type;
  return arrow::dictionary(coded->index_type(), arrow::utf8(), coded->ordered());
}

class PendingBytes : public arrow::io::OutputStream {
 public:
  std::string Take() { return std::exchange(bytes_, {}); }

  using OutputStream::Write;
  arrow::Status Write(const void* data, int64_t size) override {
    bytes_.append(static_cast<const char*>(data), size);
    position_ += size;
    return {};
  }
  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return {}; }
  bool closed() const override { return false; }

 private:
  std::string bytes_;
  int64_t position_ = 0;
};

class Output : public ArrowOutput {
 public:
  explicit Output(ArrowFormat format) : format_(format) {}

  std::string Write(const KeptArrays& kept, std::span<const std::string> kept_names,
                    const SharedRecords& results) override {
    std::vector<Records> sources;
    sources.reserve(kept.batches.size());
    for (const SharedRecords& batch : kept.batches) sources.push_back(Import(batch));
    Records batch = Import(results);
    for (size_t i = 0; i < kept.places.size(); ++i) {
      const auto field = sources[0]->schema()->field(kept.places[i]);
      batch = Checked(batch->AddColumn(i, field->WithName(kept_names[i])->WithNullable(true),
                                       Gather(sources, kept.places[i], kept.rows)));
    }
    // A batch with no rows may not know how wide the outputs are, so the schema waits for rows.
    if (!is_open()) schema_ = batch->schema();
    if (batch->num_rows() == 0) return "";
    if (!is_open()) Open();
    batch = Conform(*batch);
    parquet_ != nullptr ? WriteParquet(*batch) : Check(ipc_->WriteRecordBatch(*batch));
    return bytes_->Take();
  }

  std::string Finish() override {
    if (!is_open()) Open();
    Check(parquet_ != nullptr ? parquet_->Close() : ipc_->Close());
    return bytes_->Take();
  }

 private:
  bool is_open() const { return parquet_ != nullptr || ipc_ != nullptr; }

  void Open() {
    dictionaries_.resize(schema_->num_fields());
    if (format_ == ArrowFormat::kParquet) return OpenParquet();
    arrow::ipc::IpcWriteOptions options;
    options.memory_pool = arrow::system_memory_pool();
    options.emit_dictionary_deltas = format_ == ArrowFormat::kIpcFile;
    ipc_ = Checked(format_ == ArrowFormat::kIpcFile
                       ? arrow::ipc::MakeFileWriter(bytes_, schema_, options)
                       : arrow::ipc::MakeStreamWriter(bytes_, schema_, options));
  }

  void OpenParquet() {
    arrow::FieldVector fields = schema_->fields();
    for (auto& field : fields) field = field->WithType(TypeForParquet(field->type()));
    schema_ = arrow::schema(fields);
    parquet::WriterProperties::Builder pages;
    pages.memory_pool(arrow::system_memory_pool());
    pages.compression(arrow::Compression::SNAPPY)->enable_page_checksum();
    // Scores seldom repeat, and looking each one up would be most of the time.
    pages.disable_dictionary();
    for (const auto& field : fields) {
      if (!arrow::is_floating(field->type()->id())) pages.enable_dictionary(field->name());
    }
    parquet_ = Checked(parquet::arrow::FileWriter::Open(
        *schema_, arrow::system_memory_pool(), bytes_, pages.build(),
        parquet::ArrowWriterProperties::Builder().store_schema()->build()));
  }

  Records Conform(const arrow::RecordBatch& batch) {
    arrow::ArrayVector columns = batch.columns();
    for (int i = 0; i < batch.num_columns(); ++i) {
      columns[i] = AsTypeOf(*schema_->field(i), columns[i]);
      if (format_ == ArrowFormat::kIpcFile && columns[i]->type_id() == arrow::Type::DICTIONARY)
        columns[i] = ExtendDictionary(dictionaries_[i], columns[i]);
    }
    return arrow::RecordBatch::Make(schema_, batch.num_rows(), std::move(columns));
  }

  /// Notes the batch's dictionaries, and says whether any is not the last batch's.
  bool ChangeDictionaries(const arrow::RecordBatch& batch) {
    bool has_changed = false;
    for (int i = 0; i < batch.num_columns(); ++i) {
      if (batch.column(i)->type_id() != arrow::Type::DICTIONARY) continue;
      const auto words = static_cast<const arrow::DictionaryArray&>(*batch.column(i)).dictionary();
      const auto last = std::exchange(dictionaries_[i], words);
      has_changed = has_changed || (last != nullptr && !last->Equals(words));
    }
    return has_changed;
  }

  /// A row group is held until it is full. It has one dictionary for a column: with a second, the
  /// rest would be plain pages, which Polars cannot read as categories.
  void WriteParquet(const arrow::RecordBatch& batch) {
    constexpr int64_t kGroupRows = 128 << 10;
    constexpr int64_t kGroupBytes = 32 << 20;
    if (ChangeDictionaries(batch) || group_rows_ >= kGroupRows || group_bytes_ >= kGroupBytes) {
      Check(parquet_->NewBufferedRowGroup());
      group_rows_ = group_bytes_ = 0;
    }
    Check(parquet_->WriteRecordBatch(batch));
    group_rows_ += batch.num_rows();
    // A few types cannot be measured, and the count of rows then ends the group.
    group_bytes_ += arrow::util::ReferencedBufferSize(batch).ValueOr(0);
  }

  ArrowFormat format_;
  std::shared_ptr<PendingBytes> bytes_ = std::make_shared<PendingBytes>();
  std::shared_ptr<arrow::Schema> schema_;
  std::shared_ptr<arrow::ipc::RecordBatchWriter> ipc_;
  arrow::ArrayVector dictionaries_;
  std::unique_ptr<parquet::arrow::FileWriter> parquet_;
  int64_t group_rows_ = 0;
  int64_t group_bytes_ = 0;
};

}  // namespace

std::unique_ptr<ArrowOutput> CreateOutput(ArrowFormat format) {
  return std::make_unique<Output>(format);
}

}  // namespace coppice::arrow_module
