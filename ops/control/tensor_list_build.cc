// The ops that make a list.

#include "coppice/op.h"
#include "ops/common/partial_shape.h"
#include "ops/common/rules.h"
#include "ops/control/tensor_list.h"

namespace coppice {
namespace {

Shape ItemShape(const Tensor& sizes) { return PartialShapeFrom(sizes, "element_shape"); }

Kernel MakeReserve(const NodeInfo& node) {
  return [dtype = node.attr<DType>("element_dtype")](Context& context) {
    const int64_t size = ScalarIndex(context.input(1), "num_elements");
    Require(size >= 0, "num_elements cannot be {}", size);
    TensorList(dtype, ItemShape(context.input(0)), size).Output(context);
  };
}

Kernel MakeEmpty(const NodeInfo& node) {
  return [dtype = node.attr<DType>("element_dtype")](Context& context) {
    const int64_t max_size = ScalarIndex(context.input(1), "max_num_elements");
    TensorList(dtype, ItemShape(context.input(0)), 0, max_size).Output(context);
  };
}

void FromTensor(Context& context) {
  TensorList::OfRows(context, context.input(0), ItemShape(context.input(1))).Output(context);
}

Kernel MakeSetItem(const NodeInfo& node) {
  return [grows = node.attr<bool>("resize_if_index_out_of_bounds")](Context& context) {
    const TensorList& list = TensorList::Of(context.input(0));
    const auto index = context.input(1).item<int32_t>();
    Require(grows || index < list.size(), "a list of {} has no item {}", list.size(), index);
    list.With(context, index, context.input(2)).Output(context);
  };
}

void PushBack(Context& context) {
  const TensorList& list = TensorList::Of(context.input(0));
  list.With(context, list.size(), context.input(1)).Output(context);
}

}  // namespace

void RegisterTensorListBuilders(Registry& registry) {
  registry.Add({
      .name = "TensorListReserve",
      .summary = "A list of tensors, whose items read as zeros until they are set.",
      .inputs = "element_shape: shape_type, num_elements: int32",
      .outputs = "handle: variant",
      .attrs = "element_dtype: type, shape_type: index",
      .shape = ScalarShape,
      .kernel = MakeReserve,
  });
  registry.Add({
      .name = "EmptyTensorList",
      .summary =
          "An empty list of tensors, which may grow to `max_num_elements` unless that is -1.",
      .inputs = "element_shape: shape_type, max_num_elements: int32",
      .outputs = "handle: variant",
      .attrs = "element_dtype: type, shape_type: index",
      .shape = ScalarShape,
      .kernel = MakeEmpty,
  });
  registry.Add({
      .name = "TensorListFromTensor",
      .summary = "A list of a tensor's rows.",
      .inputs = "tensor: element_dtype, element_shape: shape_type",
      .outputs = "output_handle: variant",
      .attrs = "element_dtype: type, shape_type: index",
      .cost = 0.2,
      .shape = ScalarShape,
      .run = FromTensor,
  });
  registry.Add({
      .name = "TensorListSetItem",
      .summary = "A list with one item replaced.",
      .inputs = "input_handle: variant, index: int32, item: element_dtype",
      .outputs = "output_handle: variant",
      .attrs = "element_dtype: type, resize_if_index_out_of_bounds: bool = false",
      .cost = 0.2,
      .shape = ScalarShape,
      .kernel = MakeSetItem,
  });
  registry.Add({
      .name = "TensorListPushBack",
      .summary = "A list with one more item at its end.",
      .inputs = "input_handle: variant, tensor: element_dtype",
      .outputs = "output_handle: variant",
      .attrs = "element_dtype: type",
      .cost = 0.2,
      .shape = ScalarShape,
      .run = PushBack,
  });
}

}  // namespace coppice
