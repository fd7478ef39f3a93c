#include "coppice/train.h"

#include <unistd.h>

#include <algorithm>

#include "coppice/compose.h"
#include "runtime/fail.h"
#include "runtime/parallel/parallel.h"
#include "runtime/values/text.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/rows/csv/dialect.h"
#include "tools/rows/input_file.h"
#include "tools/rows/row_writer.h"

namespace coppice::cli {
namespace {

/// The file's columns with the types that its first rows and the flags give them. The label and
/// the weight get the names that the flags use.
std::vector<InputColumn> ChooseColumns(InputFile& file, const Flags& flags) {
  const TrainOptions& options = flags.train;
  std::vector<InputColumn> columns =
      At(file.name(), [&] { return file.reader().Describe({options.label}); });
  std::vector<std::string> names(columns.size());
  std::ranges::transform(columns, names.begin(), &InputColumn::name);
  const auto find = [&](const std::string& name) -> InputColumn& {
    const std::optional<size_t> place = At(file.name(), [&] { return FindColumn(names, name); });
    if (!place)
      Fail("{}: there is no column {}; the file has {}", file.name(), Quote(name),
           QuoteNames(names));
    return columns[*place];
  };
  for (const std::string& name : flags.categorical) find(name).type.dtype = DType::kString;
  InputColumn& label = find(options.label);
  label.name = options.label;
  if (label.type.dtype != DType::kString || options.objective == Objective::kRegression)
    label.type.dtype = DType::kFloat64;
  if (!options.weight.empty())
    find(options.weight) = {options.weight, {DType::kFloat32, {Shape::kUnknown}}};
  for (const std::string& name : flags.ignore) {
    InputColumn& ignored = find(name);
    if (ignored.name == options.label || ignored.name == options.weight)
      throw UsageError("--ignore cannot name the label or the weight");
    ignored.name.clear();
  }
  std::erase_if(columns, [](const InputColumn& column) { return column.name.empty(); });
  return columns;
}

void ReadBatches(InputFile& file, const std::vector<InputColumn>& columns, const ThreadPool& pool,
                 std::vector<NamedValues>& batches) {
  file.Start(columns);
  std::vector<RowReader::Loader> loaders(pool.lanes());
  std::vector<NamedValues> parsed(pool.lanes());
  const std::array<Stage, 2> stages = {
      {{false, [&](int lane) { parsed[lane] = loaders[lane]().values; }},
       {true, [&](int lane) { batches.push_back(std::move(parsed[lane])); }}}};
  pool.RunPipeline([&](int lane) { return (loaders[lane] = file.Next()) != nullptr; }, stages);
}

/// Chooses `columns` by the first file, unless they are chosen already. Validation files may lack
/// the weights.
NamedValues ReadTable(const std::vector<std::string>& paths, const Flags& flags,
                      const ThreadPool& pool, std::vector<InputColumn>& columns) {
  const bool is_validation = !columns.empty();
  std::vector<NamedValues> batches;
  ReadOptions read = flags.read;
  read.skip_empty_rows = true;
  for (const std::string& path : paths) {
    InputFile file(path, read);
    if (columns.empty()) columns = ChooseColumns(file, flags);
    const auto is_absent_weight = [&](const InputColumn& column) {
      return column.name == flags.train.weight &&
             !At(file.name(), [&] { return file.reader().Has(column.name); });
    };
    if (is_validation && batches.empty()) std::erase_if(columns, is_absent_weight);
    ReadBatches(file, columns, pool, batches);
  }
  NamedValues table;
  for (size_t c = 0; c < columns.size() && !batches.empty(); ++c) {
    const InputColumn& column = columns[c];
    int64_t rows = 0;
    for (const NamedValues& batch : batches) {
      if (!batch.contains(column.name) || batch.at(column.name).tensor.dtype() != column.type.dtype)
        Fail("the files do not all have a column {} of type {}", Quote(column.name),
             column.type.dtype);
      rows += batch.at(column.name).tensor.size();
    }
    Tensor whole(column.type.dtype, {rows});
    std::byte* next = whole.mutable_data();
    for (const NamedValues& batch : batches)
      next = std::copy_n(batch.at(column.name).tensor.data(),
                         batch.at(column.name).tensor.byte_size(), next);
    if (whole.dtype() == DType::kString && column.name == flags.train.label)
      std::ranges::replace(whole.mutable_values<std::string_view>(), "NA", "");
    table[column.name] = whole.dtype() == DType::kString ? whole.Copy() : whole;
    for (NamedValues& batch : batches) batch.erase(column.name);
  }
  return table;
}

/// Whether a text is like "39 mm", "$4.50" or "2024-01-31": it has a digit before any letter.
bool LeadsWithNumber(std::string_view text) {
  const auto* first = std::ranges::find_if(text, [](char c) {
    return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
  });
  return first != text.end() && *first <= '9';
}

/// Amounts with units make poor categories, and whoever wrote them meant numbers.
void NoteAmountsTakenAsLabels(const NamedValues& table, const Flags& flags) {
  for (const auto& [name, value] : table) {
    const auto names_it = [&column = name](const std::string& flag) {
      return FindColumn({&column, 1}, flag).has_value();
    };
    if (value.tensor.dtype() != DType::kString || std::ranges::any_of(flags.categorical, names_it))
      continue;
    const auto cells = value.tensor.values<std::string_view>();
    if (2 * std::ranges::count_if(cells, LeadsWithNumber) > std::ssize(cells))
      Say(fmt::format(
          "the column {} is taken as categories, since {} is not a plain number; name it with "
          "--categorical if that is right",
          Quote(name), Quote(*std::ranges::find_if(cells, LeadsWithNumber))));
  }
}

std::string Describe(const Metrics& metrics) {
  return metrics.accuracy ? fmt::format("log loss {:.4f}, accuracy {:.2f}%", metrics.loss,
                                        100 * *metrics.accuracy)
                          : fmt::format("RMSE {:.5g}", metrics.loss);
}

std::string Report(const TrainedModel& model, const NamedValues& table) {
  constexpr size_t kMostShown = 20;
  constexpr double kBarWidth = 30;
  const std::vector<std::string> classes = ClassLabels(model.graph);
  const std::string task = classes.empty() ? "regression"
                           : model.objective == Objective::kBinary
                               ? "binary: the probability of " + Quote(classes[1])
                               : "multiclass: " + Join(classes, ", ", Printable);
  std::vector<std::vector<std::string>> facts = {{"objective", task},
                                                 {"rounds", std::to_string(model.result.rounds)},
                                                 {"training", Describe(*model.result.training)}};
  if (model.result.validation) facts.push_back({"validation", Describe(*model.result.validation)});
  if (model.rows_without_label > 0)
    facts.push_back({"left out", fmt::format("{} rows with no label", model.rows_without_label)});
  std::vector<std::vector<std::string>> lines = {{"feature", "kind", "importance"}};
  const double most = std::max(model.importances[0].share, 1e-9);
  for (const Importance& each :
       std::span(model.importances).first(std::min(kMostShown, model.importances.size()))) {
    lines.push_back(
        {Printable(each.feature),
         table.at(each.feature).tensor.dtype() == DType::kString ? "categorical" : "numeric",
         fmt::format("{:5.1f}%  {}", 100 * each.share,
                     std::string(static_cast<size_t>(kBarWidth * each.share / most), '#'))});
  }
  return AlignColumns(facts) + "\n" + AlignColumns(lines);
}

}  // namespace

int Train(const Flags& flags) {
  CheckWritable(flags.output);
  TrainOptions options = flags.train;
  options.session = flags.session;
  options.session.pool = std::make_shared<ThreadPool>(flags.session.threads);
  std::vector<InputColumn> columns;
  const NamedValues table = ReadTable(flags.inputs, flags, *options.session.pool, columns);
  NoteAmountsTakenAsLabels(table, flags);
  options.validation = ReadTable(flags.validation, flags, *options.session.pool, columns);
  Require(flags.validation.empty() || !options.validation.empty(),
          "the validation files have no rows");

  std::optional<ProgressBar> bar(std::in_place);
  std::string training;
  options.progress = [&](const TrainProgress& progress) {
    if (progress.training) training = ", training " + Describe(*progress.training);
    const std::string status = fmt::format(
        "round {}{}", progress.rounds,
        progress.validation ? ", validation " + Describe(*progress.validation) : training);
    if (isatty(STDERR_FILENO) == 0 && progress.training) Say(status);
    bar->Show(static_cast<double>(progress.rounds) / options.trees, status);
  };
  const TrainedModel model = coppice::Train(table, options);
  bar.reset();
  WriteGraph(model.graph, flags.output);
  if (flags.output != "-") Print(Report(model, table));
  return 0;
}

}  // namespace coppice::cli
