#include "tools/rows/raw_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "runtime/fail.h"
#include "runtime/file/files.h"

namespace coppice {
namespace {

std::optional<FileVersion> VersionFrom(const struct stat& status) {
  if (!S_ISREG(status.st_mode)) return std::nullopt;
  return FileVersion{status.st_dev, status.st_ino, status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec};
}

std::optional<FileVersion> VersionOfOpen(int descriptor) {
  struct stat status = {};
  return fstat(descriptor, &status) == 0 ? VersionFrom(status) : std::nullopt;
}

}  // namespace

std::optional<FileVersion> FileVersion::Of(const std::string& path) {
  struct stat status = {};
  return stat(path.c_str(), &status) == 0 ? VersionFrom(status) : std::nullopt;
}

RawFile::RawFile(const std::string& path)
    : descriptor_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) Fail(ErrorCode::kFile, "{}", LastSystemError());
  version_ = VersionOfOpen(descriptor_);
}

RawFile::~RawFile() { close(descriptor_); }

size_t RawFile::Read(char* out, size_t size) {
  size_t filled = 0;
  while (filled < size && !has_ended_) {
    const ssize_t count = read(descriptor_, out + filled, size - filled);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) Fail(ErrorCode::kFile, "{}", LastSystemError());
    filled += count;
    has_ended_ = count == 0;
    if (has_ended_ && VersionOfOpen(descriptor_) != version_)
      Fail(ErrorCode::kFile, "the file changed while it was being read");
  }
  bytes_read_ += static_cast<int64_t>(filled);
  return filled;
}

double RawFile::progress() const {
  if (!version_ || version_->size == 0) return -1;
  return static_cast<double>(bytes_read_) / static_cast<double>(version_->size);
}

}  // namespace coppice
