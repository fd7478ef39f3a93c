#include "runtime/fail.h"
#include "runtime/graph/metadata.h"
#include "tools/cli/reviewing.h"
#include "tools/review/reports.h"
#include "tools/review/surveyor.h"

namespace coppice::cli {
namespace {

review::Survey SurveyFile(const Session& session, const std::string& path, const Flags& flags) {
  review::Surveyor surveyor(session, ScoreOptionsOf(flags));
  ObserveFile(session, path, flags.read, surveyor);
  return surveyor.Finish();
}

}  // namespace

Graph WithBaseline(Graph graph, const Flags& flags) {
  if (flags.baseline.empty()) return graph;
  graph.metadata.erase(kBaselineKey);
  const Session session(graph, flags.session);
  review::StoreBaseline(graph, SurveyFile(session, flags.baseline, flags));
  return graph;
}

int Drift(const Flags& flags) {
  const std::string& path = flags.inputs[0];
  if (path == "-" && flags.baseline == "-")
    throw UsageError("standard input can be the input or the baseline, but not both");
  if (!flags.output.empty()) CheckWritable(flags.output);
  Graph graph = OpenGraph(flags);
  if (!flags.baseline.empty()) graph.metadata.erase(kBaselineKey);
  const Session session(std::move(graph), flags.session);
  const std::optional<review::Survey> baseline = flags.baseline.empty()
                                                     ? review::StoredBaseline(session.graph())
                                                     : SurveyFile(session, flags.baseline, flags);
  Require(baseline.has_value(),
          "{} has no baseline: give --baseline FILE here, or to convert or train to store one",
          flags.graphs[0]);
  const review::Drift drift = review::MeasureDrift(*baseline, SurveyFile(session, path, flags));
  const std::string title = fmt::format("Drift of {} on {}", flags.graphs[0], path);
  return Deliver(review::ReportDrift(title, drift, flags.max_psi), flags);
}

}  // namespace coppice::cli
