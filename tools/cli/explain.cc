#include "runtime/fail.h"
#include "runtime/table/batches.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/cli/scoring.h"
#include "tools/inspect/column_rates.h"
#include "tools/inspect/explanation.h"

namespace coppice::cli {
namespace {

std::string ExplainFile(const Flags& flags, const Session& session, const Signature& signature) {
  const Lineage lineage(session, signature, Lineage::Columns::kInputs);
  ColumnRates rates(session, lineage);
  Scoring scoring(session, signature.name, rates.fetches(), false, flags.inputs[0], flags.read);
  std::vector<std::span<const Value>> outputs(scoring.lanes());
  ProgressBar bar;
  scoring.Stream([&](int lane, const Batch& /*batch*/,
                     std::span<const Value> values) { outputs[lane] = values; },
                 [&](int lane) {
                   rates.Add(outputs[lane]);
                   bar.ShowRows(scoring.progress(), "", rates.rows());
                 });
  return flags.json ? rates.Json() : rates.Report();
}

std::string ExplainRow(const Flags& flags, const Session& session, const Signature& signature) {
  const Lineage lineage(session, signature, Lineage::Columns::kWithStages);
  const Explanation explanation(session, signature, lineage);
  if (!explanation.Caveat().empty()) Say(explanation.Caveat());
  InputFile file(flags.inputs[0], flags.read);
  file.Start(session, signature, EntryOf(session, signature, explanation.fetches())->inputs);
  int64_t rows_before = 0;
  while (const RowReader::Loader load = file.Next()) {
    Batch batch = load();
    const int64_t rows = batch.values.empty() ? 0 : batch.values.begin()->second.Type().shape[0];
    const int64_t row = flags.row - 1 - std::exchange(rows_before, rows_before + rows);
    if (row >= rows) continue;
    for (auto& [name, value] : batch.values) value = SelectRows(value, {&row, 1});
    const NamedValues fetched = session.Run(signature.name, batch.values, explanation.fetches());
    if (!flags.json)
      return fmt::format("row {}\n{}", flags.row, explanation.Report(fetched, flags.paths));
    return fmt::format("{{\n  \"row\": {},\n  {}\n}}\n", flags.row,
                       explanation.JsonMembers(fetched, flags.paths));
  }
  Fail("{} has {} rows, so there is no row {}", file.name(), rows_before, flags.row);
}

}  // namespace

int Explain(const Flags& flags) {
  if (flags.inputs[0] == "-")
    throw UsageError("explain reads its input twice, so it must be a file");
  if (flags.paths && flags.row == 0) throw UsageError("--paths needs --row");
  const Session session(OpenGraph(flags), flags.session);
  const Signature& signature =
      InputFile(flags.inputs[0], flags.read)
          .ChooseSignature(session.graph(), session.graph().FindSignature(flags.signature));
  Print((flags.row > 0 ? ExplainRow : ExplainFile)(flags, session, signature));
  return 0;
}

}  // namespace coppice::cli
