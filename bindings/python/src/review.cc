#include "bindings/python/src/review.h"

#include <pybind11/stl.h>

#include "bindings/python/src/tables.h"
#include "runtime/fail.h"
#include "tools/review/evaluator.h"
#include "tools/review/merge.h"
#include "tools/review/reports.h"
#include "tools/review/surveyor.h"

namespace coppice::python {
namespace {

namespace py = pybind11;
using TextList = std::vector<std::string>;
/// Its text, its page and its JSON.
using ReportParts = std::tuple<std::string, std::string, std::string>;

ReportParts PartsOfReport(const review::Report& report) {
  return {report.text, report.html, report.json};
}

review::Survey SurveyOf(const std::string& state) {
  return review::LoadSurvey(review::StateReader(state));
}

/// The state of an evaluation if the options have a label, and otherwise that of a survey.
py::bytes Observe(const Session& session, const Tables& tables,
                  std::map<std::string, std::string> options,
                  std::map<std::string, TextList> lists) {
  const review::ScoreOptions scoring = {options["signature"], options["score"], options["weight"],
                                        lists["keep"]};
  std::string state;
  if (const py::gil_scoped_release released; options.contains("label")) {
    review::Evaluator evaluator(
        session, scoring,
        {options["label"], options["by"], review::ParseTask(options["task"]), options["positive"],
         lists["classes"]});
    review::ObserveTables(session, tables.parts, evaluator);
    state = review::SaveEvaluation(evaluator.Finish());
  } else {
    review::Surveyor surveyor(session, scoring);
    review::ObserveTables(session, tables.parts, surveyor);
    state = review::SaveSurvey(surveyor.Finish());
  }
  return state;
}

py::bytes MergeSummaries(const TextList& states) {
  std::string merged;
  {
    const py::gil_scoped_release released;
    merged = review::MergeSaved(states);
  }
  return merged;
}

ReportParts ReportEvaluations(const TextList& states, const TextList& conditions) {
  std::vector<review::Assessment> models;
  models.reserve(states.size());
  for (const std::string& state : states) {
    models.push_back(review::Assess(models.empty() ? "model" : "challenger",
                                    review::LoadEvaluation(review::StateReader(state))));
  }
  const std::vector<review::Requirement> requirements(conditions.begin(), conditions.end());
  return PartsOfReport(review::ReportEvaluation(models, requirements));
}

ReportParts ReportSurvey(const Graph& graph, const std::string& state,
                         const std::optional<std::string>& given, std::optional<double> max_psi) {
  const std::optional<review::Survey> baseline =
      given ? SurveyOf(*given) : review::StoredBaseline(graph);
  Require(baseline.has_value(),
          "the graph has no baseline: pass one, or store it with with_baseline");
  return PartsOfReport(
      review::ReportDrift("Drift", review::MeasureDrift(*baseline, SurveyOf(state)), max_psi));
}

Graph WithStoredBaseline(Graph graph, const std::string& state) {
  review::StoreBaseline(graph, SurveyOf(state));
  return graph;
}

}  // namespace

void DefineReview(py::module_& module) {
  const py::call_guard<py::gil_scoped_release> without_gil;
  module.def("observe", Observe);
  module.def("merge_summaries", MergeSummaries);
  module.def("report_evaluation", ReportEvaluations, without_gil);
  module.def("report_drift", ReportSurvey, without_gil);
  module.def("with_baseline", WithStoredBaseline, without_gil);
}

}  // namespace coppice::python
