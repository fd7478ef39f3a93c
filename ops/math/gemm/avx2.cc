#ifdef __x86_64__

#include "ops/math/gemm/eigen_gemm.h"
#include "ops/math/gemm/gemm.h"

namespace coppice {

const Gemms kAvx2Gemms = {Eigen::TiledGemm<float>, Eigen::TiledGemm<double>};

}  // namespace coppice

#endif
