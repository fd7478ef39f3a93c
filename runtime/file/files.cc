#include "runtime/file/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <filesystem>
#include <system_error>

#include "runtime/fail.h"
#include "runtime/values/memory.h"

namespace coppice {
namespace {

constexpr mode_t kReadWriteForAll = 0666;

[[noreturn]] void FailRead(const std::string& path, const std::string& cause) {
  Fail(ErrorCode::kFile, "cannot read {}: {}", Quote(path), cause);
}

struct OpenFile {
  int descriptor;
  ~OpenFile() {
    if (descriptor >= 0) close(descriptor);
  }
};

}  // namespace

std::string LastSystemError() { return std::generic_category().message(errno); }

SharedBytes ReadFile(const std::string& path, int64_t max_file_bytes) {
  // O_NONBLOCK keeps a pipe with no writer from hanging the call; regular files ignore it.
  const OpenFile file{open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
  struct stat status = {};
  if (file.descriptor < 0 || fstat(file.descriptor, &status) != 0) {
    FailRead(path, LastSystemError());
  }
  if (!S_ISREG(status.st_mode)) FailRead(path, "it is not a regular file");
  if (status.st_size > max_file_bytes) {
    FailLimit(fmt::format("{}, of {} bytes,", Quote(path), status.st_size), "max_file_bytes",
              max_file_bytes);
  }
  const auto size = static_cast<size_t>(status.st_size);
  const std::shared_ptr<std::byte> data = AllocateShared(size);
  for (size_t done = 0; done < size;) {
    const ssize_t count = read(file.descriptor, data.get() + done, size - done);
    if (count == 0) FailRead(path, "it shrank while it was being read");
    if (count < 0 && errno != EINTR) FailRead(path, LastSystemError());
    if (count > 0) done += count;
  }
  return {data, size};
}

bool WriteAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(count);
  }
  return true;
}

AtomicFile::AtomicFile(std::string path) : path_(std::move(path)) {
  struct stat status = {};
  const bool exists = stat(path_.c_str(), &status) == 0;
  if (exists && !S_ISREG(status.st_mode)) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor_ < 0) FailWrite();
    return;
  }
  std::error_code error;
  const auto target =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path_, error), error);
  if (error) Fail(ErrorCode::kFile, "cannot write {}: {}", Quote(path_), error.message());
  target_ = target;
  draft_ = target.parent_path() /
           fmt::format(".coppice-{}-{}", gettid(),
                       std::chrono::steady_clock::now().time_since_epoch().count());

  // A draft with no name vanishes even if the process is killed. Network file systems lack those.
  descriptor_ =
      open(target.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, kReadWriteForAll);
  if (descriptor_ < 0) {
    descriptor_ = open(draft_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, kReadWriteForAll);
    if (descriptor_ < 0) FailWrite();
    draft_has_name_ = true;
  }
  if (exists) fchmod(descriptor_, status.st_mode & ACCESSPERMS);
}

AtomicFile::~AtomicFile() {
  close(descriptor_);
  if (draft_has_name_) unlink(draft_.c_str());
}

void AtomicFile::Write(std::string_view bytes) {
  if (!WriteAll(descriptor_, bytes)) FailWrite();
}

void AtomicFile::Commit(bool flush) {
  if (target_.empty()) return;
  // A network file system, where the draft has a name, reports a full disk only now.
  if ((flush || draft_has_name_) && fdatasync(descriptor_) != 0) FailWrite();
  if (!draft_has_name_) {
    const std::string self = fmt::format("/proc/self/fd/{}", descriptor_);
    if (linkat(AT_FDCWD, self.c_str(), AT_FDCWD, draft_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
      FailWrite();
    }
    draft_has_name_ = true;
  }
  if (rename(draft_.c_str(), target_.c_str()) != 0) FailWrite();
  draft_has_name_ = false;
}

void AtomicFile::FailWrite() const {
  const std::string cause = LastSystemError();
  Fail(ErrorCode::kFile, "cannot write {}: {}", Quote(path_), cause);
}

void WriteFile(const std::string& path, std::string_view bytes) {
  AtomicFile file(path);
  file.Write(bytes);
  file.Commit();
}

}  // namespace coppice
