#pragma once

#include <deque>
#include <mutex>
#include <span>
#include <vector>

#include "runtime/run/workspace.h"

namespace coppice {

/// Takes a large batch through a plan whose rows are independent, a block at a time. That keeps
/// the values between steps in cache, and gives every thread whole blocks to work on.
class RowBlocks {
 public:
  RowBlocks(const Plan& plan, RunState& run);

  /// How many rows go in a block, given what the whole batch is expected to cost.
  static int64_t BlockRows(int64_t rows, double nanoseconds);

  /// `arguments` all have `rows` rows, or are null where the plan does not read them.
  void Run(const RunContext& context, std::span<const Tensor* const> arguments, int64_t rows,
           int64_t block_rows);

  const Tensor& result(int index) const { return results_[index]; }

 private:
  struct Worker {
    Worker(const Plan& plan, RunState& parent)
        : run(parent.limits, parent.budget, nullptr), workspace(plan, run) {}

    RunState run;
    Workspace workspace;
  };

  /// The first block to finish gives the results their shapes.
  void ShapeResults(const Workspace& first, int64_t rows);

  const Plan& plan_;
  RunState& run_;
  std::deque<Worker> workers_;
  std::vector<Buffer> buffers_;
  std::vector<Tensor> results_;
  std::mutex mutex_;
  bool shaped_ = false;
};

}  // namespace coppice
