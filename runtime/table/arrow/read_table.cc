#include "runtime/table/arrow/read_table.h"

#include <memory>
#include <utility>

#include "runtime/fail.h"
#include "runtime/table/arrow/read_column.h"
#include "runtime/table/arrow/releasing.h"

namespace coppice {
namespace {

void CheckStatus(ArrowArrayStream& stream, int status) {
  if (status == 0) return;
  const char* cause = stream.get_last_error(&stream);
  Fail("the table could not be read: {}", cause != nullptr ? cause : "no reason was given");
}

}  // namespace

Header HeaderOf(const ArrowSchema& schema) {
  Require(schema.release != nullptr, "the Arrow schema has been released");
  Require(std::string_view(schema.format) == "+s", "expected a table, got a single column");
  Header header{.is_ordered = true};
  for (const ArrowSchema* field : std::span(schema.children, schema.n_children)) {
    const std::string_view name = field->name != nullptr ? field->name : "";
    if (name.starts_with("__index_level_")) header.row_labels.push_back(header.names.size());
    header.names.emplace_back(name);
    header.types.push_back(ElementTypeOf(*field));
  }
  return header;
}

TypedTable ReadArrowStream(ArrowArrayStream* given) {
  Require(given != nullptr && given->release != nullptr,
          "the Arrow stream is null, or has been released");
  const auto stream = MakeReleasing<ArrowArrayStream>();
  *stream = *given;
  given->release = nullptr;
  const auto schema = MakeReleasing<ArrowSchema>();
  CheckStatus(*stream, stream->get_schema(stream.get(), schema.get()));
  const auto next = [stream, schema, has_ended = false]() mutable -> std::optional<ColumnBatch> {
    const auto array = MakeReleasing<ArrowArray>();
    if (!has_ended) CheckStatus(*stream, stream->get_next(stream.get(), array.get()));
    has_ended = array->release == nullptr;
    if (has_ended) return std::nullopt;
    return ColumnBatch{array->length, [schema, array](size_t place) {
                         return ReadArrowColumn(*schema, *array, place, array);
                       }};
  };
  return {HeaderOf(*schema), true, next};
}

TypedTable ReadArrowBatch(const ArrowSchema& schema, const ArrowArray& batch) {
  Require(batch.release != nullptr, "the Arrow array has been released");
  return TableOf(HeaderOf(schema), {batch.length, [&](size_t place) {
                                      return ReadArrowColumn(schema, batch, place, nullptr);
                                    }});
}

}  // namespace coppice
