#pragma once

#include <cstdint>
#include <span>

#include "coppice/kernel.h"

namespace coppice {

/// Finds the best leaf for several logits. It solves in scratch memory, which Eigen's
/// decompositions cannot.
class VectorLeafFitter {
 public:
  /// The hessian is a diagonal of `logits` numbers, or else a square matrix by columns.
  VectorLeafFitter(const RunContext& context, int64_t logits, int64_t hessians, float l2);

  /// Fills in the weights for `sums`, the gradients and then the hessians, and returns the gain.
  float Fit(std::span<const float> sums, std::span<float> weights);

 private:
  // These solve `matrix_ * x = right_`, and leave 0 in the directions beyond the matrix's rank.
  void SolveDiagonal(std::span<float> x) const;
  void SolveSquare(std::span<float> x);

  /// Column `index` of the square matrix, from `row` down.
  std::span<float> Column(int64_t index, int64_t row = 0) const {
    return matrix_.subspan(index * size_ + row, size_ - row);
  }

  int64_t size_;
  float l2_;
  std::span<float> matrix_;
  std::span<float> right_;
  /// Which unknown each column stands for, after pivoting.
  std::span<int64_t> unknowns_;
};

}  // namespace coppice
