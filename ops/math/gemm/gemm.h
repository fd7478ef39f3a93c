#pragma once

#include <cstdint>

namespace coppice {

/// c = a * b for dense, row-major matrices. No size is 0.
template <typename T>
using Gemm = void (*)(const T* a, const T* b, T* c, int64_t rows, int64_t depth, int64_t columns);

struct Gemms {
  Gemm<float> floats;
  Gemm<double> doubles;
};

/// Those for the widest instructions that this processor has.
const Gemms& BestGemms();

// Eigen picks its instructions when it is compiled, so each of these has a file with its own flags.
extern const Gemms kPlainGemms;
extern const Gemms kAvx2Gemms;
extern const Gemms kAvx512Gemms;

}  // namespace coppice
