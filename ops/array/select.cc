#include <bit>
#include <cstring>
#include <tuple>

#include "ops/array/move.h"
#include "ops/array/sizes.h"
#include "ops/common/broadcast.h"
#include "ops/common/rules.h"
#include "runtime/values/dispatch.h"

namespace coppice {
namespace {

constexpr double kSelectCost = 0.3;

template <typename T>
using BitsOf = std::tuple_element_t<std::countr_zero(sizeof(T)),
                                    std::tuple<uint8_t, uint16_t, uint32_t, uint64_t, __uint128_t>>;

/// With masks, as a condition that comes from data would make a branch hard to predict.
template <int YesStep, int NoStep, typename T>
void ChooseAll(const uint8_t* condition, const T* yes, const T* no, T* __restrict out,
               int64_t count) {
  using Bits = BitsOf<T>;
  const auto load = [](const T* element) {
    Bits bits = 0;
    std::memcpy(&bits, element, sizeof(bits));
    return bits;
  };
  for (int64_t i = 0; i < count; ++i) {
    const auto mask = static_cast<Bits>(Bits{0} - condition[i]);
    const auto bits =
        static_cast<Bits>((load(yes + i * YesStep) & mask) | (load(no + i * NoStep) & ~mask));
    std::memcpy(out + i, &bits, sizeof(bits));
  }
}

/// For each of the condition and the two choices: 1 if it advances along a run, and otherwise 0.
using Steps = Broadcast::Offsets;

void SelectRun(const Context& context, Tensor& output, int64_t position,
               const Broadcast::Offsets& offsets, const Steps& steps, int64_t count) {
  DispatchBySize(output.dtype(), [&]<typename T>() {
    // The compiler vectorizes bytes, but not bools.
    const uint8_t* condition = ElementsAs<uint8_t>(context.input(0)) + offsets[0];
    const T* yes = ElementsAs<T>(context.input(1)) + offsets[1];
    const T* no = ElementsAs<T>(context.input(2)) + offsets[2];
    T* out = MutableElementsAs<T>(output) + position;
    if (steps[0] == 0) {
      const T* chosen = *condition != 0 ? yes : no;
      const int64_t step = steps[*condition != 0 ? 1 : 2];
      for (int64_t i = 0, end = count; i < end; ++i) out[i] = chosen[i * step];
    } else if (steps[1] != 0) {
      (steps[2] != 0 ? ChooseAll<1, 1, T> : ChooseAll<1, 0, T>)(condition, yes, no, out, count);
    } else {
      (steps[2] != 0 ? ChooseAll<0, 1, T> : ChooseAll<0, 0, T>)(condition, yes, no, out, count);
    }
  });
}

void SelectInto(const Context& context, Tensor& output) {
  if (output.size() == 0) return;
  Steps steps{};
  bool is_one_run = true;
  for (int i = 0; i < std::ssize(steps); ++i) {
    steps[i] = context.input(i).size() == output.size() ? 1 : 0;
    is_one_run = is_one_run && (steps[i] == 1 || context.input(i).size() == 1);
  }
  if (is_one_run) return SelectRun(context, output, 0, {}, steps, output.size());
  const Broadcast broadcast(output.shape(), {&context.input(0).shape(), &context.input(1).shape(),
                                             &context.input(2).shape()});
  for (int i = 0; i < std::ssize(steps); ++i) steps[i] = broadcast.advances(i) ? 1 : 0;
  broadcast.ForEachRun(0, output.size(),
                       [&](int64_t position, const Broadcast::Offsets& offsets, int64_t count) {
                         SelectRun(context, output, position, offsets, steps, count);
                       });
}

void SelectV2(Context& context) {
  const Shape& condition = context.input(0).shape();
  const Shape choices = BroadcastShapes(context.input(1).shape(), context.input(2).shape());
  SelectInto(context, context.Allocate(0, BroadcastShapes(condition, choices)));
}

Shape Selected(const Shape& condition, const Shape& yes, const Shape& no) {
  const Shape choices = MergeShapes(yes, no);
  if (condition.rank() > 1) return MergeShapes(choices, condition);
  if (condition.rank() == 1) {
    Require(choices.rank() != 0 && SizesAgree(condition[0], choices[0]),
            "a condition of the shape {} does not fit the shape {}", condition, choices);
  }
  return choices;
}

void Select(Context& context) {
  const Shape& condition = context.input(0).shape();
  Tensor& output =
      context.Allocate(0, Selected(condition, context.input(1).shape(), context.input(2).shape()));
  if (condition.rank() != 1 || output.size() <= condition[0]) return SelectInto(context, output);
  const int64_t size = BytesFrom(output, 1);
  const std::array choices = {context.input(2).data(), context.input(1).data()};
  int64_t offset = 0;
  for (const bool holds : context.input(0).values<bool>()) {
    std::memcpy(output.mutable_data() + offset, choices[holds ? 1 : 0] + offset, size);
    offset += size;
  }
}

void SelectShape(const NodeInfo& node, std::span<ValueType> outputs) {
  outputs[0].shape = Selected(node.input(0).shape, node.input(1).shape, node.input(2).shape);
}

bool SelectsWithinRows(const NodeInfo& node) {
  return (node.by_row(0) || node.input(0).shape.rank() == 0) && node.by_row(1) && node.by_row(2);
}

}  // namespace

void RegisterSelect(Registry& registry) {
  registry.Add({
      .name = "Select",
      .summary = "Takes elements, rows or all of t where the condition holds, and of e elsewhere.",
      .inputs = "condition: bool, t: T, e: T",
      .outputs = "output: T",
      .attrs = "T: type",
      .cost = kSelectCost,
      .shape = SelectShape,
      .rows = SelectsWithinRows,
      .run = Select,
  });
  registry.Add({
      .name = "SelectV2",
      .summary = "Takes t where the condition holds and e elsewhere, broadcasting all three.",
      .inputs = "condition: bool, t: T, e: T",
      .outputs = "output: T",
      .attrs = "T: type",
      .cost = kSelectCost,
      .shape = BroadcastShape,
      .rows = RowsIfBroadcast,
      .run = SelectV2,
  });
}

}  // namespace coppice
