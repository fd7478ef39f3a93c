#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "tools/serve/models/folders.h"
#include "tools/serve/models/metrics.h"
#include "tools/serve/models/model.h"
#include "tools/serve/options.h"

namespace coppice::serve {

struct ModelVersion {
  /// Null if it was refused.
  std::shared_ptr<const ServedModel> model;
  /// Why its files were refused when they were last tried, if they were.
  std::string failure;
  std::shared_ptr<VersionMeter> meter;
};

struct ModelVersions {
  /// The one that requests get if they name none. Null if all were refused.
  const ModelVersion* newest() const;

  std::map<int64_t, ModelVersion, std::greater<>> versions;
  std::map<std::string, int64_t, std::less<>> labels;
};

/// What is served at one moment. A request keeps the one that it began with, so a swap drops none.
using ModelCatalog = std::map<std::string, ModelVersions, std::less<>>;

/// Keeps the catalog in step with the files.
class ModelRepository {
 public:
  ModelRepository(const ServeOptions& options, ServerMetrics& metrics);

  /// Null until the first `Refresh` ends. Any thread may ask.
  std::shared_ptr<const ModelCatalog> catalog() const;

  /// Loads what has changed and then lain still since the last call, and logs each outcome. The
  /// first call waits for nothing, and throws if that leaves no model to serve.
  void Refresh();

 private:
  struct Stamps {
    uint64_t seen = 0;
    uint64_t tried = 0;
  };
  /// By their fingerprints, the versions that a label has stood for, and the one it was last
  /// denied.
  struct LabelHistory {
    std::set<std::string> held;
    std::string denied;
  };
  struct Watched {
    ModelVersions served;
    std::map<int64_t, Stamps> stamps;
    /// The stamps of versions that were there at the start or have been served. Going back to one
    /// is the operator's own doing, and is not questioned.
    std::map<int64_t, uint64_t> trusted;
    std::map<std::string, LabelHistory> label_histories;
    bool was_absent = false;
  };

  void Refresh(const std::string& name, const ModelFolder& folder, Watched& watched);
  void Load(const std::string& name, int64_t number, const std::filesystem::path& path,
            const ServedModel* current, Watched& watched);
  void MoveLabel(const std::string& name, const std::string& label, int64_t number,
                 Watched& watched);
  void Publish();

  const ServeOptions& options_;
  ServerMetrics& metrics_;
  FolderLayout layout_;
  std::map<std::string, Watched> watched_;
  bool has_started_ = false;
  std::string listing_failure_;
  /// A line is logged once what it says is true.
  std::vector<std::string> news_;

  mutable std::mutex mutex_;
  std::shared_ptr<const ModelCatalog> catalog_;
};

}  // namespace coppice::serve
