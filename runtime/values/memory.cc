#include "runtime/values/memory.h"

#include <algorithm>
#include <new>
#include <utility>

#include "runtime/fail.h"

namespace coppice {
namespace {

constexpr size_t kFirstArenaBlock = 4096;
constexpr size_t kArenaDoublings = 14;

size_t RoundUp(size_t size, size_t power_of_two) {
  return (size + power_of_two - 1) & ~(power_of_two - 1);
}

std::byte* TryAllocate(size_t size) {
  return static_cast<std::byte*>(::operator new(size, std::align_val_t{kAlignment}, std::nothrow));
}

void Free(std::byte* data) { ::operator delete(data, std::align_val_t{kAlignment}); }

[[noreturn]] void FailOutOfMemory(size_t size) {
  Fail(ErrorCode::kLimit, "out of memory: could not allocate {} bytes", size);
}

}  // namespace

void FailSize(int64_t count) {
  Require(count >= 0, "a size cannot be {}", count);
  Fail(ErrorCode::kLimit, "{} elements are too many to hold in memory", count);
}

std::shared_ptr<std::byte> AllocateShared(size_t size) {
  std::byte* data = TryAllocate(size);
  if (data == nullptr) FailOutOfMemory(size);
  return {data, Free};
}

void MemoryBudget::Take(size_t bytes) {
  const int64_t total = held_ += static_cast<int64_t>(bytes);
  if (total <= limit_) return;
  Return(bytes);
  FailLimit(fmt::format("a run that needs {} bytes or more", total), "max_run_bytes", limit_);
}

Buffer::Buffer(Buffer&& other) noexcept
    : data_(std::exchange(other.data_, nullptr)),
      capacity_(std::exchange(other.capacity_, 0)),
      budget_(other.budget_) {}

void Buffer::Grow(size_t size) {
  // Some slack spares a run of slowly growing batches an allocation each.
  const size_t capacity = RoundUp(size + 1 + (capacity_ == 0 ? 0 : size / 8), kAlignment);
  Release();
  budget_->Take(capacity);
  data_ = TryAllocate(capacity);
  if (data_ == nullptr) {
    budget_->Return(capacity);
    FailOutOfMemory(capacity);
  }
  capacity_ = capacity;
}

void Buffer::Release() {
  if (data_ == nullptr) return;
  Free(std::exchange(data_, nullptr));
  budget_->Return(std::exchange(capacity_, 0));
}

std::byte* Arena::Allocate(size_t size, size_t alignment) {
  std::unique_lock lock(mutex_, std::defer_lock);
  if (shared_) lock.lock();
  size_t start = RoundUp(mark_.used, alignment);
  const size_t end = start + CheckedBytes(size, 1);
  if (blocks_.empty() || end > blocks_[mark_.block].capacity()) {
    const size_t unused = mark_.used == 0 ? mark_.block : mark_.block + 1;
    // Any block that fits comes before growing one, or a second run could still allocate.
    size_t next = unused;
    while (next < blocks_.size() && blocks_[next].capacity() < std::max<size_t>(size, 1)) ++next;
    if (next == blocks_.size()) {
      next = unused;
      if (next == blocks_.size()) blocks_.emplace_back(*budget_);
      blocks_[next].Reserve(std::max(size, kFirstArenaBlock << std::min(next, kArenaDoublings)));
    }
    mark_.block = next;
    start = 0;
  }
  mark_.used = start + size;
  return blocks_[mark_.block].data() + start;
}

}  // namespace coppice
