#include "predict.h"

#include <coppice/error.h>
#include <nlohmann/json.hpp>
#include <openssl/evp.h>

#include <cmath>
#include <limits>
#include <utility>

namespace service {
namespace {

using coppice::DType;
using coppice::Shape;
using coppice::Tensor;
using Json = nlohmann::json;

[[noreturn]] void Refuse(const std::string& message) {
  throw coppice::Error(coppice::ErrorCode::kInvalid, message);
}

template <typename... Types, typename Visit>
void WithTypeAmong(DType dtype, const Visit& visit) {
  const bool found =
      ((dtype == coppice::kDTypeOf<Types> && (visit.template operator()<Types>(), true)) || ...);
  if (!found) Refuse("this service cannot pass the type " + std::string(ToString(dtype)));
}

template <typename Visit>
void WithType(DType dtype, const Visit& visit) {
  WithTypeAmong<float, double, int32_t, int64_t, uint8_t, bool, std::string_view>(dtype, visit);
}

bool IsBytes(const Json& json) {
  return json.is_object() && json.size() == 1 && json.contains("b64");
}

std::string ReadString(const Json& json) {
  if (!IsBytes(json)) return json.get<std::string>();
  const auto text = json["b64"].get<std::string>();
  std::vector<unsigned char> bytes(text.size() + 1);
  const int size =
      EVP_DecodeBlock(bytes.data(), reinterpret_cast<const unsigned char*>(text.data()),
                      static_cast<int>(text.size()));
  const auto padding = static_cast<int>(text.size() - (text.find_last_not_of('=') + 1));
  if (size < padding) Refuse("b64 holds something other than base64");
  return {bytes.begin(), bytes.begin() + size - padding};
}

Json WriteBytes(std::string_view bytes) {
  std::string text(4 * (bytes.size() / 3 + 2), '\0');
  text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                              reinterpret_cast<const unsigned char*>(bytes.data()),
                              static_cast<int>(bytes.size())));
  return {{"b64", text}};
}

template <typename T>
T ReadNumber(const Json& json) {
  if constexpr (std::is_floating_point_v<T>) {
    if (json.is_null() || json == "NaN") return std::numeric_limits<T>::quiet_NaN();
    if (!json.is_number()) Refuse(std::string("expected a number, got a ") + json.type_name());
  } else if constexpr (!std::is_same_v<T, bool>) {
    const bool fits = json.is_number_unsigned()
                          ? std::in_range<T>(json.get<uint64_t>())
                          : json.is_number_integer() && std::in_range<T>(json.get<int64_t>());
    if (!fits)
      Refuse("expected a whole number that fits " + std::string(ToString(coppice::kDTypeOf<T>)));
  }
  return json.get<T>();
}

void Flatten(const Json& json, const Shape& shape, int axis, std::vector<const Json*>& elements) {
  if (json.is_array() != (axis < shape.rank()) ||
      (json.is_array() && std::cmp_not_equal(json.size(), shape[axis]))) {
    Refuse("its lists do not all have the same length");
  }
  if (!json.is_array()) return elements.push_back(&json);
  for (const Json& item : json) Flatten(item, shape, axis + 1, elements);
}

Tensor ReadTensor(const Json& json, const coppice::ValueType& type) {
  Shape shape;
  for (const Json* level = &json; level != nullptr && level->is_array();
       level = level->empty() ? nullptr : &level->front()) {
    shape.push_back(static_cast<int64_t>(level->size()));
  }
  std::vector<const Json*> elements;
  Flatten(json, shape, 0, elements);
  Tensor tensor;
  WithType(type.dtype, [&]<typename T>() {
    std::vector<std::conditional_t<std::is_same_v<T, std::string_view>, std::string, T>> values;
    for (const Json* element : elements) {
      if constexpr (std::is_same_v<T, std::string_view>) {
        values.push_back(ReadString(*element));
      } else {
        values.push_back(ReadNumber<T>(*element));
      }
    }
    tensor = Tensor::Of(values, shape);
  });
  return tensor;
}

/// TensorFlow Serving sends an output as base64 if its name ends in "_bytes".
Json WriteTensor(const std::string& name, const Tensor& tensor, int axis = 0, int64_t index = 0) {
  Json json = Json::array();
  if (axis < tensor.rank()) {
    for (int64_t i = 0; i < tensor.dim(axis); ++i)
      json.push_back(WriteTensor(name, tensor, axis + 1, index * tensor.dim(axis) + i));
    return json;
  }
  WithType(tensor.dtype(), [&]<typename T>() {
    const T value = tensor.values<T>()[index];
    if constexpr (std::is_same_v<T, std::string_view>) {
      json = name.ends_with("_bytes") ? WriteBytes(value) : Json(value);
    } else {
      json = value;
    }
  });
  return json;
}

/// Turns a list of rows, each an object, into an object of columns.
Json Transpose(const Json& rows) {
  Json columns = Json::object();
  for (const Json& row : rows) {
    if (!row.is_object() || row.size() != rows[0].size())
      Refuse("the instances do not all have the same keys");
    for (const auto& member : row.items()) columns[member.key()].push_back(member.value());
  }
  return columns;
}

coppice::NamedValues ReadInputs(const coppice::Graph& graph, const coppice::Signature& signature,
                                const Json& given) {
  const bool is_named = given.is_object() && !IsBytes(given);
  if (!is_named && signature.inputs.size() != 1)
    Refuse("the signature has several inputs, so each needs its name");
  // A forest has variants of its signature, such as one with an input for each column.
  const auto type_of = [&](const std::string& name) {
    for (const coppice::Signature& form : graph.signatures) {
      for (const coppice::SignatureInput& input : form.inputs) {
        if (input.name == name && (&form == &signature || form.variant_of == signature.name))
          return input.type;
      }
    }
    Refuse("the signature has no such input");
  };
  coppice::NamedValues inputs;
  const auto read = [&](const std::string& name, const Json& json) {
    try {
      inputs[name] = ReadTensor(json, type_of(name));
    } catch (const std::exception& error) {
      Refuse("input '" + name + "': " + error.what());
    }
  };
  if (!is_named) read(signature.inputs[0].name, given);
  for (auto member = given.begin(); is_named && member != given.end(); ++member)
    read(member.key(), member.value());
  return inputs;
}

Json WriteOutputs(const coppice::NamedValues& outputs, bool by_rows) {
  Json columns = Json::object();
  for (const auto& [name, value] : outputs) {
    if (value.layout != coppice::Layout::kDense) Refuse("the output '" + name + "' is not dense");
    columns[name] = WriteTensor(name, value.tensor);
  }
  if (columns.size() == 1) return columns.front();
  if (!by_rows) return columns;
  Json rows = Json::array();
  for (const auto& column : columns.items()) {
    if (!column.value().is_array() || column.value().size() != columns.front().size())
      Refuse("the outputs have no common rows: use the column format");
    for (size_t row = 0; row < column.value().size(); ++row)
      rows[row][column.key()] = std::move(column.value()[row]);
  }
  return rows;
}

std::string Dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

std::string Predict(const coppice::Session& session, const std::string& body,
                    const coppice::RunOptions& options) try {
  constexpr int kMostDepth = 16;
  const Json request =
      Json::parse(body, [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
        if (depth > kMostDepth) Refuse("the request nests too deep");
        return true;
      });
  const bool by_rows = request.contains("instances");
  if (by_rows == request.contains("inputs"))
    Refuse(R"(a request has either "instances" or "inputs")");
  const Json& given = request[by_rows ? "instances" : "inputs"];
  if (by_rows && (!given.is_array() || given.empty()))
    Refuse(R"("instances" must be a list of rows)");

  const coppice::Signature& signature =
      session.graph().FindSignature(request.value("signature_name", ""));
  const bool has_named_rows = by_rows && given[0].is_object() && !IsBytes(given[0]);
  const coppice::NamedValues inputs =
      ReadInputs(session.graph(), signature, has_named_rows ? Transpose(given) : given);
  const auto wanted = request.value("output_filter", std::vector<std::string>());
  return Dump({{by_rows ? "predictions" : "outputs",
                WriteOutputs(session.Run(signature.name, inputs, wanted, options), by_rows)}});
} catch (const Json::exception& error) {
  Refuse(error.what());
}

std::string ErrorBody(const std::string& message) { return Dump({{"error", message}}); }

}  // namespace service
