#include "ops/common/simd_dispatch.h"

#include <atomic>

namespace coppice {
namespace {

std::atomic<int64_t> allowed_targets = -1;

int64_t ProcessorTargets() {
  int64_t targets = HWY_STATIC_TARGET;
#if HWY_ARCH_X86
  __builtin_cpu_init();
#define HAS(feature) (__builtin_cpu_supports(feature) != 0)
  if (!(HAS("sse4.2") && HAS("pclmul") && HAS("aes"))) return targets;
  targets |= HWY_SSE4;
  if (!(HAS("avx2") && HAS("fma") && HAS("bmi") && HAS("bmi2"))) return targets;
  targets |= HWY_AVX2;
  if (!(HAS("avx512f") && HAS("avx512vl") && HAS("avx512dq") && HAS("avx512bw"))) return targets;
  targets |= HWY_AVX3;
  if (HAS("avx512vbmi") && HAS("avx512vbmi2") && HAS("avx512vnni") && HAS("avx512bitalg") &&
      HAS("avx512vpopcntdq") && HAS("vpclmulqdq"))
    targets |= HWY_AVX3_DL;
#undef HAS
#endif
  return targets;
}

}  // namespace

int64_t SimdTargets() {
  static const int64_t processor_targets = ProcessorTargets() & HWY_TARGETS;
  return processor_targets & allowed_targets.load(std::memory_order_relaxed);
}

void LimitSimdTargets(int64_t targets) { allowed_targets = targets; }

}  // namespace coppice
