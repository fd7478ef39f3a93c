#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "coppice/graph.h"
#include "tools/review/column_survey.h"

namespace coppice::review {

inline constexpr std::string_view kSurveyKind = "summary";

/// All that is kept of a model's inputs and scores over some rows.
struct Survey {
  /// Stands for the graph and the options, which shards must share.
  std::string identity = {};
  std::string signature = {};
  std::string score = {};
  int64_t rows = 0;
  std::vector<ColumnSurvey> columns = {};
};

/// The counters of a survey's columns, by whether they are scores and by name.
class ColumnCounters {
 public:
  ColumnCounter& Of(const std::string& name, bool is_score);
  std::vector<ColumnSurvey> Finish() const;

 private:
  std::map<std::pair<bool, std::string>, ColumnCounter> counters_;
};

Survey MergeSurveys(std::span<const Survey> shards);
std::string SaveSurvey(const Survey& survey);
Survey LoadSurvey(StateReader state);

/// Keeps only what it takes to measure drift from it. Throws if it has no rows.
Survey AsBaseline(Survey survey);

/// A graph keeps its baseline among its metadata, in base64.
void StoreBaseline(Graph& graph, const Survey& survey);
std::optional<Survey> StoredBaseline(const Graph& graph);
/// A line about the one that it has, even if that is damaged.
std::string DescribeBaseline(const Graph& graph);

}  // namespace coppice::review
