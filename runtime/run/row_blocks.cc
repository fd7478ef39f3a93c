#include "runtime/run/row_blocks.h"

#include <algorithm>

#include "runtime/fail.h"

namespace coppice {

RowBlocks::RowBlocks(const Plan& plan, RunState& run)
    : plan_(plan), run_(run), results_(plan.results.size()) {
  buffers_.reserve(results_.size());
  while (buffers_.size() < results_.size()) buffers_.emplace_back(run.budget);
}

int64_t RowBlocks::BlockRows(int64_t rows, double nanoseconds) {
  // A whole number of the widest SIMD kernels' own blocks.
  constexpr int64_t kUnit = 512;
  constexpr int64_t kMostUnits = 16;
  const int64_t worthwhile = RunContext::BlockSize(nanoseconds / static_cast<double>(rows));
  return kUnit * std::clamp<int64_t>(worthwhile / kUnit, 1, kMostUnits);
}

void RowBlocks::Run(const RunContext& context, std::span<const Tensor* const> arguments,
                    int64_t rows, int64_t block_rows) {
  while (std::ssize(workers_) < context.workers()) workers_.emplace_back(plan_, run_);
  for (Worker& worker : workers_) worker.run.Begin(run_.options);
  shaped_ = false;
  context.ForEachBlock(rows, block_rows, [&](Block block) {
    Workspace& workspace = workers_[block.worker].workspace;
    for (int i = 0; i < std::ssize(arguments); ++i) {
      if (arguments[i] != nullptr)
        workspace.SetArgument(i, arguments[i]->Rows(block.begin, block.end));
    }
    workspace.Run();
    ShapeResults(workspace, rows);
    for (int i = 0; i < std::ssize(results_); ++i) {
      Tensor place = results_[i].Rows(block.begin, block.end);
      const Tensor& part = workspace.result(i);
      Require(part.shape() == place.shape(), "a block of rows has the shape {}, not {}",
              part.shape(), place.shape());
      std::copy_n(part.data(), part.byte_size(), place.mutable_data());
    }
  });
}

void RowBlocks::ShapeResults(const Workspace& first, int64_t rows) {
  const std::lock_guard lock(mutex_);
  if (shaped_) return;
  for (int i = 0; i < std::ssize(results_); ++i) {
    const DType dtype = first.result(i).dtype();
    const Shape shape = first.result(i).shape().With(0, rows);
    results_[i] = Tensor::Borrow(
        dtype, shape, buffers_[i].Reserve(CheckedBytes(shape.elements(), SizeOf(dtype))));
  }
  shaped_ = true;
}

}  // namespace coppice
