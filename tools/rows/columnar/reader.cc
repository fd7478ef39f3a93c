#include <algorithm>
#include <utility>

#include "runtime/fail.h"
#include "runtime/table/placement.h"
#include "tools/rows/columnar/batch_maker.h"
#include "tools/rows/columnar/columnar.h"
#include "tools/rows/columnar/file.h"
#include "tools/rows/columnar/folder.h"
#include "tools/rows/row_writer.h"

namespace coppice {
namespace {

/// Reads files in turn. The first one names the columns, and the others may have them in any order.
class ColumnarReader : public RowReader {
 public:
  ColumnarReader(std::vector<FolderPart> parts, std::optional<ByteStream> first,
                 ReadOptions options)
      : parts_(std::move(parts)), options_(std::move(options)) {
    InPart([&] { Open(std::move(first)); });
    header_ = file_->header();
    stored_columns_ = header_.names.size();
    for (size_t key = 0; key < parts_[0].partition.size(); ++key) {
      const ConstantColumn& column = parts_[0].partition[key];
      // Some writers store the column as well, and then it has its own type.
      if (std::ranges::count(header_.names, column.name) > 0) continue;
      keys_.push_back(key);
      header_.names.push_back(column.name);
      header_.types.push_back(column.is_integer ? DType::kInt64 : DType::kString);
    }
  }

  Header ReadHeader(const std::vector<std::string>& /*expected*/) override { return header_; }

  void Start(std::vector<InputColumn> columns) override {
    Header header = header_;
    MarkRowLabels(header, options_.row_labels);
    // A partition's column has no position among the others.
    for (size_t place = stored_columns_; place < header.names.size(); ++place)
      header.row_labels.push_back(place);
    maker_.emplace(std::move(header), std::move(columns), options_);
    InPart([&] { StartFile(); });
  }

  Loader Next() override {
    std::vector<PlacedRecords> sources;
    std::optional<PlacedRecords> empty;
    while (std::optional<PlacedRecords> source = Pull()) {
      if (source->rows() == 0) {
        empty = std::move(source);
        continue;
      }
      sources.push_back(*std::move(source));
      if (!options_.whole) break;
      // A run of nulls or of one value takes no room until it is a tensor.
      if (rows_ > options_.max_batch_bytes / 4 / std::max<int64_t>(std::ssize(maker_->wanted()), 1))
        FailLimit("a file that is read as one batch", "max_batch_bytes", options_.max_batch_bytes);
    }
    if (rows_ == 0 && empty) sources.push_back(*std::move(empty));
    if (sources.empty()) return nullptr;
    return [this, sources = std::move(sources)] { return maker_->Make(sources); };
  }

  double progress() const override {
    const double of_file = file_->progress();
    return of_file < 0
               ? -1
               : (static_cast<double>(part_) + of_file) / static_cast<double>(parts_.size());
  }

 private:
  void InPart(FunctionRef<void()> work) const {
    parts_[part_].name.empty() ? work() : At(Printable(parts_[part_].name), work);
  }

  void Open(std::optional<ByteStream> bytes = std::nullopt) {
    const std::string& path = parts_[part_].path;
    file_.emplace(bytes ? *std::move(bytes) : ByteStream(path, ""), path, options_);
  }

  int FindStored(size_t place) const {
    const std::vector<std::string>& names = file_->header().names;
    const std::string& name = header_.names[place];
    if (place < names.size() && names[place] == name) return static_cast<int>(place);
    const auto count = std::ranges::count(names, name);
    Require(count == 1 && std::ranges::count(header_.names, name) == 1,
            "there is {} column {}, unlike in {}", count == 0 ? "no" : "more than one", Quote(name),
            Printable(parts_[0].name));
    return static_cast<int>(std::ranges::find(names, name) - names.begin());
  }

  void StartFile() {
    std::vector<int> columns;
    std::vector<ConstantColumn> constants;
    for (const size_t place : maker_->wanted()) {
      if (place < stored_columns_) {
        columns.push_back(FindStored(place));
      } else {
        constants.push_back(parts_[part_].partition[keys_[place - stored_columns_]]);
      }
    }
    file_->Start(columns, constants);
  }

  std::optional<PlacedRecords> Pull() {
    while (!has_ended_) {
      const int64_t rows_before_in_part = file_->rows_read();
      std::optional<SharedRecords> records;
      InPart([&] { records = file_->Next(); });
      if (records) {
        return PlacedRecords{*records, Printable(parts_[part_].name), rows_before_in_part,
                             std::exchange(rows_, rows_ + records->array->length)};
      }
      has_ended_ = part_ + 1 == parts_.size();
      if (has_ended_) break;
      ++part_;
      InPart([&] {
        Open();
        StartFile();
      });
    }
    return std::nullopt;
  }

  std::vector<FolderPart> parts_;
  ReadOptions options_;
  /// The first file's columns, and then a column for each of the partition's `keys_`.
  Header header_;
  size_t stored_columns_ = 0;
  std::vector<size_t> keys_;
  std::optional<BatchMaker> maker_;
  size_t part_ = 0;
  std::optional<ColumnarFile> file_;
  int64_t rows_ = 0;
  bool has_ended_ = false;
};

}  // namespace

std::unique_ptr<RowReader> OpenColumnar(ByteStream bytes, const ReadOptions& options,
                                        const std::string& path) {
  return std::make_unique<ColumnarReader>(std::vector<FolderPart>{{path}}, std::move(bytes),
                                          options);
}

std::unique_ptr<RowReader> OpenColumnarFolder(const std::string& folder,
                                              const ReadOptions& options) {
  return std::make_unique<ColumnarReader>(ListParts(folder, options.note), std::nullopt, options);
}

}  // namespace coppice
