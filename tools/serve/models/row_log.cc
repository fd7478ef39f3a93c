#include "tools/serve/models/row_log.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <random>

#include "runtime/fail.h"
#include "runtime/file/files.h"
#include "runtime/graph/signatures.h"
#include "runtime/table/batches.h"
#include "tools/serve/log.h"

namespace coppice::serve {
namespace {

constexpr size_t kMostWaitingBytes = 64 << 20;

/// The rows of a file must have the same keys, so each form of the inputs has its own.
std::string LogNameOf(const Graph& graph, const Signature& signature) {
  const bool has_own_keys =
      signature.variant_of.empty() ||
      !std::ranges::equal(signature.inputs, graph.FindSignature(signature.variant_of).inputs, {},
                          &SignatureInput::name, &SignatureInput::name);
  std::string name = has_own_keys ? signature.name : signature.variant_of;
  std::ranges::replace(name, '/', '_');
  return name + ".jsonl";
}

/// Opening it each time lets another program rotate it. A full disk leaves no half of a line.
void AppendLines(const std::filesystem::path& path, std::string_view lines) {
  std::filesystem::create_directories(path.parent_path());
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (file < 0) Fail(ErrorCode::kFile, "{}: {}", path.string(), LastSystemError());
  const off_t size = lseek(file, 0, SEEK_END);
  const std::string failure = WriteAll(file, lines) ? "" : LastSystemError();
  if (!failure.empty()) std::ignore = ftruncate(file, size);
  close(file);
  if (!failure.empty()) Fail(ErrorCode::kFile, "{}: {}", path.string(), failure);
}

}  // namespace

std::optional<int64_t> InputRowsOf(const Batch& batch) {
  std::optional<int64_t> rows = batch.rows;
  for (const auto& [name, value] : batch.values) {
    const bool is_dense = value.layout == Layout::kDense;
    if (is_dense && value.tensor.rank() == 0) continue;
    const int64_t own = is_dense ? value.tensor.dim(0) : value.Type().shape[0];
    if (std::exchange(rows, own).value_or(own) != own) return std::nullopt;
  }
  return rows;
}

RowLog::RowLog(const std::string& folder, double share)
    : folder_(folder), share_(folder.empty() ? 0 : share) {
  if (folder.empty()) return;
  std::error_code error;
  std::filesystem::create_directories(folder_, error);
  if (error || access(folder.c_str(), W_OK) != 0) {
    Fail(ErrorCode::kFile, "cannot write the log to {}: {}", folder,
         error ? error.message() : LastSystemError());
  }
}

bool RowLog::Draw() const {
  if (share_ == 0) return false;
  thread_local std::mt19937 random(std::random_device{}());
  return std::bernoulli_distribution(share_)(random);
}

void RowLog::Add(const ServedModel& model, const ScoredRows& scores, bool keeps_first_row) {
  if (share_ == 0) return;
  const int64_t rows = InputRowsOf(scores.batch).value_or(0);
  std::vector<int64_t> drawn;
  for (int64_t row = 0; row < rows; ++row) {
    if (row == 0 ? keeps_first_row : Draw()) drawn.push_back(row);
  }
  if (drawn.empty()) return;

  const auto now = std::chrono::system_clock::now().time_since_epoch();
  std::vector<OutputColumn> columns = {
      {"served.time", Tensor::Scalar<int64_t>(now / std::chrono::seconds(1)), true},
      {"served.version", Tensor::Scalar(model.version()), true},
      {"served.fingerprint", Tensor::Scalar(model.fingerprint()), true}};
  const auto add = [&](const std::string& name, const Value& value, bool is_repeated) {
    const Shape shape = value.Type().shape;
    if (is_repeated || shape.rank() == 0) {
      columns.push_back({name, value, true});
    } else if (shape[0] == rows) {
      columns.push_back({name, SelectRows(value, drawn)});
    }
  };
  for (const auto& [name, value] : scores.batch.values) add(name, value, false);
  for (const OutputColumn& output : scores.outputs)
    add("answer." + output.name, output.value, output.is_repeated);
  const std::string lines =
      RowWriter(RowFormat::kJsonLines, true).Format(columns, std::ssize(drawn)).text;
  const std::filesystem::path path =
      folder_ / model.name() / LogNameOf(model.graph(), *scores.signature);

  const std::lock_guard lock(mutex_);
  if (waiting_bytes_ + lines.size() > kMostWaitingBytes) {
    dropped_rows_ += std::ssize(drawn);
    return;
  }
  waiting_[path] += lines;
  waiting_bytes_ += lines.size();
}

void RowLog::Flush() {
  std::unique_lock lock(mutex_);
  const auto files = std::exchange(waiting_, {});
  const int64_t dropped = std::exchange(dropped_rows_, 0);
  waiting_bytes_ = 0;
  lock.unlock();
  if (files.empty() && dropped == 0) return;
  std::string failure = dropped > 0 ? "they come faster than they are written" : "";
  for (const auto& [path, lines] : files) {
    try {
      AppendLines(path, lines);
    } catch (const std::exception& error) {
      failure = error.what();
    }
  }
  if (!std::exchange(has_complained_, !failure.empty()) && !failure.empty())
    LogLine("rows are being left out of the log: " + failure);
}

}  // namespace coppice::serve
