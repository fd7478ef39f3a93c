#include <string>

#include "coppice/op.h"
#include "runtime/passes/rewriter.h"
#include "runtime/values/dispatch.h"

namespace coppice {
namespace {

std::string Summarize(const Tensor& tensor, int64_t most) {
  std::string text;
  Dispatch(AllTypes(), tensor.dtype(), [&]<typename T>() {
    for (const T value : tensor.values<T>().first(std::min(tensor.size(), most))) {
      using Printed = std::conditional_t<std::is_same_v<T, Float16>, float, T>;
      text += fmt::format("{}{}", text.empty() ? "" : " ", static_cast<Printed>(value));
    }
  });
  return tensor.size() > most ? text + "..." : text;
}

Kernel MakeAssert(const NodeInfo& node) {
  constexpr int64_t kMostShown = 100;
  const auto summarize = node.attr<int64_t>("summarize");
  return [most = summarize < 0 ? kMostShown : std::min(summarize, kMostShown)](Context& context) {
    if (context.input(0).item<bool>()) return;
    std::string details;
    for (int i = 1; i < context.input_count(); ++i)
      details += " " + Quote(Summarize(context.input(i), most));
    Fail("the assertion failed:{}", details);
  };
}

Replacement DropIfAlwaysTrue(Rewriter& /*rewriter*/, const NodeInfo& node) {
  const Tensor* condition = node.constant(0);
  if (condition == nullptr || *condition != Tensor::Scalar(true)) return std::nullopt;
  return std::vector<Output>();
}

}  // namespace

void RegisterAssert(Registry& registry) {
  registry.Add({
      .name = "Assert",
      .summary = "Ends the run with an error that shows `data`, unless the condition holds.",
      .inputs = "condition: bool, data: T",
      .attrs = "T: types, summarize: int = 3",
      .traits = kStateful,
      .cost = 0,
      .kernel = MakeAssert,
  });
  AddFusion(registry, "Assert", DropIfAlwaysTrue);
}

}  // namespace coppice
