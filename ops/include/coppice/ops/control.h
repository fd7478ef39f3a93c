// Generated from the ops' declarations by `./dev generate`. Do not edit.
// clang-format off
#pragma once

#include "coppice/scope.h"

namespace coppice::ops {

/// Ends the run with an error that shows `data`, unless the condition holds.
struct Assert : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Summarize(int64_t value) const { Attrs copy = *this; copy.summarize_ = value; return copy; }
    int64_t summarize_ = 3;
  };
  Assert(const Scope& scope, const Input& condition, const InputList& data) : Assert(scope, condition, data, Attrs()) {}
  Assert(const Scope& scope, const Input& condition, const InputList& data, const Attrs& attrs)
      : NodeBuilder(scope, "Assert", {InputList{condition}, data}, {{"summarize", attrs.summarize_}}) {}
};

/// Adds to a variable.
struct AssignAddVariableOp : NodeBuilder {
  AssignAddVariableOp(const Scope& scope, const Input& resource, const Input& value)
      : NodeBuilder(scope, "AssignAddVariableOp", {InputList{resource}, InputList{value}}, {}) {}
};

/// Subtracts from a variable.
struct AssignSubVariableOp : NodeBuilder {
  AssignSubVariableOp(const Scope& scope, const Input& resource, const Input& value)
      : NodeBuilder(scope, "AssignSubVariableOp", {InputList{resource}, InputList{value}}, {}) {}
};

/// Gives a variable a value.
struct AssignVariableOp : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs ValidateShape(bool value) const { Attrs copy = *this; copy.validate_shape_ = value; return copy; }
    bool validate_shape_ = false;
  };
  AssignVariableOp(const Scope& scope, const Input& resource, const Input& value) : AssignVariableOp(scope, resource, value, Attrs()) {}
  AssignVariableOp(const Scope& scope, const Input& resource, const Input& value, const Attrs& attrs)
      : NodeBuilder(scope, "AssignVariableOp", {InputList{resource}, InputList{value}}, {{"validate_shape", attrs.validate_shape_}}) {}
};

/// Calls the function at an index, or the last one if there is none there.
struct Case : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs OutputShapes(const std::vector<coppice::Shape>& value) const { Attrs copy = *this; copy.output_shapes_ = value; return copy; }
    std::vector<coppice::Shape> output_shapes_ = {};
  };
  Case(const Scope& scope, const Input& branch_index, const InputList& input, const std::vector<DType>& tout, const std::vector<FunctionName>& branches) : Case(scope, branch_index, input, tout, branches, Attrs()) {}
  Case(const Scope& scope, const Input& branch_index, const InputList& input, const std::vector<DType>& tout, const std::vector<FunctionName>& branches, const Attrs& attrs)
      : NodeBuilder(scope, "Case", {InputList{branch_index}, input}, {{"Tout", tout}, {"branches", branches}, {"output_shapes", attrs.output_shapes_}}), output(NextOutputs(std::ssize(tout))) {}
  std::vector<Output> output;
};

/// Ends the run at the first false condition, with its subject and then `message`; the subjects have the conditions' last dimensions.
struct CheckEach : NodeBuilder {
  CheckEach(const Scope& scope, const Input& conditions, const Input& subjects, const std::string& message)
      : NodeBuilder(scope, "CheckEach", {InputList{conditions}, InputList{subjects}}, {{"message", message}}) {}
};

/// An empty list of tensors, which may grow to `max_num_elements` unless that is -1.
struct EmptyTensorList : NodeBuilder {
  EmptyTensorList(const Scope& scope, const Input& element_shape, const Input& max_num_elements, DType element_dtype)
      : NodeBuilder(scope, "EmptyTensorList", {InputList{element_shape}, InputList{max_num_elements}}, {{"element_dtype", element_dtype}}), handle(NextOutput()) {}
  operator Output() const { return handle; }
  Output handle;
};

/// One output of a Switch: passes `data` on if `pred` equals `branch`, and fails if not.
struct EnsureBranch : NodeBuilder {
  EnsureBranch(const Scope& scope, const Input& data, const Input& pred, bool branch)
      : NodeBuilder(scope, "EnsureBranch", {InputList{data}, InputList{pred}}, {{"branch", branch}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Calls one of two functions.
struct If : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs OutputShapes(const std::vector<coppice::Shape>& value) const { Attrs copy = *this; copy.output_shapes_ = value; return copy; }
    std::vector<coppice::Shape> output_shapes_ = {};
  };
  If(const Scope& scope, const Input& cond, const InputList& input, const std::vector<DType>& tout, const FunctionName& then_branch, const FunctionName& else_branch) : If(scope, cond, input, tout, then_branch, else_branch, Attrs()) {}
  If(const Scope& scope, const Input& cond, const InputList& input, const std::vector<DType>& tout, const FunctionName& then_branch, const FunctionName& else_branch, const Attrs& attrs)
      : NodeBuilder(scope, "If", {InputList{cond}, input}, {{"Tout", tout}, {"then_branch", then_branch}, {"else_branch", else_branch}, {"output_shapes", attrs.output_shapes_}}), output(NextOutputs(std::ssize(tout))) {}
  std::vector<Output> output;
};

/// Calls the function `f`, which is inlined.
struct PartitionedCall : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Config(const std::string& value) const { Attrs copy = *this; copy.config_ = value; return copy; }
    [[nodiscard]] Attrs ConfigProto(const std::string& value) const { Attrs copy = *this; copy.config_proto_ = value; return copy; }
    [[nodiscard]] Attrs ExecutorType(const std::string& value) const { Attrs copy = *this; copy.executor_type_ = value; return copy; }
    std::string config_ = "";
    std::string config_proto_ = "";
    std::string executor_type_ = "";
  };
  PartitionedCall(const Scope& scope, const InputList& args, const std::vector<DType>& tout, const FunctionName& f) : PartitionedCall(scope, args, tout, f, Attrs()) {}
  PartitionedCall(const Scope& scope, const InputList& args, const std::vector<DType>& tout, const FunctionName& f, const Attrs& attrs)
      : NodeBuilder(scope, "PartitionedCall", {args}, {{"Tout", tout}, {"f", f}, {"config", attrs.config_}, {"config_proto", attrs.config_proto_}, {"executor_type", attrs.executor_type_}}), output(NextOutputs(std::ssize(tout))) {}
  std::vector<Output> output;
};

/// The value of a variable.
struct ReadVariableOp : NodeBuilder {
  ReadVariableOp(const Scope& scope, const Input& resource, DType dtype)
      : NodeBuilder(scope, "ReadVariableOp", {InputList{resource}}, {{"dtype", dtype}}), value(NextOutput()) {}
  operator Output() const { return value; }
  Output value;
};

/// Gathers slices of a variable, as GatherV2 does along the axis `batch_dims`.
struct ResourceGather : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs BatchDims(int64_t value) const { Attrs copy = *this; copy.batch_dims_ = value; return copy; }
    [[nodiscard]] Attrs ValidateIndices(bool value) const { Attrs copy = *this; copy.validate_indices_ = value; return copy; }
    int64_t batch_dims_ = 0;
    bool validate_indices_ = true;
  };
  ResourceGather(const Scope& scope, const Input& resource, const Input& indices, DType dtype) : ResourceGather(scope, resource, indices, dtype, Attrs()) {}
  ResourceGather(const Scope& scope, const Input& resource, const Input& indices, DType dtype, const Attrs& attrs)
      : NodeBuilder(scope, "ResourceGather", {InputList{resource}, InputList{indices}}, {{"dtype", dtype}, {"batch_dims", attrs.batch_dims_}, {"validate_indices", attrs.validate_indices_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Calls the function `f`, which is inlined.
struct StatefulPartitionedCall : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Config(const std::string& value) const { Attrs copy = *this; copy.config_ = value; return copy; }
    [[nodiscard]] Attrs ConfigProto(const std::string& value) const { Attrs copy = *this; copy.config_proto_ = value; return copy; }
    [[nodiscard]] Attrs ExecutorType(const std::string& value) const { Attrs copy = *this; copy.executor_type_ = value; return copy; }
    std::string config_ = "";
    std::string config_proto_ = "";
    std::string executor_type_ = "";
  };
  StatefulPartitionedCall(const Scope& scope, const InputList& args, const std::vector<DType>& tout, const FunctionName& f) : StatefulPartitionedCall(scope, args, tout, f, Attrs()) {}
  StatefulPartitionedCall(const Scope& scope, const InputList& args, const std::vector<DType>& tout, const FunctionName& f, const Attrs& attrs)
      : NodeBuilder(scope, "StatefulPartitionedCall", {args}, {{"Tout", tout}, {"f", f}, {"config", attrs.config_}, {"config_proto", attrs.config_proto_}, {"executor_type", attrs.executor_type_}}), output(NextOutputs(std::ssize(tout))) {}
  std::vector<Output> output;
};

/// Calls the function at an index, or the last one if there is none there.
struct StatelessCase : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs OutputShapes(const std::vector<coppice::Shape>& value) const { Attrs copy = *this; copy.output_shapes_ = value; return copy; }
    std::vector<coppice::Shape> output_shapes_ = {};
  };
  StatelessCase(const Scope& scope, const Input& branch_index, const InputList& input, const std::vector<DType>& tout, const std::vector<FunctionName>& branches) : StatelessCase(scope, branch_index, input, tout, branches, Attrs()) {}
  StatelessCase(const Scope& scope, const Input& branch_index, const InputList& input, const std::vector<DType>& tout, const std::vector<FunctionName>& branches, const Attrs& attrs)
      : NodeBuilder(scope, "StatelessCase", {InputList{branch_index}, input}, {{"Tout", tout}, {"branches", branches}, {"output_shapes", attrs.output_shapes_}}), output(NextOutputs(std::ssize(tout))) {}
  std::vector<Output> output;
};

/// Calls one of two functions.
struct StatelessIf : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs OutputShapes(const std::vector<coppice::Shape>& value) const { Attrs copy = *this; copy.output_shapes_ = value; return copy; }
    std::vector<coppice::Shape> output_shapes_ = {};
  };
  StatelessIf(const Scope& scope, const Input& cond, const InputList& input, const std::vector<DType>& tout, const FunctionName& then_branch, const FunctionName& else_branch) : StatelessIf(scope, cond, input, tout, then_branch, else_branch, Attrs()) {}
  StatelessIf(const Scope& scope, const Input& cond, const InputList& input, const std::vector<DType>& tout, const FunctionName& then_branch, const FunctionName& else_branch, const Attrs& attrs)
      : NodeBuilder(scope, "StatelessIf", {InputList{cond}, input}, {{"Tout", tout}, {"then_branch", then_branch}, {"else_branch", else_branch}, {"output_shapes", attrs.output_shapes_}}), output(NextOutputs(std::ssize(tout))) {}
  std::vector<Output> output;
};

/// Passes values through `body` for as long as `cond` holds for them.
struct StatelessWhile : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs OutputShapes(const std::vector<coppice::Shape>& value) const { Attrs copy = *this; copy.output_shapes_ = value; return copy; }
    [[nodiscard]] Attrs ParallelIterations(int64_t value) const { Attrs copy = *this; copy.parallel_iterations_ = value; return copy; }
    std::vector<coppice::Shape> output_shapes_ = {};
    int64_t parallel_iterations_ = 10;
  };
  StatelessWhile(const Scope& scope, const InputList& input, const FunctionName& cond, const FunctionName& body) : StatelessWhile(scope, input, cond, body, Attrs()) {}
  StatelessWhile(const Scope& scope, const InputList& input, const FunctionName& cond, const FunctionName& body, const Attrs& attrs)
      : NodeBuilder(scope, "StatelessWhile", {input}, {{"cond", cond}, {"body", body}, {"output_shapes", attrs.output_shapes_}, {"parallel_iterations", attrs.parallel_iterations_}}), output(NextOutputs(std::ssize(input))) {}
  std::vector<Output> output;
};

/// Passes `data` to one output; using the other is an error. With a Merge, it is imported as If.
struct Switch : NodeBuilder {
  Switch(const Scope& scope, const Input& data, const Input& pred)
      : NodeBuilder(scope, "Switch", {InputList{data}, InputList{pred}}, {}), output_false(NextOutput()), output_true(NextOutput()) {}
  Output output_false;
  Output output_true;
};

/// Joins the items of a list along their first axis, and gives their lengths.
struct TensorListConcatV2 : NodeBuilder {
  TensorListConcatV2(const Scope& scope, const Input& input_handle, const Input& element_shape, const Input& leading_dims, DType element_dtype)
      : NodeBuilder(scope, "TensorListConcatV2", {InputList{input_handle}, InputList{element_shape}, InputList{leading_dims}}, {{"element_dtype", element_dtype}}), tensor(NextOutput()), lengths(NextOutput()) {}
  Output tensor;
  Output lengths;
};

/// A list of a tensor's rows.
struct TensorListFromTensor : NodeBuilder {
  TensorListFromTensor(const Scope& scope, const Input& tensor, const Input& element_shape)
      : NodeBuilder(scope, "TensorListFromTensor", {InputList{tensor}, InputList{element_shape}}, {}), output_handle(NextOutput()) {}
  operator Output() const { return output_handle; }
  Output output_handle;
};

/// The items of a list at `indices`, as the rows of one tensor.
struct TensorListGather : NodeBuilder {
  TensorListGather(const Scope& scope, const Input& input_handle, const Input& indices, const Input& element_shape, DType element_dtype)
      : NodeBuilder(scope, "TensorListGather", {InputList{input_handle}, InputList{indices}, InputList{element_shape}}, {{"element_dtype", element_dtype}}), values(NextOutput()) {}
  operator Output() const { return values; }
  Output values;
};

/// One item of a list.
struct TensorListGetItem : NodeBuilder {
  TensorListGetItem(const Scope& scope, const Input& input_handle, const Input& index, const Input& element_shape, DType element_dtype)
      : NodeBuilder(scope, "TensorListGetItem", {InputList{input_handle}, InputList{index}, InputList{element_shape}}, {{"element_dtype", element_dtype}}), item(NextOutput()) {}
  operator Output() const { return item; }
  Output item;
};

/// The number of items in a list.
struct TensorListLength : NodeBuilder {
  TensorListLength(const Scope& scope, const Input& input_handle)
      : NodeBuilder(scope, "TensorListLength", {InputList{input_handle}}, {}), length(NextOutput()) {}
  operator Output() const { return length; }
  Output length;
};

/// A list without its last item, and that item.
struct TensorListPopBack : NodeBuilder {
  TensorListPopBack(const Scope& scope, const Input& input_handle, const Input& element_shape, DType element_dtype)
      : NodeBuilder(scope, "TensorListPopBack", {InputList{input_handle}, InputList{element_shape}}, {{"element_dtype", element_dtype}}), output_handle(NextOutput()), tensor(NextOutput()) {}
  Output output_handle;
  Output tensor;
};

/// A list with one more item at its end.
struct TensorListPushBack : NodeBuilder {
  TensorListPushBack(const Scope& scope, const Input& input_handle, const Input& tensor)
      : NodeBuilder(scope, "TensorListPushBack", {InputList{input_handle}, InputList{tensor}}, {}), output_handle(NextOutput()) {}
  operator Output() const { return output_handle; }
  Output output_handle;
};

/// A list of tensors, whose items read as zeros until they are set.
struct TensorListReserve : NodeBuilder {
  TensorListReserve(const Scope& scope, const Input& element_shape, const Input& num_elements, DType element_dtype)
      : NodeBuilder(scope, "TensorListReserve", {InputList{element_shape}, InputList{num_elements}}, {{"element_dtype", element_dtype}}), handle(NextOutput()) {}
  operator Output() const { return handle; }
  Output handle;
};

/// A list with one item replaced.
struct TensorListSetItem : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs ResizeIfIndexOutOfBounds(bool value) const { Attrs copy = *this; copy.resize_if_index_out_of_bounds_ = value; return copy; }
    bool resize_if_index_out_of_bounds_ = false;
  };
  TensorListSetItem(const Scope& scope, const Input& input_handle, const Input& index, const Input& item) : TensorListSetItem(scope, input_handle, index, item, Attrs()) {}
  TensorListSetItem(const Scope& scope, const Input& input_handle, const Input& index, const Input& item, const Attrs& attrs)
      : NodeBuilder(scope, "TensorListSetItem", {InputList{input_handle}, InputList{index}, InputList{item}}, {{"resize_if_index_out_of_bounds", attrs.resize_if_index_out_of_bounds_}}), output_handle(NextOutput()) {}
  operator Output() const { return output_handle; }
  Output output_handle;
};

/// The items of a list as the rows of one tensor.
struct TensorListStack : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs NumElements(int64_t value) const { Attrs copy = *this; copy.num_elements_ = value; return copy; }
    int64_t num_elements_ = -1;
  };
  TensorListStack(const Scope& scope, const Input& input_handle, const Input& element_shape, DType element_dtype) : TensorListStack(scope, input_handle, element_shape, element_dtype, Attrs()) {}
  TensorListStack(const Scope& scope, const Input& input_handle, const Input& element_shape, DType element_dtype, const Attrs& attrs)
      : NodeBuilder(scope, "TensorListStack", {InputList{input_handle}, InputList{element_shape}}, {{"element_dtype", element_dtype}, {"num_elements", attrs.num_elements_}}), tensor(NextOutput()) {}
  operator Output() const { return tensor; }
  Output tensor;
};

/// Names a variable, by `shared_name` or else by the node's name.
struct VarHandleOp : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Container(const std::string& value) const { Attrs copy = *this; copy.container_ = value; return copy; }
    [[nodiscard]] Attrs SharedName(const std::string& value) const { Attrs copy = *this; copy.shared_name_ = value; return copy; }
    [[nodiscard]] Attrs DebugName(const std::string& value) const { Attrs copy = *this; copy.debug_name_ = value; return copy; }
    [[nodiscard]] Attrs Shape(const coppice::Shape& value) const { Attrs copy = *this; copy.shape_ = value; return copy; }
    [[nodiscard]] Attrs AllowedDevices(const std::vector<std::string>& value) const { Attrs copy = *this; copy.allowed_devices_ = value; return copy; }
    std::string container_ = "";
    std::string shared_name_ = "";
    std::string debug_name_ = "";
    coppice::Shape shape_ = coppice::Shape::Unknown();
    std::vector<std::string> allowed_devices_ = {};
  };
  VarHandleOp(const Scope& scope, DType dtype) : VarHandleOp(scope, dtype, Attrs()) {}
  VarHandleOp(const Scope& scope, DType dtype, const Attrs& attrs)
      : NodeBuilder(scope, "VarHandleOp", {}, {{"dtype", dtype}, {"container", attrs.container_}, {"shared_name", attrs.shared_name_}, {"debug_name", attrs.debug_name_}, {"shape", attrs.shape_}, {"allowed_devices", attrs.allowed_devices_}}), resource(NextOutput()) {}
  operator Output() const { return resource; }
  Output resource;
};

/// Whether a variable has been given a value.
struct VarIsInitializedOp : NodeBuilder {
  VarIsInitializedOp(const Scope& scope, const Input& resource)
      : NodeBuilder(scope, "VarIsInitializedOp", {InputList{resource}}, {}), is_initialized(NextOutput()) {}
  operator Output() const { return is_initialized; }
  Output is_initialized;
};

/// Passes values through `body` for as long as `cond` holds for them.
struct While : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs OutputShapes(const std::vector<coppice::Shape>& value) const { Attrs copy = *this; copy.output_shapes_ = value; return copy; }
    [[nodiscard]] Attrs ParallelIterations(int64_t value) const { Attrs copy = *this; copy.parallel_iterations_ = value; return copy; }
    std::vector<coppice::Shape> output_shapes_ = {};
    int64_t parallel_iterations_ = 10;
  };
  While(const Scope& scope, const InputList& input, const FunctionName& cond, const FunctionName& body) : While(scope, input, cond, body, Attrs()) {}
  While(const Scope& scope, const InputList& input, const FunctionName& cond, const FunctionName& body, const Attrs& attrs)
      : NodeBuilder(scope, "While", {input}, {{"cond", cond}, {"body", body}, {"output_shapes", attrs.output_shapes_}, {"parallel_iterations", attrs.parallel_iterations_}}), output(NextOutputs(std::ssize(input))) {}
  std::vector<Output> output;
};

}  // namespace coppice::ops
