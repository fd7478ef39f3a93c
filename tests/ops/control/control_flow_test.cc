#include <chrono>
#include <numeric>

#include "coppice/scope.h"
#include "tests/support/testing.h"

namespace coppice {
namespace {

using Outputs = std::vector<Output>;
using Types = std::vector<DType>;

constexpr DType kInt = DType::kInt32;
constexpr DType kList = DType::kVariant;

/// Adds nodes to a graph or to one of its functions.
class Builder {
 public:
  using Body = std::function<Outputs(Builder&, const Outputs& arguments)>;

  Builder() = default;
  explicit Builder(Graph& owner) : owner_(&owner) {}

  Output operator()(const std::string& op, const InputList& inputs, const Attributes& attrs = {}) {
    return {scope_.AddNode(op, {inputs}, attrs), 0};
  }
  Output Feed(const std::string& name, DType dtype) {
    return {scope_.WithName(name).AddNode("Placeholder", {}, {{"dtype", dtype}}), 0};
  }
  /// Has a node of a function run although no result needs it.
  void Keep(Output output) { effects_.push_back(output.node); }

  FunctionName Define(size_t arity, const Body& body) {
    Builder inner(*owner_);
    Outputs arguments;
    while (arguments.size() < arity)
      arguments.push_back(inner("Argument", {}, {{"index", std::ssize(arguments)}}));
    const Outputs results = body(inner, arguments);
    const std::string name = "f" + std::to_string(owner_->functions.size());
    owner_->functions.push_back({name, inner.graph_.nodes, results, inner.effects_});
    return {name};
  }

  /// Passes `state` through `body` `turns` times. The body's last argument counts the turns.
  Outputs Repeat(const Input& turns, InputList state, const Body& body) {
    const size_t count = state.size();
    state.insert(state.end(), {0, turns});
    const auto test = [&](Builder& f, const Outputs& all) -> Outputs {
      return {f("Less", {all[count], all[count + 1]})};
    };
    const auto turn = [&](Builder& f, const Outputs& all) {
      Outputs next = body(f, {all.begin(), all.end() - 1});
      next.insert(next.end(), {f("AddV2", {all[count], 1}), all.back()});
      return next;
    };
    const Output loop = (*this)(
        "While", state, {{"cond", Define(count + 2, test)}, {"body", Define(count + 2, turn)}});
    Outputs last(count);
    for (size_t i = 0; i < count; ++i) last[i] = {loop.node, static_cast<int>(i)};
    return last;
  }

  Output EmptyList(DType dtype = kInt, int bound = -1) {
    return (*this)("EmptyTensorList", {-1, bound}, {{"element_dtype", dtype}});
  }
  Output Stack(Output list, DType dtype = kInt) {
    return (*this)("TensorListStack", {list, -1}, {{"element_dtype", dtype}});
  }
  Output Item(Output list, const Input& index, DType dtype = kInt) {
    return (*this)("TensorListGetItem", {list, index, -1}, {{"element_dtype", dtype}});
  }

  void Initialize(Output output) { scope_.AddInitializer(output.node); }

  /// The graph, with outputs named "0", "1" and so on.
  Graph Finish(const Outputs& outputs) {
    std::vector<SignatureOutput> named;
    for (const Output output : outputs) named.push_back({std::to_string(named.size()), output});
    scope_.AddSignature("test", named);
    return graph_;
  }

 private:
  Graph graph_;
  Graph* owner_ = &graph_;
  Scope scope_{graph_};
  std::vector<int> effects_;
};

std::vector<Tensor> Results(const Graph& graph, const NamedValues& inputs = {}) {
  std::vector<Tensor> results;
  for (const auto& [name, value] : RunBothWays(graph, inputs)) results.push_back(value.tensor);
  return results;
}

NamedValues Turns(int count) { return {{"n", Tensor::Scalar(count)}}; }

/// What tf.map_fn makes of `lambda row: row * row`.
Graph SquareRows() {
  Builder g;
  const Output rows = g("TensorListFromTensor", {g.Feed("x", kInt), -1});
  const Output count = g("TensorListLength", {rows});
  const Output squares = g("TensorListReserve", {-1, count}, {{"element_dtype", kInt}});
  const Outputs last =
      g.Repeat(count, {rows, squares}, [](Builder& f, const Outputs& a) -> Outputs {
        const Output row = f.Item(a[0], a[2]);
        return {a[0], f("TensorListSetItem", {a[1], a[2], f("Mul", {row, row})})};
      });
  return g.Finish({g.Stack(last[1])});
}

/// Two loops of n turns, one within the other, that count the inner turns.
Graph NestedLoops() {
  Builder g;
  const Output n = g.Feed("n", kInt);
  const auto inner = [](Builder& f, const Outputs& a) -> Outputs {
    return {f("AddV2", {a[0], 1})};
  };
  const auto outer = [&](Builder& f, const Outputs& a) -> Outputs {
    return {f.Repeat(a[1], {a[0]}, inner)[0], a[1]};
  };
  return g.Finish({g.Repeat(n, {0, n}, outer)[0]});
}

TEST(While, SwapsItsVariables) {
  Builder g;
  const Graph graph = g.Finish(g.Repeat(
      g.Feed("n", kInt), {{1}, {2, 3}, {4, 5, 6}},
      [](Builder& f, const Outputs& a) -> Outputs { return {a[1], a[2], f("Neg", {a[0]})}; }));
  EXPECT_EQ(Results(graph, Turns(0)),
            std::vector({Tensor::Of({1}), Tensor::Of({2, 3}), Tensor::Of({4, 5, 6})}));
  EXPECT_EQ(Results(graph, Turns(4)),
            std::vector({Tensor::Of({-2, -3}), Tensor::Of({-4, -5, -6}), Tensor::Of({1})}));
}

TEST(While, KeepsAValueThatIsPassedOnWhileOthersChange) {
  Builder g;
  const Graph fibonacci =
      g.Finish(g.Repeat(g.Feed("n", kInt), {0, 1}, [](Builder& f, const Outputs& a) -> Outputs {
        return {a[1], f("AddV2", {a[0], a[1]})};
      }));
  EXPECT_EQ(Results(fibonacci, Turns(20)),
            std::vector({Tensor::Scalar(6765), Tensor::Scalar(10946)}));
}

TEST(While, LetsAVariableGrow) {
  Builder g;
  const Graph graph =
      g.Finish(g.Repeat(g.Feed("n", kInt), {{7}}, [](Builder& f, const Outputs& a) -> Outputs {
        return {f("ConcatV2", {a[0], a[0], 0})};
      }));
  EXPECT_EQ(Results(graph, Turns(12))[0], Tensor::Of(std::vector(4096, 7)));
}

TEST(While, CountsTheTurnsOfNestedLoopsAgainstOneLimit) {
  const Session session(NestedLoops(), {.limits = {.max_loop_turns = 110}});
  for (int run = 0; run < 2; ++run)
    EXPECT_EQ(session.Run("", Turns(10)).at("0").tensor, Tensor::Scalar(100));
  EXPECT_TRUE(Fails([&] { session.Run("", Turns(11)); }, "max_loop_turns", ErrorCode::kLimit));
}

TEST(While, StopsAtTheDeadline) {
  const Session session(NestedLoops(), {.limits = {.max_loop_turns = INT64_MAX}});
  const RunOptions soon{.deadline =
                            std::chrono::steady_clock::now() + std::chrono::milliseconds(5)};
  EXPECT_TRUE(
      Fails([&] { session.Run("", Turns(INT32_MAX), soon); }, "deadline", ErrorCode::kCancelled));
}

TEST(While, UpdatesAVariableOnEachTurn) {
  Builder g;
  const Output total = g("VarHandleOp", {}, {{"dtype", kInt}});
  g.Initialize(g("AssignVariableOp", {total, 100}));
  const Outputs last = g.Repeat(
      g.Feed("n", kInt), {total, g.EmptyList()}, [](Builder& f, const Outputs& a) -> Outputs {
        f.Keep(f("AssignAddVariableOp", {a[0], a[2]}));
        return {a[0],
                f("TensorListPushBack", {a[1], f("ReadVariableOp", {a[0]}, {{"dtype", kInt}})})};
      });
  const Session session(g.Finish({g.Stack(last[1])}));
  EXPECT_EQ(session.Run("", Turns(4)).at("0").tensor, Tensor::Of({100, 101, 103, 106}));
  EXPECT_EQ(session.Run("", Turns(2)).at("0").tensor, Tensor::Of({106, 107}));
}

TEST(While, AllocatesNothingWhenWarm) {
  Runner runner(Session(SquareRows(), {.threads = 1}));
  const std::vector<Value> inputs = {Tensor(kInt, {300, 4})};
  runner.Run(inputs);
  EXPECT_EQ(CountAllocations([&] { runner.Run(inputs); }), 0);
}

TEST(If, RunsOnlyTheEffectsOfTheBranchTaken) {
  Builder g;
  const Output count = g("VarHandleOp", {}, {{"dtype", kInt}});
  g.Initialize(g("AssignVariableOp", {count, 0}));
  const auto adding = [&](int step) {
    return g.Define(1, [&](Builder& f, const Outputs& a) -> Outputs {
      f.Keep(f("AssignAddVariableOp", {a[0], step}));
      return {f("ReadVariableOp", {a[0]}, {{"dtype", kInt}})};
    });
  };
  const Session session(g.Finish(
      {g("If", {g.Feed("n", kInt), count},
         {{"then_branch", adding(1)}, {"else_branch", adding(100)}, {"Tout", Types{kInt}}})}));
  EXPECT_EQ(session.Run("", Turns(5)).at("0").tensor, Tensor::Scalar(1));
  EXPECT_EQ(session.Run("", Turns(0)).at("0").tensor, Tensor::Scalar(101));
}

TEST(Case, ChangesAListWithinALoop) {
  Builder g;
  const auto pushing = [&](const char* word) {
    return g.Define(1, [&](Builder& f, const Outputs& a) -> Outputs {
      return {f("TensorListPushBack", {a[0], word})};
    });
  };
  const std::vector branches = {pushing("first"),
                                g.Define(1, [](Builder&, const Outputs& a) { return a; }),
                                pushing("other")};
  const Outputs last = g.Repeat(g.Feed("n", kInt), {g.EmptyList(DType::kString)},
                                [&](Builder& f, const Outputs& a) -> Outputs {
                                  return {f("Case", {f("Sub", {a[1], 1}), a[0]},
                                            {{"branches", branches}, {"Tout", Types{kList}}})};
                                });
  EXPECT_EQ(Results(g.Finish({g.Stack(last[0], DType::kString)}), Turns(5))[0],
            Tensor::Of({"other", "first", "other", "other"}));
}

TEST(TensorList, MapsManyRowsInLittleMemory) {
  constexpr int kRows = 40'000;
  std::vector<int> rows(kRows);
  std::iota(rows.begin(), rows.end(), 0);
  const Session session(SquareRows(), {.limits = {.max_run_bytes = kRows * 2000}});
  const Tensor squares = session.Run("", {{"x", Tensor::Of(rows)}}).at("0").tensor;
  for (int& row : rows) row *= row;
  EXPECT_EQ(squares, Tensor::Of(rows));
}

TEST(TensorList, KeepsOlderVersions) {
  Builder g;
  const Output first = g("TensorListFromTensor", {{1, 2, 3}, -1});
  const Output second = g("TensorListSetItem", {first, 1, 20});
  const Output third = g("TensorListPushBack", {second, 40});
  const Output fork = g("TensorListSetItem", {second, 1, 21});
  EXPECT_EQ(Results(g.Finish({g.Stack(first), g.Stack(second), g.Stack(third), g.Stack(fork)})),
            std::vector({Tensor::Of({1, 2, 3}), Tensor::Of({1, 20, 3}), Tensor::Of({1, 20, 3, 40}),
                         Tensor::Of({1, 21, 3})}));
}

TEST(TensorList, ReadsUnsetItemsAsZeros) {
  Builder g;
  const Attributes ints = {{"element_dtype", kInt}};
  const Output list =
      g("TensorListSetItem", {g("TensorListReserve", {-1, INT32_MAX}, ints), 1 << 30, {5, 6}});
  const Output grown =
      g("TensorListSetItem", {g.EmptyList(), 2, 9}, {{"resize_if_index_out_of_bounds", true}});
  EXPECT_EQ(
      Results(g.Finish({g.Item(list, 7), g("TensorListGather", {list, {0, 1 << 30}, -1}, ints),
                        g.Stack(grown)})),
      std::vector({Tensor::Of({0, 0}), Tensor::Of({0, 0, 5, 6}, {2, 2}), Tensor::Of({0, 0, 9})}));
}

TEST(TensorList, JoinsItemsOfDifferentLengths) {
  Builder g;
  const Attributes ints = {{"element_dtype", kInt}};
  Output list = g("TensorListReserve", {-1, 3}, ints);
  list = g("TensorListSetItem", {g("TensorListSetItem", {list, 0, {1, 2}}), 2, {3}});
  const Output joined = g("TensorListConcatV2", {list, -1, Tensor::Of<int64_t>({9, 3})}, ints);
  EXPECT_EQ(Results(g.Finish({joined, {joined.node, 1}})),
            std::vector({Tensor::Of({1, 2, 0, 0, 0, 3}), Tensor::Of<int64_t>({2, 3, 1})}));
}

TEST(TensorList, RefusesMisuse) {
  const auto refuses = [](std::string_view fragment, Output (*misuse)(Builder&, Output pair)) {
    Builder g;
    const Graph graph = g.Finish({misuse(g, g("TensorListFromTensor", {{1, 2}, -1}))});
    return Fails([&] { Results(graph); }, fragment);
  };
  EXPECT_TRUE(refuses("no item 2", [](Builder& g, Output pair) { return g.Item(pair, 2); }));
  EXPECT_TRUE(refuses("no item -1", [](Builder& g, Output pair) {
    return g.Stack(g("TensorListSetItem", {pair, -1, 0}));
  }));
  EXPECT_TRUE(refuses("holds int32",
                      [](Builder& g, Output pair) { return g.Item(pair, 0, DType::kString); }));
  EXPECT_TRUE(refuses("got float32", [](Builder& g, Output pair) {
    return g.Stack(g("TensorListPushBack", {pair, 1.F}));
  }));
  EXPECT_TRUE(refuses("item of the shape []", [](Builder& g, Output pair) {
    return g.Stack(g("TensorListPushBack", {pair, {3, 4}}));
  }));
  EXPECT_TRUE(refuses("at most 0", [](Builder& g, Output /*pair*/) {
    return g.Stack(g("TensorListPushBack", {g.EmptyList(kInt, 0), 1}));
  }));
  EXPECT_TRUE(
      refuses("fully known", [](Builder& g, Output /*pair*/) { return g.Stack(g.EmptyList()); }));
}

}  // namespace
}  // namespace coppice
