#include "tools/review/observer.h"

#include "runtime/graph/signatures.h"
#include "runtime/run/session_parts.h"
#include "runtime/table/feed.h"
#include "runtime/table/placement.h"
#include "tools/rows/sieve.h"

namespace coppice::review {
namespace {

std::string ChooseScore(const Session& session, const Signature& signature) {
  for (const char* usual : {"prediction", "probabilities", "logistic", "predictions", "scores"}) {
    if (FindOutputNamed(session.graph(), signature, usual) != nullptr) return usual;
  }
  if (signature.outputs.size() == 1) return signature.outputs[0].name;
  const std::shared_ptr<const Entry> entry = EntryOf(session, signature);
  std::vector<std::string> floats;
  for (size_t i = 0; i < entry->output_names.size(); ++i) {
    if (IsFloat(entry->output_types[i].dtype)) floats.push_back(entry->output_names[i]);
  }
  Require(floats.size() == 1, "say which output is the score with --score: one of {}",
          QuoteNames(signature.outputs));
  return floats[0];
}

}  // namespace

Needs NeedsOf(const Session& session, const ScoreOptions& options) {
  const Signature& signature = session.graph().FindSignature(options.signature);
  std::vector<std::string> kept = options.keep;
  if (!options.weight.empty()) kept.insert(kept.begin(), options.weight);
  return {signature.name,
          {options.score.empty() ? ChooseScore(session, signature) : options.score},
          kept,
          kept};
}

int64_t CountRows(const Batch& batch, const Value& scores, const std::string& name) {
  const Tensor& tensor = scores.tensor;
  if (scores.layout != Layout::kDense || tensor.rank() == 0 ||
      tensor.dim(0) != batch.rows.value_or(tensor.dim(0))) {
    Fail("the output {} is {}, which is not a score for each row; name another with --score",
         Quote(name), scores.Type());
  }
  return tensor.dim(0);
}

void ObserveTables(const Session& session, std::vector<TypedTable> parts, Observer& observer) {
  const Needs& needs = observer.needs();
  const Graph& graph = session.graph();
  for (TypedTable& part : parts) {
    MarkRowLabels(part.header, needs.row_labels);
    Feed feed(OpenTable(std::move(part), needs.kept));
    const Signature& signature = feed.ChooseSignature(graph, graph.FindSignature(needs.signature));
    Runner runner(session, signature.name, needs.outputs);
    feed.Start(session, signature, runner.inputs());
    while (const RowReader::Loader load = feed.Next()) {
      Batch batch = load();
      if (batch.rows == 0) continue;
      std::vector<Value> inputs = OrderInputs(signature, runner.inputs(), batch.values);
      // Searching for the row that an op refuses would change the state.
      if (HasMutableState(session)) batch.place_of = nullptr;
      observer.Add(batch, RunSifting(runner, inputs, batch, {}).value(), {});
    }
  }
}

}  // namespace coppice::review
