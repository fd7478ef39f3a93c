#pragma once

#include <cstdint>
#include <span>
#include <type_traits>

#include "coppice/kernel.h"

namespace coppice {

/// The type in which sums and products of `T` are taken: integers wrap around.
template <typename T>
using Wrapping =
    std::conditional_t<std::is_floating_point_v<T>, T,
                       std::conditional_t<sizeof(T) == sizeof(uint64_t), uint64_t, uint32_t>>;

enum class Combiner : uint8_t { kSum, kProd, kMin, kMax };

/// Which rows of `width` numbers go where. The caller has checked every position.
struct Routes {
  /// A negative target drops its row.
  std::span<const int64_t> targets;
  /// Null if row i goes to `targets[i]`.
  const int64_t* sources = nullptr;
  int64_t width = 1;
  /// The row that `targets[0]` is for, if there are no `sources`.
  int64_t first_row = 0;
};

/// Fills `totals` with what the combiner starts from. For floats, a minimum or maximum starts
/// from infinity, or from the last finite number if `finite` is set.
void StartTotals(Combiner combiner, Tensor& totals, bool finite = false);

/// Combines rows of `data` into rows of `totals`, in order.
void Accumulate(const RunContext& context, Combiner combiner, const Tensor& data, Routes routes,
                Tensor& totals);

/// Fills `bins` with how often each is among `targets`, or with the sum of the weights if there are
/// any, or if `binary` with whether it is there at all. A negative target is dropped.
void CountInto(const RunContext& context, std::span<const int64_t> targets, const Tensor& weights,
               bool binary, Tensor& bins);

}  // namespace coppice
