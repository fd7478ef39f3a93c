// A body that is a whole table goes through the readers and writers that files do.

#include <algorithm>
#include <array>

#include "runtime/fail.h"
#include "runtime/values/text.h"
#include "tools/rows/columnar/columnar.h"
#include "tools/rows/json/object_scanner.h"
#include "tools/rows/rows.h"
#include "tools/serve/protocols/protocols.h"

namespace coppice::serve {
namespace {

struct TextFormat {
  std::string_view media_type;
  const char* answer_type;
  RowFormat format;
};

constexpr const char* kArrowType = "application/vnd.apache.arrow.stream";
constexpr TextFormat kJsonArray = {kJsonType, kJsonType, RowFormat::kJson};
constexpr auto kTextFormats = std::to_array<TextFormat>({
    {"text/csv", "text/csv; charset=utf-8", RowFormat::kCsv},
    {"text/tab-separated-values", "text/tab-separated-values; charset=utf-8", RowFormat::kTsv},
    {"application/x-ndjson", "application/x-ndjson", RowFormat::kJsonLines},
    {"application/jsonl", "application/jsonl", RowFormat::kJsonLines},
    {"application/jsonlines", "application/jsonlines", RowFormat::kJsonLines},
});

char CharacterOf(const HttpFields& parameters, std::string_view name) {
  const std::string_view text = parameters.Find(name);
  Require(text.size() <= 1, "{} takes one character", name);
  return text.empty() ? '\0' : text[0];
}

/// A bare `?name` is true.
bool FlagOf(const HttpFields& parameters, std::string_view name) {
  const std::vector<std::string> values = parameters.FindAll(name);
  if (values.empty()) return false;
  const std::string value = Lowercase(values[0]);
  if (value == "false" || value == "0") return false;
  Require(value.empty() || value == "true" || value == "1", "{} takes true or false", name);
  return true;
}

bool IsJson(const TextFormat& text) {
  return text.format == RowFormat::kJson || text.format == RowFormat::kJsonLines;
}

size_t CountJsonRows(std::string_view text) {
  size_t rows = 0;
  for (ObjectScanner scanner(WithoutByteOrderMark(text), 1); !scanner.Next().empty();) ++rows;
  return rows;
}

bool MayHaveSeveralRows(std::string_view body, const TextFormat& text) {
  if (IsJson(text)) return CountJsonRows(body) > 1;
  const std::string_view lines = TrimSpace(body);
  return std::ranges::count(lines, '\n') > 1 || std::ranges::count(lines, '\r') > 1;
}

ReadOptions ReadOptionsOf(const Inference& inference) {
  const HttpFields& parameters = inference.request.parameters;
  ReadOptions options{.missing = parameters.FindAll("na"),
                      .separator = CharacterOf(parameters, "separator"),
                      .decimal = CharacterOf(parameters, "decimal"),
                      .keep = parameters.FindAll("keep"),
                      .whole = true};
  options.max_batch_bytes =
      std::min(options.max_batch_bytes, inference.model.limits().max_run_bytes);
  Require(options.decimal == 0 || options.decimal == '.' || options.decimal == ',',
          "decimal takes '.' or ','");
  for (const std::string& name : options.keep)
    Require(std::ranges::count(options.keep, name) == 1, "the column {} is kept twice",
            Quote(name));
  return options;
}

/// Returns what the kept columns are called in the answer.
std::vector<std::string> ScoreRows(Inference& inference, std::unique_ptr<RowReader> reader,
                                   std::vector<std::string> kept) {
  inference.scores = inference.model.Score(inference.QueryFor(), std::move(reader));
  const ScoredRows& scores = inference.scores;
  for (const OutputColumn& output : scores.outputs) {
    const ValueType type = output.value.Type();
    Require(output.is_repeated || (type.shape.rank() > 0 && type.shape[0] == scores.batch.rows),
            "the output {} is {}, which has no row for each row: send 'inputs' as JSON",
            Quote(output.name), type);
  }
  for (std::string& name : kept) {
    while (std::ranges::count(scores.outputs, name, &OutputColumn::name) > 0)
      name.insert(0, "input_");
  }
  return kept;
}

/// The most columns that the reader of JSON rows may fill, whichever keys the rows have.
size_t MostColumnsOf(const Inference& inference, RowReader& reader) {
  const Signature& signature = inference.QueryFor().signature;
  return std::max(reader.ReadHeader({}).names.size(),
                  inference.model.ExampleFeatures(signature).size());
}

HttpResponse AnswerText(Inference& inference, const TextFormat& text) {
  const HttpRequest& request = inference.request;
  const ReadOptions options = ReadOptionsOf(inference);
  const bool is_verbatim = FlagOf(request.parameters, "verbatim");
  std::unique_ptr<RowReader> reader = (IsJson(text) ? OpenJsonRows : OpenCsv)(
      ByteStream(std::string(WithoutByteOrderMark(request.body))), options);
  if (IsJson(text))
    CheckCellCount(inference.QueryFor(), CountJsonRows(request.body),
                   MostColumnsOf(inference, *reader));
  const std::vector<std::string> kept = ScoreRows(inference, std::move(reader), options.keep);
  const ScoredRows& scores = inference.scores;
  std::vector<OutputColumn> columns(kept.size());
  for (size_t i = 0; i < kept.size(); ++i) columns[i] = {kept[i], scores.batch.kept[i]};
  columns.insert(columns.end(), scores.outputs.begin(), scores.outputs.end());
  RowWriter writer(text.format, is_verbatim);
  std::string out = writer.Emit(writer.Format(columns, scores.batch.rows.value()));
  out += writer.Finish();
  return {std::move(out), text.answer_type};
}

HttpResponse AnswerArrow(Inference& inference) {
  const std::string& body = inference.request.body;
  Require(ColumnarFormatOf(body) == ArrowFormat::kIpcStream, "the body is not an Arrow IPC stream");
  ReadOptions options = ReadOptionsOf(inference);
  options.keep_arrays = true;
  const std::vector<std::string> kept =
      ScoreRows(inference, OpenColumnar(ByteStream(body), options), options.keep);
  const ScoredRows& scores = inference.scores;
  const int64_t rows = scores.batch.rows.value();
  ArrowColumn records{"", "+s", rows};
  for (size_t i = 0; i < scores.outputs.size(); ++i) {
    const OutputColumn& output = scores.outputs[i];
    records.children.push_back(At("the output " + Quote(output.name), [&] {
      return output.is_repeated ? RepeatedToArrow(output.name, output.value.tensor, rows)
                                : ToArrow(output.name, output.value, scores.declared[i].shape);
    }));
  }
  ColumnarWriter writer(ArrowFormat::kIpcStream);
  const std::shared_ptr<KeptArrays>& arrays = scores.batch.kept_arrays;
  std::string out = writer.Write(records, arrays != nullptr ? *arrays : KeptArrays(), kept);
  out += writer.Finish();
  return {std::move(out), kArrowType};
}

}  // namespace

std::optional<HttpResponse> AnswerTable(Inference& inference) {
  const HttpRequest& request = inference.request;
  const std::string_view stated = request.headers.Find("Content-Type");
  const std::string type = Lowercase(TrimSpace(stated.substr(0, stated.find(';'))));
  // Any other type is taken for JSON, as `curl -d` states that of a form.
  const TextFormat* text = std::ranges::find(kTextFormats, type, &TextFormat::media_type);
  if (text == kTextFormats.end() && type != kArrowType) {
    if (!TrimSpace(WithoutByteOrderMark(request.body)).starts_with('[')) return std::nullopt;
    text = &kJsonArray;
  }
  if (inference.on_loop)
    throw NeedsWorker{type == kArrowType || MayHaveSeveralRows(request.body, *text)};
  return type == kArrowType ? AnswerArrow(inference) : AnswerText(inference, *text);
}

}  // namespace coppice::serve
