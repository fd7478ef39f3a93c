#pragma once

#include <memory>
#include <string>
#include <vector>

#include "coppice/fit.h"
#include "runtime/run/session_state.h"

namespace coppice {

/// One pass over a dataset, for all the analyzers that depend on no other.
class FitPass {
 public:
  /// `graph` has its mappers expanded.
  FitPass(Graph graph, const FitOptions& options, const Registry& registry);

  void Read(Dataset& dataset);

  /// A partial state is a graph file with a constant for each saved tensor.
  std::string SaveState() const;
  void MergeState(std::string_view state);

  /// The graph with these analyzers replaced by what they learned. It ends the pass.
  Graph Finish();

 private:
  struct Analyzer {
    int node = 0;
    std::unique_ptr<Accumulator> accumulator;
  };

  std::unique_ptr<StandaloneContext> MakeContext() const;
  const Node& NodeOf(const Analyzer& analyzer) const {
    return session_.graph().nodes[analyzer.node];
  }

  const FitOptions& options_;
  Session session_;
  const Signature& signature_;
  std::vector<Analyzer> analyzers_;
};

}  // namespace coppice
