#include "tools/rows/columnar/file.h"

#include <cerrno>
#include <utility>

#include "runtime/fail.h"
#include "runtime/parallel/parallel.h"
#include "runtime/table/arrow/read_table.h"
#include "runtime/table/arrow/releasing.h"
#include "runtime/values/text.h"
#include "tools/rows/columnar/columnar.h"
#include "tools/rows/columnar/load_module.h"
#include "tools/rows/row_writer.h"

namespace coppice {
namespace {

constexpr size_t kMarkBytes = 8;

ArrowFormat RequireColumnar(std::string_view start) {
  if (const std::optional<ArrowFormat> format = ColumnarFormatOf(start)) return *format;
  Require(!start.empty(), "the file is empty");
  if (start.starts_with("PARE"))
    Fail(ErrorCode::kUnsupported, "an encrypted Parquet file cannot be read");
  if (start.starts_with("FEA1"))
    Fail(ErrorCode::kUnsupported, "Feather's version 1 cannot be read: save it as version 2");
  // A file whose data is encrypted, or whose first page is damaged, is left for Arrow to judge.
  if (start.starts_with("PAR1")) return ArrowFormat::kParquet;
  Fail("this is not Parquet or Arrow data: it starts with {}", Quote(start.substr(0, kMarkBytes)));
}

/// False for a gzipped file.
bool IsStoredAsItIs(const std::string& path, std::string_view start) {
  std::string stored(kMarkBytes, '\0');
  stored.resize(RawFile(path).Read(stored.data(), stored.size()));
  return start.starts_with(stored);
}

}  // namespace

ColumnarFile::ColumnarFile(ByteStream bytes, std::string path, const ReadOptions& options)
    : path_(std::move(path)),
      version_(FileVersion::Of(path_)),
      format_(RequireColumnar(bytes.Peek(kMarkBytes))) {
  const ArrowModule& module = LoadArrowModule();
  ArrowSource source{
      .format = format_, .max_bytes = options.max_batch_bytes, .all_held = options.whole};
  source.for_each = [pool = options.pool](int count, const std::function<void(int)>& work) {
    if (pool != nullptr && pool->threads() > 1 && count > 1) return pool->RunWorkers(count, work);
    for (int i = 0; i < count; ++i) work(i);
  };
  if (format_ == ArrowFormat::kIpcStream) {
    source.read = [&stream = source_->stream.emplace(std::move(bytes))](char* out, size_t size) {
      size_t filled = 0;
      while (filled < size) {
        const std::string_view ahead = stream.Peek(stream.Peek(0).empty() ? kChunkBytes : 0);
        if (ahead.empty()) break;
        filled += stream.Take(ahead.copy(out + filled, size - filled)).bytes.size();
      }
      return filled;
    };
  } else if (version_ && IsStoredAsItIs(path_, bytes.Peek(kMarkBytes))) {
    source.path = path_;
  } else {
    // The index is at the end.
    source_->whole = bytes.Take(PeekAll(bytes, options).size());
    source.bytes = source_->whole.bytes;
  }
  const auto schema = MakeReleasing<ArrowSchema>();
  Explaining([&] {
    source_->input = module.open(std::move(source));
    source_->input->ExportSchema(schema.get());
  });
  header_ = HeaderOf(*schema);
}

void ColumnarFile::Start(const std::vector<int>& columns,
                         const std::vector<ConstantColumn>& constants) {
  stream_ = MakeReleasing<ArrowArrayStream>(source_);
  schema_ = MakeReleasing<ArrowSchema>();
  Explaining([&] {
    source_->input->ExportRows(columns, constants, stream_.get());
    ThrowIfFailed(stream_->get_schema(stream_.get(), schema_.get()));
  });
}

std::optional<SharedRecords> ColumnarFile::Next() {
  const auto array = MakeReleasing<ArrowArray>(source_);
  Explaining([&] { ThrowIfFailed(stream_->get_next(stream_.get(), array.get())); });
  if (array->release == nullptr) {
    RequireUnchanged();
    source_->stream.reset();
    return std::nullopt;
  }
  rows_read_ += array->length;
  return SharedRecords{schema_, array};
}

double ColumnarFile::progress() const {
  return source_->stream ? source_->stream->progress() : source_->input->progress();
}

void ColumnarFile::Explaining(FunctionRef<void()> work) const {
  const char* const kind = format_ == ArrowFormat::kParquet ? "Parquet" : "Arrow";
  try {
    work();
  } catch (const std::exception& failure) {
    RequireUnchanged();
    const auto* const error = dynamic_cast<const Error*>(&failure);
    const ErrorCode code = error != nullptr ? error->code() : ErrorCode::kInvalid;
    const std::string_view words = failure.what();
    Fail(code, "the {} data {}{}: {}", kind,
         code == ErrorCode::kInvalid ? "is damaged or cut short" : "cannot be read",
         rows_read_ > 0 ? fmt::format(" after row {}", rows_read_) : "",
         Printable(TrimSpace(words.substr(0, words.find('\n')))));
  }
}

void ColumnarFile::RequireUnchanged() const {
  if (FileVersion::Of(path_) != version_)
    Fail(ErrorCode::kFile, "the file changed while it was being read");
}

void ColumnarFile::ThrowIfFailed(int status) const {
  if (status == 0) return;
  // The stream puts a name for the status in front.
  const std::string_view words = stream_->get_last_error(stream_.get());
  Fail(status == ENOMEM   ? ErrorCode::kLimit
       : status == ENOSYS ? ErrorCode::kUnsupported
                          : ErrorCode::kInvalid,
       "{}", TrimSpace(words.substr(words.find(':') + 1)));
}

}  // namespace coppice
