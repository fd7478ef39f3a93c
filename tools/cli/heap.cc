#include "tools/cli/heap.h"

#include <malloc.h>
#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>

namespace coppice::cli {
namespace {

/// By default malloc hands large blocks back to the kernel as soon as they are freed. Batches come
/// and go by the thousand, and fresh pages for each would cost more than parsing it.
void KeepFreedMemory() {
  constexpr int kKeptBytes = 32 << 20;
  mallopt(M_MMAP_THRESHOLD, kKeptBytes);
  mallopt(M_TRIM_THRESHOLD, 2 * kKeptBytes);
}

/// Makes the next 8 MB of allocations cost four page faults, not two thousand. A huge page must
/// start at a multiple of its size, so the heap is laid out like this:
///
///     | in use | probe | gap, never touched | huge pages ... |
void StartHeapOnHugePages() {
  constexpr uintptr_t kHugePage = 2 << 20;
  constexpr uintptr_t kEarlyBytes = 4 * kHugePage;
  // The probe is larger than what the heap has free. So the heap grows, by this padding too, and
  // the probe's end shows where its free part starts.
  constexpr size_t kProbeBytes = 128 << 10;
  mallopt(M_TOP_PAD, kEarlyBytes + kHugePage);
  // Neither block is ever freed. `volatile` keeps the compiler from dropping them as unused.
  static void* volatile probe = std::malloc(kProbeBytes);
  char* const free_start = static_cast<char*>(probe) + kProbeBytes;
  const uintptr_t past_boundary = reinterpret_cast<uintptr_t>(free_start) % kHugePage;
  const uintptr_t gap_bytes = (kHugePage - past_boundary) % kHugePage;
  madvise(free_start + gap_bytes, kEarlyBytes, MADV_HUGEPAGE);
  [[maybe_unused]] static void* volatile gap = std::malloc(gap_bytes);
}

}  // namespace

void TuneHeap() {
  KeepFreedMemory();
  StartHeapOnHugePages();
}

}  // namespace coppice::cli
