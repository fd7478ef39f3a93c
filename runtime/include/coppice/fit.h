#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "coppice/session.h"

namespace coppice {

/// What an analyzer op has seen of a dataset so far. One thread uses it at a time.
class COPPICE_API Accumulator {
 public:
  virtual ~Accumulator() = default;

  /// Takes in one batch of the node's inputs, which are only borrowed.
  virtual void Add(std::span<const Value> inputs, RunContext& context) = 0;
  /// The state so far, in tensors that own their elements.
  virtual std::vector<Tensor> Save() const = 0;
  /// Takes in what another accumulator of the same node saved. It may come from a file: check it.
  virtual void Merge(std::span<const Tensor> saved, RunContext& context) = 0;
  /// The node's outputs, in tensors that own their elements. It is the last call.
  virtual std::vector<Tensor> Finish(RunContext& context) = 0;
};

/// Batches of rows that can be read once for each pass.
class COPPICE_API Dataset {
 public:
  /// Produces one batch, with a value for each wanted input. Several may run at once.
  using Loader = std::function<NamedValues()>;

  virtual ~Dataset() = default;

  /// Starts a pass that needs only these inputs.
  virtual void Rewind(std::span<const SignatureInput> wanted) = 0;
  /// The next batch, or null at the end. Leave costly work such as parsing to the loader.
  virtual Loader Next() = 0;
};

struct FitOptions {
  /// The signature whose inputs the dataset supplies.
  std::string signature = {};
  SessionOptions session = {};
  RunOptions run = {};
};

/// Returns the graph with every analyzer replaced by what it learned, in the fewest passes.
/// The result does not depend on the number of threads.
COPPICE_API Graph Fit(const Graph& graph, Dataset& dataset, const FitOptions& options = {},
                      const Registry& registry = AllOps());
COPPICE_API Graph Fit(const Graph& graph, const std::vector<NamedValues>& batches,
                      const FitOptions& options = {}, const Registry& registry = AllOps());

// To spread a fit over machines: while `PassesLeft` is not 0, call `FitShard` on each part of the
// data, and give the states, merged or not, to `FinishPass`.

/// How many passes over the data the graph still needs.
COPPICE_API int PassesLeft(const Graph& graph, const Registry& registry = AllOps());

/// Makes the graph's next pass over part of the data, and returns the bytes of a partial state.
COPPICE_API std::string FitShard(const Graph& graph, Dataset& dataset,
                                 const FitOptions& options = {},
                                 const Registry& registry = AllOps());
COPPICE_API std::string FitShard(const Graph& graph, const std::vector<NamedValues>& batches,
                                 const FitOptions& options = {},
                                 const Registry& registry = AllOps());

/// Merges partial states of one graph into one.
COPPICE_API std::string MergeStates(const Graph& graph, const std::vector<std::string>& states,
                                    const FitOptions& options = {},
                                    const Registry& registry = AllOps());

/// Merges partial states, and returns the graph with that pass's analyzers replaced.
COPPICE_API Graph FinishPass(const Graph& graph, const std::vector<std::string>& states,
                             const FitOptions& options = {}, const Registry& registry = AllOps());

}  // namespace coppice
