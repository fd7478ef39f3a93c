#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <mutex>
#include <vector>

namespace coppice {

/// Every block of elements starts on a cache line.
inline constexpr size_t kAlignment = 64;

[[noreturn]] void FailSize(int64_t count);

/// `count * element_size`, for a count that comes from a graph or a request.
inline size_t CheckedBytes(int64_t count, size_t element_size) {
  constexpr uint64_t kMostBytes = uint64_t{1} << 56U;
  uint64_t bytes = 0;
  if (__builtin_mul_overflow(count, element_size, &bytes) || bytes > kMostBytes) FailSize(count);
  return bytes;
}

/// Aligned, uninitialized and never null.
std::shared_ptr<std::byte> AllocateShared(size_t size);

/// Counts the memory that one runner holds, against `Limits::max_run_bytes`.
class MemoryBudget {
 public:
  explicit MemoryBudget(int64_t limit) : limit_(limit) {}

  void Take(size_t bytes);
  void Return(size_t bytes) { held_ -= static_cast<int64_t>(bytes); }
  int64_t held() const { return held_.load(std::memory_order_relaxed); }
  int64_t limit() const { return limit_; }

 private:
  int64_t limit_;
  std::atomic<int64_t> held_ = 0;
};

/// A block of memory that grows to the largest size ever asked of it.
class Buffer {
 public:
  explicit Buffer(MemoryBudget& budget) : budget_(&budget) {}
  Buffer(Buffer&& other) noexcept;
  Buffer& operator=(Buffer&&) = delete;
  ~Buffer() { Release(); }

  /// Never null. Growing loses the contents.
  std::byte* Reserve(size_t size) {
    if (size >= capacity_) Grow(size);
    return data_;
  }
  std::byte* data() const { return data_; }
  size_t capacity() const { return capacity_; }

 private:
  void Grow(size_t size);
  void Release();

  std::byte* data_ = nullptr;
  size_t capacity_ = 0;
  MemoryBudget* budget_;
};

/// Hands out memory from blocks that it keeps, so that the same requests again allocate nothing.
class Arena final : public std::pmr::memory_resource {
 public:
  struct Mark {
    size_t block = 0;
    size_t used = 0;
  };

  explicit Arena(MemoryBudget& budget) : budget_(&budget) {}

  std::byte* Allocate(size_t size, size_t alignment);

  Mark mark() const { return mark_; }
  /// Takes back everything handed out since `mark`.
  void Rewind(Mark mark) { mark_ = mark; }

  /// While shared, any thread may allocate.
  void set_shared(bool shared) { shared_ = shared; }

 private:
  void* do_allocate(size_t size, size_t alignment) override { return Allocate(size, alignment); }
  void do_deallocate(void* /*data*/, size_t /*size*/, size_t /*alignment*/) override {}
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  MemoryBudget* budget_;
  std::vector<Buffer> blocks_;
  Mark mark_;
  bool shared_ = false;
  std::mutex mutex_;
};

}  // namespace coppice
