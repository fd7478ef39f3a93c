#include <cstring>

#include "runtime/fail.h"
#include "runtime/table/batches.h"
#include "tools/rows/example_text.h"
#include "tools/rows/record_header.h"
#include "tools/rows/rows.h"
#include "tools/text/encodings.h"

namespace coppice {
namespace {

// A record is its length, the checksum of that, its bytes, and their checksum.
constexpr size_t kFraming = kRecordHeaderBytes + sizeof(uint32_t);

template <typename T>
T ReadAt(std::string_view bytes, size_t offset) {
  T value = 0;
  std::memcpy(&value, bytes.data() + offset, sizeof(value));
  return value;
}

/// Adds the whole records at the start of `bytes`, and returns where they end.
size_t FindRecords(std::string_view bytes, int64_t first, std::vector<std::string_view>& records) {
  size_t end = 0;
  while (bytes.size() - end >= kFraming) {
    Require(StartsWithRecord(bytes.substr(end)),
            "record {} is damaged, or this is not a TFRecord file", first + records.size());
    const auto size = ReadAt<uint64_t>(bytes, end);
    if (size > bytes.size() - end - kFraming) break;
    records.push_back(bytes.substr(end + kRecordHeaderBytes, size));
    end += kFraming + size;
  }
  return end;
}

std::vector<RejectedRow> NumberRecords(int64_t first, std::span<const std::string_view> records) {
  std::vector<RejectedRow> rows;
  for (const std::string_view record : records) rows.push_back({first++, "", EncodeBase64(record)});
  return rows;
}

/// A feature that none of the first records has is likely to be misspelt.
Tensor KeepFeature(const std::string& key, int64_t first,
                   const std::vector<std::string_view>& records) {
  std::vector<std::string> texts;
  bool is_known = first > 1 || records.empty();
  for (const std::string_view record : records) {
    try {
      const std::optional<std::string> text = FeatureAsText(record, key);
      is_known = is_known || text.has_value();
      texts.push_back(text.value_or(""));
    } catch (...) {
      RethrowAt(fmt::format("record {}", first + std::ssize(texts)));
    }
  }
  Require(is_known, "the first records have no feature {}", Quote(key));
  return Tensor::Of(texts);
}

class TfRecordReader : public RowReader {
 public:
  TfRecordReader(ByteStream stream, const ReadOptions& options)
      : stream_(std::move(stream)), options_(options) {}

  Header ReadHeader(const std::vector<std::string>& /*expected*/) override {
    return {.names = {""}, .types = {DType::kString}, .is_lone_value = true};
  }

  void Start(std::vector<InputColumn> columns) override {
    Require(columns.size() == 1 && columns[0].type.dtype == DType::kString &&
                columns[0].type.layout == Layout::kDense,
            "records go to a signature whose only input is a string, but this one takes {}",
            QuoteNames(columns));
    column_ = columns[0];
  }

  Loader Next() override {
    const int64_t first = next_record_;
    std::vector<std::string_view> records;
    const auto find = [&](std::string_view bytes) {
      records.clear();
      return FindRecords(bytes, first, records);
    };
    const Chunk chunk = TakeRows(stream_, options_, kChunkBytes, find);
    const bool is_whole = find(chunk.bytes) == chunk.bytes.size();
    next_record_ += std::ssize(records);
    Require(is_whole, "record {} is cut short", next_record_);
    if (std::exchange(started_, true) && records.empty()) return nullptr;
    return [this, chunk, first, records] {
      for (size_t i = 0; i < records.size(); ++i) {
        const auto checksum = ReadAt<uint32_t>(
            chunk.bytes, records[i].data() + records[i].size() - chunk.bytes.data());
        Require(MaskedCrc32c(records[i]) == checksum, "record {} is damaged", first + i);
      }
      const int64_t rows = std::ssize(records);
      Batch batch{{{column_.name, AssembleColumn(column_.type, Tensor::Of(records), rows, {})}},
                  rows};
      batch.place_of = [first](int64_t row) { return fmt::format("record {}", first + row); };
      for (const std::string& key : options_.keep)
        batch.kept.push_back(KeepFeature(key, first, records));
      if (options_.reject_bad_rows)
        batch.origins = [chunk, first, records] { return NumberRecords(first, records); };
      return batch;
    };
  }

  double progress() const override { return stream_.progress(); }

 private:
  ByteStream stream_;
  ReadOptions options_;
  InputColumn column_;
  int64_t next_record_ = 1;
  bool started_ = false;
};

}  // namespace

std::unique_ptr<RowReader> OpenTfRecord(ByteStream stream, const ReadOptions& options) {
  return std::make_unique<TfRecordReader>(std::move(stream), options);
}

}  // namespace coppice
