#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace coppice {

/// An aligned block of bytes that whatever points into it can keep alive.
struct SharedBytes {
  std::shared_ptr<const std::byte> data;
  size_t size = 0;

  std::string_view view() const { return {reinterpret_cast<const char*>(data.get()), size}; }
};

/// Reads a whole regular file of at most `max_file_bytes`.
SharedBytes ReadFile(const std::string& path, int64_t max_file_bytes);

/// A file that appears whole on `Commit`, or not at all. A device, a pipe or a descriptor's name,
/// such as /dev/stdout, is written directly.
class AtomicFile {
 public:
  explicit AtomicFile(std::string path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void Write(std::string_view bytes);
  /// With `flush`, it first waits for the disk, so that even a power cut leaves one version whole.
  void Commit(bool flush = true);

 private:
  void OpenDraft();
  [[noreturn]] void FailWrite() const;

  std::string path_;
  std::string target_;
  std::string draft_;
  int descriptor_ = -1;
  bool draft_has_name_ = false;
};

/// Writes a file whole or not at all.
void WriteFile(const std::string& path, std::string_view bytes);

/// Writes all of `bytes` to a descriptor. On failure it returns false and leaves `errno` set.
bool WriteAll(int descriptor, std::string_view bytes);

/// What `errno` means.
std::string LastSystemError();

}  // namespace coppice
