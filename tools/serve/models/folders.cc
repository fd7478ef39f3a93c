#include "tools/serve/models/folders.h"

#include <algorithm>
#include <charconv>
#include <vector>

#include "runtime/fail.h"
#include "runtime/values/text.h"
#include "tools/rows/raw_file.h"

namespace coppice::serve {
namespace {

namespace fs = std::filesystem;

/// Hidden names are those of copies that are under way, and of Kubernetes' own links.
std::vector<fs::path> VisibleEntries(const fs::path& folder) {
  std::vector<fs::path> entries;
  for (const fs::directory_entry& entry :
       fs::directory_iterator(folder, fs::directory_options::skip_permission_denied)) {
    if (!entry.path().filename().string().starts_with('.')) entries.push_back(entry.path());
  }
  std::ranges::sort(entries);
  return entries;
}

bool IsFolder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

/// A SavedModel, or the parts that Spark writes.
bool IsImportedAsFolder(const std::vector<fs::path>& entries) {
  return std::ranges::any_of(entries, [](const fs::path& entry) {
    const std::string name = entry.filename();
    return (name == "saved_model.pb" || name == "saved_model.pbtxt" || name.starts_with("part-")) &&
           !IsFolder(entry);
  });
}

ModelFolder ListVersions(const fs::path& folder) {
  ModelFolder found;
  for (const fs::path& entry : VisibleEntries(folder)) {
    if (!IsFolder(entry)) continue;
    std::error_code ignored;
    if (const auto number = ParseVersion(entry.filename().string())) {
      found.versions[*number] = entry;
    } else if (const auto target = ParseVersion(
                   (fs::read_symlink(entry, ignored) / "").parent_path().filename().string())) {
      found.labels[entry.filename()] = *target;
    }
  }
  return found;
}

}  // namespace

FolderLayout::FolderLayout(const std::string& path, const std::string& name) : root_(path) {
  if (!fs::exists(root_)) Fail(ErrorCode::kFile, "there is no file or folder {}", path);
  const fs::path full = (fs::absolute(root_).lexically_normal() / "").parent_path();
  name_ = !name.empty() ? name : (IsFolder(root_) ? full.filename() : full.stem()).string();
  Require(name_.find('/') == std::string::npos, "a model's name cannot hold a '/'");
  if (!IsFolder(root_) || IsImportedAsFolder(VisibleEntries(root_))) return;
  // A number with no file in it may be a stray folder, or a model's name.
  const ModelFolder numbered = ListVersions(root_);
  const auto has_file = [](const auto& version) {
    return !std::ranges::all_of(VisibleEntries(version.second), IsFolder);
  };
  const auto has_versions = [](const auto& model) { return !model.second.versions.empty(); };
  kind_ = Kind::kNames;
  if (std::ranges::any_of(numbered.versions, has_file) ||
      std::ranges::none_of(List(), has_versions)) {
    kind_ = Kind::kVersions;
    Require(
        !numbered.versions.empty(),
        "{} holds no model: expected NAME/VERSION/ or VERSION/ in it, where VERSION is a number",
        path);
    return;
  }
  Require(name.empty(), "--name is for one model, but the folders in {} give theirs", path);
}

std::map<std::string, ModelFolder> FolderLayout::List() const {
  if (kind_ == Kind::kModel) return {{name_, {{{1, root_}}, {}}}};
  if (kind_ == Kind::kVersions) return {{name_, ListVersions(root_)}};
  std::map<std::string, ModelFolder> models;
  for (const fs::path& entry : VisibleEntries(root_)) {
    if (IsFolder(entry)) models[entry.filename()] = ListVersions(entry);
  }
  return models;
}

fs::path FindModelIn(const fs::path& version) {
  if (!IsFolder(version)) return version;
  std::vector<fs::path> files = VisibleEntries(version);
  if (IsImportedAsFolder(files)) return version;
  std::erase_if(files, IsFolder);
  Require(!files.empty(), "{} holds no model's file", version.string());
  // Notes, metrics and an ONNX model's weights may lie beside the model.
  using Test = bool (*)(const fs::path&);
  for (const Test is_likely : std::initializer_list<Test>{
           [](const fs::path& file) { return Lowercase(file.extension().string()) == ".cpg"; },
           [](const fs::path& file) { return Lowercase(file.extension().string()) == ".onnx"; },
           [](const fs::path& file) { return Lowercase(file.stem().string()) == "model"; },
           [](const fs::path& /*file*/) { return true; }}) {
    if (std::ranges::count_if(files, is_likely) == 1)
      return *std::ranges::find_if(files, is_likely);
  }
  const auto name_of = [](const fs::path& file) { return Quote(file.filename().string()); };
  Fail("{} holds {}: call the model's file model.EXTENSION", version.string(),
       Join(files, ", ", name_of));
}

uint64_t StampOf(const fs::path& path) {
  uint64_t stamp = 1;
  const auto add = [&](const fs::path& file) {
    const std::optional<FileVersion> seen = FileVersion::Of(file);
    if (!seen) return;
    // A sum, as a folder's entries come in no fixed order.
    stamp += std::hash<std::string>()(fmt::format("{} {} {} {} {}", file.string(), seen->inode,
                                                  seen->size, seen->modified_seconds,
                                                  seen->modified_nanoseconds));
  };
  add(path);
  std::error_code error;
  for (fs::recursive_directory_iterator entry(path, error), end; !error && entry != end;
       entry.increment(error))
    add(entry->path());
  return stamp;
}

std::optional<int64_t> ParseVersion(std::string_view text) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end() || text.starts_with('-')) return std::nullopt;
  return number;
}

}  // namespace coppice::serve
