#include "ops/array/sizes.h"
#include "ops/common/rules.h"
#include "runtime/passes/program.h"

namespace coppice {
namespace {

Replacement TheInput(Rewriter& /*rewriter*/, const NodeInfo& node) { return InputsOf(node); }

Shape Ensured(const NodeInfo& node) {
  return MergeShapes(node.attr<Shape>("shape"), node.input(0).shape);
}

Kernel MakeEnsureShape(const NodeInfo& node) {
  return [wanted = node.attr<Shape>("shape")](Context& context) {
    const Tensor& input = context.input(0);
    Require(wanted.IsCompatibleWith(input.shape()), "expected the shape {}, got {}", wanted,
            input.shape());
    context.Forward(0, input);
  };
}

Replacement DropIfEnsured(Rewriter& rewriter, const NodeInfo& node) {
  if (node.output(0).shape != node.input(0).shape) return std::nullopt;
  return TheInput(rewriter, node);
}

bool AllowsAnyRows(const NodeInfo& node) {
  const auto& shape = node.attr<Shape>("shape");
  return shape.rank() != 0 && shape[0] == Shape::kUnknown;
}

}  // namespace

void RegisterPassThrough(Registry& registry) {
  const auto add = [&](std::string_view name, std::string_view summary, std::string_view attrs) {
    registry.Add({
        .name = name,
        .summary = summary,
        .inputs = "input: T",
        .outputs = "output: T",
        .attrs = attrs,
        .shape = SameShape,
        .expand = TheInput,
    });
  };
  add("StopGradient", "Gives its input; in training it hides that from gradients.",
      "T: type | handle");
  add("PreventGradient", "Gives its input; in training it forbids a gradient.",
      "T: type | handle, message: string = ''");
  add("Snapshot", "Gives its input as it is now.", "T: type");
  registry.Add({
      .name = "PlaceholderWithDefault",
      .summary = "Gives its input, unless a signature feeds another value in its place.",
      .inputs = "input: dtype",
      .outputs = "output: dtype",
      .attrs = "dtype: type | handle, shape: shape",
      .shape = [](const NodeInfo& node,
                  std::span<ValueType> outputs) { outputs[0].shape = node.attr<Shape>("shape"); },
      .expand = TheInput,
  });
  registry.Add({
      .name = "EnsureShape",
      .summary = "Gives its input, and fails unless that has the stated shape.",
      .inputs = "input: T",
      .outputs = "output: T",
      .attrs = "shape: shape, T: type",
      .traits = kForwards,
      .cost = 0,
      .shape = [](const NodeInfo& node,
                  std::span<ValueType> outputs) { outputs[0].shape = Ensured(node); },
      .rows = AllowsAnyRows,
      .kernel = MakeEnsureShape,
  });
  AddFusion(registry, "EnsureShape", DropIfEnsured);
}

}  // namespace coppice
