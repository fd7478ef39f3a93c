#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "coppice/compose.h"
#include "tools/review/example_columns.h"
#include "tools/review/observer.h"
#include "tools/review/survey.h"

namespace coppice::review {

/// Sums up a model's inputs and scores. A feature is the same column, with the same labels,
/// whichever variant of the signature it came through.
class Surveyor : public Observer {
 public:
  /// A signature or score that the options leave open is that of the graph's baseline, if any.
  Surveyor(const Session& session, ScoreOptions options);

  const Needs& needs() const override { return needs_; }
  void Add(const Batch& batch, std::span<const Value> outputs, const CellFormat& format) override;

  Survey Finish() const;

 private:
  using Weights = std::span<const double>;

  void AddInput(const std::string& name, const Value& value, bool is_alone, Weights weights);
  void AddLists(const std::string& name, const Value& lists, Weights weights);
  void AddScores(const Tensor& scores, Weights weights);

  Needs needs_;
  std::string weight_;
  std::vector<FeatureInfo> features_;
  std::vector<std::string> classes_;
  std::optional<ExampleColumns> examples_;
  Survey totals_;
  ColumnCounters counters_;
};

}  // namespace coppice::review
