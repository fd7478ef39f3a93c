#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "tools/review/tally.h"

namespace coppice::review {

inline constexpr int64_t kMostGroups = 1000;
inline constexpr int64_t kMostClasses = 1000;
inline constexpr std::string_view kEvaluationKind = "evaluation";

enum class Task : uint8_t { kOpen, kBinary, kMulticlass, kRegression };

/// The empty name leaves the task open.
Task ParseTask(std::string_view name);
std::string_view NameOf(Task task);

/// What the graph's last step shows of its scores.
enum class ScoreKind : uint8_t { kUnknown, kProbability, kNoProbability };

struct Extent {
  void Include(double value);
  void Include(const Extent& other);
  /// Whether it is from 0 to 1, but for a float32's rounding.
  bool IsWithinUnit() const { return low >= -1e-6 && high <= 1 + 1e-6; }

  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();
};

/// What the graph, the options and the first scores say of a model. It is the same for all shards.
struct ModelTerms {
  /// Stands for the graph and the options.
  std::string identity = {};
  std::string score = {};
  std::string by = {};
  Task task = Task::kOpen;
  ScoreKind score_kind = ScoreKind::kUnknown;
  /// In the order of the scores, if they are known.
  std::vector<std::string> classes = {};
  /// Empty if it is left to the labels to be 0 and 1.
  std::string positive = {};

  bool operator==(const ModelTerms&) const = default;
};

/// All that is kept of one model's labelled rows.
///
/// With one score and no class labels, only the whole data show whether a model is a classifier.
/// So the task stays open, rows are tallied both ways, and `SettleTask` decides at the end.
struct Evaluation {
  /// The tally of a value of the column `by`.
  Tally& Group(const std::string& value);
  /// Notes a label that no class is known for. Three distinct ones say all that is needed.
  void NoteLabel(const std::string& label);

  void Merge(const Evaluation& other);

  ModelTerms terms;
  int64_t rows_without_label = 0;
  Tally all;
  std::map<std::string, Tally> groups;
  /// For more than two classes: a row for each true class, and a column for each predicted one.
  std::vector<double> confusion;

  Extent scores;
  std::set<std::string> labels;
  Extent numeric_labels;
  /// Where the first label is that is not a number, if any.
  std::string first_word;
};

std::string SaveEvaluation(const Evaluation& evaluation);
Evaluation LoadEvaluation(StateReader state);

/// Throws if there are no rows, or if the labels leave the task or the positive class in doubt.
Task SettleTask(const Evaluation& evaluation);

}  // namespace coppice::review
