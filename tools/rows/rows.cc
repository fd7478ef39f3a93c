#include "tools/rows/rows.h"

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "runtime/fail.h"
#include "runtime/values/text.h"
#include "tools/rows/crc.h"
#include "tools/rows/npz.h"
#include "tools/text/encodings.h"
#include "tools/text/request.h"

namespace coppice {
namespace {

/// A batch's text and cells stay in the second-level cache.
constexpr size_t kChunkBytes = 384 << 10;

bool IsTfRecord(std::string_view start) {
  uint32_t checksum = 0;
  if (start.size() < sizeof(uint64_t) + sizeof(checksum)) return false;
  std::memcpy(&checksum, start.data() + sizeof(uint64_t), sizeof(checksum));
  return MaskedCrc32c(start.substr(0, sizeof(uint64_t))) == checksum;
}

/// Whether the first key is "inputs" and holds an object, as no row does.
bool IsRequest(std::string_view text) {
  for (const std::string_view token : {"{", R"("inputs")", ":", "{"}) {
    text = TrimSpace(text);
    if (!text.starts_with(token)) return false;
    text.remove_prefix(token.size());
  }
  return true;
}

/// These would otherwise be taken for text in some other encoding.
void RefuseOtherFormats(std::string_view start) {
  const auto refuse = [&](std::initializer_list<std::string_view> marks, std::string_view advice) {
    for (const std::string_view mark : marks) {
      if (start.starts_with(mark)) Fail(ErrorCode::kUnsupported, "{}", advice);
    }
  };
  refuse({"PK\3\4", "\xD0\xCF\x11\xE0", "PAR1\x15"},
         "spreadsheets, archives and Parquet files cannot be read: save the table as CSV");
  refuse({"\x28\xB5\x2F\xFD", "\3757zXZ", "BZh91AY&SY"},
         "only gzip is decompressed: pipe the file through its own tool into --input -");
  refuse({"\x93NUMPY"}, "an .npy file does not name its array: save it with numpy.savez");
}

Chunk TakeAll(ByteStream& stream, const ReadOptions& options) {
  for (size_t size = kChunkBytes; !stream.exhausted();) {
    if (std::ssize(stream.Peek(size)) > options.max_batch_bytes) {
      FailLimit("a file that is read as one batch", "max_batch_bytes", options.max_batch_bytes);
    }
    size = std::min<size_t>(4 * size, options.max_batch_bytes + 1);
  }
  return stream.Take(stream.Peek(0).size());
}

}  // namespace

std::unique_ptr<RowReader> OpenRows(const std::string& path, const ReadOptions& options) {
  std::filesystem::path name = Lowercase(path);
  if (name.extension() == ".gz") name = name.stem();
  const std::string extension = name.extension();
  ByteStream stream(path, options.encoding);
  constexpr size_t kSniffed = 4096;
  const std::string_view start = stream.Peek(kSniffed);
  if (extension == ".npz" ||
      (start.starts_with("PK\3\4") && start.find(".npy") != std::string_view::npos)) {
    return OpenTensors(
        ReadNpz(TakeAll(stream, options).bytes, options.max_batch_bytes, options.note), true,
        options);
  }
  if (extension.starts_with(".tfrec") || IsTfRecord(start))
    return OpenTfRecord(std::move(stream), options);
  RefuseOtherFormats(start);

  stream.Take(start.size() - WithoutByteOrderMark(start).size());
  const std::string_view text = TrimSpace(stream.Peek(kSniffed));
  if (extension == ".csv" || extension == ".tsv") return OpenCsv(std::move(stream), options);
  if (IsRequest(text)) {
    const Chunk request = TakeAll(stream, options);
    CheckUtf8(request.bytes, 1);
    return OpenTensors(ReadRequest(request.bytes), false, options);
  }
  if (extension.starts_with(".json") || text.starts_with('{') || text.starts_with('['))
    return OpenJsonRows(std::move(stream), options);
  return OpenCsv(std::move(stream), options);
}

Chunk TakeRows(ByteStream& stream, const ReadOptions& options,
               FunctionRef<size_t(std::string_view)> last_end) {
  if (options.whole) return TakeAll(stream, options);
  for (size_t size = kChunkBytes;; size *= 2) {
    const std::string_view text = stream.Peek(size);
    if (stream.exhausted()) return stream.Take(text.size());
    if (const size_t end = last_end(text); end > 0) return stream.Take(end);
    if (std::ssize(text) > options.max_row_bytes)
      FailLimit("a row, or a quote that is never closed,", "max_row_bytes", options.max_row_bytes);
  }
}

void CheckUtf8(std::string_view text, int64_t first_line) {
  if (IsUtf8(text) && text.substr(0, 2).find('\0') == std::string_view::npos) return;
  const std::vector<std::string_view> lines = Split(text, '\n');
  const auto bad = std::ranges::find_if_not(lines, IsUtf8);
  Fail(
      "line {}: the text is not UTF-8; name its encoding, as in --encoding windows-1252 or "
      "--encoding utf-16",
      first_line + (bad == lines.end() ? 0 : bad - lines.begin()));
}

int64_t WidthOf(const ValueType& type) {
  return type.shape.rank() > 1 ? type.shape.From(1).elements() : 1;
}

Value AssembleColumn(const ValueType& type, const Tensor& flat, int64_t rows,
                     const std::vector<int64_t>& splits) {
  if (type.layout == Layout::kRagged) return Value::Ragged(flat, {Tensor::Of(splits)});
  if (type.layout == Layout::kDense) {
    Shape shape = {rows};
    // A size that the graph leaves open takes what the rows hold.
    for (int axis = 1; axis < type.shape.rank(); ++axis)
      shape.push_back(std::abs(type.shape[axis]));
    if (type.shape.rank() == 2 && rows > 0) shape = {rows, flat.size() / rows};
    if (!type.shape.has_rank() && flat.size() != rows) shape = {rows, flat.size() / rows};
    Require(type.shape.rank() != 0 || rows == 1, "a scalar input takes one row, got {}", rows);
    return flat.Reshaped(type.shape.rank() == 0 ? Shape() : shape);
  }
  std::vector<int64_t> indices;
  int64_t width = type.shape.rank() == 2 ? std::max<int64_t>(type.shape[1], 0) : 0;
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t place = 0; place < splits[row + 1] - splits[row]; ++place)
      indices.insert(indices.end(), {row, place});
    width = std::max(width, splits[row + 1] - splits[row]);
  }
  return Value::Sparse(Tensor::Of(indices, {flat.size(), 2}), flat, Tensor::Of({rows, width}));
}

}  // namespace coppice
