// A host that links only the string ops, adds an op of its own, and passes its own buffer.
#include <coppice/families.h>
#include <coppice/ops/graph.h>
#include <coppice/ops/strings.h>
#include <coppice/session.h>

#include <array>
#include <iostream>

namespace {

void FirstLetters(coppice::Context& context) {
  const coppice::Tensor& words = context.input(0);
  const auto letters = context.Allocate<std::string_view>(0, words.shape());
  for (int64_t i = 0; i < words.size(); ++i)
    letters[i] = words.values<std::string_view>()[i].substr(0, 1);
}

}  // namespace

int main() try {
  coppice::Registry registry;
  registry.Add({.name = "FirstLetters",
                .inputs = "words: string",
                .outputs = "letters: string",
                .run = FirstLetters});
  coppice::RegisterStringOps(registry);

  coppice::Graph graph;
  const coppice::Scope scope(graph);
  const coppice::Output letters{
      scope.AddNode("FirstLetters", {{coppice::ops::Placeholder(scope, coppice::DType::kString)}})};
  scope.AddSignature("initials", {{"joined", coppice::ops::ReduceJoin(scope, letters, {0})}});

  const std::array<std::string_view, 3> words = {"Adelie", "Chinstrap", "Gentoo"};
  const std::array<coppice::Value, 1> inputs = {
      coppice::Tensor::Borrow(coppice::DType::kString, {3}, words.data())};
  coppice::Runner runner(coppice::Session(graph, {}, registry));
  std::cout << runner.Run(inputs)[0].tensor.item<std::string_view>() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
