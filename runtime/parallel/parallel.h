#pragma once

#include <functional>
#include <memory>
#include <span>

#include "coppice/function_ref.h"

namespace coppice {

/// A stage of a pipeline. It is told which lane the batch is in.
struct Stage {
  /// Whether it takes one batch at a time, in order, or any number at once.
  bool in_order = true;
  std::function<void(int lane)> run;
};

/// The only door to oneTBB. Nothing is started until there is work for a second thread.
class ThreadPool {
 public:
  using Spawn = FunctionRef<void(int task)>;
  struct Arena;

  /// 0 threads means the CPUs that the process may use.
  explicit ThreadPool(int threads);
  explicit ThreadPool(std::unique_ptr<Arena> arena);
  ~ThreadPool();

  /// It is 1 in a process that was forked after oneTBB had started.
  int threads() const;

  /// Calls `work` with each number below `count`, in parallel. It must not throw.
  void RunWorkers(int count, FunctionRef<void(int worker)> work) const;

  /// Calls `run(first, spawn)` and, in parallel, `run` for each task that is spawned. It must not
  /// throw.
  void RunTasks(int first, FunctionRef<void(int task, Spawn spawn)> run) const;

  /// How many batches a pipeline has under way at once, each in a lane of its own.
  int lanes() const { return threads() == 1 ? 1 : threads() + 2; }

  /// Fills lanes with `next` until it returns false, and takes each batch through the stages. The
  /// last stage must be in order. An error is that of the first batch that has one, and no later
  /// batch reaches the last stage.
  void RunPipeline(FunctionRef<bool(int lane)> next, std::span<const Stage> stages) const;

 private:
  std::unique_ptr<Arena> arena_;
};

}  // namespace coppice
