#pragma once

#include <optional>
#include <string_view>

#include "tools/serve/models/model.h"
#include "tools/serve/protocols/json_body.h"

namespace coppice::serve {

/// A value, or lists of them, in a type from which the table layer makes each the `wanted` value
/// that it would be alone. Lists that differ in length make it ragged.
TypedColumn ColumnOfJson(JsonValue value, DType wanted);

/// Fills `out` from a value or a flat list, unless that takes converting or they are not as many.
/// Strings are borrowed.
bool CopyPlainJson(JsonValue row, Tensor& out);

/// Whether a value has names for its parts, which {"b64": ...} has not.
bool HasNamedParts(JsonValue value);

/// One value for a graph's only input, or an object with a value for each. With `has_rows` it is a
/// list.
RequestTable TableOfTensors(JsonValue tensors, bool has_rows);

/// A list of objects, each with the members of `context` too. One may leave out only the keys
/// of optional inputs, and those that no input reads.
RequestTable TableOfObjects(simdjson::dom::array rows, std::string_view row_word,
                            const Query& query, std::optional<simdjson::dom::object> context = {});

}  // namespace coppice::serve
