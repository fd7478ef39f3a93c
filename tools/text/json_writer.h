#pragma once

#include <string>
#include <string_view>

#include "coppice/value.h"

namespace coppice {

// JSON is written straight into a string, as tensors can be large.

/// A JSON string, or {"b64": ...} for bytes that are not UTF-8.
void AppendJsonString(std::string& out, std::string_view text);
std::string JsonString(std::string_view text);

/// One element, with the numbers that JSON lacks in quotes.
void AppendJsonElement(std::string& out, const Tensor& tensor, int64_t position);

/// A list of sizes, or null for an unknown rank.
std::string JsonShape(const Shape& shape);

/// {"dtype": ..., "shape": ..., "values": ...}, or the parts of a sparse or ragged value.
void AppendJsonValue(std::string& out, const Value& value);

}  // namespace coppice
