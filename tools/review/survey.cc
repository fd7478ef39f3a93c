#include "tools/review/survey.h"

#include "runtime/fail.h"
#include "runtime/graph/metadata.h"
#include "tools/text/encodings.h"

namespace coppice::review {
namespace {

constexpr int64_t kMostColumns = 10'000;

}  // namespace

ColumnCounter& ColumnCounters::Of(const std::string& name, bool is_score) {
  ColumnCounter& counter = counters_.try_emplace({is_score, name}, name, is_score).first->second;
  if (std::ssize(counters_) > kMostColumns)
    Fail(ErrorCode::kLimit, "drift can be measured for at most {} columns", kMostColumns);
  return counter;
}

std::vector<ColumnSurvey> ColumnCounters::Finish() const {
  std::vector<ColumnSurvey> columns;
  columns.reserve(counters_.size());
  for (const auto& [key, counter] : counters_) columns.push_back(counter.Finish());
  return columns;
}

Survey MergeSurveys(std::span<const Survey> shards) {
  Survey merged = {shards[0].identity, shards[0].signature, shards[0].score};
  ColumnCounters counters;
  for (const Survey& shard : shards) {
    Require(shard.identity == merged.identity,
            "the states are of different graphs, or of different options");
    AddCount(merged.rows, shard.rows);
    for (const ColumnSurvey& column : shard.columns)
      counters.Of(column.name, column.is_score).Merge(column);
  }
  merged.columns = counters.Finish();
  return merged;
}

std::string SaveSurvey(const Survey& survey) {
  StateWriter state;
  for (const std::string* text : {&survey.identity, &survey.signature, &survey.score})
    state.Text(*text);
  state.Count(survey.rows);
  state.Count(survey.columns.size());
  for (const ColumnSurvey& column : survey.columns) SaveColumn(column, state);
  return state.Finish(kSurveyKind);
}

Survey LoadSurvey(StateReader state) {
  state.RequireKind(kSurveyKind);
  Survey survey = {state.Text(), state.Text(), state.Text(), state.Count()};
  for (int64_t left = state.Count(kMostColumns); left > 0; --left)
    survey.columns.push_back(LoadColumn(state));
  state.RequireEnd();
  return survey;
}

Survey AsBaseline(Survey survey) {
  Require(survey.rows > 0 && !survey.columns.empty(), "the baseline has no rows");
  survey.identity.clear();
  for (ColumnSurvey& column : survey.columns) {
    Require(column.weight > 0, "every row of the baseline has the weight 0");
    Condense(column);
  }
  return survey;
}

void StoreBaseline(Graph& graph, const Survey& survey) {
  graph.metadata[kBaselineKey] = EncodeBase64(SaveSurvey(AsBaseline(survey)));
}

std::optional<Survey> StoredBaseline(const Graph& graph) {
  const auto stored = graph.metadata.find(kBaselineKey);
  if (stored == graph.metadata.end()) return std::nullopt;
  return At("the graph's baseline",
            [&] { return LoadSurvey(StateReader(DecodeBase64(stored->second))); });
}

std::string DescribeBaseline(const Graph& graph) {
  try {
    const Survey baseline = StoredBaseline(graph).value();
    return fmt::format("{} rows, {} columns", baseline.rows, baseline.columns.size());
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace coppice::review
