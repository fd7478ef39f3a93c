#include <gmock/gmock.h>

#include "coppice/scope.h"
#include "ops/common/broadcast.h"
#include "tests/ops/math/samples.h"

namespace coppice {
namespace {

using testing::ElementsAre;

template <typename T>
Tensor PlainProduct(const Tensor& a, const Tensor& b) {
  const Shape a_batch = a.shape().First(a.rank() - 2);
  const Shape b_batch = b.shape().First(b.rank() - 2);
  const Shape batch = BroadcastShapes(a_batch, b_batch);
  const int64_t rows = a.dim(a.rank() - 2);
  const int64_t depth = a.shape().back();
  const int64_t columns = b.shape().back();
  Tensor product(a.dtype(), batch.Then({rows, columns}));
  T* out = product.mutable_values<T>().data();
  for (int64_t matrix = 0; matrix < batch.elements(); ++matrix) {
    const T* x = a.values<T>().data() + SourceOf(matrix, batch, a_batch) * rows * depth;
    const T* y = b.values<T>().data() + SourceOf(matrix, batch, b_batch) * depth * columns;
    for (int64_t i = 0; i < rows * columns; ++i, ++out) {
      for (int64_t k = 0; k < depth; ++k)
        *out += x[i / columns * depth + k] * y[k * columns + i % columns];
    }
  }
  return product;
}

template <typename T>
void CheckProduct(const std::string& op, const Shape& a_shape, const Shape& b_shape) {
  const Tensor a = Sample<T>(a_shape, 1);
  const Tensor b = Sample<T>(b_shape, 2);
  const Tensor want = PlainProduct<T>(a, b);
  ForEachSimdTarget([&] {
    EXPECT_TRUE(Near(Apply(op, {a, b}), want, 0, 0)) << ToString(a_shape) << ToString(b_shape);
  });
}

TEST(MatMul, CrossesTilesOnEveryTarget) {
  CheckProduct<float>("MatMul", {129, 131}, {131, 97});
  CheckProduct<double>("MatMul", {130, 129}, {129, 50});
  CheckProduct<int32_t>("MatMul", {9, 20}, {20, 11});
  CheckProduct<float>("MatMul", {2, 0}, {0, 3});
}

TEST(BatchMatMul, SplitsStacksInTheMiddleOfAMatrix) {
  CheckProduct<float>("BatchMatMulV2", {2, 1, 70, 40}, {4, 40, 90});
  CheckProduct<float>("BatchMatMulV2", {5, 3, 4}, {4, 2});
  CheckProduct<float>("BatchMatMul", {3, 2, 4}, {3, 4, 5});
  EXPECT_TRUE(Fails([] { Apply("BatchMatMul", {Sample({1, 2, 4}), Sample({3, 4, 5})}); },
                    "cannot multiply"));
}

TEST(BatchMatMul, CastsMixedTypes) {
  EXPECT_EQ(Apply("BatchMatMulV3",
                  {Tensor::Of<uint8_t>({200, 100}, {1, 2}), Tensor::Of<int8_t>({100, -1}, {2, 1})},
                  {{"Tout", DType::kInt32}}),
            Tensor::Of({19'900}, {1, 1}));
}

/// Builds a graph in which each op takes the result of the one before.
class Chain {
 public:
  Chain()
      : last_{scope_.WithName("x").AddNode("Placeholder", {}, {{"dtype", DType::kFloat32}}), 0} {}

  Chain& Then(const std::string& op, const std::vector<Tensor>& constants = {},
              Attributes attrs = {}) {
    std::vector<InputList> inputs = {{last_}};
    for (const Tensor& constant : constants) inputs.push_back({constant});
    last_ = {scope_.AddNode(op, inputs, std::move(attrs)), 0};
    return *this;
  }
  Chain& Fetch(const std::string& name) {
    outputs_.push_back({name, last_});
    return *this;
  }
  Graph Finish() {
    scope_.AddSignature("test", Fetch("y").outputs_);
    return graph_;
  }

 private:
  Graph graph_;
  Scope scope_{graph_};
  Output last_;
  std::vector<SignatureOutput> outputs_;
};

TEST(Dense, MatchesTheSeparateOpsAtEverySize) {
  for (const int64_t columns : {1, 2, 16, 21, 50, 64, 101}) {
    const Graph graph = Chain()
                            .Then("MatMul", {Sample({19, columns})})
                            .Then("BiasAdd", {Sample({columns}, 2)})
                            .Then("Relu")
                            .Finish();
    EXPECT_THAT(PlannedOps(graph), ElementsAre("FusedDense"));
    for (const int64_t rows : {0, 1, 2, 25}) {
      Tensor x = Sample({rows, 19}, 3);
      if (rows > 1) x.mutable_values<float>()[20] = kNan;
      ForEachSimdTarget([&] { RunBothWays(graph, {{"x", x}}); });
    }
  }
}

TEST(Dense, TakesInEachActivation) {
  for (const char* activation : {"Sigmoid", "Tanh", "Elu", "Selu"}) {
    const Graph graph = Chain()
                            .Then("Cast", {}, {{"DstT", DType::kFloat32}})
                            .Then("MatMul", {Sample({70, 30})}, {{"transpose_b", true}})
                            .Then("AddV2", {Sample({1, 70})})
                            .Then(activation)
                            .Finish();
    EXPECT_THAT(PlannedOps(graph), ElementsAre("FusedDense"));
    RunBothWays(graph, {{"x", Sample({1300, 30})}});
    EXPECT_TRUE(
        Fails([&] { Session(graph).Run("", {{"x", Sample({2, 29})}}); }, "cannot multiply"));
  }
}

TEST(Dense, LeavesWhatIsNotItsOwn) {
  const auto after_product = [](const std::function<void(Chain&)>& add) {
    Chain chain;
    add(chain.Then("MatMul", {Sample({3, 2})}));
    const Graph graph = chain.Finish();
    RunBothWays(graph, {{"x", Sample({2, 3}, 5)}});
    return PlannedOps(graph);
  };
  const auto unfused_sum = ElementsAre("FusedDense", "AddV2");
  EXPECT_THAT(after_product([](Chain& c) { c.Then("AddV2", {Sample({2, 1})}); }), unfused_sum);
  EXPECT_THAT(after_product([](Chain& c) { c.Then("AddV2", {Sample({1, 1, 2})}); }), unfused_sum);
  EXPECT_THAT(after_product([](Chain& c) { c.Then("Relu").Then("AddV2", {Sample({2})}); }),
              unfused_sum);
  EXPECT_THAT(after_product([](Chain& c) { c.Fetch("product").Then("AddV2", {Sample({2})}); }),
              unfused_sum);
}

TEST(Network, RunsWarmWithoutAllocating) {
  const Graph graph = Chain()
                          .Then("Sub", {Sample({8})})
                          .Then("MatMul", {Sample({8, 20})})
                          .Then("LeakyRelu")
                          .Then("BatchMatMulV2", {Sample({3, 20})}, {{"adj_y", true}})
                          .Then("Softmax")
                          .Then("TopKV2", {Tensor::Scalar(2)})
                          .Then("Mean", {Tensor::Scalar(0)})
                          .Finish();
  Runner runner(Session(graph, {.threads = 1}));
  const std::vector<Value> inputs = {Sample({100, 8})};
  runner.Run(inputs);
  EXPECT_EQ(CountAllocations([&] { runner.Run(inputs); }), 0);
}

}  // namespace
}  // namespace coppice
