#include "runtime/fit/pass.h"

#include "runtime/fail.h"
#include "runtime/fit/analyzers.h"
#include "runtime/fit/batch_dataset.h"
#include "runtime/graph/graph_tools.h"
#include "runtime/passes/passes.h"
#include "runtime/run/session_parts.h"
#include "runtime/table/refusals.h"

namespace coppice {
namespace {

constexpr std::string_view kStateOf = "partial_state_of";

RowReader::Loader NextBatchOf(Dataset& dataset) {
  if (auto* batches = dynamic_cast<BatchDataset*>(&dataset)) return batches->NextBatch();
  Dataset::Loader load = dataset.Next();
  if (load == nullptr) return nullptr;
  return [load = std::move(load)] { return Batch{load()}; };
}

}  // namespace

FitPass::FitPass(Graph graph, const FitOptions& options, const Registry& registry)
    : options_(options),
      session_(std::move(graph), options.session, registry),
      signature_(session_.graph().FindSignature(options.signature)) {
  SessionState& state = *StateOf(session_);
  std::vector<Output> outputs;
  for (const auto& [node, pass] : PassOfAnalyzers(state.graph, registry)) {
    if (pass == 0) outputs.push_back({node, 0});
  }
  Planning planning = state.MakePlanning(false);
  const Program program = Lower(planning, state.graph, signature_.inputs, outputs).program;
  for (size_t i = 0; i < outputs.size(); ++i) {
    const TypedNode& typed = program.nodes[program.results[i].node];
    analyzers_.push_back({outputs[i].node, At(Describe(typed.node), [&] {
                            return typed.def->op.accumulator({program, typed});
                          })});
  }
}

std::unique_ptr<StandaloneContext> FitPass::MakeContext() const {
  const SessionState& state = *StateOf(session_);
  return std::make_unique<StandaloneContext>(state.options.limits, state.pool.get(), &options_.run);
}

void FitPass::Read(Dataset& dataset) {
  SessionState& state = *StateOf(session_);
  std::vector<SignatureOutput> analyzed;
  std::vector<int> checks;
  for (const Analyzer& analyzer : analyzers_) {
    for (const int input : NodeOf(analyzer).control_inputs) checks.push_back(input);
    for (const Output input : NodeOf(analyzer).inputs)
      analyzed.push_back({NodeOf(analyzer).name, input});
  }
  const std::shared_ptr<const Entry> entry = state.MakeEntry(signature_.inputs, analyzed, checks);

  struct Lane {
    RowReader::Loader loader;
    std::vector<Value> inputs;
    std::unique_ptr<Engine> engine;
    std::span<const Value> analyzed;
    std::unique_ptr<StandaloneContext> context;
  };
  std::vector<Lane> lanes(state.pool->lanes());
  for (Lane& lane : lanes) lane.context = MakeContext();
  const auto prepare = [&](int index) {
    Lane& lane = lanes[index];
    if (lane.engine == nullptr) lane.engine = state.MakeEngine(entry);
    lane.inputs.clear();
    const Batch batch = lane.loader();
    lane.inputs = OrderInputs(signature_, entry->inputs, batch.values);
    try {
      lane.analyzed = lane.engine->Run(lane.inputs, options_.run);
    } catch (const Error& error) {
      if (HasMutableState(session_)) throw;
      const auto run = [&](std::span<const Value> part) { lane.engine->Run(part, options_.run); };
      FailedRun{error, entry->inputs, lane.inputs, run}.Blame(batch.place_of);
    }
  };

  // Each accumulator takes the batches in order, which makes the result the same for any number of
  // threads. Different accumulators, and the parsing of later batches, run side by side.
  std::vector<Stage> stages = {{.in_order = false, .run = prepare}};
  size_t first = 0;
  for (Analyzer& analyzer : analyzers_) {
    const size_t count = NodeOf(analyzer).inputs.size();
    stages.push_back({.run = [&, first, count, place = Describe(NodeOf(analyzer))](int lane) {
      At(place, [&] {
        analyzer.accumulator->Add(lanes[lane].analyzed.subspan(first, count),
                                  lanes[lane].context->Fresh());
      });
    }});
    first += count;
  }
  dataset.Rewind(entry->inputs);
  state.pool->RunPipeline(
      [&](int lane) { return (lanes[lane].loader = NextBatchOf(dataset)) != nullptr; }, stages);
}

std::string FitPass::SaveState() const {
  Graph state;
  state.metadata.emplace(kStateOf, Fingerprint(session_.graph()));
  for (const Analyzer& analyzer : analyzers_) {
    int part = 0;
    for (const Tensor& tensor : analyzer.accumulator->Save()) {
      state.nodes.push_back(
          {fmt::format("{}:{}", analyzer.node, part++), "Const", {}, {{"value", tensor}}});
    }
  }
  return SaveBytes(state);
}

void FitPass::MergeState(std::string_view state) {
  const Graph saved = LoadBytes(state, options_.session.limits);
  const auto owner = saved.metadata.find(kStateOf);
  Require(owner != saved.metadata.end(), "this is a graph, not the partial state of a fit");
  Require(owner->second == Fingerprint(session_.graph()),
          "the partial state is of another graph, or of another pass");
  const auto context = MakeContext();
  auto next = saved.nodes.begin();
  for (Analyzer& analyzer : analyzers_) {
    At(Describe(NodeOf(analyzer)), [&] {
      std::vector<Tensor> tensors;
      const std::string name = std::to_string(analyzer.node);
      for (; next != saved.nodes.end() && SplitReference(next->name).first == name; ++next) {
        Require(next->attrs.contains("value"), "the saved state is damaged");
        tensors.push_back(next->attrs.at("value").as<Tensor>());
      }
      analyzer.accumulator->Merge(tensors, context->Fresh());
    });
  }
  Require(next == saved.nodes.end(), "the saved state is damaged");
}

Graph FitPass::Finish() {
  std::map<int, std::vector<Tensor>> learned;
  const auto context = MakeContext();
  for (Analyzer& analyzer : analyzers_) {
    learned[analyzer.node] = At(Describe(NodeOf(analyzer)),
                                [&] { return analyzer.accumulator->Finish(context->Fresh()); });
    // The next one then works in this one's memory, and not in fresh pages.
    analyzer.accumulator.reset();
  }
  return ReplaceAnalyzers(session_.graph(), learned);
}

}  // namespace coppice
