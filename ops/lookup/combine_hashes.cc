#include "ops/lookup/combine_hashes.h"

#include <algorithm>

#include "coppice/op.h"
#include "ops/common/rules.h"
#include "runtime/fail.h"

namespace coppice {
namespace {

void CombineHashes(Context& context) {
  const Shape& shape = context.input(0).shape();
  const std::span<int64_t> keys = context.Allocate<int64_t>(0, shape);
  std::ranges::fill(keys, 0);
  for (int input = 0; input < context.input_count(); ++input) {
    const Tensor& part = context.input(input);
    Require(part.shape() == shape, "every part must have the shape {}, got {}", shape,
            part.shape());
    const std::span<const int32_t> hashes = part.values<int32_t>();
    for (size_t i = 0; i < keys.size(); ++i) {
      const auto widened = static_cast<uint64_t>(int64_t{hashes[i]});
      keys[i] = static_cast<int64_t>(kHashMultiplier * (keys[i] + kHashMultiplier * widened));
    }
  }
}

}  // namespace

void RegisterCombineHashes(Registry& registry) {
  registry.Add({
      .name = "CombineHashes",
      .summary =
          "Folds hashes of one shape into a key for a table, element by element, as CatBoost does.",
      .inputs = "parts: N * int32",
      .outputs = "keys: int64",
      .attrs = "N: int >= 1",
      .shape = SameShape,
      .rows = AllInputsAreRows,
      .run = CombineHashes,
  });
}

}  // namespace coppice
