#pragma once

#include <iconv.h>
#include <zlib.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "coppice/function_ref.h"

namespace coppice {

/// Consecutive bytes of a file. A word can be read across either end.
struct Chunk {
  static constexpr size_t kPadding = 64;

  std::shared_ptr<const void> owner;
  std::string_view bytes;
};

/// A file or standard input, decompressed if it is gzipped, and converted to UTF-8 if asked.
class ByteStream {
 public:
  /// "-" is standard input.
  ByteStream(const std::string& path, const std::string& encoding);

  /// The next bytes, without taking them: `size` or more, unless the file ends first.
  std::string_view Peek(size_t size);
  /// Whether the last `Peek` reached the end of the file.
  bool exhausted() const { return exhausted_; }

  /// Takes bytes that `Peek` has shown.
  Chunk Take(size_t size);

  /// How much of the file has been read, from 0 to 1, or a negative number if its size is unknown.
  double progress() const;

 private:
  size_t ReadRaw(char* out, size_t size);
  size_t ReadConverted(char* out, size_t size);

  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::unique_ptr<void, int (*)(iconv_t)> converter_;
  std::string unconverted_;
  int64_t file_size_ = -1;
  bool exhausted_ = false;
  Chunk ahead_;
};

}  // namespace coppice
