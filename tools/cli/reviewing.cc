#include "tools/cli/reviewing.h"

#include "tools/cli/console.h"
#include "tools/cli/scoring.h"

namespace coppice::cli {

review::ScoreOptions ScoreOptionsOf(const Flags& flags) {
  return {flags.signature, flags.score, flags.weight, flags.read.keep};
}

void ObserveFile(const Session& session, const std::string& path, ReadOptions read,
                 review::Observer& observer) {
  const review::Needs& needs = observer.needs();
  read.keep = needs.kept;
  read.row_labels = needs.row_labels;
  Scoring scoring(session, needs.signature, needs.outputs, false, path, read);
  scoring.RequireIndependentRows();
  CellFormat format = scoring.file().reader().cell_format();
  format.missing = read.missing;
  // A lane keeps its batch and its outputs until it is finished.
  std::vector<std::pair<const Batch*, std::span<const Value>>> lanes(scoring.lanes());
  ProgressBar bar;
  int64_t rows = 0;
  scoring.Stream([&](int lane, const Batch& batch,
                     std::span<const Value> outputs) { lanes[lane] = {&batch, outputs}; },
                 [&](int lane) {
                   const Batch& batch = *lanes[lane].first;
                   if (batch.rows == 0) return;
                   scoring.file().Named([&] { observer.Add(batch, lanes[lane].second, format); });
                   bar.ShowRows(scoring.progress(), "", rows += batch.rows.value_or(0));
                 });
}

int Deliver(const review::Report& report, const Flags& flags) {
  Sink sink(flags.output);
  sink.Write(flags.json ? report.json : flags.html ? report.html : report.text);
  sink.Commit();
  for (const std::string& failure : report.failures) Say(failure);
  return report.failures.empty() ? 0 : 1;
}

}  // namespace coppice::cli
