#include "runtime/file/files.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <filesystem>
#include <system_error>
#include <tuple>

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

bool IsInProc(const std::filesystem::path& path) {
  struct statfs system = {};
  return statfs(path.parent_path().c_str(), &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

/// Where a chain of links ends, whether or not a file is there. It stops at a link in /proc, which
/// stands for an open file and not for a name.
std::filesystem::path FollowLinks(const std::string& start, std::error_code& error) {
  constexpr int kMostLinks = 40;
  std::filesystem::path path = std::filesystem::absolute(start, error);
  for (int links = 0; links <= kMostLinks; ++links) {
    std::error_code absent;
    if (error || !is_symlink(path, absent) || IsInProc(path)) return path;
    path = path.parent_path() / read_symlink(path, error);
  }
  error = std::make_error_code(std::errc::too_many_symbolic_link_levels);
  return path;
}

/// Only root may give a file away, and others only to their own groups: each keeps what it can.
void CopyOwnerAndMode(const struct stat& old, int descriptor) {
  constexpr auto kUnchanged = static_cast<uid_t>(-1);
  std::ignore = fchown(descriptor, kUnchanged, old.st_gid);
  fchmod(descriptor, old.st_mode & ACCESSPERMS);
  std::ignore = fchown(descriptor, old.st_uid, kUnchanged);
}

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
  if (!exists && errno != ENOENT) FailWrite();
  std::error_code error;
  const std::filesystem::path target = FollowLinks(path_, error);
  if (error) Fail(ErrorCode::kFile, "cannot write {}: {}", Quote(path_), error.message());

  if (exists && std::filesystem::equivalent(target.parent_path(), "/proc/self/fd", error)) {
    // A copy of the descriptor shares its position with whoever else writes there.
    descriptor_ = fcntl(std::stoi(target.filename()), F_DUPFD_CLOEXEC, 0);
  } else if (exists && !S_ISREG(status.st_mode)) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else if (IsInProc(target)) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  } else {
    target_ = target;
    OpenDraft();
    if (exists) CopyOwnerAndMode(status, descriptor_);
  }
  if (descriptor_ < 0) FailWrite();
}

void AtomicFile::OpenDraft() {
  const std::filesystem::path folder = std::filesystem::path(target_).parent_path();
  // glibc has `gettid` only from 2.30.
  draft_ = folder / fmt::format(".coppice-{}-{}", syscall(SYS_gettid),
                                std::chrono::steady_clock::now().time_since_epoch().count());

  // A draft with no name vanishes even if the process is killed. Network file systems lack those.
  descriptor_ = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, kReadWriteForAll);
  if (descriptor_ >= 0) return;
  descriptor_ = open(draft_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, kReadWriteForAll);
  if (descriptor_ < 0) FailWrite();
  draft_has_name_ = true;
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
