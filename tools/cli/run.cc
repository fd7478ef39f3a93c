#include <algorithm>
#include <filesystem>
#include <map>

#include "runtime/fail.h"
#include "runtime/values/text.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/cli/profile.h"
#include "tools/cli/scoring.h"
#include "tools/rows/columnar/columnar.h"
#include "tools/rows/npz.h"
#include "tools/rows/row_writer.h"
#include "tools/text/json_writer.h"

namespace coppice::cli {
namespace {

std::string ChooseFormat(const Flags& flags, const Sink& sink) {
  if (!flags.format.empty()) return flags.format;
  const std::string extension = Lowercase(std::filesystem::path(flags.output).extension().string());
  for (const char* format : {"csv", "tsv", "jsonl", "json", "npz"}) {
    if (extension == std::string(".") + format) return format;
  }
  if (ColumnarFormatNamed(extension)) return extension.substr(1);
  if (extension == ".gz" || extension == ".xlsx")
    throw UsageError("a " + extension + " file cannot be written; see --format");
  return sink.is_terminal() ? "table" : "csv";
}

void CheckRejectsPath(const Flags& flags) {
  if (flags.rejects.empty() || flags.rejects == "-") return;
  const auto resolve = [](const std::string& path) {
    std::error_code ignored;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
  };
  const std::filesystem::path rejects = resolve(flags.rejects);
  // A device, such as /dev/null, can be shared.
  if (rejects.empty() || std::filesystem::is_other(rejects)) return;
  if (rejects == resolve(flags.inputs[0]) || rejects == resolve(flags.output))
    throw UsageError("--rejects needs a file of its own, not the input or the output");
}

std::string FormatTensors(const std::vector<OutputColumn>& columns, bool as_npz) {
  if (as_npz) {
    NamedValues named;
    for (const OutputColumn& column : columns) named[column.name] = column.value;
    return WriteNpz(named);
  }
  std::string text = R"({"outputs": {)";
  for (const OutputColumn& column : columns) {
    AppendJsonString(text += text.ends_with('{') ? "\n  " : ",\n  ", column.name);
    AppendJsonValue(text += ": ", column.value);
  }
  return text + "\n}}\n";
}

/// Marks the columns that go on every row, and returns the number of rows. If the outputs do not
/// have the input's rows, they have their own, or else make one row.
int64_t LayOutRows(std::vector<OutputColumn>& columns, std::optional<int64_t> input_rows,
                   bool& is_per_row) {
  std::optional<int64_t> rows;
  bool agree = true;
  for (const OutputColumn& column : columns) {
    if (column.is_repeated) continue;
    const Shape shape = column.value.Type().shape;
    agree = agree && shape.rank() > 0 && rows.value_or(shape[0]) == shape[0];
    if (agree) rows = shape[0];
  }
  is_per_row = agree && (!rows || rows == input_rows);
  if (agree) return rows.value_or(input_rows.value_or(1));
  for (OutputColumn& column : columns) {
    Require(column.value.layout == Layout::kDense,
            "the outputs have different numbers of rows: use --format tensors");
    column.is_repeated = true;
  }
  return 1;
}

/// `declared` has the types of the last columns, which are the graph's outputs.
ArrowColumn ToRecordBatch(const std::vector<OutputColumn>& columns, int64_t rows,
                          std::span<const ValueType> declared) {
  ArrowColumn records = {"", "+s", rows};
  const size_t kept = columns.size() - declared.size();
  for (size_t i = 0; i < columns.size(); ++i) {
    const OutputColumn& column = columns[i];
    records.children.push_back(At("the column " + Quote(column.name), [&] {
      if (column.is_repeated) return RepeatedToArrow(column.name, column.value.tensor, rows);
      return ToArrow(column.name, column.value,
                     i < kept ? column.value.tensor.shape() : declared[i - kept].shape);
    }));
  }
  return records;
}

std::string FormatRejects(const std::vector<RejectedRow>& rejected, bool verbatim) {
  std::string text;
  for (const RejectedRow& row : rejected) {
    AppendCsvCell(text += fmt::format("{},", row.line), row.reason);
    AppendCsvCell(text += ',', row.text, ',', verbatim);
    text += '\n';
  }
  return text;
}

}  // namespace

int Run(const Flags& flags) {
  static const std::map<std::string, RowFormat> row_formats = {{"table", RowFormat::kTable},
                                                               {"csv", RowFormat::kCsv},
                                                               {"tsv", RowFormat::kTsv},
                                                               {"jsonl", RowFormat::kJsonLines},
                                                               {"json", RowFormat::kJson}};
  CheckRejectsPath(flags);
  Sink sink(flags.output);
  const std::string format = ChooseFormat(flags, sink);
  std::optional<RowWriter> writer;
  if (row_formats.contains(format)) writer.emplace(row_formats.at(format), flags.verbatim);
  std::optional<ColumnarWriter> columnar;
  if (const auto kind = ColumnarFormatNamed("." + format)) columnar.emplace(*kind);
  const bool has_rows = writer || columnar;
  ReadOptions read = flags.read;
  read.whole = read.whole || !has_rows;
  read.keep_arrays = columnar.has_value();
  read.reject_bad_rows = !flags.rejects.empty();
  std::optional<Sink> rejects;
  if (read.reject_bad_rows) rejects.emplace(flags.rejects).Write("line,reason,row\n");
  std::optional<Profile> profile;
  RunOptions options;
  if (!flags.profile.empty())
    options.profiler = [&trace = profile.emplace(flags.profile)](const NodeTiming& timing) {
      trace.Record(timing);
    };

  const Session session(AddReasons(OpenGraph(flags), flags), flags.session);
  Scoring scoring(session, flags.signature, FetchesWithReasons(flags), has_rows, flags.inputs[0],
                  read);
  scoring.RequireIndependentRows();
  const Entry& entry = scoring.entry();
  std::vector<std::string> kept_names = read.keep;
  for (std::string& name : kept_names) {
    while (std::ranges::count(entry.output_names, name) > 0) name.insert(0, "input_");
  }

  struct Lane {
    RowWriter::Piece piece;
    ArrowColumn records;
    KeptArrays kept;
    int64_t rows = 0;
    std::vector<RejectedRow> rejected;
    bool is_per_row = true;
  };
  std::vector<Lane> lanes(scoring.lanes());
  const auto process = [&](int index, const Batch& batch, std::span<const Value> outputs) {
    std::vector<OutputColumn> columns;
    columns.reserve(batch.kept.size() + outputs.size());
    for (size_t i = 0; i < batch.kept.size(); ++i)
      columns.push_back({kept_names[i], batch.kept[i]});
    for (size_t i = 0; i < outputs.size(); ++i) {
      columns.push_back({entry.output_names[i], outputs[i], entry.IsConstant(i)});
    }
    Lane& lane = lanes[index];
    lane.rejected = batch.rejected;
    if (has_rows) lane.rows = LayOutRows(columns, batch.rows, lane.is_per_row);
    if (writer) {
      lane.piece = writer->Format(columns, lane.rows);
    } else if (columnar) {
      Require(lane.is_per_row || batch.kept_arrays == nullptr,
              "the outputs do not have a row for each row of the input, so no column can be kept");
      lane.records = ToRecordBatch(columns, lane.rows, entry.output_types);
      if (batch.kept_arrays != nullptr) lane.kept = std::move(*batch.kept_arrays);
    } else {
      lane.piece.text = FormatTensors(columns, format == "npz");
    }
  };

  ProgressBar bar(!sink.is_terminal());
  int64_t rows = 0;
  int64_t rejected = 0;
  int64_t batches = 0;
  bool all_per_row = true;
  const auto write = [&](int index) {
    Lane& lane = lanes[index];
    all_per_row = all_per_row && lane.is_per_row;
    Require(
        ++batches == 1 || all_per_row,
        "the outputs do not have a row for each row of {}, so it cannot go in batches: add --whole",
        scoring.file().name());
    bar.ShowRows(scoring.progress(), "", rows += lane.rows);
    sink.Write(writer     ? writer->Emit(std::move(lane.piece))
               : columnar ? columnar->Write(lane.records, lane.kept, kept_names)
                          : std::move(lane.piece.text));
    rejected += std::ssize(lane.rejected);
    if (rejects) rejects->Write(FormatRejects(lane.rejected, flags.verbatim));
  };
  scoring.Stream(process, write, options);

  if (has_rows) sink.Write(writer ? writer->Finish() : columnar->Finish());
  if (rejects) rejects->Commit();
  // Scores can be computed again, and waiting for the disk takes longer than a short run.
  sink.Commit(false);
  if (rejected > 0)
    Say(fmt::format("{} bad row{} went to {}", rejected, rejected == 1 ? "" : "s", flags.rejects));
  if (profile) profile->Finish();
  return 0;
}

}  // namespace coppice::cli
