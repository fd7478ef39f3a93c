#include "ops/trees/growing/vector_leaf.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace coppice {
namespace {

float Dot(std::span<const float> a, std::span<const float> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.F);
}

/// Eigen's rule, and so TensorFlow's, for the pivot of step `step` being only rounding error. The
/// arguments are squared norms.
bool IsBeyondRank(float pivot, float first_pivot, int64_t step, int64_t size) {
  constexpr float kEpsilon = std::numeric_limits<float>::epsilon();
  const float share = static_cast<float>(size - step) / static_cast<float>(size);
  return pivot < first_pivot * (kEpsilon * kEpsilon) * share;
}

/// A Householder reflection, which turns a column into a multiple of the first axis.
class Reflection {
 public:
  /// Leaves that multiple in `column[0]`, and keeps its own direction in the rest.
  explicit Reflection(std::span<float> column) : tail_(column.subspan(1)) {
    const float head = column[0];
    const float tail_norm = Dot(tail_, tail_);
    if (tail_norm <= std::numeric_limits<float>::min()) return;
    const float length = std::sqrt(head * head + tail_norm);
    column[0] = head >= 0 ? -length : length;
    for (float& value : tail_) value /= head - column[0];
    scale_ = (column[0] - head) / column[0];
  }

  void Apply(std::span<float> column) const {
    if (scale_ == 0) return;
    const float along = Dot(tail_, column.subspan(1)) + column[0];
    column[0] -= scale_ * along;
    for (size_t i = 0; i < tail_.size(); ++i) column[i + 1] -= scale_ * tail_[i] * along;
  }

 private:
  std::span<float> tail_;
  float scale_ = 0;
};

}  // namespace

VectorLeafFitter::VectorLeafFitter(const RunContext& context, int64_t logits, int64_t hessians,
                                   float l2)
    : size_(logits),
      l2_(l2),
      matrix_(context.Scratch<float>(hessians)),
      right_(context.Scratch<float>(logits)),
      unknowns_(context.Scratch<int64_t>(logits)) {}

float VectorLeafFitter::Fit(std::span<const float> sums, std::span<float> weights) {
  const bool diagonal = std::ssize(matrix_) == size_;
  std::ranges::copy(sums.subspan(size_), matrix_.begin());
  for (int64_t i = 0; i < size_; ++i) {
    right_[i] = -sums[i];
    matrix_[diagonal ? i : i * size_ + i] += l2_;
  }
  if (diagonal) {
    SolveDiagonal(weights);
  } else {
    SolveSquare(weights);
  }
  return -Dot(sums.first(size_), weights);
}

void VectorLeafFitter::SolveDiagonal(std::span<float> x) const {
  for (int64_t i = 0; i < size_; ++i) x[i] = right_[i] / matrix_[i];
  if (std::ranges::count(matrix_, 0.F) == 0) return;
  // What SolveSquare would give: its pivots are the diagonal in falling order of size.
  float largest = 0;
  for (const float value : matrix_) largest = std::max(largest, value * value);
  for (int64_t i = 0; i < size_; ++i) {
    const float pivot = matrix_[i] * matrix_[i];
    const auto step = [&] {
      return std::ranges::count_if(matrix_, [&](float other) { return other * other > pivot; });
    };
    if (right_[i] == 0 ||
        (IsBeyondRank(pivot, largest, 0, size_) && IsBeyondRank(pivot, largest, step(), size_))) {
      x[i] = 0;
    }
  }
}

void VectorLeafFitter::SolveSquare(std::span<float> x) {
  // QR with column pivoting. The triangle R takes the matrix's place.
  std::iota(unknowns_.begin(), unknowns_.end(), 0);
  float first_pivot = 0;
  int64_t rank = 0;
  for (; rank < size_; ++rank) {
    int64_t longest = rank;
    float pivot = 0;
    for (int64_t i = rank; i < size_; ++i) {
      const float norm = Dot(Column(i, rank), Column(i, rank));
      if (i == rank || norm > pivot) {
        longest = i;
        pivot = norm;
      }
    }
    if (rank == 0) first_pivot = pivot;
    if (IsBeyondRank(pivot, first_pivot, rank, size_)) break;
    if (longest != rank) std::ranges::swap_ranges(Column(rank), Column(longest));
    std::swap(unknowns_[rank], unknowns_[longest]);
    const Reflection reflection(Column(rank, rank));
    for (int64_t i = rank + 1; i < size_; ++i) reflection.Apply(Column(i, rank));
    reflection.Apply(right_.subspan(rank));
  }
  std::ranges::fill(x, 0.F);
  for (int64_t i = rank - 1; i >= 0; --i) {
    if (right_[i] == 0) continue;
    const std::span<const float> column = Column(i);
    const float value = x[unknowns_[i]] = right_[i] / column[i];
    for (int64_t above = 0; above < i; ++above) right_[above] -= value * column[above];
  }
}

}  // namespace coppice
