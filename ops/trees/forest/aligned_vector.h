#pragma once

#include <cstddef>
#include <new>
#include <vector>

#include "runtime/values/memory.h"

namespace coppice::forests {

template <typename T>
struct AlignedAllocator {
  using value_type = T;

  AlignedAllocator() = default;
  template <typename Other>
  AlignedAllocator(const AlignedAllocator<Other>& /*other*/) {}

  T* allocate(size_t count) {
    return static_cast<T*>(::operator new(count * sizeof(T), std::align_val_t{kAlignment}));
  }
  void deallocate(T* data, size_t /*count*/) {
    ::operator delete(data, std::align_val_t{kAlignment});
  }
  bool operator==(const AlignedAllocator&) const = default;
};

/// A vector that starts on a cache line.
template <typename T>
using AlignedVector = std::vector<T, AlignedAllocator<T>>;

}  // namespace coppice::forests
