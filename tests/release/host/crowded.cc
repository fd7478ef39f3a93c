// A host that has loaded other releases of RE2, oneTBB and libstdc++ than the archive's.
#include <coppice/error.h>
#include <coppice/ops/graph.h>
#include <coppice/ops/strings.h>
#include <coppice/session.h>
#include <oneapi/tbb/parallel_for.h>
#include <re2/re2.h>

#include <atomic>
#include <iostream>

int main() try {
  using coppice::Tensor;
  coppice::Graph graph;
  const coppice::Scope scope(graph);
  const coppice::ops::Placeholder word(scope, coppice::DType::kString);
  scope.AddSignature("main", {{"match", coppice::ops::StaticRegexFullMatch(scope, word, "a+b")}});
  const coppice::Session session(graph);

  std::atomic<int> matches = 0;
  tbb::parallel_for(0, 8, [&](int length) {
    const std::string text = std::string(length, 'a') + 'b';
    const std::vector<coppice::Value> inputs = {Tensor::Of({std::string_view(text)})};
    coppice::Runner runner(session);
    if (runner.Run(inputs)[0].tensor.item<bool>() && RE2::FullMatch(text, "a*b")) ++matches;
  });
  std::cout << matches;

  try {
    coppice::Load("absent.cpg");
  } catch (const coppice::Error& error) {
    if (error.code() == coppice::ErrorCode::kFile) std::cout << " caught";
  }
  std::cout << ' ' << std::uncaught_exceptions() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
