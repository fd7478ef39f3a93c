// The Open Inference Protocol (KServe's second version), with Triton's binary tensor extension.

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

#include "runtime/values/text.h"
#include "tools/serve/protocols/json_answer.h"
#include "tools/serve/protocols/json_table.h"
#include "tools/serve/protocols/protocols.h"
#include "tools/text/json_writer.h"

namespace coppice::serve {
namespace {

static_assert(std::endian::native == std::endian::little, "as the binary tensors are");

constexpr const char* kJsonLengthHeader = "Inference-Header-Content-Length";

/// In the order of `DType`, from bool to string.
constexpr auto kDatatypes =
    std::to_array<std::string_view>({"BOOL", "INT8", "INT16", "INT32", "INT64", "UINT8", "UINT16",
                                     "UINT32", "UINT64", "FP16", "FP32", "FP64", "BYTES"});

DType ParseDatatype(std::string_view name) {
  const auto* found = std::ranges::find(kDatatypes, name);
  if (found == kDatatypes.end())
    Fail("the datatype {} is none of {}", Quote(name), QuoteNames(kDatatypes));
  return static_cast<DType>(found - kDatatypes.begin() + 1);
}

/// Opens the object of a tensor, with the members that its metadata and its data share. The
/// protocol has no unknown rank.
void OpenTensor(std::string& out, const std::string& name, DType dtype, const Shape& shape) {
  AppendJsonString(out += R"({"name": )", name);
  out.append(R"(, "datatype": ")").append(kDatatypes.at(static_cast<size_t>(dtype) - 1));
  const Shape sizes = shape.has_rank() ? shape : Shape{Shape::kUnknown};
  AppendJsonList(out += R"(", "shape": )", sizes.rank(),
                 [&](int64_t axis) { out += std::to_string(sizes[static_cast<int>(axis)]); });
}

std::string DescribeTensor(const std::string& name, const ValueType& type) {
  std::string out;
  OpenTensor(out, name, type.dtype, type.shape);
  return out + '}';
}

template <typename T>
std::optional<T> ParameterOf(simdjson::dom::object object, std::string_view key) {
  const auto parameters = OptionalMember<simdjson::dom::object>(object, "parameters");
  return parameters ? OptionalMember<T>(*parameters, key) : std::nullopt;
}

std::string_view TakeBytes(std::string_view& bytes, uint64_t size, std::string_view what) {
  Require(size <= bytes.size(), "{} is {}, but only {} bytes are left", what, size, bytes.size());
  const std::string_view taken = bytes.substr(0, size);
  bytes.remove_prefix(size);
  return taken;
}

/// Each string follows its length, of four bytes.
Tensor ReadBinaryStrings(const Shape& shape, std::string_view bytes) {
  std::vector<std::string_view> strings;
  while (!bytes.empty() && std::ssize(strings) <= shape.elements()) {
    uint32_t size = 0;
    TakeBytes(bytes, sizeof(size), "the size of a string's length")
        .copy(reinterpret_cast<char*>(&size), sizeof(size));
    strings.push_back(TakeBytes(bytes, size, "a string's length"));
  }
  Require(std::ssize(strings) == shape.elements(), "the shape {} needs {} strings, got {}", shape,
          shape.elements(), std::ssize(strings) < shape.elements() ? "fewer" : "more");
  return Tensor::Of(strings, shape);
}

Tensor ReadBinaryTensor(DType dtype, const Shape& shape, std::string_view bytes) {
  if (dtype == DType::kString) return ReadBinaryStrings(shape, bytes);
  Require(bytes.size() == shape.elements() * SizeOf(dtype), "{} {} needs {} bytes, got {}", dtype,
          shape, shape.elements() * SizeOf(dtype), bytes.size());
  Require(dtype != DType::kBool ||
              bytes.find_first_not_of(std::string_view("\0\1", 2)) == std::string_view::npos,
          "a BOOL is the byte 0 or 1");
  Tensor tensor(dtype, shape);
  bytes.copy(reinterpret_cast<char*>(tensor.mutable_data()), bytes.size());
  return tensor;
}

TypedColumn ReadJsonTensor(DType dtype, const Shape& shape, JsonValue data) {
  if (Tensor plain(dtype, shape); CopyPlainJson(data, plain))
    return {dtype == DType::kString ? plain.Copy() : plain};
  TypedColumn column = ColumnOfJson(data, dtype);
  const Tensor& given = column.value.tensor;
  Require(column.value.layout == Layout::kDense, "its lists do not all have the same length");
  Require(given.rank() <= 1 ? given.size() == shape.elements() : given.shape() == shape,
          "its shape is {}, but that of its data is {}", shape, given.shape());
  column.value = given.Reshaped(shape);
  try {
    return Retype(std::move(column), {"", {dtype}});
  } catch (const BadValue& bad) {
    Fail("row {}: {}", bad.row + 1, bad.cause);
  }
}

/// Takes its bytes, if it has any, from the front of `binary`.
TypedColumn ReadRequestInput(simdjson::dom::object input, std::string_view& binary,
                             size_t body_bytes) {
  const DType dtype = ParseDatatype(RequiredMember<std::string_view>(input, "datatype"));
  Shape shape;
  // A size of 0 would excuse any other from bringing data.
  size_t cells = 1;
  for (const JsonValue item : RequiredMember<simdjson::dom::array>(input, "shape")) {
    const auto size = std::min<uint64_t>(JsonAs<uint64_t>(item, "each size"), UINT32_MAX);
    shape.push_back(static_cast<int64_t>(size));
    cells *= std::max<uint64_t>(size, 1);
    Require(cells <= std::max<size_t>(body_bytes, 1 << 16), "its shape is larger than its data");
  }
  const auto size = ParameterOf<uint64_t>(input, "binary_data_size");
  const auto data = OptionalMember(input, "data");
  Require(size.has_value() != data.has_value(), "it needs either 'data' or 'binary_data_size'");
  if (data) return ReadJsonTensor(dtype, shape, *data);
  return {ReadBinaryTensor(dtype, shape, TakeBytes(binary, *size, "binary_data_size"))};
}

RequestTable TableOfInputs(simdjson::dom::array inputs, std::string_view binary,
                           size_t body_bytes) {
  Header header;
  const auto columns = std::make_shared<std::vector<TypedColumn>>();
  for (const JsonValue item : inputs) {
    const auto input = JsonAs<simdjson::dom::object>(item, "each input");
    const auto name = RequiredMember<std::string_view>(input, "name");
    try {
      columns->push_back(ReadRequestInput(input, binary, body_bytes));
    } catch (const Error&) {
      RethrowAt("input " + Quote(name));
    }
    header.names.emplace_back(name);
    header.types.push_back(columns->back().value.tensor.dtype());
  }
  Require(binary.empty(), "{} bytes after the JSON belong to no input", binary.size());
  // `column` keeps them alive.
  const auto copy = [columns = columns.get()](size_t place, Tensor& out) {
    const TypedColumn& column = (*columns)[place];
    const Tensor& given = column.value.tensor;
    if (given.shape() != out.shape() || given.dtype() != out.dtype() || !column.missing.empty())
      return false;
    std::copy_n(given.data(), given.byte_size(), out.mutable_data());
    return true;
  };
  const bool is_batch = std::ranges::any_of(*columns, [](const TypedColumn& column) {
    return column.value.tensor.rank() > 0 && column.value.tensor.dim(0) > 1;
  });
  return {std::move(header), std::nullopt, is_batch,
          [columns](size_t place, const InputColumn& /*input*/) { return (*columns)[place]; },
          copy};
}

/// Takes the JSON from the front of the body, and leaves the binary tensors.
std::string_view TakeJson(std::string_view& body, std::string_view stated_length) {
  uint64_t size = body.size();
  if (!stated_length.empty()) {
    const auto [end, error] = std::from_chars(stated_length.begin(), stated_length.end(), size);
    Require(error == std::errc() && end == stated_length.end(), "{} is not a number",
            kJsonLengthHeader);
  }
  return TakeBytes(body, size, kJsonLengthHeader);
}

void AppendBinaryTensor(std::string& out, const Tensor& tensor) {
  if (tensor.dtype() != DType::kString) {
    out.append(reinterpret_cast<const char*>(tensor.data()), tensor.byte_size());
    return;
  }
  for (const std::string_view text : tensor.values<std::string_view>()) {
    const auto size = static_cast<uint32_t>(text.size());
    out.append(reinterpret_cast<const char*>(&size), sizeof(size)).append(text);
  }
}

/// `binary` is null for an output that goes as JSON.
void AppendResponseOutput(std::string& out, const OutputColumn& output, std::string* binary) {
  const Tensor& tensor = output.value.tensor;
  if (output.value.layout != Layout::kDense) {
    Fail("the output {} is {}, and this protocol has only dense tensors", Quote(output.name),
         output.value.layout);
  }
  OpenTensor(out, output.name, tensor.dtype(), tensor.shape());
  if (binary == nullptr) {
    AnswerWriter(tensor.Reshaped({tensor.size()})).AppendAll(out += R"(, "data": )");
  } else {
    const size_t before = binary->size();
    AppendBinaryTensor(*binary, tensor);
    out += fmt::format(R"(, "parameters": {{"binary_data_size": {}}})", binary->size() - before);
  }
  out += '}';
}

}  // namespace

HttpResponse AnswerInfer(Inference& inference) {
  const ServedModel& model = inference.model;
  std::string_view rest = inference.request.body;
  const JsonBody body(TakeJson(rest, inference.request.headers.Find(kJsonLengthHeader)));
  const auto id = OptionalMember<std::string_view>(body.root(), "id");
  const bool all_binary = ParameterOf<bool>(body.root(), "binary_data_output").value_or(false);
  std::vector<std::string> names;
  std::vector<bool> is_binary;
  if (const auto outputs = OptionalMember<simdjson::dom::array>(body.root(), "outputs")) {
    for (const JsonValue item : *outputs) {
      const auto output = JsonAs<simdjson::dom::object>(item, "each output");
      names.emplace_back(RequiredMember<std::string_view>(output, "name"));
      is_binary.push_back(ParameterOf<bool>(output, "binary_data").value_or(all_binary));
      if (ParameterOf<JsonValue>(output, "classification"))
        Fail(ErrorCode::kUnsupported, "the extension 'classification' is not supported");
    }
  }
  inference.scores = model.Score(
      inference.QueryFor(ParameterOf<std::string_view>(body.root(), "signature_name").value_or(""),
                         std::move(names)),
      TableOfInputs(RequiredMember<simdjson::dom::array>(body.root(), "inputs"), rest,
                    inference.request.body.size()));

  const std::vector<OutputColumn>& outputs = inference.scores.outputs;
  is_binary.resize(outputs.size(), all_binary);
  std::string out;
  out.reserve(384);
  AppendJsonString(out += R"({"model_name": )", model.name());
  AppendJsonString(out += R"(, "model_version": )", model.version());
  if (id) AppendJsonString(out += R"(, "id": )", *id);
  out.append(R"(, "parameters": {"fingerprint": ")").append(model.fingerprint()) += R"("}, )";
  std::string binary;
  AppendJsonList(out += R"("outputs": )", std::ssize(outputs), [&](int64_t i) {
    AppendResponseOutput(out, outputs[i], is_binary[i] ? &binary : nullptr);
  });
  out += "}\n";
  if (std::find(is_binary.begin(), is_binary.end(), true) == is_binary.end())
    return {std::move(out)};
  return {out + binary,
          "application/octet-stream",
          kOk,
          {{kJsonLengthHeader, std::to_string(out.size())}}};
}

HttpResponse DescribeServer() {
  return {R"({"name": "coppice", "version": ")" COPPICE_VERSION
          R"(", "extensions": ["binary_tensor_data"]})"
          "\n"};
}

HttpResponse DescribeModel(const ModelVersions& all, const ServedModel& model,
                           std::string_view signature_name) {
  const Signature& signature = model.FindSignature(signature_name);
  std::string versions;
  for (const auto& [number, version] : all.versions) {
    if (version.model != nullptr)
      versions.insert(0, fmt::format(R"("{}"{})", number, versions.empty() ? "" : ", "));
  }
  const auto input = [](const SignatureInput& each) {
    return DescribeTensor(each.name, each.type);
  };
  const auto output = [&](const SignatureOutput& each) {
    return DescribeTensor(each.name,
                          model.OutputTypes(signature)[&each - signature.outputs.data()]);
  };
  return {fmt::format(R"({{"name": {}, "versions": [{}], "platform": "coppice_graph", )"
                      R"("inputs": [{}], "outputs": [{}]}})"
                      "\n",
                      JsonString(model.name()), versions, Join(signature.inputs, ", ", input),
                      Join(signature.outputs, ", ", output))};
}

}  // namespace coppice::serve
