#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "runtime/run/session_parts.h"
#include "tools/rows/input_file.h"

namespace coppice::cli {

/// A file whose batches go through a signature.
class Scoring {
 public:
  /// No `outputs` means all of the signature's, or with `only_main` its default ones.
  Scoring(const Session& session, const std::string& signature,
          const std::vector<std::string>& outputs, bool only_main, const std::string& path,
          const ReadOptions& options);

  const Signature& signature() const { return signature_; }
  const Entry& entry() const { return *entry_; }
  InputFile& file() { return file_; }
  int lanes() const { return PoolOf(session_)->lanes(); }

  /// Throws if the file has several batches, and a trial on the first shows that a row's outputs
  /// depend on the other rows of its batch. Call it before `Stream`.
  void RequireIndependentRows();

  /// Reads and runs the batches, with reading, running and writing side by side. `process` sees
  /// each batch with its outputs, on any thread, and `finish` then sees their lanes in order.
  void Stream(const std::function<void(int lane, const Batch&, std::span<const Value>)>& process,
              const std::function<void(int lane)>& finish, const RunOptions& options = {});

  /// How much of the file has been read, as for `ByteStream`.
  double progress() const { return progress_; }

 private:
  std::vector<Value> InputsOf(const Batch& batch) const;

  Session session_;
  InputFile file_;
  const Signature& signature_;
  /// As the entry was asked for, so that runners find it planned.
  std::vector<std::string> fetches_;
  std::shared_ptr<const Entry> entry_;
  /// Batches that were read for that trial.
  std::deque<RowReader::Loader> ahead_;
  std::atomic<double> progress_ = 0;
};

}  // namespace coppice::cli
