#include "runtime/sample/take_sample.h"

#include <algorithm>

#include "coppice/sample.h"
#include "runtime/run/session_parts.h"
#include "runtime/sample/stored_sample.h"
#include "runtime/table/batches.h"
#include "runtime/table/typed_table.h"
#include "runtime/table/variants.h"

namespace coppice {
namespace {

constexpr int64_t kSampleRows = 16;

NamedValues FirstRows(Feed& feed, const Plan& plan) {
  std::vector<NamedValues> batches;
  int64_t rows = 0;
  while (rows < kSampleRows) {
    const RowReader::Loader load = feed.Next();
    if (load == nullptr) break;
    Batch batch = load();
    if (!batch.rows) {
      // Named tensors have rows only if the graph treats them so.
      if (!plan.by_row || batch.values.empty()) return std::move(batch.values);
      batch.rows = batch.values.begin()->second.Type().shape[0];
    }
    const int64_t taken = std::min(*batch.rows, kSampleRows - rows);
    for (auto& [name, value] : batch.values) {
      Require(value.Type().shape[0] == *batch.rows, "the inputs have different numbers of rows");
      value = SelectRows(value, RowRange(0, taken));
    }
    batches.push_back(std::move(batch.values));
    rows += taken;
  }
  feed.Named([&] { Require(rows > 0, "the sample has no rows"); });
  return JoinBatches(std::move(batches));
}

}  // namespace

Graph TakeSample(const Session& session, Feed& feed, std::string_view signature) {
  if (HasMutableState(session))
    Fail(ErrorCode::kUnsupported, "a graph whose runs change its state cannot hold a sample");
  Graph graph = session.graph();
  const Signature& chosen =
      feed.ChooseSignature(session.graph(), session.graph().FindSignature(signature));
  const std::shared_ptr<const Entry> entry = EntryOf(session, chosen, DefaultOutputs(chosen));
  feed.Start(session, chosen, entry->inputs);
  const NamedValues inputs = FirstRows(feed, entry->plan);
  const NamedValues answers = session.Run(chosen.name, inputs, entry->output_names);
  StoredSample sample{chosen.name, {inputs.begin(), inputs.end()}, {}};
  for (const std::string& name : entry->output_names)
    sample.outputs.emplace_back(name, answers.at(name));
  StoreSample(graph, sample);
  return graph;
}

Graph WithSample(const Session& session, const NamedValues& columns, std::string_view signature) {
  Feed feed(OpenTable(TableOf(columns)));
  return TakeSample(session, feed, signature);
}

}  // namespace coppice
