#include "runtime/parallel/parallel.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_group.h>

#include <algorithm>
#include <atomic>
#include <climits>
#include <exception>
#include <list>
#include <mutex>
#include <optional>
#include <vector>

#include "coppice/arena.h"
#include "runtime/parallel/cpus.h"
#include "runtime/parallel/fork.h"

#ifdef COPPICE_TSAN
#include <sanitizer/tsan_interface.h>
#endif

namespace coppice {
namespace {

// ThreadSanitizer cannot see inside oneTBB, so this file is built without it, and each point where
// work passes between threads is marked by hand.
struct Handover {
#ifdef COPPICE_TSAN
  void Release() { __tsan_release(this); }
  void Acquire() { __tsan_acquire(this); }
#else
  void Release() {}
  void Acquire() {}
#endif
};

/// The generation of the process in which oneTBB started, or 0.
constinit std::atomic<int> tbb_generation = 0;

void NoteTbbStart() {
  int none = 0;
  tbb_generation.compare_exchange_strong(none, ProcessGeneration());
}

/// A child inherits oneTBB's queues and locks but not its threads, so it must keep out of it.
bool TbbIsInherited() {
  const int generation = tbb_generation;
  return generation != 0 && generation != ProcessGeneration();
}

/// The first call starts oneTBB, which takes longer than a cheap run.
int MostThreads() {
  NoteTbbStart();
  using Control = tbb::global_control;
  return static_cast<int>(
      std::min<size_t>(Control::active_value(Control::max_allowed_parallelism), INT_MAX));
}

}  // namespace

/// An arena on loan from those that the process has made. oneTBB 2021 never frees one that has had
/// more callers than threads, so a new one for each model would leak at every swap.
class BorrowedArena {
 public:
  explicit BorrowedArena(int threads) {
    const std::lock_guard lock(Spares().mutex);
    std::list<Sized>& spares = Spares().arenas;
    const auto spare = std::ranges::find(spares, threads, &Sized::threads);
    if (spare == spares.end()) {
      held_.emplace_back(threads);
    } else {
      held_.splice(held_.end(), spares, spare);
    }
  }
  BorrowedArena(const BorrowedArena&) = delete;
  BorrowedArena& operator=(const BorrowedArena&) = delete;
  ~BorrowedArena() {
    const std::lock_guard lock(Spares().mutex);
    Spares().arenas.splice(Spares().arenas.end(), held_);
  }

  tbb::task_arena& get() { return held_.front().arena; }

 private:
  struct Sized {
    explicit Sized(int threads) : threads(threads), arena(threads) {}
    int threads;
    tbb::task_arena arena;
  };
  struct Shelf {
    BriefMutex mutex;
    std::list<Sized> arenas;
  };
  static Shelf& Spares() {
    // Never destroyed, since a host's sessions may be static too.
    static auto* shelf = new Shelf;
    return *shelf;
  }

  /// A list of one, so that giving it back allocates nothing.
  std::list<Sized> held_;
};

struct ThreadPool::Arena {
  /// Runs `work` inside the arena, which oneTBB may do on another thread.
  template <typename Work>
  void Execute(int width, const Work& work) {
    std::call_once(made, [&] {
      // A wider arena would get no more threads, and oneTBB would print a warning.
      if (arena == nullptr) arena = &own.emplace(std::min(width, MostThreads())).get();
    });
    Handover call;
    call.Release();
    arena->execute([&] {
      call.Acquire();
      work();
      call.Release();
    });
    call.Acquire();
  }

  int threads = 0;
  std::once_flag sized;
  std::once_flag made;
  std::optional<BorrowedArena> own;
  tbb::task_arena* arena = nullptr;
};

ThreadPool::ThreadPool(int threads) : arena_(std::make_unique<Arena>()) {
  arena_->threads = threads;
}
ThreadPool::ThreadPool(std::unique_ptr<Arena> arena) : arena_(std::move(arena)) {}
ThreadPool::~ThreadPool() = default;

std::shared_ptr<ThreadPool> UseArena(tbb::task_arena& arena) {
  NoteTbbStart();
  auto wrapped = std::make_unique<ThreadPool::Arena>();
  wrapped->arena = &arena;
  wrapped->threads = TbbIsInherited() ? 1 : arena.max_concurrency();
  return std::make_shared<ThreadPool>(std::move(wrapped));
}

int ThreadPool::threads() const {
  if (TbbIsInherited()) return 1;
  std::call_once(arena_->sized, [&] {
    int& threads = arena_->threads;
    if (arena_->arena != nullptr || threads == 1) return;
    const int cpus = AvailableCpus();
    if (threads <= 0) threads = cpus;
    if (threads > cpus) threads = std::min(threads, MostThreads());
  });
  return arena_->threads;
}

void ThreadPool::RunWorkers(int count, FunctionRef<void(int)> work) const {
  RunTasks(0, [&](int worker, Spawn spawn) {
    for (const int child : {2 * worker + 1, 2 * worker + 2}) {
      if (child < count) spawn(child);
    }
    work(worker);
  });
}

void ThreadPool::RunTasks(int first, FunctionRef<void(int, Spawn)> run) const {
  struct Tasks {
    FunctionRef<void(int, Spawn)> run;
    // Isolated, so that an exception in the host's own tasks cannot cancel these.
    tbb::task_group_context context{tbb::task_group_context::isolated};
    tbb::task_group group{context};
    Handover start{};
    Handover finish{};

    void Run(int task) {
      const auto spawn = [this](int next) {
        start.Release();
        group.run([this, next] {
          start.Acquire();
          Run(next);
          finish.Release();
        });
      };
      run(task, spawn);
    }
  };
  arena_->Execute(threads(), [&] {
    Tasks tasks{run};
    tasks.Run(first);
    tasks.group.wait();
    tasks.finish.Acquire();
  });
}

void ThreadPool::RunPipeline(FunctionRef<bool(int)> next, std::span<const Stage> stages) const {
  if (threads() == 1) {
    while (next(0)) {
      for (const Stage& stage : stages) stage.run(0);
    }
    return;
  }
  struct Lane {
    Handover handover;
    std::exception_ptr error;
  };
  std::vector<Lane> in_flight(lanes());
  std::vector<Handover> turns(stages.size() + 1);
  std::exception_ptr first_error;
  std::atomic<bool> stop = false;
  std::atomic<bool> drained = false;
  const auto attempt = [&](int lane, Handover* turn, FunctionRef<void()> work) {
    Lane& state = in_flight[lane];
    state.handover.Acquire();
    if (turn != nullptr) turn->Acquire();
    try {
      if (!state.error && !stop) work();
    } catch (...) {
      state.error = std::current_exception();
    }
    if (turn != nullptr) turn->Release();
    state.handover.Release();
  };

  // Batches leave in order, so a lane is free again by the time its number comes round.
  int next_lane = 0;
  auto chain =
      tbb::make_filter<void, int>(tbb::filter_mode::serial_in_order, [&](tbb::flow_control& flow) {
        const int lane = std::exchange(next_lane, (next_lane + 1) % lanes());
        if (!drained) attempt(lane, &turns.back(), [&] { drained = !next(lane); });
        if (drained || stop) flow.stop();
        if (in_flight[lane].error) drained = true;
        return lane;
      });
  for (size_t s = 0; s < stages.size(); ++s) {
    const auto mode =
        stages[s].in_order ? tbb::filter_mode::serial_in_order : tbb::filter_mode::parallel;
    chain = chain & tbb::make_filter<int, int>(mode, [&, s](int lane) {
              attempt(lane, stages[s].in_order ? &turns[s] : nullptr, [&] { stages[s].run(lane); });
              if (s + 1 == stages.size() && in_flight[lane].error && !stop.exchange(true))
                first_error = in_flight[lane].error;
              return lane;
            });
  }
  arena_->Execute(threads(), [&] {
    for (Lane& lane : in_flight) lane.handover.Release();
    tbb::task_group_context context(tbb::task_group_context::isolated);
    tbb::parallel_pipeline(
        in_flight.size(),
        chain & tbb::make_filter<int, void>(tbb::filter_mode::serial_in_order, [](int) {}),
        context);
    for (Lane& lane : in_flight) lane.handover.Acquire();
  });
  if (first_error) std::rethrow_exception(first_error);
}

}  // namespace coppice
