#include "tools/rows/zip.h"

#include <minizip/unzip.h>
#include <minizip/zip.h>

#include <algorithm>
#include <cstdio>
#include <memory>

#include "runtime/fail.h"
#include "runtime/values/memory.h"

namespace coppice {
namespace {

/// minizip counts bytes in an int.
constexpr size_t kMostAtOnce = size_t{1} << 30U;

/// A file in memory, for minizip to read or to write.
struct MemoryFile {
  zlib_filefunc64_def Callbacks() {
    return {[](void* self, const void* /*name*/, int /*mode*/) { return self; },
            [](void* /*self*/, void* file, void* out, uLong size) -> uLong {
              auto& [bytes, written, position] = *static_cast<MemoryFile*>(file);
              const size_t count =
                  bytes.copy(static_cast<char*>(out), size, std::min(position, bytes.size()));
              position += count;
              return count;
            },
            [](void* /*self*/, void* file, const void* in, uLong size) -> uLong {
              auto& [bytes, written, position] = *static_cast<MemoryFile*>(file);
              bytes = written.replace(std::exchange(position, position + size), size,
                                      static_cast<const char*>(in), size);
              return size;
            },
            [](void* /*self*/, void* file) -> ZPOS64_T {
              return static_cast<MemoryFile*>(file)->position;
            },
            [](void* /*self*/, void* file, ZPOS64_T offset, int origin) -> long {
              auto& [bytes, written, position] = *static_cast<MemoryFile*>(file);
              position = offset + (origin == SEEK_CUR   ? position
                                   : origin == SEEK_END ? bytes.size()
                                                        : 0);
              return position <= bytes.size() ? 0 : -1;
            },
            [](void* /*self*/, void* /*file*/) { return 0; },
            [](void* /*self*/, void* /*file*/) { return 0; },
            this};
  }

  std::string_view bytes = {};
  std::string written = {};
  size_t position = 0;
};

void CheckArchive(bool is_sound) { Require(is_sound, "it is not an .npz file, or it is damaged"); }

SharedBytes ReadCurrent(unzFile archive, size_t size) {
  const std::shared_ptr<std::byte> data = AllocateShared(size);
  CheckArchive(unzOpenCurrentFile(archive) == UNZ_OK);
  for (size_t done = 0; done < size;) {
    const int count =
        unzReadCurrentFile(archive, data.get() + done, std::min(kMostAtOnce, size - done));
    CheckArchive(count > 0);
    done += count;
  }
  // Closing compares the checksum.
  CheckArchive(unzCloseCurrentFile(archive) == UNZ_OK);
  return {data, size};
}

}  // namespace

void ReadZip(std::string_view archive, int64_t max_bytes,
             const std::function<void(std::string, const SharedBytes&)>& visit) {
  MemoryFile file{archive};
  zlib_filefunc64_def callbacks = file.Callbacks();
  const std::unique_ptr<void, int (*)(unzFile)> zip(unzOpen2_64("", &callbacks), unzClose);
  CheckArchive(zip != nullptr);
  uint64_t room = max_bytes;
  for (int status = unzGoToFirstFile(zip.get()); status != UNZ_END_OF_LIST_OF_FILE;
       status = unzGoToNextFile(zip.get())) {
    unz_file_info64 entry;
    CheckArchive(status == UNZ_OK && unzGetCurrentFileInfo64(zip.get(), &entry, nullptr, 0, nullptr,
                                                             0, nullptr, 0) == UNZ_OK);
    std::string name(entry.size_filename, '\0');
    CheckArchive(unzGetCurrentFileInfo64(zip.get(), nullptr, name.data(), name.size(), nullptr, 0,
                                         nullptr, 0) == UNZ_OK);
    if (entry.uncompressed_size > room)
      FailLimit("the size of the arrays", "max_batch_bytes", max_bytes);
    room -= entry.uncompressed_size;
    visit(std::move(name), ReadCurrent(zip.get(), entry.uncompressed_size));
  }
}

std::string WriteZip(const std::vector<std::pair<std::string, std::string>>& files) {
  constexpr uLong kNamesAreUtf8 = 1U << 11U;
  constexpr uLong kFirstDayOf1980 = 0x21U << 16U;
  const auto check = [](bool succeeded) {
    Require(succeeded, "the .npz file could not be put together");
  };
  MemoryFile file;
  zlib_filefunc64_def callbacks = file.Callbacks();
  const auto close = [](zipFile open) { return zipClose(open, nullptr); };
  std::unique_ptr<void, decltype(close)> zip(
      zipOpen2_64("", APPEND_STATUS_CREATE, nullptr, &callbacks));
  zip_fileinfo info = {};
  info.dosDate = kFirstDayOf1980;
  for (const auto& [name, bytes] : files) {
    check(name.size() <= UINT16_MAX &&
          zipOpenNewFileInZip4_64(zip.get(), name.c_str(), &info, nullptr, 0, nullptr, 0, nullptr,
                                  0, 0, 0, 0, 0, 0, nullptr, 0, 0, kNamesAreUtf8,
                                  static_cast<int>(bytes.size() >= kMostAtOnce)) == ZIP_OK);
    for (size_t done = 0; done < bytes.size(); done += kMostAtOnce) {
      check(zipWriteInFileInZip(zip.get(), bytes.data() + done,
                                std::min(kMostAtOnce, bytes.size() - done)) == ZIP_OK);
    }
  }
  check(close(zip.release()) == ZIP_OK);
  return std::move(file.written);
}

}  // namespace coppice
