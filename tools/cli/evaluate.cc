#include <filesystem>

#include "runtime/fail.h"
#include "tools/cli/reviewing.h"
#include "tools/review/evaluator.h"
#include "tools/review/reports.h"

namespace coppice::cli {
namespace {

std::vector<review::Requirement> RequirementsOf(const Flags& flags) {
  try {
    return {flags.requirements.begin(), flags.requirements.end()};
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
}

}  // namespace

int Evaluate(const Flags& flags) {
  const std::vector<review::Requirement> requirements = RequirementsOf(flags);
  const std::string& path = flags.inputs[0];
  const bool has_challenger = flags.graphs.size() == 2;
  if (has_challenger && (path == "-" || std::filesystem::is_fifo(path)))
    throw UsageError("each model reads the input, so it must be a file");
  if (!flags.output.empty()) CheckWritable(flags.output);
  const review::LabelOptions options = {flags.label, flags.by, review::ParseTask(flags.task),
                                        flags.positive, flags.classes};
  ReadOptions read = flags.read;
  read.skip_empty_rows = true;
  std::vector<review::Assessment> models;
  for (size_t i = 0; i < flags.graphs.size(); ++i) {
    const Session session(OpenGraph(flags, i), flags.session);
    const auto assess = [&] {
      review::Evaluator evaluator(session, ScoreOptionsOf(flags), options);
      ObserveFile(session, path, read, evaluator);
      return review::Assess(flags.graphs[i], evaluator.Finish());
    };
    models.push_back(has_challenger ? At(flags.graphs[i], assess) : assess());
  }
  return Deliver(review::ReportEvaluation(models, requirements), flags);
}

}  // namespace coppice::cli
