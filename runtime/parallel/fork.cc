#include "runtime/parallel/fork.h"

#include <pthread.h>

#include <array>

namespace coppice {
namespace {

/// On a cache line of its own.
struct alignas(64) SharedMutex : std::mutex {};

constinit std::array<SharedMutex, 32> shared_mutexes;
constinit std::atomic<size_t> mutexes_lent = 0;
constinit int process_generation = 1;

void LockAll() {
  for (SharedMutex& mutex : shared_mutexes) mutex.lock();
}

void UnlockAll() {
  for (SharedMutex& mutex : shared_mutexes) mutex.unlock();
}

void BeginChild() {
  ++process_generation;
  UnlockAll();
}

[[gnu::constructor]] void WatchForForks() { pthread_atfork(LockAll, UnlockAll, BeginChild); }

}  // namespace

BriefMutex::BriefMutex() : shared_(shared_mutexes[mutexes_lent++ % shared_mutexes.size()]) {}

void TurnMutex::lock() {
  while (holder_.exchange(process_generation) == process_generation)
    holder_.wait(process_generation);
}

void TurnMutex::unlock() {
  holder_ = 0;
  holder_.notify_one();
}

int ProcessGeneration() { return process_generation; }

}  // namespace coppice
