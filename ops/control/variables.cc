#include <memory>

#include "coppice/op.h"
#include "ops/common/copy.h"
#include "ops/common/rules.h"
#include "runtime/passes/rewriter.h"
#include "runtime/run/resource.h"
#include "runtime/values/dispatch.h"

namespace coppice {
namespace {

struct Variable {
  static constexpr std::string_view kKind = "variable";
  Tensor value;
};

Replacement ResolveVariable(Rewriter& rewriter, const NodeInfo& node) {
  const auto& name = node.attr<std::string>("shared_name");
  return ResolveHandle(rewriter, node, Variable::kKind, name.empty() ? node.name() : name);
}

Kernel MakeRead(const NodeInfo& node) {
  return [dtype = node.output(0).dtype](Context& context) {
    const auto variable = ResourceOf(context.input(0)).Read<Variable>();
    Require(variable->value.dtype() == dtype, "expected {}, but the variable holds {}", dtype,
            variable->value.dtype());
    CopyToOutput(context, 0, variable->value);
  };
}

/// Unlike folding, this shares the weights with the file.
Replacement ReadIfFrozen(Rewriter& rewriter, const NodeInfo& node) {
  const Resource* resource = FrozenResource(node);
  const auto variable = resource == nullptr ? nullptr : resource->Find<Variable>();
  if (variable == nullptr || variable->value.dtype() != node.output(0).dtype) return std::nullopt;
  return {{rewriter.Constant(variable->value)}};
}

void Assign(Context& context) {
  ResourceOf(context.input(0)).Update<Variable>([&] {
    return std::make_shared<Variable>(Variable{context.input(1).Owning()});
  });
}

template <bool Subtract>
void AssignSum(Context& context) {
  Resource& resource = ResourceOf(context.input(0));
  const Tensor& change = context.input(1);
  resource.Update<Variable>([&] {
    Tensor sum = resource.Read<Variable>()->value.Copy();
    Require(sum.shape() == change.shape(), "the variable has the shape {}, got {}", sum.shape(),
            change.shape());
    Dispatch(Floats::And<int32_t, int64_t>(), change.dtype(), [&]<typename T>() {
      // Integers wrap around, as in TensorFlow.
      using Wide = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
      auto next = change.values<T>().begin();
      for (T& value : sum.mutable_values<T>()) {
        const auto step = static_cast<Wide>(*next++);
        value = static_cast<T>(Subtract ? value - step : value + step);
      }
    });
    return std::make_shared<Variable>(Variable{sum});
  });
}

void IsInitialized(Context& context) {
  context.Allocate<bool>(0, {})[0] = ResourceOf(context.input(0)).Find<Variable>() != nullptr;
}

Replacement ExpandGather(Rewriter& rewriter, const NodeInfo& node) {
  const Output params =
      rewriter.Add("ReadVariableOp", {InputsOf(node)[0]}, {{"dtype", node.attr("dtype")}});
  const Output axis = rewriter.Constant(Tensor::Scalar(node.attr<int64_t>("batch_dims")));
  return {{rewriter.Add("GatherV2", {params, InputsOf(node)[1], axis},
                        {{"batch_dims", node.attr("batch_dims")}})}};
}

}  // namespace

void RegisterVariables(Registry& registry) {
  registry.Add({
      .name = "VarHandleOp",
      .summary = "Names a variable, by `shared_name` or else by the node's name.",
      .outputs = "resource: resource",
      .attrs = "container: string = '', shared_name: string = '', debug_name: string = '', "
               "dtype: type, shape: shape = ?, allowed_devices: strings = []",
      .shape = ScalarShape,
      .expand = ResolveVariable,
  });
  registry.Add({
      .name = "ReadVariableOp",
      .summary = "The value of a variable.",
      .inputs = "resource: resource",
      .outputs = "value: dtype",
      .attrs = "dtype: type",
      .traits = kReadsResource,
      .kernel = MakeRead,
      .expand = ReadIfFrozen,
  });
  registry.Add({
      .name = "AssignVariableOp",
      .summary = "Gives a variable a value.",
      .inputs = "resource: resource, value: dtype",
      .attrs = "dtype: type, validate_shape: bool = false",
      .traits = kWritesResource,
      .run = Assign,
  });
  registry.Add({
      .name = "AssignAddVariableOp",
      .summary = "Adds to a variable.",
      .inputs = "resource: resource, value: dtype",
      .attrs = "dtype: float32 | float64 | index",
      .traits = kWritesResource,
      .run = AssignSum<false>,
  });
  registry.Add({
      .name = "AssignSubVariableOp",
      .summary = "Subtracts from a variable.",
      .inputs = "resource: resource, value: dtype",
      .attrs = "dtype: float32 | float64 | index",
      .traits = kWritesResource,
      .run = AssignSum<true>,
  });
  registry.Add({
      .name = "VarIsInitializedOp",
      .summary = "Whether a variable has been given a value.",
      .inputs = "resource: resource",
      .outputs = "is_initialized: bool",
      .traits = kReadsResource,
      .shape = ScalarShape,
      .run = IsInitialized,
  });
  registry.Add({
      .name = "ResourceGather",
      .summary = "Gathers slices of a variable, as GatherV2 does along the axis `batch_dims`.",
      .inputs = "resource: resource, indices: Tindices",
      .outputs = "output: dtype",
      .attrs = "batch_dims: int = 0, validate_indices: bool = true, dtype: type, Tindices: index",
      .expand = ExpandGather,
  });
}

}  // namespace coppice
