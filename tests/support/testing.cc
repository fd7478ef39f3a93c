#include "tests/support/testing.h"

#include <cmath>

#include "ops/common/simd_dispatch.h"
#include "runtime/graph/graph_tools.h"
#include "runtime/run/session_state.h"
#include "runtime/values/dispatch.h"
#include "tools/text/graph_text.h"
#include "tools/text/json_writer.h"

namespace coppice {
namespace {

testing::AssertionResult TensorsNear(const Tensor& got, const Tensor& want, double rtol,
                                     double atol) {
  const auto failure = [&] {
    return testing::AssertionFailure()
           << "got " << testing::PrintToString(got) << ", want " << testing::PrintToString(want);
  };
  if (got == want) return testing::AssertionSuccess();
  if (got.dtype() != want.dtype() || got.shape() != want.shape() || !IsFloat(got.dtype()))
    return failure();
  return Dispatch(Floats::And<Float16>(), got.dtype(), [&]<typename T>() {
    for (int64_t i = 0; i < got.size(); ++i) {
      const auto a = static_cast<double>(got.values<T>()[i]);
      const auto b = static_cast<double>(want.values<T>()[i]);
      const bool close = std::isfinite(b) ? std::abs(a - b) <= atol + rtol * std::abs(b)
                                          : a == b || (std::isnan(a) && std::isnan(b));
      if (!close) return failure() << "; at " << i << ": " << a << " against " << b;
    }
    return testing::AssertionSuccess();
  });
}

}  // namespace

Graph GraphOf(std::string_view text) { return ReadGraphText(text); }

std::vector<Tensor> RunOp(const std::string& op, const std::vector<Tensor>& inputs,
                          const Attributes& attrs) {
  Graph graph;
  Signature signature{"test"};
  Node node{"node", op, {}, attrs};
  NamedValues fed;
  const Limits limits;
  Planning planning(graph, AllOps(), limits, nullptr, false);
  Program typed(planning);
  for (const Tensor& input : inputs) {
    const std::string name = fmt::format("input{}", fed.size());
    node.inputs.push_back({static_cast<int>(fed.size()), 0});
    signature.inputs.push_back({name, node.inputs.back(), {input.dtype(), input.shape()}});
    graph.nodes.push_back(MakePlaceholder(name, signature.inputs.back().type));
    typed.nodes.push_back(CheckNode(typed, graph.nodes.back()));
    fed[name] = input;
  }
  const auto count = static_cast<int>(CheckNode(typed, node).outputs.size());
  for (int i = 0; i < count; ++i)
    signature.outputs.push_back({std::to_string(i), {static_cast<int>(inputs.size()), i}});
  graph.nodes.push_back(node);
  graph.signatures.push_back(signature);
  const NamedValues named = RunBothWays(graph, fed);
  std::vector<Tensor> outputs(count);
  for (int i = 0; i < count; ++i) outputs[i] = named.at(std::to_string(i)).tensor;
  return outputs;
}

NamedValues RunBothWays(const Graph& graph, const NamedValues& inputs) {
  NamedValues optimized = Session(graph, {.check_shapes = true}).Run("", inputs);
  for (const auto& [name, plain] :
       Session(graph, {.threads = 1, .optimize = false, .check_shapes = true}).Run("", inputs)) {
    EXPECT_TRUE(Near(optimized.at(name), plain)) << "the passes changed the output " << name;
  }
  return optimized;
}

std::vector<std::string> PlannedOps(const Graph& graph) {
  const Session session(graph);
  const auto entry = StateOf(session)->FindEntry(session.graph().FindSignature(), {});
  std::vector<std::string> ops;
  for (const StepDetails& step : entry->plan.details) ops.emplace_back(step.op);
  return ops;
}

testing::AssertionResult Near(const Value& got, const Value& want, double rtol, double atol) {
  if (got.layout != want.layout || got.structure != want.structure) {
    return testing::AssertionFailure()
           << "got " << testing::PrintToString(got) << ", want " << testing::PrintToString(want);
  }
  return TensorsNear(got.tensor, want.tensor, rtol, atol);
}

testing::AssertionResult Fails(const std::function<void()>& work, std::string_view fragment,
                               ErrorCode code) {
  try {
    work();
  } catch (const Error& error) {
    if (error.code() == code &&
        std::string_view(error.what()).find(fragment) != std::string_view::npos)
      return testing::AssertionSuccess();
    return testing::AssertionFailure()
           << "the error has the code " << static_cast<int>(error.code())
           << " and says: " << error.what();
  }
  return testing::AssertionFailure() << "there was no error";
}

void ForEachSimdTarget(const std::function<void()>& work) {
  for (int64_t left = SimdTargets(); left != 0; left &= left - 1) {
    const int64_t target = left & -left;
    SCOPED_TRACE(hwy::TargetName(target));
    LimitSimdTargets(target);
    work();
  }
  LimitSimdTargets(-1);
}

std::string SourcePath(std::string_view path) {
  return fmt::format("{}/{}", COPPICE_SOURCE_DIR, path);
}

void PrintTo(const Tensor& tensor, std::ostream* out) { PrintTo(Value(tensor), out); }

void PrintTo(const Value& value, std::ostream* out) {
  constexpr size_t kMostShown = 600;
  std::string text;
  AppendJsonValue(text, value);
  *out << text.substr(0, kMostShown);
}

void PrintTo(const Shape& shape, std::ostream* out) { *out << ToString(shape); }

}  // namespace coppice
