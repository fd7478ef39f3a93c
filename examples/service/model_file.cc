#include "model_file.h"

#include <coppice/sample.h>

#include <iostream>
#include <tuple>

namespace service {

ModelFile::ModelFile(std::string path) : path_(std::move(path)) {
  HasChanged();
  Load();
}

std::shared_ptr<const Model> ModelFile::current() const {
  const std::lock_guard lock(mutex_);
  return current_;
}

void ModelFile::Refresh() {
  try {
    if (HasChanged()) Load();
  } catch (const std::exception& error) {
    std::cerr << "still serving " << current()->fingerprint << ": " << error.what() << '\n';
  }
}

bool ModelFile::HasChanged() {
  const auto identity = [](const struct stat& status) {
    return std::tuple(status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
  };
  struct stat now = {};
  return stat(path_.c_str(), &now) == 0 && identity(std::exchange(seen_, now)) != identity(now);
}

void ModelFile::Load() {
  constexpr int64_t kRequestBytes = 256 << 20;
  // Requests bring their own threads.
  const coppice::Session session(coppice::Load(path_),
                                 {.threads = 1, .limits = {.max_run_bytes = kRequestBytes}});
  // Planning now finds what is wrong with a graph before any request can.
  for (const coppice::Signature& signature : session.graph().signatures)
    coppice::Runner(session, signature.name).inputs();
  if (coppice::HasSample(session.graph())) coppice::Verify(session);
  auto model = std::make_shared<const Model>(Model{session, coppice::Fingerprint(session.graph())});
  std::cerr << "serving " << model->fingerprint << '\n';
  const std::lock_guard lock(mutex_);
  current_.swap(model);
}

}  // namespace service
