#include "tools/text/json_writer.h"

#include <cmath>

#include "runtime/fail.h"
#include "runtime/values/elements.h"
#include "tools/text/encodings.h"

namespace coppice {
namespace {

void AppendJsonTensor(std::string& out, const Tensor& tensor) {
  out +=
      fmt::format(R"({{"dtype": "{}", "shape": {}, "values": [)", tensor.dtype(), tensor.shape());
  for (int64_t i = 0; i < tensor.size(); ++i) {
    if (i > 0) out += ", ";
    AppendJsonElement(out, tensor, i);
  }
  out += "]}";
}

}  // namespace

void AppendJsonString(std::string& out, std::string_view text) {
  if (!IsUtf8(text)) {
    out += R"({"b64": ")" + EncodeBase64(text) + R"("})";
    return;
  }
  out += '"';
  for (const char byte : text) {
    if (byte == '\n') {
      out += "\\n";
    } else if (static_cast<unsigned char>(byte) < ' ') {
      out += fmt::format("\\u{:04x}", static_cast<int>(byte));
    } else {
      if (byte == '"' || byte == '\\') out += '\\';
      out += byte;
    }
  }
  out += '"';
}

std::string JsonString(std::string_view text) {
  std::string out;
  AppendJsonString(out, text);
  return out;
}

void AppendJsonElement(std::string& out, const Tensor& tensor, int64_t position) {
  if (tensor.dtype() == DType::kString) {
    AppendJsonString(out, tensor.values<std::string_view>()[position]);
  } else if (tensor.dtype() == DType::kBool) {
    out += tensor.values<bool>()[position] ? "true" : "false";
  } else if (IsFloat(tensor.dtype()) && !std::isfinite(NumberAt(tensor, position))) {
    AppendNumber(out += '"', tensor, position);
    out += '"';
  } else {
    AppendNumber(out, tensor, position);
    // A reader would take "-0" for an integer, and lose the sign.
    if (out.ends_with("-0")) out += ".0";
  }
}

std::string JsonShape(const Shape& shape) { return shape.has_rank() ? ToString(shape) : "null"; }

void AppendJsonValue(std::string& out, const Value& value) {
  if (value.layout == Layout::kDense) return AppendJsonTensor(out, value.tensor);
  if (value.layout == Layout::kSparse) {
    AppendJsonTensor(out += R"({"indices": )", value.structure[0]);
    AppendJsonTensor(out += R"(, "values": )", value.tensor);
    AppendJsonTensor(out += R"(, "dense_shape": )", value.structure[1]);
    out += '}';
    return;
  }
  AppendJsonTensor(out += R"({"values": )", value.tensor);
  for (size_t level = 0; level < value.structure.size(); ++level) {
    AppendJsonTensor(out += level == 0 ? R"(, "row_splits": [)" : ", ", value.structure[level]);
  }
  out += "]}";
}

}  // namespace coppice
