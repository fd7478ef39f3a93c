#pragma once

namespace coppice {

/// The first and second derivative of the loss, for one row or summed over several.
template <typename Real>
struct GradientPair {
  GradientPair& operator+=(GradientPair other) { return *this = *this + other; }
  GradientPair& operator-=(GradientPair other) { return *this = *this - other; }
  friend GradientPair operator+(GradientPair a, GradientPair b) {
    return {a.gradient + b.gradient, a.hessian + b.hessian};
  }
  friend GradientPair operator-(GradientPair a, GradientPair b) {
    return {a.gradient - b.gradient, a.hessian - b.hessian};
  }
  bool operator==(const GradientPair&) const = default;

  Real gradient;
  Real hessian;
};

}  // namespace coppice
