#include "tools/cli/scoring.h"

#include <algorithm>

#include "runtime/fail.h"
#include "tools/cli/console.h"
#include "tools/inspect/near_misses.h"
#include "tools/rows/row_dependence.h"

namespace coppice::cli {

Scoring::Scoring(const Session& session, const std::string& signature,
                 std::vector<std::string> outputs, bool only_main, const std::string& path,
                 const ReadOptions& options)
    : session_(session),
      file_(path, options),
      signature_(file_.ChooseSignature(session.graph(), session.graph().FindSignature(signature))) {
  const auto gives = [&](std::string_view name) {
    return std::ranges::count(signature_.outputs, name, &SignatureOutput::name) > 0;
  };
  if (outputs.empty() && only_main && gives("prediction") && gives("leaves")) {
    outputs = {"prediction"};
    if (gives("label")) outputs.insert(outputs.begin(), "label");
  }
  entry_ = EntryOf(session, signature_, outputs);
  file_.Start(session, signature_, entry_->inputs);
}

void Scoring::RequireIndependentRows() {
  // A trial would change the state.
  if (entry_->plan.by_row || HasMutableState(session_) || file_.reader().tensors() != nullptr)
    return;
  ahead_ = {file_.Next(), file_.Next()};
  if (ahead_.back() == nullptr) return;
  const Batch batch = ahead_.front()();
  Runner runner(session_, signature_.name, entry_->output_names);
  const std::optional<size_t> output = FindDependentOutput(
      At(file_.name(), [&] { return OrderInputs(signature_, entry_->inputs, batch.values); }),
      batch.rows.value(), [&](std::span<const Value> inputs) { return runner.Run(inputs); });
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
    std::optional<Runner> runner;
  };
  std::vector<Lane> in_flight(lanes());
  const auto parse = [&](int lane) {
    in_flight[lane].batch = {};
    in_flight[lane].batch = std::exchange(in_flight[lane].load, nullptr)();
    if (in_flight[lane].is_first && in_flight[lane].batch.rows) {
      for (const auto& warning : DescribeNearMisses(session_.graph(), in_flight[lane].batch.values))
        Say(file_.name() + ": " + warning);
    }
  };
  const auto run = [&](int index) {
    Lane& lane = in_flight[index];
    if (!lane.runner) lane.runner.emplace(session_, signature_.name, entry_->output_names);
    const std::vector<Value> inputs = At(
        file_.name(), [&] { return OrderInputs(signature_, entry_->inputs, lane.batch.values); });
    process(index, lane.batch, lane.runner->Run(inputs, options));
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
  if (file_.reader().tensors() != nullptr && next(0)) {
    parse(0);
    run(0);
    return finish(0);
  }
  const std::array<Stage, 3> stages = {
      {{false, parse}, {HasMutableState(session_), run}, {true, finish}}};
  PoolOf(session_)->RunPipeline(next, stages);
}

}  // namespace coppice::cli
