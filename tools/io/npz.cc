#include "tools/io/npz.h"

#include <zip.h>

#include <deque>
#include <memory>

#include "runtime/fail.h"
#include "runtime/memory.h"
#include "tools/io/npy.h"

namespace coppice {
namespace {

using Archive = std::unique_ptr<zip_t, void (*)(zip_t*)>;
using Source = std::unique_ptr<zip_source_t, void (*)(zip_source_t*)>;

Archive Open(const Source& source, int flags) {
  Archive archive(zip_open_from_source(source.get(), flags, nullptr), zip_discard);
  Require(archive != nullptr, "it is not an .npz file, or it is damaged");
  zip_source_keep(source.get());
  return archive;
}

SharedBytes ReadEntry(zip_t* archive, const zip_stat_t& entry) {
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
      zip_fopen_index(archive, entry.index, 0), zip_fclose);
  // The checksum is compared only on reading past the end.
  const std::shared_ptr<std::byte> data = AllocateShared(entry.size + 1);
  Require(file != nullptr &&
              std::cmp_equal(zip_fread(file.get(), data.get(), entry.size + 1), entry.size) &&
              zip_fread(file.get(), data.get() + entry.size, 1) == 0,
          "it is damaged");
  return {data, entry.size};
}

std::string PartName(const std::string& name, Layout layout, size_t part) {
  if (layout == Layout::kRagged) return fmt::format("{}/row_splits_{}", name, part);
  return name + (part == 0 ? "/indices" : "/dense_shape");
}

void GroupParts(NamedValues& arrays) {
  constexpr std::string_view kValues = "/values";
  NamedValues groups;
  for (const auto& [key, values] : arrays) {
    if (!key.ends_with(kValues)) continue;
    const std::string name = key.substr(0, key.size() - kValues.size());
    Value group = values;
    group.layout = arrays.contains(name + "/indices") ? Layout::kSparse : Layout::kRagged;
    for (size_t part = 0; arrays.contains(PartName(name, group.layout, part)) &&
                          (group.layout == Layout::kRagged || part < 2);
         ++part) {
      group.structure.push_back(arrays[PartName(name, group.layout, part)].tensor);
    }
    if (!group.structure.empty()) groups[name] = group;
  }
  arrays.merge(groups);
}

}  // namespace

NamedValues ReadNpz(std::string_view bytes, int64_t max_bytes,
                    const std::function<void(const std::string&)>& note) {
  const Source source(zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr),
                      zip_source_free);
  const Archive archive = Open(source, ZIP_RDONLY);
  NamedValues arrays;
  uint64_t room = max_bytes;
  for (int64_t index = 0; index < zip_get_num_entries(archive.get(), 0); ++index) {
    zip_stat_t entry;
    Require(zip_stat_index(archive.get(), index, 0, &entry) == 0, "it is damaged");
    if (entry.size > room) FailLimit("the size of the arrays", "max_batch_bytes", max_bytes);
    room -= entry.size;
    std::string name = entry.name;
    if (name.ends_with(".npy")) name.resize(name.size() - 4);
    try {
      arrays[name] =
          At("the array " + Quote(name), [&] { return ReadNpy(ReadEntry(archive.get(), entry)); });
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kUnsupported || note == nullptr) throw;
      note(error.what());
    }
  }
  GroupParts(arrays);
  return arrays;
}

std::string WriteNpz(const NamedValues& values) {
  const auto check = [](bool succeeded) {
    Require(succeeded, "the .npz file could not be put together");
  };
  const Source target(zip_source_buffer_create(nullptr, 0, 0, nullptr), zip_source_free);
  std::deque<std::string> contents;
  Archive archive = Open(target, ZIP_TRUNCATE);
  const auto add = [&](const std::string& name, const Tensor& tensor) {
    const std::string& bytes = contents.emplace_back(WriteNpy(tensor));
    const int64_t index =
        zip_file_add(archive.get(), (name + ".npy").c_str(),
                     zip_source_buffer(archive.get(), bytes.data(), bytes.size(), 0), 0);
    check(index >= 0 && zip_set_file_compression(archive.get(), index, ZIP_CM_STORE, 0) == 0);
  };
  for (const auto& [name, value] : values) {
    add(value.layout == Layout::kDense ? name : name + "/values", value.tensor);
    for (size_t part = 0; part < value.structure.size(); ++part)
      add(PartName(name, value.layout, part), value.structure[part]);
  }
  check(zip_close(archive.release()) == 0);
  zip_stat_t written;
  check(zip_source_stat(target.get(), &written) == 0 && zip_source_open(target.get()) == 0);
  std::string file(written.size, '\0');
  check(zip_source_read(target.get(), file.data(), file.size()) == std::ssize(file));
  zip_source_close(target.get());
  return file;
}

}  // namespace coppice
