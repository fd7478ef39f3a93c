#include "ops/trees/training/training_table.h"

#include <algorithm>
#include <array>

#include "ops/trees/training/loss.h"
#include "runtime/table/arrow/read_table.h"
#include "runtime/table/batches.h"
#include "runtime/table/name_index.h"

namespace coppice {

NamedValues TrainingTables::Read(size_t sources, Open open) {
  std::vector<NamedValues> batches;
  for (size_t source = 0; source < sources; ++source) {
    const std::unique_ptr<Feed> feed = open(source);
    if (source == 0)
      feed->Named([&] { columns_.empty() ? ChooseColumns(*feed) : DropAbsentWeight(*feed); });
    ReadBatches(*feed, batches);
  }
  return JoinBatches(std::move(batches));
}

void TrainingTables::ChooseColumns(Feed& feed) {
  const Header header = feed.reader().ReadHeader({options_.label});
  if (header.is_lone_value) Fail(ErrorCode::kUnsupported, "training needs columns with names");
  const std::vector<DType> types = feed.reader().GuessTypes(header);
  for (size_t i = 0; i < types.size(); ++i) {
    const DType dtype = types[i] == DType::kString ? DType::kString : DType::kFloat32;
    const bool is_row_label = std::ranges::count(header.row_labels, i) > 0;
    columns_.push_back({is_row_label ? "" : header.names[i], {dtype, {Shape::kUnknown}}});
  }
  NameIndex index(header.names);
  const auto find = [&](const std::string& name) -> InputColumn& {
    const auto match = index.Find(name);
    if (!match) FailNoColumn(name, header.names);
    return columns_[match->place];
  };
  for (const std::string& name : options_.categorical) find(name).type.dtype = DType::kString;
  // The label and the weight get the names that the options use.
  InputColumn& label = find(options_.label);
  label.name = options_.label;
  if (label.type.dtype != DType::kString || PredictsNumbers(options_.objective))
    label.type.dtype = DType::kFloat64;
  if (!options_.weight.empty())
    find(options_.weight) = {options_.weight, {DType::kFloat32, {Shape::kUnknown}}};
  for (const std::string& name : options_.ignore) {
    InputColumn& ignored = find(name);
    Require(
        ignored.name.empty() || (ignored.name != options_.label && ignored.name != options_.weight),
        "the label and the weight cannot be ignored");
    ignored.name.clear();
  }
  std::erase_if(columns_, [](const InputColumn& column) { return column.name.empty(); });
}

void TrainingTables::DropAbsentWeight(Feed& feed) {
  const Header header = feed.reader().ReadHeader({options_.label});
  if (options_.weight.empty() || NameIndex(header.names).Find(options_.weight)) return;
  std::erase_if(columns_,
                [&](const InputColumn& column) { return column.name == options_.weight; });
}

void TrainingTables::ReadBatches(Feed& feed, std::vector<NamedValues>& batches) const {
  feed.Start(columns_);
  const ThreadPool& pool = *options_.session.pool;
  std::vector<RowReader::Loader> loaders(pool.lanes());
  std::vector<NamedValues> parsed(pool.lanes());
  const auto collect = [&](int lane) {
    NamedValues& batch = batches.emplace_back();
    // A request is read whole, whatever is asked of it.
    for (const InputColumn& column : columns_) batch.insert(parsed[lane].extract(column.name));
  };
  const std::array<Stage, 2> stages = {
      {{false, [&](int lane) { parsed[lane] = loaders[lane]().values; }}, {true, collect}}};
  pool.RunPipeline([&](int lane) { return (loaders[lane] = feed.Next()) != nullptr; }, stages);
}

TrainedModel TrainOnTables(std::vector<TypedTable> parts, std::vector<TypedTable> validation,
                           TrainOptions options) {
  Require(options.session.threads >= 0, "threads cannot be {}", options.session.threads);
  if (options.session.pool == nullptr)
    options.session.pool = std::make_shared<ThreadPool>(options.session.threads);
  TrainingTables tables(options);
  const auto read = [&](std::vector<TypedTable>& sources) {
    return tables.Read(sources.size(), [&](size_t source) {
      return std::make_unique<Feed>(OpenTable(std::move(sources[source])));
    });
  };
  const NamedValues table = read(parts);
  if (!validation.empty()) options.validation = read(validation);
  return Train(table, options);
}

TrainedModel TrainOnStream(ArrowArrayStream* rows, const TrainOptions& options) {
  return TrainOnTables({ReadArrowStream(rows)}, {}, options);
}

}  // namespace coppice
