// Runs the op of the manual's "Adding an op", which check.sh cuts out of the page.
#include <coppice/ops/graph.h>
#include <coppice/session.h>

#include <iostream>

void RegisterTwice(coppice::Registry& registry);

int main() try {
  coppice::Registry registry;
  RegisterTwice(registry);
  coppice::Graph graph;
  const coppice::Scope scope(graph);
  const auto x = coppice::ops::Placeholder(scope.WithName("x"), coppice::DType::kFloat32);
  scope.AddSignature("twice", {{"y", coppice::Output{scope.AddNode("Twice", {{x}})}}});
  const coppice::Session session(graph, {}, registry);
  std::cout << session.Predict({{"x", coppice::Tensor::Of({21})}}).at("y").tensor.item<float>()
            << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
