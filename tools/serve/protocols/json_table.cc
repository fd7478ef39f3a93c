#include "tools/serve/protocols/json_table.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <unordered_map>

#include "runtime/table/name_index.h"
#include "tools/rows/json/column_builder.h"
#include "tools/text/encodings.h"

namespace coppice::serve {
namespace {

namespace dom = simdjson::dom;

std::optional<double> NonFiniteNumber(std::string_view word) {
  if (word == kBareNan || word == "NaN") return std::nan("");
  if (word == "Infinity") return HUGE_VAL;
  if (word == "-Infinity") return -HUGE_VAL;
  return std::nullopt;
}

bool IsBareNan(JsonValue value) {
  return value.type() == dom::element_type::STRING && std::string_view(value) == kBareNan;
}

JsonValue JsonNull() {
  static dom::parser parser;
  static const JsonValue null = parser.parse(std::string("null"));
  return null;
}

int64_t LengthOf(dom::array list) {
  // simdjson stops counting there.
  constexpr size_t kLongestCounted = 0xFFFFFF;
  if (list.size() < kLongestCounted) return static_cast<int64_t>(list.size());
  int64_t length = 0;
  for (auto item = list.begin(); item != list.end(); ++item) ++length;
  return length;
}

/// Takes rows one after another, and flattens them.
class JsonColumn {
 public:
  JsonColumn(JsonValue first_row, int64_t rows, DType wanted) : wanted_(wanted) {
    for (JsonValue level = first_row; level.is_array();) {
      const dom::array list(level);
      row_shape_.push_back(LengthOf(list));
      level = list.begin() != list.end() ? *list.begin() : JsonNull();
    }
    leaves_.reserve(std::max(rows, row_shape_.rank() > 0 ? row_shape_[0] : 0));
  }

  void AddRow(JsonValue row) {
    const int64_t start = std::ssize(leaves_);
    Flatten(row, 0);
    // Until now each row had the first one's length.
    for (int64_t i = std::ssize(splits_); !is_even_ && i <= rows_; ++i)
      splits_.push_back(i == 0 ? 0 : start / rows_ * i);
    if (!is_even_) splits_.push_back(std::ssize(leaves_));
    ++rows_;
  }

  TypedColumn Finish() const {
    Require(is_even_ || depth_ <= 1, "its lists do not all have the same length");
    TypedColumn column =
        Elements(is_even_ ? row_shape_.WithInserted(0, rows_) : Shape{std::ssize(leaves_)});
    if (!is_even_) column.value = Value::Ragged(column.value.tensor, {Tensor::Of(splits_)});
    return column;
  }

 private:
  void Flatten(JsonValue value, int axis) {
    if (!value.is_array()) {
      is_even_ = is_even_ && axis == row_shape_.rank();
      return AddLeaf(value);
    }
    depth_ = std::max(depth_, axis + 1);
    int64_t length = 0;
    for (const JsonValue item : dom::array(value)) {
      Flatten(item, axis + 1);
      ++length;
    }
    is_even_ = is_even_ && axis < row_shape_.rank() && length == row_shape_[axis];
  }

  void AddLeaf(JsonValue value) {
    // Only a float can be NaN. For any other type, that is how Python writes a missing value.
    if (!IsFloat(wanted_) && IsBareNan(value)) value = JsonNull();
    leaves_.push_back(value);
    switch (value.type()) {
      case dom::element_type::DOUBLE:
        ++floats_;
        break;
      case dom::element_type::INT64:
        ++integers_;
        break;
      case dom::element_type::NULL_VALUE:
        ++nulls_;
        break;
      case dom::element_type::STRING:
        non_finite_ += NonFiniteNumber(std::string_view(value)) ? 1 : 0;
        break;
      default:
        break;
    }
  }

  TypedColumn Elements(const Shape& shape) const {
    const size_t values = leaves_.size() - nulls_;
    TypedColumn column;
    if (IsFloat(wanted_) && integers_ + floats_ + non_finite_ == values) {
      column.value = Numbers<double>(shape, std::nan(""));
    } else if (integers_ == values) {
      column.value = Numbers<int64_t>(shape, 0);
    } else {
      std::vector<std::string> texts(leaves_.size());
      std::ranges::transform(leaves_, texts.begin(),
                             [this](JsonValue leaf) { return TextOf(leaf); });
      column.value = Tensor::Of(texts, shape);
    }
    if (nulls_ > 0) column.missing.resize(leaves_.size());
    for (size_t i = 0; i < column.missing.size(); ++i) column.missing[i] = leaves_[i].is_null();
    return column;
  }

  template <typename T>
  Tensor Numbers(const Shape& shape, T gap) const {
    Tensor tensor(kDTypeOf<T>, shape);
    std::ranges::transform(leaves_, tensor.mutable_values<T>().begin(), [&](JsonValue leaf) {
      if (leaf.is_string()) return static_cast<T>(*NonFiniteNumber(std::string_view(leaf)));
      return leaf.is_null() ? gap : T(leaf);
    });
    return tensor;
  }

  std::string TextOf(JsonValue leaf) const {
    if (leaf.is_null()) return "";
    if (leaf.is_string()) return IsBareNan(leaf) ? "NaN" : std::string(std::string_view(leaf));
    if (leaf.is_number() && wanted_ == DType::kFloat32)
      return fmt::format("{}", static_cast<float>(double(leaf)));
    if (leaf.type() == dom::element_type::DOUBLE && !IsFloat(wanted_)) {
      // A whole number has the same text with a point as without. Adding 0 drops the sign of -0.
      const double number = double(leaf) + 0.0;
      if (std::trunc(number) == number && std::abs(number) <= 0x1p64)
        return fmt::format("{:.0f}", number);
    }
    if (!leaf.is_object()) return TextOfScalar(leaf);
    Require(!HasNamedParts(leaf), "expected a value or a list, got an object");
    return DecodeBase64(std::string_view(leaf["b64"]));
  }

  DType wanted_;
  Shape row_shape_;
  int64_t rows_ = 0;
  int depth_ = 0;
  bool is_even_ = true;
  std::vector<int64_t> splits_;
  std::vector<JsonValue> leaves_;
  size_t floats_ = 0;
  size_t integers_ = 0;
  size_t non_finite_ = 0;
  size_t nulls_ = 0;
};

template <typename T>
bool CopyPlainValue(JsonValue value, T& out) {
  if constexpr (std::is_floating_point_v<T>) {
    double number = 0;
    if (value.get(number) != simdjson::SUCCESS) {
      const auto word = value.is_null() ? "NaN" : value.is_string() ? std::string_view(value) : "";
      if (!NonFiniteNumber(word)) return false;
      number = *NonFiniteNumber(word);
    }
    out = static_cast<T>(number);
    return true;
  } else {
    return value.get(out) == simdjson::SUCCESS && !IsBareNan(value);
  }
}

template <typename T>
bool CopyPlainValues(JsonValue row, Tensor& tensor) {
  const std::span<T> out = tensor.mutable_values<T>();
  if (!row.is_array()) return out.size() == 1 && CopyPlainValue(row, out[0]);
  if (dom::array(row).size() != out.size()) return false;
  auto next = out.begin();
  for (const JsonValue value : dom::array(row)) {
    if (!CopyPlainValue(value, *next++)) return false;
  }
  return true;
}

/// `VoteForNumbers`, with no vote for a bare NaN.
int VoteOf(JsonValue value) {
  if (value.type() == dom::element_type::DOUBLE) return 1;
  if (!value.is_array()) return IsBareNan(value) ? 0 : VoteForNumbers(value, {});
  int lowest = 1;
  for (const JsonValue item : dom::array(value)) lowest = std::min(lowest, VoteOf(item));
  return lowest;
}

/// As for a file of JSON rows. It only chooses among a signature's variants.
DType TypeByVotes(int64_t lead_of_numbers) {
  return lead_of_numbers >= 0 ? DType::kFloat64 : DType::kString;
}

/// Objects as a grid of values, with a column for each key that any of them has.
class JsonGrid {
 public:
  /// Nothing where a row lacks the key.
  using Cell = std::optional<JsonValue>;

  JsonGrid(dom::array rows, std::string_view row_word, const Query& query)
      : rows_(LengthOf(rows)), row_word_(row_word) {
    int64_t row = 0;
    for (const JsonValue item : rows) {
      Require(item.is_object(), "{} {} is not an object", row_word, row + 1);
      const dom::object members(item);
      CheckCellCount(query, rows_, members.size());
      if (row == 0) keys_.reserve(members.size());
      if (row == 0) cells_.reserve(members.size() * rows_);
      size_t place = 0;
      for (const auto [key, value] : members) {
        // Rows mostly have the first one's keys, in its order.
        if (row > 0 && (place >= keys_.size() || keys_[place] != key)) place = PlaceOf(key);
        if (place == keys_.size()) AddColumn(key, std::nullopt, query);
        cells_[place++ * rows_ + row] = value;
      }
      ++row;
    }
  }

  void AddToEachRow(dom::object members, const Query& query) {
    CheckCellCount(query, rows_, simdjson::minify(members).size());
    for (const auto [key, value] : members) {
      if (PlaceOf(key) < keys_.size()) Fail("{} is both in the context and not", Quote(key));
      AddColumn(key, value, query);
    }
  }

  Header MakeHeader() const {
    Header header{{keys_.begin(), keys_.end()}, std::vector<DType>(keys_.size())};
    for (size_t place = 0; place < keys_.size(); ++place) {
      int64_t lead = 0;
      for (const Cell& cell : CellsOf(place)) lead += cell ? VoteOf(*cell) : 0;
      header.types[place] = TypeByVotes(lead);
    }
    return header;
  }

  TypedColumn Column(size_t place, const InputColumn& input) {
    if (rows_ > 1) FillGapsFromOtherSpellings(place);
    const std::span<const Cell> cells = CellsOf(place);
    if (const auto gap = std::ranges::find_if(cells, std::logical_not()); gap != cells.end()) {
      Require(input.optional, "{} {} leaves it out; a missing value is written as null", row_word_,
              gap - cells.begin() + 1);
    }
    JsonColumn column(cells[0].value_or(JsonNull()), rows_, input.type.dtype);
    for (const Cell& cell : cells) column.AddRow(cell ? *cell : JsonNull());
    return column.Finish();
  }

  std::span<const Cell> CellsOf(size_t place) const {
    return std::span(cells_).subspan(place * rows_, rows_);
  }

 private:
  /// The number of columns, if none has that key.
  size_t PlaceOf(std::string_view key) {
    for (; indexed_ < keys_.size(); ++indexed_) places_.emplace(keys_[indexed_], indexed_);
    const auto found = places_.find(key);
    return found != places_.end() ? found->second : keys_.size();
  }

  void AddColumn(std::string_view key, const Cell& filler, const Query& query) {
    keys_.push_back(key);
    if (rows_ > 1) CheckCellCount(query, rows_, keys_.size());
    for (int64_t row = 0; row < rows_; ++row) cells_.push_back(filler);
  }

  /// Keys that are alike are one column, unless a row has a value for both.
  void FillGapsFromOtherSpellings(size_t place) {
    const auto is_null = [](const Cell& cell) { return !cell || cell->is_null(); };
    if (places_.empty() || std::ranges::none_of(CellsOf(place), is_null)) return;
    for (size_t i = by_loose_key_.size(); i < keys_.size(); ++i)
      by_loose_key_.emplace(NameKey(keys_[i], Likeness::kLoose), i);
    const auto [first, last] = by_loose_key_.equal_range(NameKey(keys_[place], Likeness::kLoose));
    const auto has_a_gap = [&](const Cell& a, const Cell& b) { return is_null(a) || is_null(b); };
    for (auto twin = first; twin != last; ++twin) {
      if (!std::ranges::equal(CellsOf(place), CellsOf(twin->second), has_a_gap)) continue;
      for (int64_t row = 0; row < rows_; ++row) {
        Cell& cell = cells_[place * rows_ + row];
        const Cell& other = CellsOf(twin->second)[row];
        if (is_null(cell) && other) cell = other;
      }
    }
  }

  int64_t rows_;
  std::string_view row_word_;
  std::vector<std::string_view> keys_;
  /// A column after another.
  std::vector<Cell> cells_;
  std::unordered_map<std::string_view, size_t> places_;
  size_t indexed_ = 0;
  std::multimap<std::string, size_t> by_loose_key_;
};

}  // namespace

TypedColumn ColumnOfJson(JsonValue value, DType wanted) {
  if (!value.is_array()) {
    JsonColumn row(value, 1, wanted);
    row.AddRow(value);
    TypedColumn scalar = row.Finish();
    scalar.value = scalar.value.tensor.Reshaped({});
    return scalar;
  }
  const dom::array rows(value);
  JsonColumn column(rows.begin() != rows.end() ? *rows.begin() : JsonNull(), LengthOf(rows),
                    wanted);
  for (const JsonValue row : rows) column.AddRow(row);
  return column.Finish();
}

bool CopyPlainJson(JsonValue row, Tensor& out) {
  switch (out.dtype()) {
    case DType::kFloat32:
      return CopyPlainValues<float>(row, out);
    case DType::kFloat64:
      return CopyPlainValues<double>(row, out);
    case DType::kInt64:
      return CopyPlainValues<int64_t>(row, out);
    case DType::kString:
      return CopyPlainValues<std::string_view>(row, out);
    default:
      return false;
  }
}

bool HasNamedParts(JsonValue value) {
  return value.is_object() && !(dom::object(value).size() == 1 && value["b64"].is_string());
}

RequestTable TableOfTensors(JsonValue tensors, bool has_rows) {
  RequestTable table{{.is_lone_value = !HasNamedParts(tensors)}};
  if (has_rows) table.rows = LengthOf(dom::array(tensors));
  const auto add = [&](std::string_view name, JsonValue value) {
    table.header.names.emplace_back(name);
    table.header.types.push_back(TypeByVotes(VoteOf(value)));
    table.is_batch = table.is_batch || (value.is_array() && dom::array(value).size() > 1);
  };
  if (table.header.is_lone_value) {
    add("", tensors);
    table.column = [tensors](size_t /*place*/, const InputColumn& input) {
      return ColumnOfJson(tensors, input.type.dtype);
    };
    if (table.rows == 1) {
      table.copy_plain_row = [row = *dom::array(tensors).begin()](size_t /*place*/, Tensor& out) {
        return CopyPlainJson(row, out);
      };
    }
    return table;
  }
  const auto values = std::make_shared<std::vector<JsonValue>>();
  for (const auto [name, value] : dom::object(tensors)) {
    add(name, value);
    values->push_back(value);
  }
  table.column = [values](size_t place, const InputColumn& input) {
    return ColumnOfJson((*values)[place], input.type.dtype);
  };
  return table;
}

RequestTable TableOfObjects(dom::array rows, std::string_view row_word, const Query& query,
                            std::optional<dom::object> context) {
  const auto grid = std::make_shared<JsonGrid>(rows, row_word, query);
  if (context) grid->AddToEachRow(*context, query);
  RequestTable table{grid->MakeHeader(), LengthOf(rows), LengthOf(rows) > 1};
  table.column = [grid](size_t place, const InputColumn& input) {
    return grid->Column(place, input);
  };
  if (table.rows == 1) {
    table.copy_plain_row = [grid](size_t place, Tensor& out) {
      return CopyPlainJson(*grid->CellsOf(place)[0], out);
    };
  }
  return table;
}

}  // namespace coppice::serve
