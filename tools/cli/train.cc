#include "coppice/train.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "coppice/compose.h"
#include "ops/trees/training/column_kinds.h"
#include "ops/trees/training/training_table.h"
#include "runtime/fail.h"
#include "runtime/parallel/parallel.h"
#include "runtime/values/text.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/rows/input_file.h"
#include "tools/rows/row_writer.h"

namespace coppice::cli {
namespace {

NamedValues ReadTable(TrainingTables& tables, const std::vector<std::string>& paths,
                      ReadOptions read, const std::string& label_name) {
  read.skip_empty_rows = true;
  NamedValues table = tables.Read(paths.size(), [&](size_t source) {
    return std::make_unique<InputFile>(paths[source], read);
  });
  // R's spelling of a missing value is no class.
  const auto label = table.find(label_name);
  if (label != table.end() && label->second.tensor.dtype() == DType::kString)
    std::ranges::replace(label->second.tensor.mutable_values<std::string_view>(), "NA", "");
  return table;
}

/// Whether a text is like "39 mm", "$4.50" or "05/06/2024": it has a digit before any letter.
bool LeadsWithNumber(std::string_view text) {
  const auto* first = std::ranges::find_if(text, [](char c) {
    return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
  });
  return first != text.end() && *first <= '9';
}

/// Amounts with units make poor categories, and whoever wrote them meant numbers.
void NoteAmountsTakenAsLabels(const NamedValues& table, const Flags& flags) {
  for (const auto& [name, value] : table) {
    if (value.tensor.dtype() != DType::kString || IsListed(flags.train.categorical, name) ||
        HoldsDates(name, value.tensor, flags.train))
      continue;
    const auto cells = value.tensor.values<std::string_view>();
    if (2 * std::ranges::count_if(cells, LeadsWithNumber) > std::ssize(cells))
      Say(fmt::format(
          "the column {} is taken as categories, since {} is not a plain number, nor a date with "
          "its "
          "year first or its month by name; name it with --categorical if that is right",
          Quote(name), Quote(*std::ranges::find_if(cells, LeadsWithNumber))));
  }
}

std::string Describe(const Metrics& metrics, Objective objective) {
  if (metrics.accuracy) {
    return fmt::format("log loss {:.4f}, accuracy {:.2f}%{}", metrics.loss, 100 * *metrics.accuracy,
                       metrics.auc ? fmt::format(", AUC {:.4f}", *metrics.auc) : "");
  }
  const char* name = objective == Objective::kPoisson    ? "Poisson deviance"
                     : objective == Objective::kQuantile ? "pinball loss"
                                                         : "RMSE";
  return fmt::format("{} {:.5g}", name, metrics.loss);
}

std::string DescribeTask(const TrainedModel& model, const TrainOptions& options) {
  const std::vector<std::string> classes = ClassLabels(model.graph);
  switch (model.objective) {
    case Objective::kBinary:
      return "binary: the probability of " + Quote(classes[1]);
    case Objective::kMulticlass:
      return "multiclass: " + Join(classes, ", ", Printable);
    case Objective::kPoisson:
      return "poisson";
    case Objective::kQuantile:
      return fmt::format("quantile {}", options.quantile);
    default:
      return "regression";
  }
}

const char* KindOf(const std::string& name, const Tensor& column, const TrainOptions& options) {
  return column.dtype() != DType::kString    ? "numeric"
         : HoldsDates(name, column, options) ? "date"
                                             : "categorical";
}

std::string Report(const TrainedModel& model, const NamedValues& table,
                   const TrainOptions& options) {
  constexpr size_t kMostShown = 20;
  constexpr double kBarWidth = 30;
  std::vector<std::vector<std::string>> facts = {
      {"objective", DescribeTask(model, options)},
      {"rounds", std::to_string(model.result.rounds)},
      {"training", Describe(*model.result.training, model.objective)}};
  if (model.result.validation)
    facts.push_back({"validation", Describe(*model.result.validation, model.objective)});
  if (model.rows_without_label > 0)
    facts.push_back({"left out", fmt::format("{} rows with no label", model.rows_without_label)});
  std::vector<std::vector<std::string>> lines = {{"feature", "kind", "importance"}};
  const double most = std::max(model.importances[0].share, 1e-9);
  for (const Importance& each :
       std::span(model.importances).first(std::min(kMostShown, model.importances.size()))) {
    lines.push_back(
        {Printable(each.feature), KindOf(each.feature, table.at(each.feature).tensor, options),
         fmt::format("{:5.1f}%  {}", 100 * each.share,
                     std::string(static_cast<size_t>(kBarWidth * each.share / most), '#'))});
  }
  return AlignColumns(facts) + "\n" + AlignColumns(lines);
}

}  // namespace

int Train(const Flags& flags) {
  CheckWritable(flags.output);
  // A mistyped name should not cost the training.
  if (!flags.baseline.empty() && flags.baseline != "-" && !std::filesystem::exists(flags.baseline))
    Fail(ErrorCode::kFile, "the baseline {} does not exist", flags.baseline);
  TrainOptions options = flags.train;
  options.session = flags.session;
  options.session.pool = std::make_shared<ThreadPool>(flags.session.threads);
  for (const std::string& name : flags.train.ignore) {
    if (name == options.label || name == options.weight)
      throw UsageError("--ignore cannot name the label or the weight");
  }
  TrainingTables tables(options);
  ReadOptions read = flags.read;
  read.pool = options.session.pool;
  const NamedValues table = ReadTable(tables, flags.inputs, read, options.label);
  NoteAmountsTakenAsLabels(table, flags);
  options.validation = ReadTable(tables, flags.validation, read, options.label);
  Require(flags.validation.empty() || !options.validation.empty(),
          "the validation files have no rows");

  std::optional<ProgressBar> bar(std::in_place);
  std::string training;
  options.progress = [&](const TrainProgress& progress) {
    if (progress.training)
      training = ", training " + Describe(*progress.training, options.objective);
    const std::string status = fmt::format(
        "round {}{}", progress.rounds,
        progress.validation ? ", validation " + Describe(*progress.validation, options.objective)
                            : training);
    if (isatty(STDERR_FILENO) == 0 && progress.training) Say(status);
    bar->Show(static_cast<double>(progress.rounds) / options.trees, status);
  };
  const TrainedModel model = coppice::Train(table, options);
  bar.reset();
  WriteGraph(WithBaseline(model.graph, flags), flags.output);
  if (flags.output != "-") Print(Report(model, table, options));
  return 0;
}

}  // namespace coppice::cli
