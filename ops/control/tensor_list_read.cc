// The ops that turn a list back into tensors.

#include <algorithm>

#include "coppice/op.h"
#include "ops/common/partial_shape.h"
#include "ops/common/rules.h"
#include "ops/control/tensor_list.h"

namespace coppice {
namespace {

/// Items may be empty, so the size of the output does not bound a loop over them.
void CheckInterruptAt(const RunContext& context, int64_t position) {
  constexpr int64_t kItemsPerCheck = 4096;
  if ((position + 1) % kItemsPerCheck == 0) context.CheckInterrupt();
}

const TensorList& ListOf(const Context& context, DType dtype) {
  const TensorList& list = TensorList::Of(context.input(0));
  Require(list.dtype() == dtype, "expected {}, but the list holds {}", dtype, list.dtype());
  return list;
}

/// What the list and the input `element_shape` say about the shape of an item.
Shape DeclaredShape(const TensorList& list, const Tensor& element_shape) {
  return MergeShapes(list.item_shape(), PartialShapeFrom(element_shape, "element_shape"));
}

/// `declared`, completed if need be from an item that is set.
Shape KnownShape(const Shape& declared, const Shape& example) {
  const Shape shape = declared.elements() < 0 ? MergeShapes(declared, example) : declared;
  Require(shape.elements() >= 0, "no item is set, so element_shape must be fully known, got {}",
          shape);
  return shape;
}

/// Writes an item, or zeros if it is not set, and returns the end.
std::byte* WriteItem(const std::optional<Tensor>& item, DType dtype, const Shape& shape,
                     std::byte* out) {
  if (item) {
    Require(item->shape() == shape, "expected an item of the shape {}, got {}", shape,
            item->shape());
    return std::copy_n(item->data(), item->byte_size(), out);
  }
  if (dtype != DType::kString)
    return std::fill_n(out, shape.elements() * SizeOf(dtype), std::byte());
  return reinterpret_cast<std::byte*>(
      std::fill_n(reinterpret_cast<std::string_view*>(out), shape.elements(), ""));
}

/// The last input is `element_shape`.
void OutputItem(Context& context, int output, const TensorList& list, int64_t index) {
  const std::optional<Tensor> item = list.Find(index);
  const Shape declared = DeclaredShape(list, context.input(context.input_count() - 1));
  if (item) return context.Forward(output, *item, MergeShapes(declared, item->shape()));
  const Shape shape = KnownShape(declared, list.AnyItemShape());
  WriteItem(item, list.dtype(), shape, context.Allocate(output, shape).mutable_data());
}

void GetItem(Context& context, const TensorList& list) {
  OutputItem(context, 0, list, context.input(1).item<int32_t>());
}

void PopBack(Context& context, const TensorList& list) {
  Require(list.size() > 0, "the list is empty");
  OutputItem(context, 1, list, list.size() - 1);
  list.WithoutLast(context).Output(context);
}

/// Stacks the items at `indices`, or the first `count` if that is null.
void StackItems(Context& context, const TensorList& list, const int32_t* indices, int64_t count) {
  const auto item_at = [&](int64_t i) {
    CheckInterruptAt(context, i);
    return list.Find(indices != nullptr ? indices[i] : i);
  };
  const Shape declared = DeclaredShape(list, context.input(context.input_count() - 1));
  std::optional<Tensor> example;
  for (int64_t i = 0; i < count && !example && declared.elements() < 0; ++i) example = item_at(i);
  const Shape shape = KnownShape(declared, example ? example->shape() : Shape::Unknown());
  std::byte* out = context.Allocate(0, shape.WithInserted(0, count)).mutable_data();
  for (int64_t i = 0; i < count; ++i) out = WriteItem(item_at(i), list.dtype(), shape, out);
}

Kernel MakeStack(const NodeInfo& node) {
  return [dtype = node.output(0).dtype,
          expected = node.attr<int64_t>("num_elements")](Context& context) {
    const TensorList& list = ListOf(context, dtype);
    Require(expected == -1 || expected == list.size(), "expected a list of {}, got {}", expected,
            list.size());
    StackItems(context, list, nullptr, list.size());
  };
}

void Gather(Context& context, const TensorList& list) {
  const auto indices = context.input(1).values<int32_t>();
  StackItems(context, list, indices.data(), std::ssize(indices));
}

void Concat(Context& context, const TensorList& list) {
  const Shape declared = DeclaredShape(list, context.input(1));
  const Shape row = KnownShape(declared.From(1), list.AnyItemShape().From(1));
  const auto leading_dims = context.input(2).values<int64_t>();
  const auto lengths = context.Allocate<int64_t>(1, {list.size()});
  int64_t rows = 0;
  for (int64_t i = 0; i < list.size(); ++i) {
    CheckInterruptAt(context, i);
    const std::optional<Tensor> item = list.Find(i);
    lengths[i] = item ? item->dim(0) : declared[0];
    if (lengths[i] < 0 && i < std::ssize(leading_dims)) lengths[i] = leading_dims[i];
    Require(lengths[i] >= 0, "item {} is not set, and leading_dims does not give its length", i);
    Require(!__builtin_add_overflow(rows, lengths[i], &rows), "the items have too many rows");
  }
  std::byte* out = context.Allocate(0, row.WithInserted(0, rows)).mutable_data();
  for (int64_t i = 0; i < list.size(); ++i)
    out = WriteItem(list.Find(i), list.dtype(), row.WithInserted(0, lengths[i]), out);
}

void Length(Context& context) {
  const int64_t size = TensorList::Of(context.input(0)).size();
  context.Allocate<int32_t>(0, {})[0] = static_cast<int32_t>(size);
}

template <void (*Read)(Context&, const TensorList&)>
Kernel MakeReader(const NodeInfo& node) {
  return [dtype = node.attr<DType>("element_dtype")](Context& context) {
    Read(context, ListOf(context, dtype));
  };
}

Shape DeclaredItemShape(const NodeInfo& node) {
  const Tensor* sizes = node.constant(node.first_input("element_shape"));
  return sizes != nullptr ? PartialShapeFrom(*sizes, "element_shape") : Shape::Unknown();
}

void GetItemShape(const NodeInfo& node, std::span<ValueType> outputs) {
  outputs[0].shape = DeclaredItemShape(node);
}

void PopBackShape(const NodeInfo& node, std::span<ValueType> outputs) {
  outputs[0].shape = {};
  outputs[1].shape = DeclaredItemShape(node);
}

void StackShape(const NodeInfo& node, std::span<ValueType> outputs) {
  outputs[0].shape = DeclaredItemShape(node).WithInserted(0, Shape::kUnknown);
}

void ConcatShape(const NodeInfo& node, std::span<ValueType> outputs) {
  outputs[0].shape = DeclaredItemShape(node).With(0, Shape::kUnknown);
  outputs[1].shape = {Shape::kUnknown};
}

}  // namespace

void RegisterTensorListReaders(Registry& registry) {
  registry.Add({
      .name = "TensorListLength",
      .summary = "The number of items in a list.",
      .inputs = "input_handle: variant",
      .outputs = "length: int32",
      .shape = ScalarShape,
      .run = Length,
  });
  registry.Add({
      .name = "TensorListGetItem",
      .summary = "One item of a list.",
      .inputs = "input_handle: variant, index: int32, element_shape: int32",
      .outputs = "item: element_dtype",
      .attrs = "element_dtype: type",
      .shape = GetItemShape,
      .kernel = MakeReader<GetItem>,
  });
  registry.Add({
      .name = "TensorListPopBack",
      .summary = "A list without its last item, and that item.",
      .inputs = "input_handle: variant, element_shape: int32",
      .outputs = "output_handle: variant, tensor: element_dtype",
      .attrs = "element_dtype: type",
      .shape = PopBackShape,
      .kernel = MakeReader<PopBack>,
  });
  registry.Add({
      .name = "TensorListStack",
      .summary = "The items of a list as the rows of one tensor.",
      .inputs = "input_handle: variant, element_shape: int32",
      .outputs = "tensor: element_dtype",
      .attrs = "element_dtype: type, num_elements: int = -1",
      .shape = StackShape,
      .kernel = MakeStack,
  });
  registry.Add({
      .name = "TensorListGather",
      .summary = "The items of a list at `indices`, as the rows of one tensor.",
      .inputs = "input_handle: variant, indices: int32, element_shape: int32",
      .outputs = "values: element_dtype",
      .attrs = "element_dtype: type",
      .cost = 20,
      .shape = StackShape,
      .kernel = MakeReader<Gather>,
  });
  registry.Add({
      .name = "TensorListConcatV2",
      .summary = "Joins the items of a list along their first axis, and gives their lengths.",
      .inputs = "input_handle: variant, element_shape: shape_type, leading_dims: int64",
      .outputs = "tensor: element_dtype, lengths: int64",
      .attrs = "element_dtype: type, shape_type: index",
      .shape = ConcatShape,
      .kernel = MakeReader<Concat>,
  });
}

}  // namespace coppice
