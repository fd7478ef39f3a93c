#include <cstring>

#include "runtime/fail.h"
#include "tools/rows/crc.h"
#include "tools/rows/rows.h"

namespace coppice {
namespace {

// A record is its length, the checksum of that, its bytes, and their checksum.
constexpr size_t kHeader = sizeof(uint64_t) + sizeof(uint32_t);
constexpr size_t kFraming = kHeader + sizeof(uint32_t);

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
    Require(MaskedCrc32c(bytes.substr(end, sizeof(uint64_t))) ==
                ReadAt<uint32_t>(bytes, end + sizeof(uint64_t)),
            "record {} is damaged, or this is not a TFRecord file", first + records.size());
    const auto size = ReadAt<uint64_t>(bytes, end);
    if (size > bytes.size() - end - kFraming) break;
    records.push_back(bytes.substr(end + kHeader, size));
    end += kFraming + size;
  }
  return end;
}

class TfRecordReader : public RowReader {
 public:
  TfRecordReader(ByteStream stream, const ReadOptions& options)
      : stream_(std::move(stream)), options_(options) {}

  bool Has(const std::string& /*name*/) override { return true; }

  std::vector<InputColumn> Describe(const std::vector<std::string>& /*expected*/) override {
    Fail(ErrorCode::kUnsupported, "a TFRecord file has no columns of its own");
  }

  void Start(std::vector<InputColumn> columns) override {
    Require(columns.size() == 1 && columns[0].type.dtype == DType::kString &&
                columns[0].type.layout == Layout::kDense,
            "records go to a signature whose only input is a string, but this one takes {}",
            QuoteNames(columns));
    Require(options_.keep.empty(), "a TFRecord file has no columns to keep");
    column_ = columns[0];
  }

  Loader Next() override {
    const int64_t first = next_record_;
    std::vector<std::string_view> records;
    const auto find = [&](std::string_view bytes) {
      records.clear();
      return FindRecords(bytes, first, records);
    };
    const Chunk chunk = TakeRows(stream_, options_, find);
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
      return Batch{{{column_.name, AssembleColumn(column_.type, Tensor::Of(records), rows, {})}},
                   rows,
                   {},
                   {}};
    };
  }

  double progress() const override { return stream_.progress(); }

 private:
  ByteStream stream_;
  const ReadOptions& options_;
  InputColumn column_;
  int64_t next_record_ = 1;
  bool started_ = false;
};

}  // namespace

std::unique_ptr<RowReader> OpenTfRecord(ByteStream stream, const ReadOptions& options) {
  return std::make_unique<TfRecordReader>(std::move(stream), options);
}

}  // namespace coppice
