#pragma once

#include <coppice/session.h>
#include <sys/stat.h>

#include <memory>
#include <mutex>
#include <string>

namespace service {

struct Model {
  coppice::Session session;
  std::string fingerprint;
};

/// The newest good model that a path has held. A request keeps the model that it started with, so
/// a swap drops none.
class ModelFile {
 public:
  /// Throws if there is no good model to start with.
  explicit ModelFile(std::string path);

  std::shared_ptr<const Model> current() const;

  /// Loads the file again if it has changed. If it is bad, the old model goes on serving.
  void Refresh();

 private:
  bool HasChanged();
  void Load();

  std::string path_;
  struct stat seen_ = {};
  mutable std::mutex mutex_;
  std::shared_ptr<const Model> current_;
};

}  // namespace service
