#include "tools/review/merge.h"

#include "runtime/fail.h"
#include "tools/review/evaluation.h"
#include "tools/review/survey.h"

namespace coppice::review {

std::string MergeSaved(std::span<const std::string> states) {
  Require(!states.empty(), "there are no states to merge");
  if (StateReader(states[0]).kind() == kSurveyKind) {
    std::vector<Survey> shards;
    shards.reserve(states.size());
    for (const std::string& state : states) shards.push_back(LoadSurvey(StateReader(state)));
    return SaveSurvey(MergeSurveys(shards));
  }
  Evaluation merged = LoadEvaluation(StateReader(states[0]));
  for (const std::string& state : states.subspan(1))
    merged.Merge(LoadEvaluation(StateReader(state)));
  return SaveEvaluation(merged);
}

}  // namespace coppice::review
