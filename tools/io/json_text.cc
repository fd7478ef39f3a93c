#include "tools/io/json_text.h"

#include <fmt/compile.h>
#include <google/protobuf/stubs/strutil.h>
#include <simdjson.h>

#include <array>
#include <charconv>
#include <cmath>

#include "ops/common/dispatch.h"

namespace coppice {
namespace {

template <typename T>
size_t WriteDigits(std::array<char, 32>& digits, T number) {
  if constexpr (std::is_floating_point_v<T>) {
    // In this range fmt gives the same text, and sooner.
    if (1e-3 <= std::abs(number) && std::abs(number) < 1e5)
      return fmt::format_to(digits.data(), FMT_COMPILE("{}"), number) - digits.data();
  }
  return std::to_chars(digits.begin(), digits.end(), number).ptr - digits.data();
}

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

bool IsUtf8(std::string_view text) { return simdjson::validate_utf8(text); }

void AppendJsonString(std::string& out, std::string_view text) {
  if (!IsUtf8(text)) {
    std::string encoded;
    google::protobuf::Base64Escape({text.data(), text.size()}, &encoded);
    out += R"({"b64": ")" + encoded + R"("})";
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

void AppendNumber(std::string& out, const Tensor& tensor, int64_t position) {
  Dispatch(Numbers::And<Float16>(), tensor.dtype(), [&]<typename T>() {
    const std::conditional_t<std::is_same_v<T, Float16>, float, T> number =
        tensor.values<T>()[position];
    if (!std::isfinite(number)) {
      out += std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity";
      return;
    }
    std::array<char, 32> digits;
    out.append(digits.data(), WriteDigits(digits, number));
  });
}

double NumberAt(const Tensor& tensor, int64_t position) {
  return Dispatch(Numbers::And<Float16, bool>(), tensor.dtype(),
                  [&]<typename T>() { return static_cast<double>(tensor.values<T>()[position]); });
}

std::string TextAt(const Tensor& tensor, int64_t position) {
  if (tensor.dtype() == DType::kString)
    return std::string(tensor.values<std::string_view>()[position]);
  std::string text;
  (tensor.dtype() == DType::kBool ? AppendJsonElement : AppendNumber)(text, tensor, position);
  return text;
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

std::string QuoteNonFinite(std::string_view text) {
  std::string quoted;
  quoted.reserve(text.size());
  for (bool in_string = false; !text.empty();) {
    size_t size = in_string && text[0] == '\\' ? 2 : 1;
    if (text[0] == '"') in_string = !in_string;
    for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
      if (!in_string && text[0] == word[0] && text.starts_with(word)) size = word.size();
    }
    const std::string_view quote = size > 2 ? "\"" : "";
    quoted.append(quote).append(text.substr(0, size)).append(quote);
    text.remove_prefix(std::min(size, text.size()));
  }
  return quoted;
}

std::string DecodeBase64(std::string_view text) {
  std::string bytes;
  if (!google::protobuf::Base64Unescape({text.data(), text.size()}, &bytes))
    Fail("{} is not base64", Quote(text));
  return bytes;
}

}  // namespace coppice
