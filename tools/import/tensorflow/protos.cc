#include "tools/import/tensorflow/protos.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/text_format.h>
#include <protozero/varint.hpp>

#include <algorithm>
#include <bit>

#include "runtime/graph/op_def.h"
#include "runtime/values/dispatch.h"
#include "runtime/values/memory.h"
#include "tools/import/weights.h"

namespace coppice {
namespace {

class FirstTextError : public google::protobuf::io::ErrorCollector {
 public:
#if GOOGLE_PROTOBUF_VERSION < 4022000
  void AddError(int line, int column, const std::string& cause) override {
#else
  void RecordError(int line, int column, std::string_view cause) override {
#endif
    if (message.empty())
      message = fmt::format("line {}, column {}: {}", line + 1, column + 1, cause);
  }

  std::string message;
};

/// A list that is shorter than the tensor repeats its last value.
template <typename T, typename List>
void Spread(const List& list, Tensor& tensor) {
  const std::span<T> out = tensor.mutable_values<T>();
  Require(list.size() <= tensor.size(), "{} values do not fit the shape {}", list.size(),
          tensor.shape());
  for (int64_t i = 0; !list.empty() && i < tensor.size(); ++i) {
    const auto& value = list.Get(static_cast<int>(std::min<int64_t>(i, list.size() - 1)));
    if constexpr (std::is_same_v<T, Float16>) {
      out[i] = std::bit_cast<Float16>(static_cast<uint16_t>(value));
    } else {
      out[i] = static_cast<T>(value);
    }
  }
}

template <typename List, typename Convert>
auto ConvertList(const List& list, const Convert& convert) {
  std::vector<decltype(convert(list.Get(0)))> converted;
  for (const auto& item : list) converted.push_back(convert(item));
  return converted;
}

FunctionName ConvertFunction(const tf::FunctionReference& function) { return {function.name()}; }

Attribute ConvertListAttribute(const tf::AttrValue::List& list, const AttrDef& def) {
  using enum Attribute::Kind;
  // clang-format off
  switch (def.kind.value_or(kInts)) {
    case kFloats: return std::vector<double>(list.f().begin(), list.f().end());
    case kStrings: return std::vector<std::string>(list.s().begin(), list.s().end());
    case kTypes: return ConvertList(list.type(), ConvertType);
    case kShapes: return ConvertList(list.shape(), ConvertShape);
    case kFunctions: return ConvertList(list.func(), ConvertFunction);
    default: return std::vector<int64_t>(list.i().begin(), list.i().end());
  }
  // clang-format on
}

Tensor ConvertTensor(const tf::Tensor& tensor) {
  const DType dtype = ConvertType(tensor.dtype());
  const Shape shape = ConvertShape(tensor.tensor_shape());
  if (dtype > DType::kString) Fail(ErrorCode::kUnsupported, "a constant of type {}", dtype);
  if (std::string_view content = tensor.tensor_content(); !content.empty()) {
    if (dtype != DType::kString) return TensorFromBytes(dtype, shape, content);
    const std::vector<uint32_t> sizes = TakeStringSizes(shape, content);
    return StringsFromBytes(shape, sizes, content);
  }
  const int64_t limit = Limits().max_fold_bytes;
  if (std::cmp_greater(CheckedBytes(shape.elements(), SizeOf(dtype)),
                       limit + tensor.ByteSizeLong() * 16)) {
    FailLimit(fmt::format("a repeated constant of the shape {}", shape), "max_fold_bytes", limit);
  }
  Tensor converted(dtype, shape);
  // clang-format off
  switch (dtype) {
    case DType::kBool: Spread<bool>(tensor.bool_val(), converted); break;
    case DType::kInt64: Spread<int64_t>(tensor.int64_val(), converted); break;
    case DType::kUInt32: Spread<uint32_t>(tensor.uint32_val(), converted); break;
    case DType::kUInt64: Spread<uint64_t>(tensor.uint64_val(), converted); break;
    case DType::kFloat16: Spread<Float16>(tensor.half_val(), converted); break;
    case DType::kFloat32: Spread<float>(tensor.float_val(), converted); break;
    case DType::kFloat64: Spread<double>(tensor.double_val(), converted); break;
    case DType::kString: Spread<std::string_view>(tensor.string_val(), converted); return converted.Copy();
    default: Dispatch(Integers(), dtype, [&]<typename T>() { Spread<T>(tensor.int_val(), converted); });
  }
  // clang-format on
  return converted;
}

}  // namespace

void ParseBinary(std::string_view bytes, google::protobuf::Message& message) {
  Require(message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())),
          "it is damaged, or is not a TensorFlow {}", message.GetDescriptor()->name());
}

void ParseText(std::string_view text, google::protobuf::Message& message) {
  constexpr int kMostDepth = 100;
  FirstTextError error;
  google::protobuf::TextFormat::Parser parser;
  parser.AllowUnknownField(true);
  parser.SetRecursionLimit(kMostDepth);
  parser.RecordErrorsTo(&error);
  google::protobuf::io::ArrayInputStream stream(text.data(), static_cast<int>(text.size()));
  if (!parser.Parse(&stream, &message)) Fail("{}", error.message);
}

DType ConvertType(int dtype) {
  constexpr int kReference = 100;
  // clang-format off
  switch (dtype > kReference ? dtype - kReference : dtype) {
    case tf::DT_BOOL: return DType::kBool;
    case tf::DT_INT8: return DType::kInt8;
    case tf::DT_INT16: return DType::kInt16;
    case tf::DT_INT32: return DType::kInt32;
    case tf::DT_INT64: return DType::kInt64;
    case tf::DT_UINT8: return DType::kUInt8;
    case tf::DT_UINT16: return DType::kUInt16;
    case tf::DT_UINT32: return DType::kUInt32;
    case tf::DT_UINT64: return DType::kUInt64;
    case tf::DT_HALF: return DType::kFloat16;
    case tf::DT_FLOAT: return DType::kFloat32;
    case tf::DT_DOUBLE: return DType::kFloat64;
    case tf::DT_STRING: return DType::kString;
    case tf::DT_RESOURCE: return DType::kResource;
    case tf::DT_VARIANT: return DType::kVariant;
    default: break;
  }
  // clang-format on
  Fail(ErrorCode::kUnsupported, "the type {}",
       tf::DataType_IsValid(dtype) ? tf::DataType_Name(dtype) : std::to_string(dtype));
}

Shape ConvertShape(const tf::TensorShape& shape) {
  if (shape.unknown_rank()) return Shape::Unknown();
  Shape converted;
  for (const auto& dim : shape.dim()) converted.push_back(std::max(dim.size(), Shape::kUnknown));
  return converted;
}

std::vector<uint32_t> TakeStringSizes(const Shape& shape, std::string_view& bytes) {
  Require(shape.elements() >= 0 && shape.elements() <= std::ssize(bytes),
          "its strings are cut short");
  std::vector<uint32_t> sizes(shape.elements());
  const char* next = bytes.data();
  for (uint32_t& size : sizes)
    size = static_cast<uint32_t>(protozero::decode_varint(&next, bytes.data() + bytes.size()));
  bytes.remove_prefix(next - bytes.data());
  return sizes;
}

Tensor StringsFromBytes(const Shape& shape, std::span<const uint32_t> sizes,
                        std::string_view bytes) {
  std::vector<std::string_view> strings;
  for (const uint32_t size : sizes) {
    Require(size <= bytes.size(), "its strings are cut short");
    strings.push_back(bytes.substr(0, size));
    bytes.remove_prefix(size);
  }
  return Tensor::Of(strings, shape);
}

void CheckVersion(std::string_view what, int64_t version, int64_t newest_known) {
  if (version <= newest_known) return;
  Fail(ErrorCode::kUnsupported, "{} is {}, and Coppice knows the format only up to {}", what,
       version, newest_known);
}

Attribute ConvertAttribute(const tf::AttrValue& value, const AttrDef& def) {
  // clang-format off
  switch (value.value_case()) {
    case tf::AttrValue::kS: return value.s();
    case tf::AttrValue::kI: return value.i();
    case tf::AttrValue::kF: return static_cast<double>(value.f());
    case tf::AttrValue::kB: return value.b();
    case tf::AttrValue::kType: return ConvertType(value.type());
    case tf::AttrValue::kShape: return ConvertShape(value.shape());
    case tf::AttrValue::kTensor: return ConvertTensor(value.tensor());
    case tf::AttrValue::kFunc: return ConvertFunction(value.func());
    case tf::AttrValue::kPlaceholder: Fail(ErrorCode::kUnsupported, "an attribute left to its function's caller, {}", Quote(value.placeholder()));
    default: return ConvertListAttribute(value.list(), def);
  }
  // clang-format on
}

const tf::AttrValue* FindAttr(const tf::NodeDef& node, std::string_view name) {
  for (const tf::AttrEntry& entry : node.attr()) {
    if (entry.key() == name) return &entry.value();
  }
  return nullptr;
}

}  // namespace coppice
