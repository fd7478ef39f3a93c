#include "coppice/session.h"

#include <algorithm>
#include <utility>

#include "runtime/fail.h"
#include "runtime/graph/graph_tools.h"
#include "runtime/passes/passes.h"
#include "runtime/run/session_state.h"
#include "runtime/run/within_memory.h"
#include "runtime/table/variants.h"

namespace coppice {
namespace {

/// A host may pass on its clients' choices of outputs, so the plans that are kept have a bound.
constexpr size_t kMostEntries = 256;

/// Adds the resources that a program may change. Returns false if they cannot be told.
bool FindWrites(const Program& program, std::vector<const Resource*>& written) {
  for (const TypedNode& typed : program.nodes) {
    const NodeInfo node(program, typed);
    if (typed.def->has(kWritesResource)) {
      if (node.constant(0) == nullptr) return false;
      written.push_back(&ResourceOf(*node.constant(0)));
    }
    // A function's arguments are the last inputs of the node that names it.
    for (const std::string& name : FunctionsNamedBy(typed.node)) {
      const NestingGuard guard(*program.planning);
      const std::vector<ArgDef>& declared = typed.def->inputs;
      const int first_argument = declared.empty() ? 0 : node.first_input(declared.back().name);
      if (!FindWrites(LowerFunction(node, {name}, first_argument), written)) return false;
    }
  }
  return true;
}

void CheckAndInitialize(SessionState& state) {
  const Graph& graph = state.graph;
  CheckStructure(graph, state.options.limits);
  std::vector<const Resource*> written;
  bool writes_are_known = true;
  for (const Signature& signature : graph.signatures) {
    Planning planning = state.MakePlanning(false);
    const Lowered lowered = Lower(planning, graph, signature.inputs, TensorsOf(signature.outputs));
    writes_are_known = FindWrites(lowered.program, written) && writes_are_known;
  }
  if (!graph.initializer.empty()) {
    At("the initializer",
       [&] { state.MakeEngine(state.MakeEntry({}, {}, graph.initializer))->Run({}, {}); });
  }
  state.has_mutable_state = !writes_are_known || !written.empty();
  if (writes_are_known) state.resources.Freeze(written);
}

SignatureOutput ResolveOutput(const Graph& graph, const Signature& signature,
                              const std::string& name) {
  if (const SignatureOutput* found = FindOutputNamed(graph, signature, name)) return *found;
  if (std::ranges::count(graph.nodes, SplitReference(name).first, &Node::name) == 0) {
    const auto earlier = StageOutputs(graph, signature);
    Fail("there is no output or node {}; the signature gives {}{}", Quote(name),
         QuoteNames(signature.outputs),
         earlier.empty() ? "" : ", and its earlier stages " + QuoteNames(earlier));
  }
  return {name, graph.FindOutput(name)};
}

/// Takes an engine from a session's idle ones, and gives it back.
class EngineLoan {
 public:
  EngineLoan(SessionState& state, const std::shared_ptr<const Entry>& entry) : state_(state) {
    {
      const std::lock_guard lock(state.mutex);
      loan_ = state.idle_engines.extract(entry.get());
    }
    if (loan_.empty()) {
      decltype(state.idle_engines) fresh;
      loan_ = fresh.extract(fresh.emplace(entry.get(), state.MakeEngine(entry)));
    }
  }
  EngineLoan(const EngineLoan&) = delete;
  EngineLoan& operator=(const EngineLoan&) = delete;
  ~EngineLoan() {
    const std::lock_guard lock(state_.mutex);
    state_.idle_engines.insert(std::move(loan_));
  }

  Engine* operator->() const { return loan_.mapped().get(); }

 private:
  SessionState& state_;
  decltype(SessionState::idle_engines)::node_type loan_;
};

/// Strings that share their bytes within a run each get their own in a copy.
void CheckCopyFits(std::span<const Value> outputs, const Limits& limits) {
  size_t bytes = 0;
  for (const Value& output : outputs) bytes += BytesHeld(output.tensor);
  if (std::cmp_greater(bytes, limits.max_run_bytes))
    FailLimit(fmt::format("a result of {} bytes", bytes), "max_run_bytes", limits.max_run_bytes);
}

}  // namespace

SessionState::SessionState(Graph graph, SessionOptions options, Registry registry)
    : graph(std::move(graph)),
      options(std::move(options)),
      registry(std::move(registry)),
      pool(this->options.pool != nullptr ? this->options.pool
                                         : std::make_shared<ThreadPool>(this->options.threads)) {}

std::shared_ptr<const Entry> SessionState::MakeEntry(std::span<const SignatureInput> inputs,
                                                     std::span<const SignatureOutput> outputs,
                                                     std::span<const int> effects) {
  // The initializer runs once, so optimizing it would cost more than it saves.
  Planning planning = MakePlanning(options.optimize && !outputs.empty());
  planning.check_shapes = options.check_shapes;
  Lowered lowered = Lower(planning, graph, inputs, TensorsOf(outputs), effects);
  const Program program = Optimize(lowered);
  Entry entry{MakePlan(program),
              std::move(lowered.inputs),
              std::move(lowered.first_arguments),
              {},
              std::move(lowered.output_types),
              std::move(lowered.first_results)};
  for (size_t i = 0; i < outputs.size(); ++i) {
    const ValueType& type = entry.output_types[i];
    if (type.dtype > DType::kString)
      Fail("the output {} is a {}, which cannot leave the graph", Quote(outputs[i].name),
           type.dtype);
    entry.output_names.push_back(outputs[i].name);
  }
  return std::make_shared<const Entry>(std::move(entry));
}

std::shared_ptr<const Entry> SessionState::FindEntry(const Signature& signature,
                                                     const std::vector<std::string>& outputs) {
  std::pair key(&signature, outputs);
  {
    const std::lock_guard lock(mutex);
    if (const auto found = entries.find(key); found != entries.end()) return found->second;
  }
  std::vector<SignatureOutput> chosen =
      outputs.empty() ? signature.outputs : std::vector<SignatureOutput>();
  for (const std::string& name : outputs) chosen.push_back(ResolveOutput(graph, signature, name));
  auto entry = MakeEntry(signature.inputs, chosen);

  const std::lock_guard lock(mutex);
  if (entries.size() >= kMostEntries) {
    entries.clear();
    idle_engines.clear();
  }
  return entries.emplace(std::move(key), std::move(entry)).first->second;
}

std::unique_ptr<Engine> SessionState::MakeEngine(std::shared_ptr<const Entry> entry) const {
  return std::make_unique<Engine>(std::move(entry), options.limits, *pool);
}

Session::Session(Graph graph, SessionOptions options, const Registry& registry) {
  Require(options.threads >= 0, "threads cannot be {}", options.threads);
  WithinMemory([&] {
    state_ = std::make_shared<SessionState>(std::move(graph), std::move(options), registry);
    CheckAndInitialize(*state_);
  });
}

const Graph& Session::graph() const { return state_->graph; }

NamedValues Session::Run(std::string_view signature, const NamedValues& inputs,
                         const RunOptions& options) const {
  return Run(signature, inputs, std::vector<std::string>(), options);
}

NamedValues Session::Run(std::string_view signature, const NamedValues& inputs,
                         const std::vector<std::string>& outputs, const RunOptions& options) const {
  return WithinMemory([&] {
    const Signature& chosen = ChooseVariant(graph(), graph().FindSignature(signature), inputs);
    const std::shared_ptr<const Entry> entry = state_->FindEntry(chosen, outputs);
    const std::vector<Value> ordered = OrderInputs(chosen, entry->inputs, inputs);
    const EngineLoan engine(*state_, entry);
    const std::span<const Value> results = engine->Run(ordered, options);
    CheckCopyFits(results, state_->options.limits);
    NamedValues named;
    for (size_t i = 0; i < results.size(); ++i)
      named.emplace(entry->output_names[i], results[i].Owning());
    return named;
  });
}

Runner::Runner(const Session& session, std::string_view signature,
               const std::vector<std::string>& outputs)
    : session_(StateOf(session)), engine_(WithinMemory([&] {
        return session_->MakeEngine(
            session_->FindEntry(session.graph().FindSignature(signature), outputs));
      })) {}

Runner Runner::Predicting(const Session& session, std::string_view signature,
                          const NamedValues& like) {
  const Signature& chosen =
      ChooseVariant(session.graph(), session.graph().FindSignature(signature), like);
  return Runner(session, chosen.name, DefaultOutputs(chosen));
}

Runner::Runner(Runner&&) noexcept = default;
Runner::~Runner() = default;

Runner& Runner::operator=(Runner&& other) noexcept {
  // The engine must go before the session that it points into.
  engine_ = std::move(other.engine_);
  session_ = std::move(other.session_);
  return *this;
}

std::span<const SignatureInput> Runner::inputs() const { return engine_->entry().inputs; }
std::span<const std::string> Runner::output_names() const { return engine_->entry().output_names; }
std::span<const ValueType> Runner::output_types() const { return engine_->entry().output_types; }

size_t Runner::InputIndex(std::string_view name) const {
  const auto found = std::ranges::find(inputs(), name, &SignatureInput::name);
  if (found == inputs().end())
    Fail("the input {} is not among those needed: {}", Quote(name), QuoteNames(inputs()));
  return found - inputs().begin();
}

std::span<const Value> Runner::Run(std::span<const Value> inputs, const RunOptions& options) {
  return engine_->Run(inputs, options);
}

}  // namespace coppice
