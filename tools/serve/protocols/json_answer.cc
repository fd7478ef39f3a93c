#include "tools/serve/protocols/json_answer.h"

#include "runtime/table/batches.h"
#include "runtime/values/elements.h"
#include "tools/text/encodings.h"
#include "tools/text/json_writer.h"

namespace coppice::serve {

AnswerWriter::AnswerWriter(const Value& value, bool as_bytes)
    : value_(value.layout == Layout::kSparse ? AsRagged(value) : value),
      as_bytes_(as_bytes && value.tensor.dtype() == DType::kString) {}

std::optional<int64_t> AnswerWriter::rows() const {
  if (!value_.structure.empty()) return value_.structure[0].size() - 1;
  return value_.tensor.rank() > 0 ? std::optional(value_.tensor.dim(0)) : std::nullopt;
}

void AnswerWriter::AppendElement(std::string& out, int64_t position) const {
  const Tensor& tensor = value_.tensor;
  if (as_bytes_) {
    out += R"({"b64": ")" + EncodeBase64(tensor.values<std::string_view>()[position]) + R"("})";
  } else if (IsFloat(tensor.dtype())) {
    const size_t start = out.size();
    AppendNumber(out, tensor, position);
    if (out.find_first_not_of("-0123456789", start) == std::string::npos) out += ".0";
  } else {
    AppendJsonElement(out, tensor, position);
  }
}

// The axes of a ragged value are its rows, each level of its lists, and the rest of its tensor's.
void AnswerWriter::AppendItem(std::string& out, int axis, int64_t index) const {
  const int levels = static_cast<int>(value_.structure.size());
  if (axis == levels + value_.tensor.rank()) return AppendElement(out, index);
  int64_t first = 0;
  int64_t count = 0;
  if (axis == 0) {
    count = *rows();
  } else if (axis <= levels) {
    const auto splits = value_.structure[axis - 1].values<int64_t>();
    first = splits[index];
    count = splits[index + 1] - first;
  } else {
    count = value_.tensor.dim(axis - levels);
    first = index * count;
  }
  AppendJsonList(out, count, [&](int64_t i) { AppendItem(out, axis + 1, first + i); });
}

}  // namespace coppice::serve
