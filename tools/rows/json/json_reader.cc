#include <algorithm>
#include <unordered_map>

#include "runtime/table/placement.h"
#include "tools/rows/csv/scan.h"
#include "tools/rows/json/column_builder.h"
#include "tools/rows/json/object_scanner.h"
#include "tools/rows/json/parse.h"
#include "tools/rows/json/row_keys.h"
#include "tools/rows/rows.h"

namespace coppice {
namespace {

enum class JsonRowKind : uint8_t {
  kRows,
  /// Those of a request, a line for each.
  kInstances,
  /// The same where each is the value of a graph's only input.
  kLoneInstances,
};

class JsonRowReader : public RowReader {
 public:
  JsonRowReader(ByteStream stream, const ReadOptions& options, JsonRowKind kind)
      : stream_(std::move(stream)),
        options_(options),
        format_{.missing = options.missing},
        kind_(kind) {
    ahead_ = TakeChunk();
    CheckUtf8(ahead_->bytes, 1);
    header_.is_lone_value = kind == JsonRowKind::kLoneInstances;
    std::unordered_map<std::string, size_t> places;
    simdjson::dom::parser parser;
    ObjectScanner scanner(ahead_->bytes, 1);
    for (std::string_view text; !(text = scanner.Next()).empty();) {
      try {
        for (const auto member : ParseObject(parser, text)) {
          const auto [place, is_new] = places.try_emplace(std::string(member.key), places.size());
          if (is_new) {
            header_.names.push_back(place->first);
            lead_of_numbers_.push_back(0);
          }
          lead_of_numbers_[place->second] += VoteForNumbers(member.value, format_);
        }
      } catch (...) {
        if (!options.reject_bad_rows) RethrowAt(Place(scanner.line()));
      }
    }
  }

  Header ReadHeader(const std::vector<std::string>& /*expected*/) override { return header_; }

  std::vector<DType> GuessTypes(const Header& /*header*/) override {
    std::vector<DType> types(lead_of_numbers_.size());
    std::ranges::transform(lead_of_numbers_, types.begin(), [](int64_t lead) {
      return lead >= 0 ? DType::kFloat64 : DType::kString;
    });
    return types;
  }

  // A row may leave out a key whose value is missing, but a key that none of the first rows has is
  // more likely to be misspelt.
  void Start(std::vector<InputColumn> columns) override {
    columns_ = std::move(columns);
    Header header = header_;
    // With no keys to go by, every input has its own.
    if (header.names.empty()) {
      header.names = options_.keep;
      for (const InputColumn& column : columns_) {
        if (std::ranges::count(options_.keep, column.name) == 0)
          header.names.push_back(column.name);
      }
    }
    ColumnPlaces placement =
        PlaceColumns(header, columns_, options_.keep, [](const std::string&) {});
    for (size_t i = 0; i < columns_.size(); ++i) {
      if (!placement.inputs[i].empty()) continue;
      options_.note(
          fmt::format("the first rows have no key {}, so that feature is left out of them",
                      Quote(columns_[i].name)));
      placement.inputs[i] = {header.names.size()};
      header.names.push_back(columns_[i].name);
    }
    for (size_t i = 0; i < placement.kept.size(); ++i) {
      columns_.push_back({options_.keep[i], {DType::kString, {Shape::kUnknown}}});
      placement.inputs.push_back({placement.kept[i]});
    }
    ChooseKeys(header.names, std::move(placement.inputs));
  }

  Loader Next() override {
    const bool is_first = ahead_.has_value();
    const Chunk chunk = is_first ? *std::exchange(ahead_, std::nullopt) : TakeChunk();
    if (!is_first && chunk.bytes.empty()) return nullptr;
    const int64_t first_line = std::exchange(next_line_, next_line_ + CountByte(chunk.bytes, '\n'));
    return [this, chunk, first_line] { return Parse(chunk, first_line); };
  }

  double progress() const override { return stream_.progress(); }

 private:
  std::string Place(int64_t line) const {
    return fmt::format("{} {}", kind_ == JsonRowKind::kRows ? "line" : "instance", line);
  }

  /// Numbers the keys that are read, and has each column refer to those.
  void ChooseKeys(const std::vector<std::string>& names, std::vector<std::vector<size_t>> places) {
    std::unordered_map<size_t, size_t> numbers;
    for (std::vector<size_t>& of_column : places) {
      for (size_t& place : of_column) {
        const auto [number, is_new] = numbers.try_emplace(place, keys_.size());
        if (is_new) keys_.push_back(names[place]);
        place = number->second;
      }
    }
    keys_of_columns_ = std::move(places);
  }

  Chunk TakeChunk() {
    constexpr size_t kUsualMemberBytes = 16;
    return TakeRows(stream_, options_, ChunkBytesFor(columns_.size(), kUsualMemberBytes),
                    [](std::string_view text) {
                      if (const size_t last = text.rfind("\n{"); last != std::string_view::npos)
                        return last + 1;
                      size_t end = 0;
                      for (ObjectScanner scanner(text, 1);
                           !scanner.Next().empty() && scanner.is_whole();)
                        end = scanner.position();
                      return end;
                    });
  }

  /// Returns what is wrong with the row, if anything.
  std::optional<std::string> AddRow(const RowKeys& row,
                                    std::vector<ColumnBuilder>& builders) const {
    size_t last_key = 0;
    try {
      for (size_t i = 0; i < builders.size(); ++i) {
        for (const size_t key : keys_of_columns_[i]) {
          last_key = key;
          builders[i].Add(row.value(key), keys_of_columns_[i].size() == 1);
        }
        builders[i].EndRow();
      }
    } catch (const Error& error) {
      return fmt::format("column {}: {}",
                         Quote(header_.is_lone_value ? columns_[0].name : keys_[last_key]),
                         error.what());
    }
    return std::nullopt;
  }

  Batch Parse(const Chunk& chunk, int64_t first_line) const {
    CheckUtf8(chunk.bytes, first_line);
    std::vector<ColumnBuilder> builders;
    builders.reserve(columns_.size());
    const size_t inputs = columns_.size() - options_.keep.size();
    const CellFormat as_written;
    for (size_t i = 0; i < columns_.size(); ++i)
      builders.emplace_back(columns_[i], i < inputs ? format_ : as_written);
    Batch batch{.rows = 0};
    std::vector<std::pair<int64_t, std::string_view>> taken;
    std::vector<int64_t> lines;
    simdjson::dom::parser parser;
    RowKeys row(keys_);
    ObjectScanner scanner(chunk.bytes, first_line);
    for (std::string_view text; !(text = scanner.Next()).empty();) {
      std::optional<std::string> problem;
      std::string_view joint = ", ";
      try {
        row.Read(ParseObject(parser, text));
        problem = AddRow(row, builders);
      } catch (const Error& error) {
        problem = error.what();
        joint = ": ";
      }
      if (!problem) {
        ++*batch.rows;
        lines.push_back(scanner.line());
        if (options_.reject_bad_rows) taken.emplace_back(scanner.line(), text);
        continue;
      }
      Require(options_.reject_bad_rows, "{}{}{}", Place(scanner.line()), joint, *problem);
      batch.rejected.push_back({scanner.line(), *problem, std::string(TrimSpace(text))});
      for (ColumnBuilder& builder : builders) builder.Truncate(*batch.rows);
    }
    for (size_t i = 0; i < inputs; ++i) batch.values[columns_[i].name] = builders[i].Finish();
    for (size_t i = inputs; i < columns_.size(); ++i)
      batch.kept.push_back(builders[i].Finish().tensor);
    batch.place_of = [this, lines = std::move(lines)](int64_t at) { return Place(lines[at]); };
    if (options_.reject_bad_rows) {
      batch.origins = [owner = chunk.owner, taken = std::move(taken)] {
        std::vector<RejectedRow> rows;
        rows.reserve(taken.size());
        for (const auto& [line, text] : taken)
          rows.push_back({line, "", std::string(TrimSpace(text))});
        return rows;
      };
    }
    return batch;
  }

  ByteStream stream_;
  ReadOptions options_;
  CellFormat format_;
  JsonRowKind kind_;
  std::optional<Chunk> ahead_;
  Header header_;
  std::vector<int64_t> lead_of_numbers_;
  /// The inputs, and then the kept columns.
  std::vector<InputColumn> columns_;
  std::vector<std::string> keys_;
  std::vector<std::vector<size_t>> keys_of_columns_;
  int64_t next_line_ = 1;
};

/// Each instance on a line of its own, and as an object.
std::pair<std::string, JsonRowKind> InstancesAsLines(simdjson::dom::array instances) {
  const auto is_row = [](simdjson::dom::element instance) {
    return instance.is_object() && instance["b64"].error() != simdjson::SUCCESS;
  };
  const bool are_rows = instances.size() == 0 || is_row(*instances.begin());
  std::string lines;
  for (const simdjson::dom::element instance : instances) {
    const std::string text = simdjson::minify(instance);
    lines += (are_rows ? text : R"({"": )" + text + "}") + "\n";
  }
  return {std::move(lines), are_rows ? JsonRowKind::kInstances : JsonRowKind::kLoneInstances};
}

}  // namespace

std::unique_ptr<RowReader> OpenJsonRows(ByteStream stream, const ReadOptions& options) {
  return std::make_unique<JsonRowReader>(std::move(stream), options, JsonRowKind::kRows);
}

std::unique_ptr<RowReader> OpenInstances(std::string_view text, const ReadOptions& options) {
  simdjson::dom::parser parser;
  simdjson::dom::object body;
  simdjson::dom::array instances;
  if (TryParseObject(parser, text).get(body) != simdjson::SUCCESS ||
      body["instances"].get(instances) != simdjson::SUCCESS)
    return nullptr;
  for (const auto member : body) {
    if (member.key != "instances" && member.key != "signature_name" && member.key != "parameters")
      return nullptr;
  }
  std::string_view signature;
  if (body["signature_name"].get(signature) == simdjson::SUCCESS && !signature.empty() &&
      signature != "serving_default")
    options.note(fmt::format("its signature_name {} counts only if --signature names it too",
                             Quote(signature)));
  auto [lines, kind] = InstancesAsLines(instances);
  return std::make_unique<JsonRowReader>(ByteStream(std::move(lines)), options, kind);
}

}  // namespace coppice
