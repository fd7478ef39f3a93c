#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>

namespace coppice::serve {

struct ModelFolder {
  /// The newest first.
  std::map<int64_t, std::filesystem::path, std::greater<>> versions;
  /// A link to a version, such as `stable -> 3`, is a label.
  std::map<std::string, int64_t, std::less<>> labels;
};

/// Where the served path keeps its models. That is decided once, so a folder that is empty for a
/// moment does not change its meaning.
class FolderLayout {
 public:
  /// `name` is for a lone model, and may be empty.
  FolderLayout(const std::string& path, const std::string& name);

  /// By name. Throws if a folder cannot be listed.
  std::map<std::string, ModelFolder> List() const;

 private:
  enum class Kind : uint8_t { kModel, kVersions, kNames };

  std::filesystem::path root_;
  std::string name_;
  Kind kind_ = Kind::kModel;
};

/// What to import for a version: its folder, or the model's file in it.
std::filesystem::path FindModelIn(const std::filesystem::path& version);

/// Changes whenever a file at or under the path does.
uint64_t StampOf(const std::filesystem::path& path);

/// Nothing unless the text is a number of digits alone.
std::optional<int64_t> ParseVersion(std::string_view text);

}  // namespace coppice::serve
