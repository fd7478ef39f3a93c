#include "tools/rows/rows.h"

#include <algorithm>
#include <filesystem>

#include "runtime/fail.h"
#include "runtime/table/typed_table.h"
#include "runtime/values/text.h"
#include "tools/rows/columnar/columnar.h"
#include "tools/rows/npz.h"
#include "tools/rows/record_header.h"
#include "tools/text/encodings.h"

namespace coppice {
namespace {

/// Whether a text starts with these tokens, however they are spaced.
bool StartsWith(std::string_view text, std::initializer_list<std::string_view> tokens) {
  for (const std::string_view token : tokens) {
    text = TrimSpace(text);
    if (!text.starts_with(token)) return false;
    text.remove_prefix(token.size());
  }
  return true;
}

/// JSON Lines may start with the same keys, but then another object follows the first.
bool MayBeInstances(ByteStream& stream) {
  const std::string_view start = stream.Peek(0);
  if (!StartsWith(start, {"{", R"("instances")", ":", "["}) &&
      !StartsWith(start, {"{", R"("signature_name")"}) &&
      !StartsWith(start, {"{", R"("parameters")"}))
    return false;
  const std::string_view text = stream.Peek(kChunkBytes);
  const size_t second = text.find("\n{");
  return second == std::string_view::npos || !TrimSpace(text.substr(0, second)).ends_with('}');
}

/// These would otherwise be taken for text in some other encoding.
void RefuseOtherFormats(std::string_view start) {
  const auto refuse = [&](std::initializer_list<std::string_view> marks, std::string_view advice) {
    for (const std::string_view mark : marks) {
      if (start.starts_with(mark)) Fail(ErrorCode::kUnsupported, "{}", advice);
    }
  };
  refuse({"PK\3\4", "\xD0\xCF\x11\xE0"},
         "spreadsheets and archives cannot be read: save the table as CSV");
  refuse({"\x28\xB5\x2F\xFD", "\3757zXZ", "BZh91AY&SY"},
         "only gzip is decompressed: pipe the file through its own tool into --input -");
  refuse({"\x93NUMPY"}, "an .npy file does not name its array: save it with numpy.savez");
}

}  // namespace

std::unique_ptr<RowReader> OpenRows(const std::string& path, const ReadOptions& options) {
  if (std::error_code ignored; path != "-" && std::filesystem::is_directory(path, ignored))
    return OpenColumnarFolder(path, options);
  std::filesystem::path name = Lowercase(path);
  if (name.extension() == ".gz") name = name.stem();
  const std::string extension = name.extension();
  ByteStream stream(path, options.encoding);
  constexpr size_t kSniffed = 4096;
  const std::string_view start = stream.Peek(kSniffed);
  if (ColumnarFormatNamed(extension) || ColumnarFormatOf(start))
    return OpenColumnar(std::move(stream), options, path == "-" ? "" : path);
  if (extension == ".npz" ||
      (start.starts_with("PK\3\4") && start.find(".npy") != std::string_view::npos)) {
    TypedTable arrays =
        TableOf(ReadNpz(PeekAll(stream, options), options.max_batch_bytes, options.note));
    arrays.note = options.note;
    return OpenTable(std::move(arrays), options.keep);
  }
  if (extension.starts_with(".tfrec") || StartsWithRecord(start))
    return OpenTfRecord(std::move(stream), options);
  RefuseOtherFormats(start);

  stream.Take(start.size() - WithoutByteOrderMark(start).size());
  const std::string_view text = TrimSpace(stream.Peek(kSniffed));
  if (extension == ".csv" || extension == ".tsv") return OpenCsv(std::move(stream), options);
  const bool is_json =
      extension.starts_with(".json") || text.starts_with('{') || text.starts_with('[');
  // The only object that a row has for a value is base64.
  if (StartsWith(text, {"{", R"("inputs")", ":", "{"}) &&
      !StartsWith(text, {"{", R"("inputs")", ":", "{", R"("b64")"}))
    return OpenRequest(PeekAll(stream, options), options);
  if (MayBeInstances(stream)) {
    if (auto reader = OpenInstances(PeekAll(stream, options), options)) return reader;
  }
  return (is_json ? OpenJsonRows : OpenCsv)(std::move(stream), options);
}

std::string_view PeekAll(ByteStream& stream, const ReadOptions& options) {
  for (size_t size = kChunkBytes; !stream.exhausted();) {
    if (std::ssize(stream.Peek(size)) > options.max_batch_bytes) {
      FailLimit("a file that is read as one batch", "max_batch_bytes", options.max_batch_bytes);
    }
    size = std::min<size_t>(4 * size, options.max_batch_bytes + 1);
  }
  return stream.Peek(0);
}

size_t ChunkBytesFor(size_t columns, size_t bytes_per_cell) {
  constexpr size_t kLeastRows = 256;
  // The cells' bounds take four times as much, and must still come from the heap, not fresh pages.
  constexpr size_t kMostBytes = 7 << 20;
  return std::clamp(kLeastRows * columns * bytes_per_cell, kChunkBytes, kMostBytes);
}

Chunk TakeRows(ByteStream& stream, const ReadOptions& options, size_t chunk_bytes,
               FunctionRef<size_t(std::string_view)> last_end) {
  if (options.whole) return stream.Take(PeekAll(stream, options).size());
  for (size_t size = chunk_bytes;; size *= 2) {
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

}  // namespace coppice
