#include "coppice/op.h"
#include "runtime/values/dispatch.h"

namespace coppice {
namespace {

std::span<const bool> NonZero(const Context& context, const Tensor& input) {
  if (input.dtype() == DType::kBool) return input.values<bool>();
  const auto flags = context.Scratch<bool>(input.size());
  Dispatch(Numbers::And<Float16>(), input.dtype(), [&]<typename T>() {
    std::ranges::transform(input.values<T>(), flags.begin(), [](T value) { return value != 0; });
  });
  return flags;
}

void Where(Context& context) {
  const Tensor& input = context.input(0);
  const int rank = input.rank();
  Require(rank > 0, "the input cannot be a scalar");
  const auto flags = NonZero(context, input);
  const auto result = context.Allocate<int64_t>(0, {std::ranges::count(flags, true), rank});
  const int64_t* sizes = input.shape().begin();
  std::array<int64_t, Shape::kMaxRank> place{};
  const bool* flag = flags.data();
  // Every place is written, and then kept or overwritten, so that no branch depends on the data.
  for (size_t filled = 0; filled < result.size(); filled += *flag++ ? rank : 0) {
    int64_t carry = 1;
    for (int axis = rank; axis-- > 0;) {
      result[filled + axis] = place[axis];
      place[axis] += carry;
      carry = place[axis] == sizes[axis] ? 1 : 0;
      if (carry != 0) place[axis] = 0;
    }
  }
}

void WhereShape(const NodeInfo& node, std::span<ValueType> outputs) {
  outputs[0].shape = {Shape::kUnknown, node.input(0).shape.rank()};
}

}  // namespace

void RegisterWhere(Registry& registry) {
  registry.Add({
      .name = "Where",
      .summary = "Gives the coordinates of the elements that are true or not zero, in order.",
      .inputs = "input: T",
      .outputs = "index: int64",
      .attrs = "T: numeric | bool = bool",
      .cost = 2,
      .shape = WhereShape,
      .run = Where,
  });
}

}  // namespace coppice
