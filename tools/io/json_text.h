#pragma once

#include <string>
#include <string_view>

#include "coppice/value.h"

namespace coppice {

// JSON is written straight into a string, as tensors can be large.

bool IsUtf8(std::string_view text);

/// A JSON string, or {"b64": ...} for bytes that are not UTF-8.
void AppendJsonString(std::string& out, std::string_view text);
std::string JsonString(std::string_view text);

/// The shortest text that reads back as the same number, or "NaN", "Infinity" or "-Infinity".
void AppendNumber(std::string& out, const Tensor& tensor, int64_t position);

/// A numeric element as a double, and any element as plain text.
double NumberAt(const Tensor& tensor, int64_t position);
std::string TextAt(const Tensor& tensor, int64_t position);

/// One element, with the numbers that JSON lacks in quotes.
void AppendJsonElement(std::string& out, const Tensor& tensor, int64_t position);

/// A list of sizes, or null for an unknown rank.
std::string JsonShape(const Shape& shape);

/// {"dtype": ..., "shape": ..., "values": ...}, or the parts of a sparse or ragged value.
void AppendJsonValue(std::string& out, const Value& value);

/// The texts that `format` gives for a list's items, with `separator` between them.
template <typename List, typename Format>
std::string Join(const List& list, std::string_view separator, const Format& format) {
  std::string text;
  std::string_view before;
  for (const auto& item : list) {
    text += before;
    text += format(item);
    before = separator;
  }
  return text;
}

/// Python and XGBoost write NaN and Infinity bare, which JSON does not allow. This puts them in
/// quotes, where they are read as numbers.
std::string QuoteNonFinite(std::string_view text);

std::string DecodeBase64(std::string_view text);

}  // namespace coppice
