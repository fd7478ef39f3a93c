// A round of boosting as a graph of TensorFlow's BoostedTrees ops. Each run grows the ensemble by
// one layer, and the program fails unless the loss falls.
#include <coppice/coppice.h>

#include <iostream>
#include <vector>

namespace ops = coppice::ops;
using coppice::DType;
using coppice::Tensor;

namespace {

constexpr int kBuckets = 16;
constexpr int kDepth = 3;
constexpr int kMostNodes = 1 << kDepth;

coppice::Graph BoostingRound() {
  coppice::Graph graph;
  const coppice::Scope scope(graph);
  const coppice::InputList features = {ops::Placeholder(scope.WithName("x"), DType::kInt32),
                                       ops::Placeholder(scope.WithName("y"), DType::kInt32)};
  const auto labels = ops::Placeholder(scope.WithName("labels"), DType::kFloat32);

  const auto ensemble = ops::BoostedTreesEnsembleResourceHandleOp(scope);
  scope.AddInitializer(ops::BoostedTreesCreateEnsemble(scope, ensemble, int64_t{0}, "").node);
  const auto states = ops::BoostedTreesGetEnsembleStates(scope, ensemble);

  // With nothing cached, every row starts from the root of the first tree.
  const auto zeros = ops::ZerosLike(scope, features[0]);
  const auto rows = ops::BoostedTreesTrainingPredict(scope, ensemble, zeros,
                                                     ops::Sub(scope, zeros, 1), features, 1);
  const auto gradients = ops::Sub(scope, rows.partial_logits, labels);
  const auto loss = ops::Mean(scope, ops::Square(scope, gradients), {0, 1});

  const auto summary = ops::BoostedTreesMakeStatsSummary(scope, rows.node_ids, gradients,
                                                         ops::OnesLike(scope, gradients), features,
                                                         kMostNodes, kBuckets);
  const auto list = [](const std::vector<coppice::Output>& outputs) {
    return coppice::InputList(outputs.begin(), outputs.end());
  };
  const auto best = ops::BoostedTreesCalculateBestGainsPerFeature(
      scope, states.last_layer_nodes_range, list(ops::Unpack(scope, summary, 2).output),
      /*l1=*/0.F, /*l2=*/1.F, /*tree_complexity=*/0.F, /*min_node_weight=*/0.F, kMostNodes);
  const auto update = ops::BoostedTreesUpdateEnsemble(
      scope, ensemble, {0, 1}, list(best.node_ids_list), list(best.gains_list),
      list(best.thresholds_list), list(best.left_node_contribs_list),
      list(best.right_node_contribs_list), kDepth,
      /*learning_rate=*/0.5F, /*pruning_mode=*/0);
  scope.AddSignature("round", {{"loss", ops::Identity(scope.After(update.node), loss)},
                               {"trees", states.num_finalized_trees}});
  return graph;
}

/// A saddle over a grid.
coppice::NamedValues Dataset() {
  std::vector<int32_t> x;
  std::vector<int32_t> y;
  std::vector<float> labels;
  for (int cell = 0; cell < kBuckets * kBuckets; ++cell) {
    x.push_back(cell / kBuckets);
    y.push_back(cell % kBuckets);
    labels.push_back(static_cast<float>(x.back() * x.back() - y.back() * y.back()) / 100);
  }
  return {{"x", Tensor::Of(x)},
          {"y", Tensor::Of(y)},
          {"labels", Tensor::Of(labels, {std::ssize(labels), 1})}};
}

}  // namespace

int main() try {
  const coppice::Session session(BoostingRound());
  const coppice::NamedValues data = Dataset();
  std::vector<float> losses;
  for (int layer = 0; layer <= 8 * kDepth; ++layer) {
    const auto outputs = session.Run("round", data);
    if (layer % kDepth != 0) continue;
    losses.push_back(outputs.at("loss").tensor.item<float>());
    std::cout << outputs.at("trees").tensor.item<int32_t>() << " trees: loss " << losses.back()
              << '\n';
  }
  return losses.back() < losses.front() / 10 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
