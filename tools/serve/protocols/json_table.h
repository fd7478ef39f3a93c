#pragma once

#include <optional>
#include <string_view>

#include "tools/serve/protocols/json_body.h"
#include "tools/serve/protocols/protocols.h"

namespace coppice::serve {

/// A value, or lists of them, in the narrowest type that holds them all. The table layer gives it
/// the input's type. Lists that differ in length make it ragged.
TypedColumn ColumnOfJson(JsonValue value);

/// Fills `out` from a value or a flat list, unless that takes converting or they are not as many.
/// Strings are borrowed.
bool CopyPlainJson(JsonValue row, Tensor& out);

/// Whether a value has names for its parts, which {"b64": ...} has not.
bool HasNamedParts(JsonValue value);

/// One value for a graph's only input, or an object with a value for each. With `has_rows` it is a
/// list.
RequestTable TableOfTensors(JsonValue tensors, bool has_rows);

/// A list of objects, which may leave out keys. Each also has the members of `context`.
RequestTable TableOfObjects(simdjson::dom::array rows, std::string_view row_word,
                            const Inference& inference,
                            std::optional<simdjson::dom::object> context = {});

}  // namespace coppice::serve
