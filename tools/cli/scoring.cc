#include "tools/cli/scoring.h"

#include <algorithm>

#include "runtime/fail.h"
#include "runtime/table/batches.h"
#include "runtime/table/row_dependence.h"
#include "runtime/table/variants.h"
#include "tools/cli/console.h"
#include "tools/inspect/near_misses.h"
#include "tools/rows/sieve.h"

namespace coppice::cli {
namespace {

ReadOptions WithPoolOf(const Session& session, ReadOptions options) {
  options.pool = PoolOf(session);
  return options;
}

}  // namespace

Scoring::Scoring(const Session& session, const std::string& signature,
                 const std::vector<std::string>& outputs, bool only_main, const std::string& path,
                 const ReadOptions& options)
    : session_(session),
      file_(path, WithPoolOf(session, options)),
      signature_(file_.ChooseSignature(session.graph(), session.graph().FindSignature(signature))) {
  fetches_ = outputs.empty() && only_main ? DefaultOutputs(signature_) : outputs;
  entry_ = EntryOf(session, signature_, fetches_);
  file_.Start(session, signature_, entry_->inputs);
}

std::vector<Value> Scoring::InputsOf(const Batch& batch) const {
  return file_.Named([&] { return OrderInputs(signature_, entry_->inputs, batch.values); });
}

void Scoring::RequireIndependentRows() {
  if (!NeedsRowTrial(session_, *entry_) || !file_.reader().has_rows()) return;
  ahead_ = {file_.Next(), file_.Next()};
  if (ahead_.back() == nullptr) return;
  Batch batch = ahead_.front()();
  Runner runner(session_, signature_.name, fetches_);
  std::vector<Value> inputs = InputsOf(batch);
  RunSifting(runner, inputs, batch, {});
  const std::optional<size_t> output = FindDependentOutput(
      inputs, batch.rows.value(), [&](std::span<const Value> part) { return runner.Run(part); });
  if (output) {
    Fail("a row's {} depends on other rows, so {} cannot go in batches: add --whole",
         Quote(entry_->output_names[*output]), file_.name());
  }
}

void Scoring::Stream(const std::function<void(int, const Batch&, std::span<const Value>)>& process,
                     const std::function<void(int)>& finish, const RunOptions& options) {
  struct Lane {
    RowReader::Loader load;
    bool is_first = false;
    Batch batch;
    std::vector<Value> inputs;
    std::optional<Runner> runner;
  };
  std::vector<Lane> in_flight(lanes());
  std::vector<Value> no_outputs;
  for (ValueType type : entry_->output_types) {
    if (type.shape.rank() == 0) type.shape = {Shape::kUnknown};
    no_outputs.push_back(EmptyColumn(type));
  }
  const auto parse = [&](int lane) {
    in_flight[lane].inputs.clear();
    in_flight[lane].batch = {};
    in_flight[lane].batch = std::exchange(in_flight[lane].load, nullptr)();
    if (in_flight[lane].is_first && in_flight[lane].batch.rows) {
      for (const auto& warning : DescribeNearMisses(session_.graph(), in_flight[lane].batch.values))
        Say(file_.name() + ": " + warning);
    }
  };
  const auto run = [&](int index) {
    Lane& lane = in_flight[index];
    if (!lane.runner) lane.runner.emplace(session_, signature_.name, fetches_);
    lane.inputs = InputsOf(lane.batch);
    // Searching for the rows that an op refuses would change the state.
    if (HasMutableState(session_)) {
      lane.batch.origins = nullptr;
      lane.batch.place_of = nullptr;
    }
    const auto outputs = RunSifting(*lane.runner, lane.inputs, lane.batch, options);
    process(index, lane.batch, outputs.value_or(no_outputs));
  };
  bool is_first = true;
  const auto next = [&](int lane) {
    in_flight[lane].is_first = std::exchange(is_first, false);
    in_flight[lane].load = ahead_.empty() ? file_.Next() : std::move(ahead_.front());
    if (!ahead_.empty()) ahead_.pop_front();
    progress_ = file_.reader().progress();
    return in_flight[lane].load != nullptr;
  };
  // A file of tensors is one batch, which needs no pipeline and so no threads to be started.
  if (!file_.reader().has_rows() && next(0)) {
    parse(0);
    run(0);
    return finish(0);
  }
  const std::array<Stage, 3> stages = {
      {{false, parse}, {HasMutableState(session_), run}, {true, finish}}};
  PoolOf(session_)->RunPipeline(next, stages);
}

}  // namespace coppice::cli
