#pragma once

#include <zlib.h>

#include <string>
#include <string_view>

#include "tools/rows/raw_file.h"

namespace coppice {

/// A file's bytes, decompressed if it is gzip, or a TFRecord file of the kind ZLIB.
class UnpackedFile {
 public:
  explicit UnpackedFile(const std::string& path);
  UnpackedFile(const UnpackedFile&) = delete;
  UnpackedFile& operator=(const UnpackedFile&) = delete;
  ~UnpackedFile();

  /// Gives fewer than `size` bytes only at the end.
  size_t Read(char* out, size_t size);
  double progress() const { return file_.progress(); }

 private:
  /// Returns false at the end of the file.
  bool Refill();
  size_t Inflate(char* out, size_t size);

  RawFile file_;
  std::string buffer_;
  /// What is left of `buffer_`.
  std::string_view pending_;
  /// Empty if it is not compressed.
  std::string_view packing_;
  z_stream inflater_ = {};
  bool is_within_member_ = true;
};

}  // namespace coppice
