#include "ops/math/gemm/eigen_gemm.h"
#include "ops/math/gemm/gemm.h"

namespace coppice {

const Gemms kPlainGemms = {Eigen::TiledGemm<float>, Eigen::TiledGemm<double>};

}  // namespace coppice
