#include "tools/cli/heap.h"

#include <malloc.h>
#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>

namespace coppice::cli {

void TuneHeap() {
  // Batches come and go by the thousand, and fresh pages for each would cost more than parsing it.
  constexpr int kKeptBytes = 32 << 20;
  mallopt(M_MMAP_THRESHOLD, kKeptBytes);
  mallopt(M_TRIM_THRESHOLD, 2 * kKeptBytes);

  // The heap grows once, and is asked for in huge pages from its next boundary on. What lies before
  // that is allocated for good, so that it is never touched.
  constexpr uintptr_t kHugePage = 2 << 20;
  constexpr uintptr_t kEarlyBytes = 4 * kHugePage;
  constexpr size_t kMoreThanIsFree = 128 << 10;
  mallopt(M_TOP_PAD, kEarlyBytes + kHugePage);
  static void* volatile first = std::malloc(kMoreThanIsFree);
  char* next = static_cast<char*>(first) + kMoreThanIsFree;
  const uintptr_t gap = -reinterpret_cast<uintptr_t>(next) % kHugePage;
  madvise(next + gap, kEarlyBytes, MADV_HUGEPAGE);
  [[maybe_unused]] static void* volatile skipped = std::malloc(gap);
}

}  // namespace coppice::cli
