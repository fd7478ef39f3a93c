#include "ops/math/gemm/gemm.h"

#include "ops/common/simd_dispatch.h"

namespace coppice {

const Gemms& BestGemms() {
#ifdef __x86_64__
  const int64_t targets = SimdTargets();
  if ((targets & (HWY_AVX3 | HWY_AVX3_DL)) != 0) return kAvx512Gemms;
  if ((targets & HWY_AVX2) != 0) return kAvx2Gemms;
#endif
  return kPlainGemms;
}

}  // namespace coppice
