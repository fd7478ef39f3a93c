#pragma once

#include <atomic>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "coppice/session.h"
#include "runtime/parallel/parallel.h"
#include "runtime/plan/plan.h"
#include "runtime/values/memory.h"

namespace coppice {

/// What the workspaces of one run share.
struct RunState {
  RunState(const Limits& limits, MemoryBudget& budget, const ThreadPool* pool)
      : limits(limits), budget(budget), pool(pool), text(budget) {}

  /// Forgets the last run's strings. `options` is null if none of them is set.
  void Begin(const RunOptions* run_options) {
    options = run_options;
    text.Rewind({});
    loop_turns.store(0, std::memory_order_relaxed);
  }
  void CheckInterrupt() const;

  const Limits& limits;
  MemoryBudget& budget;
  /// Null to stay on the calling thread.
  const ThreadPool* pool;
  const RunOptions* options = nullptr;
  Arena text;
  std::atomic<int64_t> loop_turns = 0;
};

/// Keeps the error of the earliest of several pieces of work that run at once.
class FirstError {
 public:
  /// Call it in a catch block.
  void Record(int64_t position);
  bool failed() const { return failed_.load(std::memory_order_relaxed); }
  void Rethrow() const;

 private:
  std::atomic<bool> failed_ = false;
  std::mutex mutex_;
  int64_t position_ = 0;
  std::exception_ptr error_;
};

/// The slots and buffers for running one plan, one run at a time.
class Workspace {
 public:
  Workspace(const Plan& plan, RunState& run);

  /// Borrows a tensor of the argument's type until the results are no longer needed.
  void SetArgument(int index, const Tensor& tensor) {
    if (index < std::ssize(plan_.arguments) && plan_.arguments[index] >= 0)
      Alias(plan_.arguments[index], tensor);
  }
  const Tensor& result(int index) const { return slots_[plan_.results[index]]; }

  /// Runs the steps in order, on the calling thread.
  void Run();
  /// Runs each step once its inputs are ready, the costly ones in parallel.
  void RunBranches();

  // For kernels, through `Context`.

  Tensor& Allocate(int slot, const Shape& shape) {
    Tensor& tensor = slots_[slot];
    if (tensor.shape_ != shape) tensor.Point(nullptr, shape);
    tensor.data_ =
        buffers_[buffer_of_slot_[slot]].Reserve(CheckedBytes(tensor.size_, SizeOf(tensor.dtype_)));
    return tensor;
  }
  void Forward(int slot, const Tensor& source, const Shape& shape);
  RunState& run() const { return run_; }
  Arena& scratch() { return scratch_; }

  /// The workspace in which the step of `context` runs a function.
  Workspace& Nested(const Context& context, const Plan& function);

  /// Makes `view` a borrowed view of `source`.
  static void Alias(Tensor& view, const Tensor& source) {
    view.data_ = source.data_;
    view.size_ = source.size_;
    view.dtype_ = source.dtype_;
    view.shape_ = source.shape_;
  }

 private:
  void Alias(int slot, const Tensor& source) { Alias(slots_[slot], source); }
  void RunStep(const Step& step) {
    Context context(*this, slots_.data(), step.inputs, step.first_output, step.output_count);
    step.kernel(context);
  }
  /// Also checks for interrupts, times the step and verifies its outputs, as asked.
  void RunStepWithCare(int s);
  bool IsCostly(int s) const;
  void RunFrom(int first, ThreadPool::Spawn spawn, FirstError& error);
  [[noreturn]] void RethrowAtStep(size_t s) const;

  const Plan& plan_;
  RunState& run_;
  std::vector<Tensor> slots_;
  std::vector<Buffer> buffers_;
  const int* buffer_of_slot_ = nullptr;
  Arena scratch_;

  std::mutex nested_mutex_;
  std::map<std::pair<int, const Plan*>, std::unique_ptr<Workspace>> nested_;

  /// For `RunBranches`: each step's unfinished predecessors, and its link in a list of ready steps.
  std::vector<std::atomic<int>> waiting_for_;
  std::vector<int> next_ready_;
};

/// A `RunContext` for work that is not a step of a plan, such as an accumulator's.
class StandaloneContext {
 public:
  StandaloneContext(const Limits& limits, const ThreadPool* pool,
                    const RunOptions* options = nullptr)
      : budget_(limits.max_run_bytes),
        run_(limits, budget_, pool),
        workspace_(plan_, run_),
        context_(workspace_) {
    run_.options = options;
  }

  /// Takes back all memory that was handed out before.
  RunContext& Fresh() {
    run_.Begin(run_.options);
    workspace_.scratch().Rewind({});
    return context_;
  }

 private:
  Plan plan_;
  MemoryBudget budget_;
  RunState run_;
  Workspace workspace_;
  RunContext context_;
};

inline Workspace& WorkspaceOf(const RunContext& context) { return *context.workspace_; }

}  // namespace coppice
