#include <bit>
#include <tuple>

#include "ops/array/sizes.h"
#include "ops/common/broadcast.h"
#include "ops/common/dispatch.h"
#include "ops/common/rules.h"

namespace coppice {
namespace {

constexpr double kCost = 0.3;

template <typename T>
using BitsOf = std::tuple_element_t<std::countr_zero(sizeof(T)),
                                    std::tuple<uint8_t, uint16_t, uint32_t, uint64_t, __uint128_t>>;

/// With masks, as a condition that comes from data would make a branch hard to predict.
template <typename T>
T Choose(bool condition, T yes, T no) {
  using Bits = BitsOf<T>;
  const auto mask = static_cast<Bits>(Bits{0} - static_cast<Bits>(condition));
  return std::bit_cast<T>(
      static_cast<Bits>((std::bit_cast<Bits>(yes) & mask) | (std::bit_cast<Bits>(no) & ~mask)));
}

/// For each of the condition and the two choices: 1 if it advances along a run, and otherwise 0.
using Steps = Broadcast::Offsets;

void SelectRun(const Context& context, Tensor& output, int64_t position,
               const Broadcast::Offsets& offsets, const Steps& steps, int64_t count) {
  DispatchBySize(output.dtype(), [&]<typename T>() {
    const bool* condition = ElementsAs<bool>(context.input(0)) + offsets[0];
    const T* yes = ElementsAs<T>(context.input(1)) + offsets[1];
    const T* no = ElementsAs<T>(context.input(2)) + offsets[2];
    T* out = MutableElementsAs<T>(output) + position;
    const auto [condition_step, yes_step, no_step] = steps;
    const int64_t end = count;
    for (int64_t i = 0; i < end; ++i)
      out[i] = Choose(condition[i * condition_step], yes[i * yes_step], no[i * no_step]);
  });
}

/// `condition` is the shape that input 0 is taken to have.
void SelectInto(const Context& context, const Shape& condition, Tensor& output) {
  if (output.size() == 0) return;
  Steps steps{};
  bool is_one_run = true;
  for (int i = 0; i < std::ssize(steps); ++i) {
    steps[i] = context.input(i).size() == output.size() ? 1 : 0;
    is_one_run = is_one_run && (steps[i] == 1 || context.input(i).size() == 1);
  }
  if (is_one_run) return SelectRun(context, output, 0, {}, steps, output.size());
  const Broadcast broadcast(output.shape(),
                            {&condition, &context.input(1).shape(), &context.input(2).shape()});
  for (int i = 0; i < std::ssize(steps); ++i) steps[i] = broadcast.advances(i) ? 1 : 0;
  broadcast.ForEachRun(0, output.size(),
                       [&](int64_t position, const Broadcast::Offsets& offsets, int64_t count) {
                         SelectRun(context, output, position, offsets, steps, count);
                       });
}

void SelectV2(Context& context) {
  const Shape& condition = context.input(0).shape();
  const Shape choices = BroadcastShapes(context.input(1).shape(), context.input(2).shape());
  SelectInto(context, condition, context.Allocate(0, BroadcastShapes(condition, choices)));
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
  Shape condition = context.input(0).shape();
  Tensor& output =
      context.Allocate(0, Selected(condition, context.input(1).shape(), context.input(2).shape()));
  while (condition.rank() < output.rank()) condition.push_back(1);
  SelectInto(context, condition, output);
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
      .cost = kCost,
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
      .cost = kCost,
      .shape = BroadcastShape,
      .rows = RowsIfBroadcast,
      .run = SelectV2,
  });
}

}  // namespace coppice
