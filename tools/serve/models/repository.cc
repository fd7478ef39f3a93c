#include "tools/serve/models/repository.h"

#include <malloc.h>

#include <algorithm>
#include <set>

#include "coppice/sample.h"
#include "runtime/fail.h"
#include "tools/import/import.h"
#include "tools/serve/log.h"
#include "tools/serve/models/succession.h"

namespace coppice::serve {

const ModelVersion* ModelVersions::newest() const {
  for (const auto& [number, version] : versions) {
    if (version.model != nullptr) return &version;
  }
  return nullptr;
}

ModelRepository::ModelRepository(const ServeOptions& options, ServerMetrics& metrics)
    : options_(options), metrics_(metrics), layout_(options.path, options.name) {}

std::shared_ptr<const ModelCatalog> ModelRepository::catalog() const {
  const std::lock_guard lock(mutex_);
  return catalog_;
}

void ModelRepository::Refresh() {
  std::map<std::string, ModelFolder> folders;
  try {
    folders = layout_.List();
    listing_failure_.clear();
  } catch (const std::filesystem::filesystem_error& error) {
    if (!has_started_) throw;
    if (std::exchange(listing_failure_, error.what()) != error.what())
      LogLine(fmt::format("serving the same models as before: {}", error.what()));
    return;
  }
  for (const auto& [name, folder] : folders) {
    Refresh(name, folder, watched_[name]);
    if (has_started_ && !news_.empty()) Publish();
  }
  // No folder at all is more likely a volume that has gone than a wish to serve nothing.
  for (auto each = watched_.begin(); each != watched_.end();) {
    const bool is_absent = !folders.empty() && !folders.contains(each->first);
    const bool is_gone = std::exchange(each->second.was_absent, is_absent) && is_absent;
    if (is_gone && each->second.served.newest() != nullptr)
      news_.push_back(fmt::format("stopped serving {}, whose folder is gone", Quote(each->first)));
    each = is_gone ? watched_.erase(each) : std::next(each);
  }
  Publish();
  const auto is_served = [](const auto& each) { return each.second.served.newest() != nullptr; };
  Require(std::exchange(has_started_, true) || std::ranges::any_of(watched_, is_served),
          "there is no model to serve");
}

void ModelRepository::Refresh(const std::string& name, const ModelFolder& folder,
                              Watched& watched) {
  auto& versions = watched.served.versions;
  const ModelVersion* const newest = watched.served.newest();
  const std::shared_ptr<const ServedModel> current = newest != nullptr ? newest->model : nullptr;
  std::set<int64_t> labelled;
  for (const auto& [label, number] : folder.labels) labelled.insert(number);

  if (current == nullptr && watched.trusted.empty()) {
    for (const auto& [number, path] : folder.versions) watched.trusted[number] = StampOf(path);
  }

  std::set<int64_t> wanted;
  int64_t serving = 0;
  for (const auto& [number, path] : folder.versions) {
    if (serving >= options_.versions && !labelled.contains(number)) continue;
    wanted.insert(number);
    Stamps& stamps = watched.stamps[number];
    const uint64_t stamp = StampOf(path);
    const bool lies_still = std::exchange(stamps.seen, stamp) == stamp || !has_started_;
    if (lies_still && std::exchange(stamps.tried, stamp) != stamp)
      Load(name, number, path, current.get(), watched);
    serving += versions.contains(number) && versions[number].model != nullptr ? 1 : 0;
  }

  // A label moves only once its new version answers, and the last good version outlives its files.
  auto& labels = watched.served.labels;
  const auto is_unlinked = [&](const auto& label) { return !folder.labels.contains(label.first); };
  std::erase_if(labels, is_unlinked);
  std::erase_if(watched.label_histories, is_unlinked);
  for (const auto& [label, number] : folder.labels) {
    if (versions.contains(number) && versions[number].model != nullptr)
      MoveLabel(name, label, number, watched);
    if (labels.contains(label)) wanted.insert(labels[label]);
  }
  if (serving == 0 && current != nullptr) wanted.insert(*ParseVersion(current->version()));
  const auto is_unwanted = [&](const auto& each) { return !wanted.contains(each.first); };
  for (const auto& each : versions) {
    if (is_unwanted(each) && each.second.model != nullptr && !folder.versions.contains(each.first))
      news_.push_back(fmt::format("{} version {} is gone", Quote(name), each.first));
  }
  std::erase_if(versions, is_unwanted);
  std::erase_if(watched.stamps, is_unwanted);
  std::erase_if(watched.trusted,
                [&](const auto& each) { return !folder.versions.contains(each.first); });
}

void ModelRepository::MoveLabel(const std::string& name, const std::string& label, int64_t number,
                                Watched& watched) {
  int64_t& place = watched.served.labels.try_emplace(label, number).first->second;
  const ServedModel& old = *watched.served.versions.at(place).model;
  const ServedModel& next = *watched.served.versions.at(number).model;
  LabelHistory& history = watched.label_histories[label];
  if (history.denied == next.fingerprint()) return;
  try {
    if (!history.held.contains(next.fingerprint()) && place != number) CheckSuccessor(old, next);
  } catch (const Error& error) {
    history.denied = next.fingerprint();
    news_.push_back(fmt::format("refused to move the label {} of {} to version {}: {}",
                                Quote(label), Quote(name), number, error.what()));
    return;
  }
  history.held.insert(next.fingerprint());
  history.denied.clear();
  if (std::exchange(place, number) != number) {
    news_.push_back(
        fmt::format("moved the label {} of {} to version {}", Quote(label), Quote(name), number));
  }
}

void ModelRepository::Load(const std::string& name, int64_t number,
                           const std::filesystem::path& path, const ServedModel* current,
                           Watched& watched) {
  const ServerClock::time_point start = ServerClock::now();
  ModelVersion& version = watched.served.versions[number];
  version.meter = metrics_.MeterOf(name, std::to_string(number));
  const uint64_t stamp = watched.stamps[number].tried;
  const ServedModel* const predecessor = version.model != nullptr ? version.model.get() : current;
  try {
    Require(name.find(':') == std::string::npos,
            "a model's name cannot hold a ':', as no URL could name it");
    const auto model = std::make_shared<const ServedModel>(
        name, number, Import(FindModelIn(path)), Limits{.max_run_bytes = options_.max_run_bytes});
    Require(StampOf(path) == stamp, "its files changed as they were read");
    if (predecessor != nullptr && watched.trusted[number] != stamp)
      CheckSuccessor(*predecessor, *model);
    watched.trusted[number] = stamp;
    version.model = model;
    version.failure.clear();
    news_.push_back(fmt::format("serving {} version {}, fingerprint {}, {}, loaded in {} ms",
                                Quote(name), number, model->fingerprint(),
                                HasSample(model->graph()) ? "sample verified" : "no stored sample",
                                (ServerClock::now() - start) / std::chrono::milliseconds(1)));
  } catch (const std::exception& error) {
    version.failure = error.what();
    const ModelVersion* const newest = watched.served.newest();
    news_.push_back(
        fmt::format("refused {} version {}{}: {}", Quote(name), number,
                    newest != nullptr ? ", still serving version " + newest->model->version() : "",
                    error.what()));
  }
  version.meter->CountLoad(version.failure.empty());
}

void ModelRepository::Publish() {
  auto fresh = std::make_shared<ModelCatalog>();
  for (const auto& [name, watched] : watched_) {
    if (!watched.served.versions.empty()) fresh->emplace(name, watched.served);
  }
  std::shared_ptr<const ModelCatalog> old = std::move(fresh);
  {
    const std::lock_guard lock(mutex_);
    catalog_.swap(old);
  }
  old.reset();
  if (news_.empty()) return;
  // Importing takes several times a model's size, which the allocator would keep.
  malloc_trim(0);
  for (const std::string& line : std::exchange(news_, {})) LogLine(line);
}

}  // namespace coppice::serve
