#include <string>

#include "ops/array/move.h"
#include "ops/array/sizes.h"
#include "ops/common/copy.h"
#include "ops/common/rules.h"
#include "runtime/values/dispatch.h"

// The ops whose indices are coordinates: each picks a slice by the tensor's first dimensions.

namespace coppice {
namespace {

constexpr double kCoordinateCost = 2;
constexpr int64_t kOutside = -1;

/// The shape of all the slices that `indices` picks.
Shape SlicesShape(const Shape& tensor, const Shape& indices) {
  Require(tensor.rank() != 0 && indices.rank() != 0,
          "neither the tensor nor the indices can be a scalar, got the shapes {} and {}", tensor,
          indices);
  const int64_t depth = indices.back();
  if (depth < 0 || !tensor.has_rank()) return Shape::Unknown();
  Require(depth <= tensor.rank(), "{} coordinates are too many for the shape {}", depth, tensor);
  return indices.First(indices.rank() - 1).Then(tensor.From(static_cast<int>(depth)));
}

bool IgnoresBadIndices(const NodeInfo& node) {
  return node.attr<std::string>("bad_indices_policy") == "IGNORE";
}

/// The number of the slice that each index picks, or `kOutside` if that is allowed.
std::span<const int64_t> SliceNumbers(const Context& context, const Shape& shape,
                                      const Tensor& indices, bool allow_outside) {
  const int64_t depth = indices.shape().back();
  const int64_t* coordinates = Indices(context, indices).data();
  const auto numbers = context.Scratch<int64_t>(CountBefore(indices, indices.rank() - 1));
  for (int64_t& number : numbers) {
    number = 0;
    for (int axis = 0; axis < depth; ++axis) {
      const int64_t index = coordinates[axis];
      if (index < 0 || index >= shape[axis]) {
        Require(allow_outside, "there is no index {} in dimension {} of the shape {}", index, axis,
                shape);
        number = kOutside;
        break;
      }
      number = number * shape[axis] + index;
    }
    coordinates += depth;
  }
  return numbers;
}

Kernel MakeGatherNd(const NodeInfo& node) {
  return [ignore = IgnoresBadIndices(node)](Context& context) {
    const Tensor& params = context.input(0);
    const Tensor& indices = context.input(1);
    Tensor& output = context.Allocate(0, SlicesShape(params.shape(), indices.shape()));
    if (CountBefore(indices, indices.rank() - 1) == 0) return;
    Require(params.size() > 0, "there is nothing to pick from the shape {}", params.shape());
    const auto numbers = SliceNumbers(context, params.shape(), indices, ignore);
    const int depth = static_cast<int>(indices.shape().back());
    const int64_t size = BytesFrom(params, depth);
    std::byte* to = output.mutable_data();
    if (!ignore)
      return GatherRuns({to, size}, params.data(), CountBefore(params, depth), numbers, size);
    FillWithZeros(output);
    for (const int64_t number : numbers) {
      if (number != kOutside) std::copy_n(params.data() + number * size, size, to);
      to += size;
    }
  };
}

enum class Update { kAssign, kAdd, kSubtract, kMin, kMax };

template <Update How, typename T>
T Updated(const Context& context, T old, T given) {
  if constexpr (How == Update::kAssign) {
    return given;
  } else if constexpr (How == Update::kMin) {
    return std::min(old, given);
  } else if constexpr (How == Update::kMax) {
    return std::max(old, given);
  } else if constexpr (std::is_same_v<T, std::string_view>) {
    if (old.empty()) return given;
    char* text = context.AllocateText(std::ssize(old) + std::ssize(given));
    return {text, AppendText(AppendText(text, old), given)};
  } else if constexpr (std::is_same_v<T, bool>) {
    return old || given;
  } else if constexpr (std::is_integral_v<T>) {
    const auto bits = static_cast<uint64_t>(given);
    return static_cast<T>(static_cast<uint64_t>(old) + (How == Update::kAdd ? bits : 0 - bits));
  } else {
    return How == Update::kAdd ? old + given : old - given;
  }
}

using UpdateSlices = void (*)(const Context& context, std::span<const int64_t> numbers,
                              const Tensor& updates, Tensor& output);

template <Update How, typename T>
void UpdateSlicesOf(const Context& context, std::span<const int64_t> numbers, const Tensor& updates,
                    Tensor& output) {
  const int64_t size = updates.size() / std::ssize(numbers);
  const T* given = ElementsAs<T>(updates);
  for (const int64_t number : numbers) {
    for (int64_t i = 0; number != kOutside && i < size; ++i) {
      T& element = MutableElementsAs<T>(output)[number * size + i];
      element = Updated<How>(context, element, given[i]);
    }
    given += size;
  }
}

template <Update How>
UpdateSlices UpdaterFor(DType dtype) {
  const auto updater = []<typename T>() -> UpdateSlices { return UpdateSlicesOf<How, T>; };
  if constexpr (How == Update::kAssign) {
    return DispatchBySize(dtype, updater);
  } else if constexpr (How == Update::kAdd) {
    return Dispatch(Numbers::And<bool, std::string_view>(), dtype, updater);
  } else {
    return Dispatch(Numbers(), dtype, updater);
  }
}

void Scatter(const Context& context, const Tensor& indices, const Tensor& updates, Tensor& output,
             UpdateSlices update, bool ignore) {
  const Shape wanted = SlicesShape(output.shape(), indices.shape());
  Require(indices.rank() >= 2, "the indices need two dimensions or more, got the shape {}",
          indices.shape());
  Require(updates.shape() == wanted, "the updates must have the shape {}, got {}", wanted,
          updates.shape());
  const bool has_coordinates = indices.shape().back() > 0;
  if (indices.size() == 0 && updates.size() == 0 && (has_coordinates || output.size() == 0)) return;
  Require(output.size() > 0 && indices.size() > 0,
          "indices of the shape {} pick nothing in the shape {}", indices.shape(), output.shape());
  update(context, SliceNumbers(context, output.shape(), indices, ignore), updates, output);
}

Kernel MakeScatterNd(const NodeInfo& node) {
  return [update = UpdaterFor<Update::kAdd>(node.output(0).dtype),
          ignore = IgnoresBadIndices(node)](Context& context) {
    Tensor& output = context.Allocate(0, ShapeFrom(context.input(2), "the shape"));
    FillWithZeros(output);
    Scatter(context, context.input(0), context.input(1), output, update, ignore);
  };
}

void ScatterNdShape(const NodeInfo& node, std::span<ValueType> outputs) {
  if (const auto sizes = KnownIndices(node, 2)) outputs[0].shape = sizes->ToShape("a size");
}

Kernel TensorScatter(UpdateSlices update, bool ignore) {
  return [update, ignore](Context& context) {
    const Tensor& input = context.input(0);
    Tensor& output = context.Allocate(0, input.shape());
    std::copy_n(input.data(), input.byte_size(), output.mutable_data());
    Scatter(context, context.input(1), context.input(2), output, update, ignore);
  };
}

#define COPPICE_BAD_INDICES ", bad_indices_policy: '' | 'DEFAULT' | 'ERROR' | 'IGNORE' = ''"

template <Update How>
void AddTensorScatter(Registry& registry, std::string_view name, std::string_view summary) {
  constexpr bool kAnyType = How == Update::kAssign || How == Update::kAdd;
  registry.Add({
      .name = name,
      .summary = summary,
      .inputs = "tensor: T, indices: Tindices, updates: T",
      .outputs = "output: T",
      .attrs = kAnyType ? std::string_view("T: type, Tindices: index" COPPICE_BAD_INDICES)
                        : "T: numeric, Tindices: index" COPPICE_BAD_INDICES,
      .cost = kCoordinateCost,
      .shape = SameShape,
      .kernel =
          [](const NodeInfo& node) {
            return TensorScatter(UpdaterFor<How>(node.output(0).dtype), IgnoresBadIndices(node));
          },
      .expand = How == Update::kAssign ? nullptr : HalfAsFloat,
  });
}

}  // namespace

void RegisterCoordinates(Registry& registry) {
  registry.Add({
      .name = "GatherNd",
      .summary = "Picks elements or slices of a tensor by their coordinates.",
      .inputs = "params: Tparams, indices: Tindices",
      .outputs = "output: Tparams",
      .attrs = "Tparams: type, Tindices: index" COPPICE_BAD_INDICES,
      .cost = kCoordinateCost,
      .shape =
          [](const NodeInfo& node, std::span<ValueType> outputs) {
            outputs[0].shape = SlicesShape(node.input(0).shape, node.input(1).shape);
          },
      .rows =
          [](const NodeInfo& node) { return !node.by_row(0) && node.input(1).shape.rank() > 1; },
      .kernel = MakeGatherNd,
  });
  registry.Add({
      .name = "ScatterNd",
      .summary = "Adds updates at their coordinates to a new tensor of zeros.",
      .inputs = "indices: Tindices, updates: T, shape: Tindices",
      .outputs = "output: T",
      .attrs = "T: type, Tindices: index" COPPICE_BAD_INDICES,
      .cost = kCoordinateCost,
      .shape = ScatterNdShape,
      .kernel = MakeScatterNd,
      .expand = HalfAsFloat,
  });
  AddTensorScatter<Update::kAssign>(registry, "TensorScatterUpdate",
                                    "Copies a tensor, with updates put at their coordinates.");
  AddTensorScatter<Update::kAdd>(registry, "TensorScatterAdd",
                                 "Copies a tensor, with updates added at their coordinates.");
  AddTensorScatter<Update::kSubtract>(
      registry, "TensorScatterSub",
      "Copies a tensor, with updates subtracted at their coordinates.");
  AddTensorScatter<Update::kMin>(registry, "TensorScatterMin",
                                 "Copies a tensor, taking the updates that are smaller than it.");
  AddTensorScatter<Update::kMax>(registry, "TensorScatterMax",
                                 "Copies a tensor, taking the updates that are larger than it.");
}

}  // namespace coppice
