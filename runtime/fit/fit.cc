#include "coppice/fit.h"

#include "runtime/fail.h"
#include "runtime/fit/analyzers.h"
#include "runtime/fit/batch_dataset.h"
#include "runtime/fit/pass.h"

namespace coppice {
namespace {

class DatasetInMemory : public Dataset {
 public:
  explicit DatasetInMemory(const std::vector<NamedValues>& batches) : batches_(batches) {}

  void Rewind(std::span<const SignatureInput> /*wanted*/) override { next_ = 0; }
  Loader Next() override {
    if (next_ == batches_.size()) return nullptr;
    return [&batch = batches_[next_++]] { return batch; };
  }

 private:
  const std::vector<NamedValues>& batches_;
  size_t next_ = 0;
};

int CountPasses(const Graph& expanded, const Registry& registry) {
  int passes = 0;
  for (const auto& [node, pass] : PassOfAnalyzers(expanded, registry))
    passes = std::max(passes, pass + 1);
  return passes;
}

FitPass NextPass(const Graph& graph, const FitOptions& options, const Registry& registry) {
  Graph expanded = ExpandMappers(graph, registry, options.session.limits);
  Require(CountPasses(expanded, registry) > 0, "the graph has nothing left to fit");
  return {std::move(expanded), options, registry};
}

FitPass Merged(const Graph& graph, const std::vector<std::string>& states,
               const FitOptions& options, const Registry& registry) {
  FitPass pass = NextPass(graph, options, registry);
  for (size_t i = 0; i < states.size(); ++i) {
    At(fmt::format("partial state {}", i + 1), [&] { pass.MergeState(states[i]); });
  }
  return pass;
}

}  // namespace

Graph Fit(const Graph& graph, Dataset& dataset, const FitOptions& options,
          const Registry& registry) {
  Graph fitted = ExpandMappers(graph, registry, options.session.limits);
  const int passes = CountPasses(fitted, registry);
  if (auto* batches = dynamic_cast<BatchDataset*>(&dataset)) batches->ExpectPasses(passes);
  for (int done = 0; done < passes; ++done) {
    FitPass pass(std::move(fitted), options, registry);
    pass.Read(dataset);
    fitted = pass.Finish();
  }
  return fitted;
}

Graph Fit(const Graph& graph, const std::vector<NamedValues>& batches, const FitOptions& options,
          const Registry& registry) {
  DatasetInMemory dataset(batches);
  return Fit(graph, dataset, options, registry);
}

int PassesLeft(const Graph& graph, const Registry& registry) {
  return CountPasses(ExpandMappers(graph, registry, {}), registry);
}

std::string FitShard(const Graph& graph, Dataset& dataset, const FitOptions& options,
                     const Registry& registry) {
  FitPass pass = NextPass(graph, options, registry);
  pass.Read(dataset);
  return pass.SaveState();
}

std::string FitShard(const Graph& graph, const std::vector<NamedValues>& batches,
                     const FitOptions& options, const Registry& registry) {
  DatasetInMemory dataset(batches);
  return FitShard(graph, dataset, options, registry);
}

std::string MergeStates(const Graph& graph, const std::vector<std::string>& states,
                        const FitOptions& options, const Registry& registry) {
  return Merged(graph, states, options, registry).SaveState();
}

Graph FinishPass(const Graph& graph, const std::vector<std::string>& states,
                 const FitOptions& options, const Registry& registry) {
  return Merged(graph, states, options, registry).Finish();
}

}  // namespace coppice
