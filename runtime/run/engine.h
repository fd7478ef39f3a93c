#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "coppice/session.h"
#include "runtime/run/row_blocks.h"
#include "runtime/run/workspace.h"

namespace coppice {

/// A plan, with the names and layouts of its inputs and outputs.
struct Entry {
  /// Whether an output is dense and the same whatever the inputs.
  bool IsConstant(size_t output) const {
    return output_types[output].layout == Layout::kDense &&
           plan.is_constant[plan.results[first_results[output]]];
  }

  Plan plan;
  std::vector<SignatureInput> inputs;
  std::vector<int> first_arguments;
  std::vector<std::string> output_names;
  std::vector<ValueType> output_types;
  /// With one more at the end.
  std::vector<int> first_results;
};

/// Runs an entry: checks the inputs, chooses how to use threads and gathers the outputs.
class Engine {
 public:
  Engine(std::shared_ptr<const Entry> entry, const Limits& limits, const ThreadPool& pool);

  const Entry& entry() const { return *entry_; }

  std::span<const Value> Run(std::span<const Value> inputs, const RunOptions& options);

 private:
  /// Everything that holds memory, so that it can be dropped at once.
  struct Memory {
    Memory(const Plan& plan, const Limits& limits, MemoryBudget& budget, const ThreadPool& pool)
        : run(limits, budget, &pool), workspace(plan, run) {}

    RunState run;
    Workspace workspace;
    std::optional<RowBlocks> row_blocks;
  };

  /// Returns the most that an input's unknown sizes multiply to.
  int64_t Bind(std::span<const Value> inputs);
  bool TryRowBlocks(std::span<const Value> inputs, double nanoseconds);
  template <typename Source>
  void Gather(const Source& source);

  std::shared_ptr<const Entry> entry_;
  const Limits& limits_;
  const ThreadPool& pool_;
  MemoryBudget budget_;
  std::optional<Memory> memory_;
  std::vector<const Tensor*> arguments_;
  std::vector<Value> outputs_;
};

/// Picks the `wanted` inputs out of `given`, after checking all of those against `signature`.
std::vector<Value> OrderInputs(const Signature& signature, std::span<const SignatureInput> wanted,
                               const NamedValues& given);

}  // namespace coppice
