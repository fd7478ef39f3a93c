#include "ops/math/dense_layer.h"

#include <algorithm>

#include "ops/common/simd_dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/math/dense_layer.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Sums stay in registers only if the loops over them are unrolled.
#define COPPICE_UNROLL _Pragma("GCC unroll 16")

HWY_BEFORE_NAMESPACE();
namespace coppice::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int64_t kPanel = DenseLayer::kPanel;
constexpr hn::CappedTag<float, kPanel> kTag;
constexpr int64_t kLanes = hn::MaxLanes(kTag);
using Addends = DenseLayer::Addends;
using Vector = hn::Vec<decltype(kTag)>;

const float* WeightsOf(const DenseLayer& layer, int64_t column) {
  return reinterpret_cast<const float*>(layer.weights.data() + column / kPanel * layer.depth) +
         column % kPanel;
}

template <int Vectors>
HWY_INLINE void AddRow(const float* row, Vector (&sums)[Vectors]) {
  COPPICE_UNROLL for (int v = 0; v < Vectors; ++v) sums[v] =
      hn::Add(sums[v], hn::LoadU(kTag, row + v * kLanes));
}

HWY_INLINE Vector BiasAt(const DenseLayer& layer, int64_t column) {
  return hn::Load(kTag, &layer.biases[column / kPanel].values[column % kPanel]);
}

HWY_INLINE Vector Activated(bool relu, Vector sums) {
  return relu ? hn::IfThenZeroElse(hn::Lt(sums, hn::Zero(kTag)), sums) : sums;
}

/// Stores at most `room` lanes.
HWY_INLINE void StoreWithin(Vector sums, float* y, int64_t room) {
  if (room >= kLanes) return hn::StoreU(sums, kTag, y);
#if HWY_TARGET <= HWY_AVX2
  hn::BlendedStore(sums, hn::FirstN(kTag, room), kTag, y);
#else
  DenseLayer::Line line;
  hn::Store(sums, kTag, line.values.data());
  std::copy_n(line.values.begin(), room, y);
#endif
}

/// Computes `Vectors` vectors of columns for every row, in tiles that fill the registers.
template <int Vectors>
void ManyRows(const DenseLayer& layer, const float* x, Addends addends, float* y, int64_t rows,
              int64_t column) {
  constexpr int kRows = Vectors == 1 ? 8 : 6;
  const int64_t depth = layer.depth;
  const int64_t columns = layer.columns;
  const bool relu = layer.relu;
  const float* weights[Vectors];
  COPPICE_UNROLL for (int v = 0; v < Vectors; ++v) weights[v] =
      WeightsOf(layer, column + v * kLanes);
  for (int64_t first = 0; first < rows; first += kRows) {
    // A short tile repeats its last row, so every row is rounded in the same way.
    const auto row = [&](int r) { return std::min(first + r, rows - 1); };
    Vector sums[kRows][Vectors];
    COPPICE_UNROLL for (int i = 0; i < kRows * Vectors; ++i) sums[i / Vectors][i % Vectors] =
        BiasAt(layer, column + i % Vectors * kLanes);
    for (int64_t i = 0; i < addends.count; ++i) {
      COPPICE_UNROLL for (int r = 0; r < kRows; ++r)
          AddRow(addends.rows[row(r) * addends.count + i] + column, sums[r]);
    }
    _Pragma("GCC unroll 2") for (int64_t k = 0; k < depth; ++k) {
      Vector line[Vectors];
      COPPICE_UNROLL for (int v = 0; v < Vectors; ++v) line[v] =
          hn::Load(kTag, weights[v] + k * kPanel);
      COPPICE_UNROLL for (int r = 0; r < kRows; ++r) {
        const Vector input = hn::Set(kTag, x[row(r) * depth + k]);
        COPPICE_UNROLL for (int v = 0; v < Vectors; ++v) sums[r][v] =
            hn::MulAdd(input, line[v], sums[r][v]);
      }
    }
    COPPICE_UNROLL for (int r = 0; r < kRows; ++r) {
      // Stores with a mask are slow, and the rows that follow overwrite what spills into them.
      const int64_t room =
          column == 0 && columns <= Vectors * kLanes ? (rows - row(r)) * columns : columns - column;
      COPPICE_UNROLL for (int v = 0; v < Vectors; ++v)
          StoreWithin(Activated(relu, sums[r][v]), y + row(r) * columns + column + v * kLanes,
                      room - v * kLanes);
    }
  }
}

/// A lone row would wait for each multiply-add in turn, so it sums in several chains.
template <int Vectors>
void OneRow(const DenseLayer& layer, const float* x, Addends addends, float* y, int64_t column) {
  constexpr int kChains = Vectors <= 2 ? 4 : 2;
  Vector sums[kChains][Vectors];
  COPPICE_UNROLL for (int i = 0; i < kChains * Vectors; ++i) sums[i / Vectors][i % Vectors] =
      hn::Zero(kTag);
  for (int64_t i = 0; i < addends.count; ++i) AddRow(addends.rows[i] + column, sums[kChains - 1]);
  for (int64_t k = 0; k < layer.depth; k += kChains) {
    COPPICE_UNROLL for (int c = 0; c < kChains; ++c) {
      if (k + c >= layer.depth) break;
      COPPICE_UNROLL for (int v = 0; v < Vectors; ++v) {
        const Vector weights =
            hn::Load(kTag, WeightsOf(layer, column + v * kLanes) + (k + c) * kPanel);
        sums[c][v] = hn::MulAdd(hn::Set(kTag, x[k + c]), weights, sums[c][v]);
      }
    }
  }
  COPPICE_UNROLL for (int v = 0; v < Vectors; ++v) {
    COPPICE_UNROLL for (int c = 1; c < kChains; ++c) sums[0][v] = hn::Add(sums[0][v], sums[c][v]);
    const int64_t at = column + v * kLanes;
    StoreWithin(Activated(layer.relu, hn::Add(sums[0][v], BiasAt(layer, at))), y + at,
                layer.columns - at);
  }
}

/// With a single column, the vectors run along the rows of `x` instead.
void OneColumn(const DenseLayer& layer, const float* x, Addends addends, float* y, int64_t rows) {
  const auto* weights = reinterpret_cast<const float*>(layer.weights.data());
  const float bias = layer.biases[0].values[0];
  const int64_t depth = layer.depth;
  for (int64_t r = 0; r < rows; ++r, x += depth) {
    Vector sums = hn::Zero(kTag);
    int64_t k = 0;
    for (; k + kLanes <= depth; k += kLanes)
      sums = hn::MulAdd(hn::LoadU(kTag, x + k), hn::Load(kTag, weights + k), sums);
    float sum = hn::GetLane(hn::SumOfLanes(kTag, sums));
    for (int64_t i = 0; i < addends.count; ++i) sum += *addends.rows[r * addends.count + i];
    for (; k < depth; ++k) sum += x[k] * weights[k];
    y[r] = layer.relu ? std::max(sum + bias, 0.F) : sum + bias;
  }
}

void ApplyLayer(const DenseLayer& layer, const float* x, Addends addends, float* y, int64_t rows) {
  if (layer.columns == 1) return OneColumn(layer, x, addends, y, rows);
  // Only AVX-512 has the registers for many rows of four vectors.
  constexpr int kWidest = kLanes == 16 ? 4 : 2;
  for (int64_t column = 0; column < layer.columns;) {
    const int64_t left = layer.columns - column;
    if (left > 3 * kLanes && (rows == 1 || kWidest == 4)) {
      rows == 1 ? OneRow<4>(layer, x, addends, y, column)
                : ManyRows<kWidest>(layer, x, addends, y, rows, column);
      column += 4 * kLanes;
    } else if (left > kLanes) {
      rows == 1 ? OneRow<2>(layer, x, addends, y, column)
                : ManyRows<2>(layer, x, addends, y, rows, column);
      column += 2 * kLanes;
    } else {
      rows == 1 ? OneRow<1>(layer, x, addends, y, column)
                : ManyRows<1>(layer, x, addends, y, rows, column);
      column += kLanes;
    }
  }
}

}  // namespace
}  // namespace coppice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

namespace coppice {

COPPICE_SIMD_EXPORT(ApplyLayer)

#if HWY_ONCE
DenseLayer::DenseLayer(const Tensor& matrix, bool transposed, const Tensor* bias, bool relu)
    : depth(matrix.dim(transposed ? 1 : 0)),
      columns(matrix.dim(transposed ? 0 : 1)),
      relu(relu),
      biases((columns + kPanel - 1) / kPanel) {
  // Never empty, as the kernel points into it even if every column is looked up.
  weights.resize(1 + (columns == 1 ? depth / kPanel : biases.size() * depth));
  const auto given = matrix.values<float>();
  for (int64_t k = 0; k < depth; ++k) {
    for (int64_t j = 0; j < columns; ++j) {
      const int64_t at = columns == 1 ? k : (j / kPanel * depth + k) * kPanel + j % kPanel;
      weights[at / kPanel].values[at % kPanel] =
          given[transposed ? j * depth + k : k * columns + j];
    }
  }
  for (int64_t j = 0; bias != nullptr && j < columns; ++j)
    biases[j / kPanel].values[j % kPanel] = bias->values<float>()[j];
}

void DenseLayer::Apply(const float* x, Addends addends, float* y, int64_t rows) const {
  COPPICE_SIMD_DISPATCH(ApplyLayer)(*this, x, addends, y, rows);
}
#endif

}  // namespace coppice
