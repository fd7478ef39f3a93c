#pragma once

#include <optional>
#include <string>

#include "coppice/value.h"

namespace coppice::serve {

/// Writes values as TensorFlow Serving does: NaN and Infinity are bare, and a float has a point.
class AnswerWriter {
 public:
  /// With `as_bytes`, even strings that are text go as {"b64": ...}.
  explicit AnswerWriter(const Value& value, bool as_bytes = false);

  /// Nothing for a scalar.
  std::optional<int64_t> rows() const;

  void AppendElement(std::string& out, int64_t position) const;
  void AppendRow(std::string& out, int64_t row) const { AppendItem(out, 1, row); }
  void AppendAll(std::string& out) const { AppendItem(out, 0, 0); }

 private:
  void AppendItem(std::string& out, int axis, int64_t index) const;

  /// Dense or ragged.
  Value value_;
  bool as_bytes_;
};

/// Appends a JSON list of `count` items, which `append` writes given their positions.
template <typename Append>
void AppendJsonList(std::string& out, int64_t count, const Append& append) {
  out += '[';
  for (int64_t i = 0; i < count; ++i) {
    if (i > 0) out += ", ";
    append(i);
  }
  out += ']';
}

}  // namespace coppice::serve
