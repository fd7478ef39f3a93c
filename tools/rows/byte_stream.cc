#include "tools/rows/byte_stream.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "runtime/fail.h"
#include "runtime/file/files.h"
#include "runtime/values/memory.h"

namespace coppice {

ByteStream::ByteStream(const std::string& path, const std::string& encoding)
    : file_(nullptr, gzclose), converter_(nullptr, iconv_close) {
  const int descriptor = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  struct stat status = {};
  if (descriptor < 0 || fstat(descriptor, &status) != 0)
    Fail(ErrorCode::kFile, "{}", LastSystemError());
  file_.reset(gzdopen(descriptor, "rb"));
  if (file_ == nullptr) throw std::bad_alloc();
  if (S_ISREG(status.st_mode)) file_size_ = status.st_size;
  if (encoding.empty()) return;
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1)
    Fail("{} is not an encoding that iconv knows", Quote(encoding));
  converter_.reset(converter);
}

size_t ByteStream::ReadRaw(char* out, size_t size) {
  const size_t count = gzfread(out, 1, size, file_.get());
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) Fail(ErrorCode::kFile, "{}", LastSystemError());
  Require(status == Z_OK, "the gzip data is {}", status == Z_BUF_ERROR ? "cut short" : "damaged");
  return count;
}

size_t ByteStream::ReadConverted(char* out, size_t size) {
  constexpr size_t kPiece = 1 << 16;
  size_t room = size;
  while (true) {
    const size_t kept = unconverted_.size();
    unconverted_.resize(std::max(kept, kPiece));
    unconverted_.resize(kept + ReadRaw(unconverted_.data() + kept, unconverted_.size() - kept));
    char* next = unconverted_.data();
    size_t left = unconverted_.size();
    if (left == 0) return size - room;
    const bool stopped =
        iconv(converter_.get(), &next, &left, &out, &room) == static_cast<size_t>(-1);
    const bool is_full = stopped && errno == E2BIG;
    Require(is_full || left < unconverted_.size(),
            "the text is not in the encoding that --encoding names");
    unconverted_.erase(0, unconverted_.size() - left);
    if (is_full) return size - room;
  }
}

std::string_view ByteStream::Peek(size_t size) {
  const size_t kept = ahead_.bytes.size();
  if (kept >= size || exhausted_) return ahead_.bytes;
  // A character may not fit at the very end.
  constexpr size_t kSlack = 16;
  const std::shared_ptr<std::byte> buffer = AllocateShared(size + kSlack + 2 * Chunk::kPadding);
  char* start = reinterpret_cast<char*>(buffer.get()) + Chunk::kPadding;
  ahead_.bytes.copy(start, kept);
  const size_t room = size + kSlack - kept;
  const size_t filled = kept + (converter_ != nullptr ? ReadConverted(start + kept, room)
                                                      : ReadRaw(start + kept, room));
  std::memset(start - Chunk::kPadding, 0, Chunk::kPadding);
  std::memset(start + filled, 0, Chunk::kPadding);
  exhausted_ = filled < size;
  ahead_ = {buffer, {start, filled}};
  return ahead_.bytes;
}

Chunk ByteStream::Take(size_t size) {
  Chunk taken{ahead_.owner, ahead_.bytes.substr(0, size)};
  ahead_.bytes.remove_prefix(taken.bytes.size());
  return taken;
}

double ByteStream::progress() const {
  if (file_size_ <= 0) return -1;
  return static_cast<double>(gzoffset(file_.get())) / static_cast<double>(file_size_);
}

}  // namespace coppice
