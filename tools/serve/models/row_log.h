#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <string>

#include "tools/serve/models/model.h"

namespace coppice::serve {

/// A random share of the rows that were scored, with their answers, as JSON Lines that the command
/// reads. No request waits for the disk, or fails because of it.
class RowLog {
 public:
  /// With no folder it keeps nothing.
  RowLog(const std::string& folder, double share);

  /// Whether to keep a row. A request's first is drawn before it runs, as only then must it keep
  /// its inputs. Any thread may call these two.
  bool Draw() const;
  void Add(const ServedModel& model, const ScoredRows& scores, bool keeps_first_row);
  /// Appends what has been added to FOLDER/MODEL/SIGNATURE.jsonl.
  void Flush();

 private:
  std::filesystem::path folder_;
  double share_;
  bool has_complained_ = false;

  std::mutex mutex_;
  std::map<std::filesystem::path, std::string> waiting_;
  size_t waiting_bytes_ = 0;
  int64_t dropped_rows_ = 0;
};

/// The first dimension of the inputs, if they agree on it.
std::optional<int64_t> InputRowsOf(const Batch& batch);

}  // namespace coppice::serve
