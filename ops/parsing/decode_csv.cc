#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "coppice/op.h"
#include "ops/common/parse_number.h"
#include "ops/common/rules.h"
#include "ops/common/text_blocks.h"
#include "runtime/values/dispatch.h"

namespace coppice {
namespace {

constexpr double kFieldCost = 20;

using FieldTypes = Floats::And<int32_t, int64_t, std::string_view>;

struct Dialect {
  char delimiter;
  bool has_quotes;
};

/// Cuts one record into fields. Those in quotes are copied to `text` without their escapes.
class FieldReader {
 public:
  FieldReader(std::string_view record, Dialect dialect, char*& text)
      : rest_(record),
        dialect_(dialect),
        text_(text),
        ends_empty_(record.ends_with(dialect.delimiter)) {}

  std::optional<std::string_view> Next() {
    while (!rest_.empty() && IsLineEnd(rest_[0])) rest_.remove_prefix(1);
    if (!rest_.empty()) return IsQuote(rest_[0]) ? TakeQuoted() : TakePlain();
    if (std::exchange(ends_empty_, false)) return "";
    return std::nullopt;
  }

 private:
  static bool IsLineEnd(char c) { return c == '\n' || c == '\r'; }
  bool IsQuote(char c) const { return c == '"' && dialect_.has_quotes; }
  bool EndsField(size_t offset) const {
    return offset == rest_.size() || rest_[offset] == dialect_.delimiter;
  }
  void SkipPast(size_t end) { rest_.remove_prefix(std::min(end + 1, rest_.size())); }

  std::string_view TakePlain() {
    size_t end = 0;
    for (; !EndsField(end); ++end) {
      Require(!IsQuote(rest_[end]) && !IsLineEnd(rest_[end]),
              "a field with a quote or a line break must be in quotes");
    }
    const std::string_view field = rest_.substr(0, end);
    SkipPast(end);
    return field;
  }

  std::string_view TakeQuoted() {
    const char* start = text_;
    for (size_t i = 1; i < rest_.size(); *text_++ = rest_[i++]) {
      if (rest_[i] != '"') continue;
      if (EndsField(++i)) {
        SkipPast(i);
        return {start, text_};
      }
      Require(rest_[i] == '"', "a quote within quotes must be doubled");
    }
    Fail("a field's quotes are not closed");
  }

  std::string_view rest_;
  Dialect dialect_;
  char*& text_;
  bool ends_empty_;
};

class CsvDecoder {
 public:
  explicit CsvDecoder(const NodeInfo& node)
      : missing_(node.attr<std::string>("na_value")),
        selected_(node.attr<std::vector<int64_t>>("select_cols")) {
    const auto& delimiter = node.attr<std::string>("field_delim");
    Require(delimiter.size() == 1, "field_delim must be one byte, got {}", Quote(delimiter));
    dialect_ = {delimiter[0], node.attr<bool>("use_quote_delim")};
    if (selected_.empty()) return;
    Require(std::ssize(selected_) == node.output_count(), "expected {} select_cols, got {}",
            node.output_count(), selected_.size());
    Require(selected_[0] >= 0 &&
                std::ranges::adjacent_find(selected_, std::greater_equal()) == selected_.end(),
            "select_cols must increase, from 0 or more");
  }

  void operator()(Context& context) const {
    const auto records = context.input(0).values<std::string_view>();
    const auto columns = context.Scratch<Column>(context.output_count());
    for (int i = 0; i < context.output_count(); ++i) {
      const Tensor& fallback = context.input(1 + i);
      Require(fallback.rank() <= 1 && fallback.size() <= 1,
              "a default must have one element or none, got the shape {}", fallback.shape());
      columns[i] = {&context.Allocate(i, context.input(0).shape()), &fallback};
    }
    WriteBlocks(
        context, std::ssize(records), kFieldCost * context.output_count(),
        [&](Block block) {
          size_t size = 0;
          for (int64_t row = block.begin; row < block.end; ++row)
            size += records[row].find('"') == std::string_view::npos ? 0 : records[row].size();
          return size;
        },
        [&](Block block, char* text) {
          for (int64_t row = block.begin; row < block.end; ++row) {
            try {
              Decode(FieldReader(records[row], dialect_, text), columns, row);
            } catch (...) {
              RethrowAt(fmt::format("the record {}", Quote(records[row])));
            }
          }
        });
  }

 private:
  struct Column {
    Tensor* output;
    const Tensor* fallback;
  };

  void Decode(FieldReader reader, std::span<const Column> columns, int64_t row) const {
    size_t filled = 0;
    for (int64_t position = 0; filled < columns.size(); ++position) {
      const std::optional<std::string_view> field = reader.Next();
      Require(field.has_value(), "expected {} fields, got {}", columns.size(), filled);
      if (selected_.empty() || selected_[filled] == position)
        Store(*field, position, columns[filled++], row);
    }
    Require(!selected_.empty() || !reader.Next(), "expected {} fields, got more", columns.size());
  }

  void Store(std::string_view field, int64_t position, const Column& column, int64_t row) const {
    Dispatch(FieldTypes(), column.output->dtype(), [&]<typename T>() {
      T& value = MutableElementsAs<T>(*column.output)[row];
      if (field.empty() || field == missing_) {
        Require(column.fallback->size() == 1, "field {} is missing, and has no default", position);
        value = *ElementsAs<T>(*column.fallback);
      } else if constexpr (std::is_same_v<T, std::string_view>) {
        value = field;
      } else {
        value = ParseNumber<T>(field);
      }
    });
  }

  Dialect dialect_{};
  std::string missing_;
  std::vector<int64_t> selected_;
};

void CsvShape(const NodeInfo& node, std::span<ValueType> outputs) {
  Require(!outputs.empty(), "expected at least one column, got none");
  for (const ValueType& output : outputs) Dispatch(FieldTypes(), output.dtype, []<typename T>() {});
  SameShape(node, outputs);
}

}  // namespace

void RegisterDecodeCsv(Registry& registry) {
  registry.Add({
      .name = "DecodeCSV",
      .summary =
          "Reads CSV records into a tensor for each column; an empty default makes it required.",
      .inputs = "records: string, record_defaults: OUT_TYPE",
      .outputs = "output: OUT_TYPE",
      .attrs = "OUT_TYPE: types, field_delim: string = ',', use_quote_delim: bool = true, "
               "na_value: string = '', select_cols: ints = []",
      .cost = 10 * kFieldCost,
      .shape = CsvShape,
      .rows = RowsOfFirstInput,
      .kernel = [](const NodeInfo& node) -> Kernel { return CsvDecoder(node); },
  });
}

}  // namespace coppice
