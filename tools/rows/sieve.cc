#include "tools/rows/sieve.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "coppice/error.h"
#include "runtime/table/batches.h"

namespace coppice {
namespace {

/// Finds refused rows by halving, in a number of runs that grows with theirs.
class Sieve {
 public:
  Sieve(Runner& runner, std::span<const Value> inputs, const RunOptions& options)
      : runner_(runner), inputs_(inputs), options_(options) {}

  /// Why a run of these rows is refused, if it is. Limits and deadlines are no row's fault.
  std::optional<std::string> Refusal(std::span<const int64_t> rows) {
    try {
      runner_.Run(SelectRows(inputs_, rows), options_);
      return std::nullopt;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kInvalid) throw;
      return error.what();
    }
  }

  void Search(std::span<const int64_t> rows, std::map<int64_t, std::string>& refused) {
    const std::optional<std::string> reason = Refusal(rows);
    if (!reason) return;
    if (rows.size() > 1) {
      Search(rows.first(rows.size() / 2), refused);
      Search(rows.subspan(rows.size() / 2), refused);
    } else if (Refusal(std::array{rows[0], rows[0]})) {
      // It is tried twice over, as a graph may squeeze away a lone row that is not at fault.
      refused[rows[0]] = *reason;
    }
  }

 private:
  Runner& runner_;
  std::span<const Value> inputs_;
  const RunOptions& options_;
};

}  // namespace

std::optional<std::span<const Value>> RunSifting(Runner& runner, std::vector<Value>& inputs,
                                                 Batch& batch, const RunOptions& options) {
  std::vector<int64_t> rows;
  std::map<int64_t, std::string> refused;
  try {
    return runner.Run(inputs, options);
  } catch (const Error& error) {
    if (!batch.origins || batch.rows == 0 || error.code() != ErrorCode::kInvalid) throw;
    // An input with a fixed number of rows cannot be cut.
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (runner.inputs()[i].type.shape.rank() == 0 ||
          runner.inputs()[i].type.shape[0] != Shape::kUnknown)
        throw;
    }
    Sieve sieve(runner, inputs, options);
    // A fault of the graph's own shows with no rows at all.
    if (sieve.Refusal({}) == error.what()) throw;
    rows = RowRange(0, batch.rows.value());
    sieve.Search(rows, refused);
    if (refused.empty()) throw;
  }

  std::vector<RejectedRow> origins = std::exchange(batch.origins, nullptr)();
  for (auto& [row, reason] : refused)
    batch.rejected.push_back({origins[row].line, std::move(reason), std::move(origins[row].text)});
  std::ranges::stable_sort(batch.rejected, {}, &RejectedRow::line);
  std::erase_if(rows, [&](int64_t row) { return refused.contains(row); });
  batch.rows = std::ssize(rows);
  for (Tensor& kept : batch.kept) kept = SelectRows(kept, rows).tensor;
  inputs = SelectRows(inputs, rows);
  if (rows.empty()) return std::nullopt;
  return runner.Run(inputs, options);
}

}  // namespace coppice
