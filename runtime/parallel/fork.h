#pragma once

#include <atomic>
#include <mutex>

// The child of a fork has one thread, and would wait for ever for a lock that another one held.
// So whatever outlives a run is guarded by one of these two.

namespace coppice {

/// A mutex that a fork waits for, so that the child finds what it guards whole. Objects share a few
/// of them: hold it briefly, and take no other lock meanwhile.
class BriefMutex {
 public:
  BriefMutex();

  void lock() { shared_.lock(); }
  void unlock() { shared_.unlock(); }

 private:
  std::mutex& shared_;
};

/// A mutex that is free in the child, whoever held it. It suits work that leaves no trace until its
/// last step.
class TurnMutex {
 public:
  void lock();
  void unlock();

 private:
  /// The generation of the process that holds it, or 0.
  std::atomic<int> holder_ = 0;
};

/// 1 at first, and in a child one more than in its parent.
int ProcessGeneration();

}  // namespace coppice
