#include <memory>
#include <vector>

#include "coppice/op.h"
#include "ops/control/predicate.h"
#include "runtime/run/workspace.h"

namespace coppice {
namespace {

/// A value between turns. The body's results may lie in its own buffers or be its arguments
/// swapped, so each is copied, into two places in turn.
class LoopVariable {
 public:
  explicit LoopVariable(const Tensor& initial) { Workspace::Alias(value_, initial); }

  const Tensor& value() const { return value_; }

  void Assign(const RunContext& context, const Tensor& next, const Tensor& initial) {
    Workspace::Alias(value_, next);
    if (next.data() == initial.data()) return;
    std::swap(current_, spare_);
    if (next.byte_size() > current_.size()) {
      current_ = context.Scratch<std::byte>(
          static_cast<int64_t>(std::max(next.byte_size(), 2 * current_.size())));
    }
    std::copy_n(next.data(), next.byte_size(), current_.data());
    value_ = Tensor::Borrow(next.dtype(), next.shape(), current_.data());
  }

 private:
  Tensor value_;
  std::span<std::byte> current_;
  std::span<std::byte> spare_;
};

Kernel MakeWhile(const NodeInfo& node) {
  const auto condition = PlanFunction(node, node.attr<FunctionName>("cond"), 0, nullptr);
  const auto body =
      PlanFunction(node, node.attr<FunctionName>("body"), 0, &node.attr<std::vector<DType>>("T"));
  Require(condition->results.size() == 1, "cond must return one value");
  return [condition, body](Context& context) {
    const int count = context.input_count();
    std::pmr::vector<LoopVariable> variables(context.scratch());
    variables.reserve(count);
    for (int i = 0; i < count; ++i) variables.emplace_back(context.input(i));
    const auto call = [&](Workspace& function) {
      for (int i = 0; i < count; ++i) function.SetArgument(i, variables[i].value());
      function.Run();
    };

    Workspace& test = WorkspaceOf(context).Nested(context, *condition);
    Workspace& turn = WorkspaceOf(context).Nested(context, *body);
    for (call(test); IsTrue(test.result(0)); call(test)) {
      context.CheckInterrupt();
      if (++WorkspaceOf(context).run().loop_turns > context.limits().max_loop_turns) {
        FailLimit("the number of turns", "max_loop_turns", context.limits().max_loop_turns);
      }
      call(turn);
      for (int i = 0; i < count; ++i)
        variables[i].Assign(context, turn.result(i), context.input(i));
    }
    for (int i = 0; i < count; ++i) {
      const Tensor& last = variables[i].value();
      std::copy_n(last.data(), last.byte_size(), context.Allocate(i, last.shape()).mutable_data());
    }
  };
}

}  // namespace

void RegisterWhile(Registry& registry) {
  for (const std::string_view name : {"While", "StatelessWhile"}) {
    registry.Add({
        .name = name,
        .summary = "Passes values through `body` for as long as `cond` holds for them.",
        .inputs = "input: T",
        .outputs = "output: T",
        .attrs = "T: types | handle, cond: function, body: function, output_shapes: shapes = [], "
                 "parallel_iterations: int = 10",
        .traits = kStateful,
        .kernel = MakeWhile,
    });
  }
}

}  // namespace coppice
