#include <atomic>
#include <cstdlib>
#include <new>

#include "tests/support/testing.h"

namespace {

std::atomic<int64_t> allocations = 0;
std::atomic<int64_t> failing_allocation = -1;

void* TryAllocate(size_t size, std::align_val_t alignment = std::align_val_t{
                                   alignof(std::max_align_t)}) noexcept {
  if (allocations.fetch_add(1, std::memory_order_relaxed) == failing_allocation) return nullptr;
  void* data = nullptr;
  return posix_memalign(&data, std::max(static_cast<size_t>(alignment), sizeof(void*)), size) == 0
             ? data
             : nullptr;
}

void* OrThrow(void* data) { return data != nullptr ? data : throw std::bad_alloc(); }

}  // namespace

void* operator new(size_t size) { return OrThrow(TryAllocate(size)); }
void* operator new(size_t size, std::align_val_t alignment) {
  return OrThrow(TryAllocate(size, alignment));
}
void* operator new(size_t size, const std::nothrow_t&) noexcept { return TryAllocate(size); }
void* operator new(size_t size, std::align_val_t alignment, const std::nothrow_t&) noexcept {
  return TryAllocate(size, alignment);
}
void operator delete(void* data) noexcept { std::free(data); }
void operator delete(void* data, size_t) noexcept { std::free(data); }
void operator delete(void* data, std::align_val_t) noexcept { std::free(data); }
void operator delete(void* data, size_t, std::align_val_t) noexcept { std::free(data); }

int64_t coppice::CountAllocations(const std::function<void()>& work) {
  const int64_t before = allocations;
  work();
  return allocations - before;
}

void coppice::FailAllocation(int64_t number, const std::function<void()>& work) {
  failing_allocation = allocations + number;
  try {
    work();
  } catch (...) {
    failing_allocation = -1;
    throw;
  }
  failing_allocation = -1;
}
