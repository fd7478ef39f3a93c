#include "tools/rows/unpacked_file.h"

#include <algorithm>
#include <array>
#include <limits>

#include "runtime/fail.h"
#include "tools/rows/record_header.h"

namespace coppice {
namespace {

/// Text can start with the two bytes that zlib does, so it must also unpack to a record or nothing.
bool IsZlibOfRecords(std::string_view start) {
  std::array<char, kRecordHeaderBytes> header{};
  uLongf size = header.size();
  const bool is_empty =
      uncompress(reinterpret_cast<Bytef*>(header.data()), &size,
                 reinterpret_cast<const Bytef*>(start.data()), start.size()) == Z_OK &&
      size == 0;
  return is_empty || StartsWithRecord({header.data(), size});
}

}  // namespace

UnpackedFile::UnpackedFile(const std::string& path) : file_(path) {
  Refill();
  // A record's length may be any two bytes, gzip's among them.
  if (StartsWithRecord(pending_)) return;
  packing_ = pending_.starts_with("\x1F\x8B") ? "gzip" : IsZlibOfRecords(pending_) ? "zlib" : "";
  constexpr int kGzipHeader = 16;
  if (!packing_.empty() &&
      inflateInit2(&inflater_, MAX_WBITS + (packing_ == "gzip" ? kGzipHeader : 0)) != Z_OK)
    throw std::bad_alloc();
}

UnpackedFile::~UnpackedFile() { inflateEnd(&inflater_); }

bool UnpackedFile::Refill() {
  constexpr size_t kPiece = 32 << 10;
  buffer_.resize(kPiece);
  pending_ = {buffer_.data(), file_.Read(buffer_.data(), kPiece)};
  return !pending_.empty();
}

size_t UnpackedFile::Read(char* out, size_t size) {
  if (!packing_.empty()) return Inflate(out, size);
  const size_t copied = pending_.copy(out, size);
  pending_.remove_prefix(copied);
  return copied + file_.Read(out + copied, size - copied);
}

// zlib's own gzread would drop whatever follows a member and is not one, rows and all.
size_t UnpackedFile::Inflate(char* out, size_t size) {
  size_t filled = 0;
  while (filled < size) {
    const bool has_input = !pending_.empty() || Refill();
    if (!is_within_member_) {
      if (!has_input) break;
      inflateReset(&inflater_);
    }
    inflater_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(pending_.data()));
    inflater_.avail_in = pending_.size();
    inflater_.next_out = reinterpret_cast<Bytef*>(out + filled);
    inflater_.avail_out = std::min<size_t>(size - filled, std::numeric_limits<uInt>::max());
    const int status = inflate(&inflater_, Z_NO_FLUSH);
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    Require(status == Z_OK || status == Z_STREAM_END, "the {} data is {}", packing_,
            status == Z_BUF_ERROR ? "cut short" : "damaged");
    is_within_member_ = status == Z_OK;
    pending_.remove_prefix(pending_.size() - inflater_.avail_in);
    filled = reinterpret_cast<char*>(inflater_.next_out) - out;
  }
  return filled;
}

}  // namespace coppice
