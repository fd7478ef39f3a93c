#include "tools/rows/sieve.h"

#include <algorithm>
#include <map>
#include <utility>

#include "coppice/error.h"
#include "runtime/table/arrow/kept_arrays.h"
#include "runtime/table/batches.h"
#include "runtime/table/refusals.h"

namespace coppice {

std::optional<std::span<const Value>> RunSifting(Runner& runner, std::vector<Value>& inputs,
                                                 Batch& batch, const RunOptions& options) {
  std::map<int64_t, std::string> refused;
  try {
    return runner.Run(inputs, options);
  } catch (const Error& error) {
    const auto run = [&](std::span<const Value> part) { runner.Run(part, options); };
    const FailedRun failed = {error, runner.inputs(), inputs, run};
    if (!batch.origins) failed.Blame(batch.place_of);
    refused = failed.FindRefusedRows();
    if (refused.empty()) throw;
  }

  std::vector<RejectedRow> origins = std::exchange(batch.origins, nullptr)();
  for (auto& [row, reason] : refused)
    batch.rejected.push_back({origins[row].line, std::move(reason), std::move(origins[row].text)});
  std::ranges::sort(batch.rejected, {}, &RejectedRow::line);
  std::vector<int64_t> rows = RowRange(0, batch.rows.value());
  std::erase_if(rows, [&](int64_t row) { return refused.contains(row); });
  batch.rows = std::ssize(rows);
  for (Tensor& kept : batch.kept) kept = SelectRows(kept, rows).tensor;
  if (batch.kept_arrays != nullptr) {
    std::vector<int64_t>& left = batch.kept_arrays->rows;
    std::ranges::transform(rows, left.begin(), [&](int64_t row) { return left[row]; });
    left.resize(rows.size());
  }
  inputs = SelectRows(inputs, rows);
  if (rows.empty()) return std::nullopt;
  return runner.Run(inputs, options);
}

}  // namespace coppice
