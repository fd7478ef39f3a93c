#pragma once

#include <iconv.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "coppice/function_ref.h"
#include "tools/rows/unpacked_file.h"

namespace coppice {

/// Consecutive bytes of a file. A word can be read across either end.
struct Chunk {
  static constexpr size_t kPadding = 64;

  std::shared_ptr<const void> owner;
  std::string_view bytes;
};

/// A file or standard input, unpacked, and converted to UTF-8 if asked.
class ByteStream {
 public:
  /// "-" is standard input.
  ByteStream(const std::string& path, const std::string& encoding);
  /// Or text in memory.
  explicit ByteStream(std::string text);

  /// The next bytes, without taking them: `size` or more, unless the file ends first.
  std::string_view Peek(size_t size);
  /// Whether the last `Peek` reached the end of the file.
  bool exhausted() const { return exhausted_; }

  /// Takes bytes that `Peek` has shown.
  Chunk Take(size_t size);

  /// How much of the file has been read, from 0 to 1, or a negative number if its size is unknown.
  double progress() const;

 private:
  size_t ReadConverted(char* out, size_t size);

  std::unique_ptr<UnpackedFile> file_;
  std::unique_ptr<void, int (*)(iconv_t)> converter_{nullptr, iconv_close};
  std::string unconverted_;
  bool exhausted_ = false;
  Chunk ahead_;
};

}  // namespace coppice
