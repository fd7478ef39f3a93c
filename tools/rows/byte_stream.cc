#include "tools/rows/byte_stream.h"

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "runtime/fail.h"
#include "runtime/values/memory.h"

namespace coppice {

ByteStream::ByteStream(const std::string& path, const std::string& encoding)
    : file_(std::make_unique<UnpackedFile>(path)) {
  if (encoding.empty()) return;
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1)
    Fail("{} is not an encoding that iconv knows", Quote(encoding));
  converter_.reset(converter);
}

ByteStream::ByteStream(std::string text) : exhausted_(true) {
  const size_t size = text.size();
  const auto padded = std::make_shared<std::string>(std::move(text));
  padded->insert(0, Chunk::kPadding, '\0').append(Chunk::kPadding, '\0');
  ahead_ = {padded, {padded->data() + Chunk::kPadding, size}};
}

size_t ByteStream::ReadConverted(char* out, size_t size) {
  constexpr size_t kPiece = 1 << 16;
  size_t room = size;
  while (true) {
    const size_t kept = unconverted_.size();
    unconverted_.resize(std::max(kept, kPiece));
    unconverted_.resize(kept + file_->Read(unconverted_.data() + kept, unconverted_.size() - kept));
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
                                                      : file_->Read(start + kept, room));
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

double ByteStream::progress() const { return file_ != nullptr ? file_->progress() : 1; }

}  // namespace coppice
