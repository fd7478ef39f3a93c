#include <arrow/array/util.h>
#include <arrow/c/bridge.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>

#include <algorithm>
#include <new>
#include <utility>

#include "tools/arrow/decoder.h"
#include "tools/arrow/parts.h"

namespace coppice::arrow_module {
namespace {

/// A few bytes of a file can claim, or decompress to, any number.
class BoundedPool : public arrow::ProxyMemoryPool {
 public:
  explicit BoundedPool(int64_t limit)
      : ProxyMemoryPool(arrow::system_memory_pool()), limit_(limit) {}

  /// Stops counting what has been allocated so far.
  void StartBatch() { floor_ = bytes_allocated(); }

  arrow::Status Allocate(int64_t size, int64_t alignment, uint8_t** out) override {
    ARROW_RETURN_NOT_OK(Admit(size));
    return ProxyMemoryPool::Allocate(size, alignment, out);
  }
  arrow::Status Reallocate(int64_t old_size, int64_t size, int64_t alignment,
                           uint8_t** data) override {
    ARROW_RETURN_NOT_OK(Admit(size - old_size));
    return ProxyMemoryPool::Reallocate(old_size, size, alignment, data);
  }

 private:
  arrow::Status Admit(int64_t more) const {
    if (more <= limit_ - std::max<int64_t>(bytes_allocated() - floor_, 0)) return {};
    return arrow::Status::OutOfMemory("a batch is past the limit max_batch_bytes = ", limit_);
  }

  int64_t limit_;
  int64_t floor_ = 0;
};

/// A decoder's batches, validated, cut to size and with the columns that were asked for.
class ChosenRows : public arrow::RecordBatchReader {
 public:
  ChosenRows(std::unique_ptr<Decoder>& decoder, std::function<void()> before_decoding,
             const std::vector<int>& columns, const std::vector<ConstantColumn>& constants)
      : decoder_(decoder), before_decoding_(std::move(before_decoding)) {
    std::vector<int> rising = columns;
    std::ranges::sort(rising);
    decoder->Start(rising);
    arrow::FieldVector fields;
    for (const int column : columns) {
      places_.push_back(std::ranges::lower_bound(rising, column) - rising.begin());
      fields.push_back(decoder->schema()->field(column));
    }
    for (const ConstantColumn& constant : constants) {
      const auto type = constant.is_integer ? arrow::int64() : arrow::utf8();
      fields.push_back(arrow::field(constant.name, type));
      constants_.push_back(constant.text ? Checked(arrow::Scalar::Parse(type, *constant.text))
                                         : arrow::MakeNullScalar(type));
    }
    schema_ = arrow::schema(std::move(fields));
  }

  std::shared_ptr<arrow::Schema> schema() const override { return schema_; }

  arrow::Status ReadNext(std::shared_ptr<arrow::RecordBatch>* out) override {
    try {
      *out = NextSlice();
      if (*out == nullptr && is_first_)
        *out = Checked(arrow::RecordBatch::MakeEmpty(schema_, arrow::system_memory_pool()));
      is_first_ = false;
      return {};
    } catch (const Error& error) {
      return {error.code() == ErrorCode::kLimit         ? arrow::StatusCode::OutOfMemory
              : error.code() == ErrorCode::kUnsupported ? arrow::StatusCode::NotImplemented
                                                        : arrow::StatusCode::Invalid,
              error.what()};
    } catch (const std::bad_alloc&) {
      return arrow::Status::OutOfMemory("out of memory");
    } catch (const std::exception& error) {
      return arrow::Status::Invalid(error.what());
    }
  }

 private:
  std::shared_ptr<arrow::RecordBatch> NextSlice() {
    while (decoder_ != nullptr && (decoded_ == nullptr || taken_ == decoded_->num_rows())) Decode();
    if (decoder_ == nullptr) return nullptr;
    const int64_t rows = std::min(decoder_->batch_rows(), decoded_->num_rows() - taken_);
    arrow::ArrayVector columns;
    columns.reserve(schema_->num_fields());
    for (const int place : places_) {
      const auto column = decoded_->column(place);
      columns.push_back(rows == column->length() ? column : column->Slice(taken_, rows));
    }
    for (const auto& value : constants_)
      columns.push_back(
          Checked(arrow::MakeArrayFromScalar(*value, rows, arrow::system_memory_pool())));
    taken_ += rows;
    return arrow::RecordBatch::Make(schema_, rows, std::move(columns));
  }

  void Decode() {
    decoded_ = nullptr;
    taken_ = 0;
    before_decoding_();
    decoded_ = decoder_->Next();
    if (decoded_ == nullptr) {
      // The batches of a folder's many files may all be held, but their descriptors must not be.
      decoder_ = nullptr;
      return;
    }
    if (decoded_->num_rows() < 0) Check(arrow::Status::Invalid("a batch has a negative length"));
    // Whoever is handed an array trusts its offsets.
    Check(decoded_->ValidateFull());
  }

  std::unique_ptr<Decoder>& decoder_;
  std::function<void()> before_decoding_;
  std::vector<int> places_;
  arrow::ScalarVector constants_;
  std::shared_ptr<arrow::Schema> schema_;
  std::shared_ptr<arrow::RecordBatch> decoded_;
  int64_t taken_ = 0;
  bool is_first_ = true;
};

class Input : public ArrowInput {
 public:
  explicit Input(ArrowSource source)
      : pool_(source.max_bytes),
        all_held_(source.all_held),
        decoder_(OpenDecoder(std::move(source), &pool_)),
        schema_(decoder_->schema()) {}

  void ExportSchema(ArrowSchema* out) const override { Check(arrow::ExportSchema(*schema_, out)); }

  void ExportRows(const std::vector<int>& columns, const std::vector<ConstantColumn>& constants,
                  ArrowArrayStream* out) override {
    const auto before_decoding = [this] {
      if (!all_held_) pool_.StartBatch();
    };
    Check(arrow::ExportRecordBatchReader(
        std::make_shared<ChosenRows>(decoder_, before_decoding, columns, constants), out));
  }

  double progress() const override { return decoder_ != nullptr ? decoder_->progress() : 1; }

 private:
  BoundedPool pool_;
  bool all_held_;
  /// Null after the last batch.
  std::unique_ptr<Decoder> decoder_;
  std::shared_ptr<arrow::Schema> schema_;
};

}  // namespace

std::unique_ptr<ArrowInput> OpenInput(ArrowSource source) {
  return std::make_unique<Input>(std::move(source));
}

}  // namespace coppice::arrow_module
