#include "tools/rows/json/column_builder.h"

#include <algorithm>

#include "runtime/fail.h"
#include "runtime/table/batches.h"
#include "tools/text/encodings.h"

namespace coppice {

namespace dom = simdjson::dom;

int VoteForNumbers(dom::element value, const CellFormat& format) {
  if (value.is_array()) {
    int lowest = 1;
    for (const dom::element item : dom::array(value))
      lowest = std::min(lowest, VoteForNumbers(item, format));
    return lowest;
  }
  if (!value.is_string()) return value.is_null() ? 0 : value.is_number() ? 1 : -1;
  const std::string_view text(value);
  return text == "NaN" || format.IsMissing(text, DType::kFloat32) ? 0
         : LooksLikeNumber(text)                                  ? 1
                                                                  : -1;
}

std::string TextOfScalar(dom::element value) {
  return value.is_int64() || value.is_uint64() || value.is_bool()
             ? simdjson::minify(value)
             : fmt::format("{}", double(value));
}

ColumnBuilder::ColumnBuilder(const InputColumn& column, const CellFormat& format)
    : dtype_(column.type.dtype),
      is_dense_(column.type.layout == Layout::kDense),
      takes_numbers_as_they_are_(format.missing.empty()),
      column_(column),
      format_(format) {
  if (is_dense_ && column.type.shape.has_rank()) width_ = WidthOf(column.type);
}

void ColumnBuilder::Add(const dom::element* value, bool is_whole_row) {
  if (value != nullptr && !value->is_null()) return AddElement(*value);
  if (is_whole_row && width_ > 1) Fail("{}", ExplainBadWidth(width_, 1, true));
  if (is_dense_) AddText("");
}

void ColumnBuilder::EndRow() {
  if (is_dense_) {
    if (width_ < 0) width_ = size();
    if (bytes_.size() != (rows_ + 1) * width_ * SizeOf(dtype_))
      Fail("{}", ExplainBadWidth(width_, size() - rows_ * width_, false));
  } else {
    if (column_.needs_value && size() == splits_.back()) AddText("");
    splits_.push_back(size());
  }
  ++rows_;
}

void ColumnBuilder::Truncate(int64_t rows) {
  rows_ = rows;
  if (!is_dense_) splits_.resize(rows + 1);
  bytes_.resize((is_dense_ ? rows * width_ : splits_.back()) * SizeOf(dtype_));
}

Value ColumnBuilder::Finish() const {
  return AssembleColumn(column_.type, Tensor::Borrow(dtype_, {size()}, bytes_.data()).Copy(), rows_,
                        splits_);
}

template <typename T>
void ColumnBuilder::Push(T number) {
  const std::span bytes = std::as_bytes(std::span(&number, 1));
  bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
}

void ColumnBuilder::AddElement(dom::element value) {
  const bool is_plain_number = value.is_number() && takes_numbers_as_they_are_;
  if (is_plain_number && dtype_ == DType::kFloat32) {
    Push(static_cast<float>(double(value)));
  } else if (is_plain_number && dtype_ == DType::kFloat64) {
    Push(double(value));
  } else if (value.is_array()) {
    for (const dom::element item : dom::array(value)) AddElement(item);
  } else if (value.is_null() || value.is_string()) {
    const std::string_view text = value.is_null() ? "" : std::string_view(value);
    // Unlike CSV, JSON can tell an empty string from none.
    const bool is_gap = value.is_null() || (format_.IsMissing(text, dtype_) &&
                                            !(text.empty() && dtype_ == DType::kString));
    if (is_dense_ || !is_gap) AddText(text);
  } else if (value.is_object()) {
    std::string_view encoded;
    Require(dom::object(value).size() == 1 && value["b64"].get(encoded) == simdjson::SUCCESS,
            "expected a value or a list, got an object");
    AddText(DecodeBase64(encoded));
  } else {
    AddText(TextOfScalar(value));
  }
}

void ColumnBuilder::AddText(std::string_view text) {
  if (dtype_ == DType::kString) text = texts_.emplace_front(text);
  bytes_.resize(bytes_.size() + SizeOf(dtype_));
  Tensor last = Tensor::Borrow(dtype_, {}, &bytes_[bytes_.size() - SizeOf(dtype_)]);
  if (!ParseCell(text, format_, last, 0)) Fail("{}", ExplainBadCell(text, format_, dtype_));
}

}  // namespace coppice
