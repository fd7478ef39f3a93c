#include <simdjson.h>

#include <algorithm>
#include <deque>
#include <map>

#include "runtime/table/cell.h"
#include "runtime/values/dispatch.h"
#include "runtime/values/text.h"
#include "tools/rows/csv/dialect.h"
#include "tools/rows/csv/scan.h"
#include "tools/rows/rows.h"
#include "tools/text/non_finite.h"

namespace coppice {
namespace {

namespace dom = simdjson::dom;

/// Finds the objects of JSON Lines, or of one array, however they are spread over lines.
class ObjectScanner {
 public:
  ObjectScanner(std::string_view text, int64_t first_line) : text_(text), line_(first_line) {}

  /// The next object, or what stands in its place up to the end of the line. Empty at the end.
  std::string_view Next() {
    line_ += std::ranges::count(last_, '\n');
    const size_t start = std::min(text_.find_first_not_of(" \t\r\n,[]", position_), text_.size());
    line_ += std::ranges::count(text_.substr(position_, start - position_), '\n');
    is_whole_ = false;
    position_ = start;
    for (int depth = 0; position_ < text_.size() && !is_whole_; ++position_) {
      const char byte = text_[position_];
      if (byte == '"') SkipString();
      depth += static_cast<int>(byte == '{') - static_cast<int>(byte == '}');
      // A brace at the very start of a line opens a row, even if the last was left unfinished.
      is_whole_ =
          depth <= 0 ? byte == '}' || byte == '\n' : text_.substr(position_).starts_with("\n{");
    }
    return last_ = text_.substr(start, position_ - start);
  }

  int64_t line() const { return line_; }
  size_t position() const { return position_; }
  bool is_whole() const { return is_whole_; }

 private:
  void SkipString() {
    while (position_ + 1 < text_.size() && text_[position_ + 1] != '\n') {
      ++position_;
      if (text_[position_] == '"') return;
      if (text_[position_] == '\\' && position_ + 1 < text_.size()) ++position_;
    }
  }

  std::string_view text_;
  std::string_view last_;
  size_t position_ = 0;
  int64_t line_;
  bool is_whole_ = false;
};

dom::object ParseObject(dom::parser& parser, std::string_view text) {
  dom::object object;
  if (parser.parse(text.data(), text.size()).get(object) == simdjson::SUCCESS) return object;
  const std::string quoted = QuoteNonFinite(text);
  const simdjson::error_code error = parser.parse(quoted.data(), quoted.size()).get(object);
  if (error != simdjson::SUCCESS) {
    Fail("{} is not a JSON object{}", Quote(TrimSpace(text)),
         text.starts_with('{') ? fmt::format(" ({})", simdjson::error_message(error)) : "");
  }
  return object;
}

/// The values of one column, row after row.
class ColumnBuilder {
 public:
  ColumnBuilder(const InputColumn& column, const CellFormat& format)
      : column_(column), format_(format), element_(column.type.dtype, {}) {
    if (column.type.layout == Layout::kDense && column.type.shape.has_rank())
      width_ = WidthOf(column.type);
  }

  /// A null `value` is a key that the row lacks.
  void AddRow(const dom::element* value) {
    const bool is_dense = column_.type.layout == Layout::kDense;
    if (value != nullptr) Add(*value);
    if (is_dense ? value == nullptr : column_.needs_value && size() == splits_.back()) AddText("");
    const int64_t count = size() - splits_.back();
    if (is_dense && width_ < 0) width_ = count;
    Require(!is_dense || count == width_, "expected {} values, got {}", width_, count);
    splits_.push_back(size());
  }

  /// Forgets all rows from this one on.
  void Truncate(int64_t rows) {
    splits_.resize(rows + 1);
    bytes_.resize(splits_.back() * element_.byte_size());
  }

  Value Finish() const {
    return AssembleColumn(column_.type,
                          Tensor::Borrow(element_.dtype(), {size()}, bytes_.data()).Copy(),
                          std::ssize(splits_) - 1, splits_);
  }

 private:
  int64_t size() const { return static_cast<int64_t>(bytes_.size() / element_.byte_size()); }

  void Add(dom::element value) {
    if (value.is_array()) {
      for (const dom::element item : dom::array(value)) Add(item);
    } else if (value.is_null() || value.is_string()) {
      const std::string_view text = value.is_null() ? "" : std::string_view(value);
      // Unlike CSV, JSON can tell an empty string from none.
      const bool is_gap =
          value.is_null() || (format_.IsMissing(text, element_.dtype()) &&
                              !(text.empty() && element_.dtype() == DType::kString));
      if (column_.type.layout == Layout::kDense || !is_gap) AddText(text);
    } else if (value.is_number() && element_.dtype() == DType::kFloat32 &&
               format_.missing.empty()) {
      element_.mutable_values<float>()[0] = static_cast<float>(double(value));
      Push();
    } else {
      Require(!value.is_object(), "expected a value or a list, got an object");
      AddText(value.is_int64() || value.is_uint64() || value.is_bool()
                  ? simdjson::minify(value)
                  : fmt::format("{}", double(value)));
    }
  }

  void AddText(std::string_view text) {
    if (element_.dtype() == DType::kString) text = texts_.emplace_back(text);
    if (!ParseCell(text, format_, element_, 0))
      Fail("{}", ExplainBadCell(text, format_, element_.dtype()));
    Push();
  }

  void Push() {
    bytes_.insert(bytes_.end(), element_.data(), element_.data() + element_.byte_size());
  }

  const InputColumn& column_;
  const CellFormat& format_;
  Tensor element_;
  int64_t width_ = -1;
  std::vector<std::byte> bytes_;
  std::deque<std::string> texts_;
  std::vector<int64_t> splits_ = {0};
};

class JsonRowReader : public RowReader {
 public:
  JsonRowReader(ByteStream stream, const ReadOptions& options)
      : stream_(std::move(stream)), options_(options), format_{.missing = options.missing} {
    ahead_ = TakeChunk();
    CheckUtf8(ahead_->bytes, 1);
    dom::parser parser;
    ObjectScanner scanner(ahead_->bytes, 1);

    for (std::string_view text; !(text = scanner.Next()).empty();) {
      try {
        for (const auto member : ParseObject(parser, text)) {
          const auto [lead, is_new] = lead_of_numbers_.emplace(member.key, 0);
          if (is_new) names_.emplace_back(member.key);
          const bool is_missing =
              member.value.is_null() ||
              (member.value.is_string() && (std::string_view(member.value) == "NaN" ||
                                            format_.IsMissing(member.value, DType::kFloat32)));
          const bool is_number =
              member.value.is_string() ? LooksLikeNumber(member.value) : member.value.is_number();
          if (!is_missing) lead->second += is_number ? 1 : -1;
        }
      } catch (...) {
        if (!options.reject_bad_rows) RethrowAt(fmt::format("line {}", scanner.line()));
      }
    }
  }

  std::vector<InputColumn> Describe(const std::vector<std::string>& /*expected*/) override {
    std::vector<InputColumn> columns(names_.size());
    std::ranges::transform(names_, columns.begin(), [&](const std::string& name) {
      return InputColumn{
          name,
          {lead_of_numbers_[name] >= 0 ? DType::kFloat32 : DType::kString, {Shape::kUnknown}}};
    });
    return columns;
  }

  bool Has(const std::string& name) override { return FindColumn(names_, name).has_value(); }

  // A row may leave out a key whose value is missing, but a key that none of the first rows has is
  // more likely to be misspelt.
  void Start(std::vector<InputColumn> columns) override {
    columns_ = std::move(columns);
    for (const std::string& name : options_.keep)
      columns_.push_back({name, {DType::kString, {Shape::kUnknown}}});
    for (const InputColumn& column : columns_) {
      const std::optional<size_t> place = FindColumn(names_, column.name);
      keys_.push_back(place ? names_[*place] : column.name);
      if (place || names_.empty()) continue;
      if (!column.optional)
        Fail("there is no key {}; the first rows have {}", Quote(column.name), QuoteNames(names_));
      options_.note(
          fmt::format("the first rows have no key {}, so that feature is left out of them",
                      Quote(column.name)));
    }
  }

  Loader Next() override {
    const bool is_first = ahead_.has_value();
    const Chunk chunk = is_first ? *std::exchange(ahead_, std::nullopt) : TakeChunk();
    if (!is_first && chunk.bytes.empty()) return nullptr;
    const int64_t first_line = std::exchange(next_line_, next_line_ + CountByte(chunk.bytes, '\n'));
    return [this, chunk, first_line] { return Parse(chunk.bytes, first_line); };
  }

  double progress() const override { return stream_.progress(); }

 private:
  Chunk TakeChunk() {
    return TakeRows(stream_, options_, [](std::string_view text) {
      if (const size_t last = text.rfind("\n{"); last != std::string_view::npos) return last + 1;
      size_t end = 0;
      for (ObjectScanner scanner(text, 1); !scanner.Next().empty() && scanner.is_whole();)
        end = scanner.position();
      return end;
    });
  }

  void AddRow(dom::object row, std::vector<ColumnBuilder>& builders) const {
    for (size_t i = 0; i < builders.size(); ++i) {
      dom::element value;
      const bool is_there = row.at_key(keys_[i]).get(value) == simdjson::SUCCESS ||
                            row.at_key_case_insensitive(keys_[i]).get(value) == simdjson::SUCCESS;
      try {
        builders[i].AddRow(is_there ? &value : nullptr);
      } catch (...) {
        RethrowAt("key " + Quote(keys_[i]));
      }
    }
  }

  Batch Parse(std::string_view chunk, int64_t first_line) const {
    CheckUtf8(chunk, first_line);
    std::vector<ColumnBuilder> builders;
    builders.reserve(columns_.size());
    const size_t inputs = columns_.size() - options_.keep.size();
    const CellFormat as_written;
    for (size_t i = 0; i < columns_.size(); ++i)
      builders.emplace_back(columns_[i], i < inputs ? format_ : as_written);
    Batch batch{{}, 0, {}, {}};
    dom::parser parser;
    ObjectScanner scanner(chunk, first_line);
    for (std::string_view text; !(text = scanner.Next()).empty();) {
      try {
        AddRow(ParseObject(parser, text), builders);
        ++*batch.rows;
      } catch (const Error& error) {
        if (!options_.reject_bad_rows) RethrowAt(fmt::format("line {}", scanner.line()));
        batch.rejected.push_back({scanner.line(), error.what(), std::string(TrimSpace(text))});
        for (ColumnBuilder& builder : builders) builder.Truncate(*batch.rows);
      }
    }
    for (size_t i = 0; i < inputs; ++i) batch.values[columns_[i].name] = builders[i].Finish();
    for (size_t i = inputs; i < columns_.size(); ++i)
      batch.kept.push_back(builders[i].Finish().tensor);
    return batch;
  }

  ByteStream stream_;
  const ReadOptions& options_;
  CellFormat format_;
  std::optional<Chunk> ahead_;
  std::vector<std::string> names_;
  std::map<std::string, int64_t> lead_of_numbers_;
  std::vector<InputColumn> columns_;
  std::vector<std::string> keys_;
  int64_t next_line_ = 1;
};

}  // namespace

std::unique_ptr<RowReader> OpenJsonRows(ByteStream stream, const ReadOptions& options) {
  return std::make_unique<JsonRowReader>(std::move(stream), options);
}

}  // namespace coppice
