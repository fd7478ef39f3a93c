#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/review/evaluation.h"
#include "tools/review/kept_column.h"
#include "tools/review/observer.h"

namespace coppice::review {

struct LabelOptions {
  std::string label = {};
  /// A column whose values each get figures of their own.
  std::string by = {};
  /// These settle what the graph leaves open. `classes` are in the order of the scores.
  Task task = Task::kOpen;
  std::string positive = {};
  std::vector<std::string> classes = {};
};

/// Holds scores against labels.
class Evaluator : public Observer {
 public:
  Evaluator(const Session& session, const ScoreOptions& scoring, const LabelOptions& options);

  const Needs& needs() const override { return needs_; }
  void Add(const Batch& batch, std::span<const Value> outputs, const CellFormat& format) override;

  Evaluation Finish() { return std::move(result_); }

 private:
  /// A row's label as a class, as a number, or both while the task is open.
  struct Label {
    std::optional<size_t> index = {};
    std::optional<double> number = {};
  };

  /// Settles what depends on how many scores a row has.
  void Begin(std::span<const Value> outputs);
  void IndexClasses();
  std::optional<size_t> FindClass(const std::string& text, std::optional<double> number) const;

  /// Nothing if it is missing.
  std::optional<Label> ReadLabel(KeptColumn& labels, int64_t row);
  void AddRow(const Label& label, std::span<const double> scores, double weight,
              Tally& tally) const;

  Needs needs_;
  std::string label_;
  std::string weight_;
  Evaluation result_;
  int64_t width_ = 0;
  std::map<std::string, size_t> class_of_text_;
  std::map<double, size_t> class_of_number_;
  size_t positive_ = 1;
};

}  // namespace coppice::review
