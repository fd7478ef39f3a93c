#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace coppice {

/// Tells a regular file from another, and from itself after a change.
struct FileVersion {
  /// Nothing for a pipe, a device or a path that leads nowhere.
  static std::optional<FileVersion> Of(const std::string& path);

  bool operator==(const FileVersion&) const = default;

  uint64_t device = 0;
  uint64_t inode = 0;
  int64_t size = 0;
  int64_t modified_seconds = 0;
  int64_t modified_nanoseconds = 0;
};

/// The bytes of a file, or for "-" of standard input, as they are stored.
class RawFile {
 public:
  explicit RawFile(const std::string& path);
  RawFile(const RawFile&) = delete;
  RawFile& operator=(const RawFile&) = delete;
  ~RawFile();

  /// Gives fewer than `size` bytes only at the end. It is an error if the file has changed by then,
  /// as its end may not be that of its rows.
  size_t Read(char* out, size_t size);

  /// How much has been read, from 0 to 1, or a negative number if its size is unknown.
  double progress() const;

 private:
  int descriptor_;
  std::optional<FileVersion> version_;
  int64_t bytes_read_ = 0;
  bool has_ended_ = false;
};

}  // namespace coppice
