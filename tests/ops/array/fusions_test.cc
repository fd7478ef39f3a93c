#include <fmt/core.h>

#include "runtime/run/session_state.h"
#include "tests/support/testing.h"

namespace coppice {
namespace {

using Ops = std::vector<std::string>;

/// Builds a graph of int32 tensors whose inputs have any number of rows.
class Fusions : public testing::Test {
 protected:
  /// An input that holds the numbers from 0 to 2 in turn.
  std::string Input(const Shape& shape) {
    std::string name = fmt::format("input{}", inputs_.size());
    inputs_.emplace_back(name, shape);
    return name;
  }

  std::string Node(std::string_view op, const std::vector<std::string>& inputs,
                   std::string_view attrs = "") {
    std::string list;
    for (const std::string& input : inputs) list += (list.empty() ? "\"" : ", \"") + input + '"';
    last_ = fmt::format("node{}", nodes_.size());
    nodes_ += fmt::format(R"({}{{"name": "{}", "op": "{}", "inputs": [{}], "attrs": {{{}}}}})",
                          nodes_.empty() ? "" : ", ", last_, op, list, attrs);
    return last_;
  }

  std::string Const(const Shape& shape, std::string_view values) {
    return Node("Const", {},
                fmt::format(R"("value": {{"dtype": "int32", "shape": {}, "values": [{}]}})",
                            ToString(shape), values));
  }
  std::string Int(int value) { return Const({}, std::to_string(value)); }
  std::string Ints(std::string_view values) {
    return Const({std::ranges::count(values, ',') + 1}, values);
  }

  std::string SizeOf(const std::string& tensor, int axis) {
    return Node("StridedSlice",
                {Node("Shape", {tensor}), Ints(std::to_string(axis)), Ints("0"), Ints("1")},
                R"("shrink_axis_mask": 1)");
  }
  std::string RowsBy(const std::string& tensor, int size) {
    return Node("Pack", {SizeOf(tensor, 0), Int(size)});
  }

  /// The graph whose output is the last node.
  Graph Built() const {
    std::string inputs;
    for (const auto& [name, shape] : inputs_) {
      inputs += fmt::format(R"({}"{}": {{"dtype": "int32", "shape": {}}})",
                            inputs.empty() ? "" : ", ", name, ToString(shape));
    }
    return GraphOf(fmt::format(R"({{"inputs": {{{}}}, "nodes": [{}], "outputs": {{"out": "{}"}}}})",
                               inputs, nodes_, last_));
  }

  NamedValues Batch(int64_t rows) const {
    NamedValues batch;
    for (const auto& [name, shape] : inputs_) {
      std::vector<int32_t> values(shape.With(0, rows).elements());
      for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<int32_t>(i % 3);
      batch[name] = Tensor::Of(values, shape.With(0, rows));
    }
    return batch;
  }

  /// The plan's steps, once the passes are seen to change no result.
  Ops Steps() const {
    const Graph graph = Built();
    for (const int64_t rows : {0, 1, 6, 20'002}) RunBothWays(graph, Batch(rows));
    return PlannedOps(graph);
  }

  bool IsByRow() const {
    const Session session(Built());
    return StateOf(session)->FindEntry(session.graph().FindSignature(), {})->plan.by_row;
  }

 private:
  std::vector<std::pair<std::string, Shape>> inputs_;
  std::string nodes_;
  std::string last_;
};

TEST_F(Fusions, KnownSizesBecomeConstants) {
  const auto x = Input({-1, 3});
  Node("Pack", {SizeOf(x, 1), Node("Rank", {x}), Node("Size", {Node("Shape", {x})})});
  EXPECT_EQ(Steps(), Ops{});
}

TEST_F(Fusions, ReshapeSeesThroughPackedSizes) {
  const auto x = Input({-1, 6});
  const auto sizes = Node("ConcatV2", {Ints("3"), RowsBy(x, 2), Int(0)});
  Node("Reshape", {x, sizes});
  EXPECT_EQ(Runner(Session(Built(), {.optimize = false})).output_types()[0].shape,
            Shape({3, -1, 2}));
}

TEST_F(Fusions, ReshapeToOwnRowsNeedsNoShape) {
  const auto x = Input({-1, 2, 3});
  Node("Reshape", {Node("ReverseV2", {x, Ints("1")}), RowsBy(Node("OnesLike", {x}), -1)});
  EXPECT_EQ(Steps(), (Ops{"ReverseV2", "Reshape"}));
  EXPECT_TRUE(IsByRow());
}

TEST_F(Fusions, OwnRowsMayGoToAnyAxis) {
  const auto x = Input({-1});
  const auto doubled = Node("AddV2", {x, Node("ZerosLike", {x})});
  Node("Reshape", {doubled, Node("Pack", {Int(-1), SizeOf(x, 0)})});
  EXPECT_EQ(Steps(), (Ops{"ZerosLike", "AddV2", "Reshape"}));
}

TEST_F(Fusions, ReshapeToOtherRowsStillChecksThem) {
  const auto x = Input({-1, 1, 2});
  const auto y = Input({-1});
  Node("Reshape", {x, RowsBy(y, 2)});
  EXPECT_EQ(Steps(), Ops{"ReshapeRows"});
  EXPECT_TRUE(IsByRow());
  NamedValues batch = Batch(2);
  batch[y] = Batch(3)[y];
  EXPECT_TRUE(Fails([&] { Session(Built()).Run("", batch); }, "cannot become [3, 2]"));
}

TEST_F(Fusions, ViewsThatUndoEachOtherVanish) {
  auto x = Node("ExpandDims", {Input({-1, 1}), Int(-1)});
  x = Node("Sum", {Node("Tile", {x, Ints("1, 1, 1")}), Int(1)});
  x = Node("Unpack", {Node("Slice", {x, Ints("0, 0"), Ints("-1, 1")})}, R"("num": 1, "axis": 1)");
  x = Node("Transpose", {Node("Pack", {x}), Ints("1, 0")});
  Node("ConcatV2", {x, Int(1)});
  EXPECT_EQ(Steps(), Ops{});
}

TEST_F(Fusions, AReshapeThatMayFailStays) {
  const auto pairs = Node("Reshape", {Input({-1}), Ints("-1, 2")});
  Node("Reshape", {pairs, Ints("-1")});
  EXPECT_EQ(PlannedOps(Built()), (Ops{"Reshape", "Reshape"}));
  EXPECT_FALSE(IsByRow());
  EXPECT_TRUE(Fails([&] { Session(Built()).Run("", Batch(3)); }, "cannot become [-1, 2]"));
}

TEST_F(Fusions, MovingRowsIsNoView) {
  const auto x = Input({-1, 1});
  Node("StridedSlice", {Node("Tile", {x, Ints("2, 1")}), Ints("1"), Ints("0"), Ints("1")},
       R"("end_mask": 1)");
  EXPECT_EQ(Steps(), (Ops{"Tile", "StridedSlice"}));
  EXPECT_FALSE(IsByRow());
}

TEST_F(Fusions, RepeatsTakeOnlyTheNumberOfRows) {
  const auto x = Input({-1, 1});
  const auto tiled = Node("Tile", {Const({1, 2}, "4, 5"), RowsBy(x, 2)});
  Node("ConcatV2", {tiled, Node("Fill", {RowsBy(x, 3), Int(7)}),
                    Node("BroadcastTo", {x, RowsBy(x, 2)}), Int(1)});
  EXPECT_EQ(Steps(), (Ops{"TileRows", "FillRows", "BroadcastToRows", "ConcatV2"}));
  EXPECT_TRUE(IsByRow());
}

TEST_F(Fusions, OneHotComesLast) {
  Node("Sum", {Node("OneHot", {Input({-1, 1}), Int(3), Int(1), Int(0)}), Int(1)});
  EXPECT_EQ(Steps(), (Ops{"Reshape", "OneHot"}));
}

TEST_F(Fusions, ColumnsAreJoinedBeforeTheyAreScaled) {
  const auto as_float = [&](const std::string& x) {
    return Node("Cast", {x}, R"("DstT": "float32")");
  };
  std::vector<std::string> columns = {as_float(Input({-1, 1}))};
  for (const auto& [width, scale] : {std::pair(1, "2"), {2, "3, 4"}, {1, "5"}}) {
    const auto x = as_float(Input({-1, width}));
    columns.push_back(
        Node("RealDiv", {Node("Sub", {x, as_float(Int(width))}), as_float(Ints(scale))}));
  }
  columns.push_back(Int(1));
  Node("ConcatV2", columns);
  Ops steps = Steps();
  std::erase(steps, "Cast");
  EXPECT_EQ(steps, (Ops{"ConcatV2", "Sub", "RealDiv", "ConcatV2"}));
  EXPECT_TRUE(IsByRow());
}

TEST_F(Fusions, EmbeddingsGoStraightIntoTheirRow) {
  const auto ids = Input({-1, 1});
  const auto column = Input({-1});
  const auto embedded = Node("Gather", {Const({3, 2}, "10, 11, 20, 21, 30, 31"), ids});
  Node("ConcatV2", {Node("ExpandDims", {column, Int(1)}),
                    Node("Reshape", {embedded, Ints("-1, 2")}), Input({-1, 5}), Int(-1)});
  EXPECT_EQ(Steps(), Ops{"JoinRows"});
  EXPECT_TRUE(IsByRow());

  const Session session(Built());
  NamedValues batch = Batch(1);
  Runner runner(session);
  std::vector<Value> row;
  for (const SignatureInput& input : runner.inputs()) row.push_back(batch[input.name]);
  runner.Run(row);
  EXPECT_EQ(CountAllocations([&] { runner.Run(row); }), 0);

  batch[ids] = Tensor::Of({3}, {1, 1});
  EXPECT_TRUE(Fails([&] { session.Run("", batch); }, "must be in [0, 3), got 3"));
  batch[ids] = Batch(2)[ids];
  EXPECT_TRUE(Fails([&] { session.Run("", batch); }, "must have 1 rows, got 2"));
}

}  // namespace
}  // namespace coppice
