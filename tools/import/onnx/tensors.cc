#include "tools/import/onnx/tensors.h"

#include <algorithm>
#include <array>

#include "ops/common/parse_number.h"
#include "runtime/fail.h"
#include "runtime/values/memory.h"
#include "tools/import/onnx/model.h"
#include "tools/import/onnx/wire.h"
#include "tools/import/weights.h"

namespace coppice::onnx {
namespace {

/// A TensorProto. Its elements are in `raw`, in another file, or in the list for their type.
struct StoredTensor {
  explicit StoredTensor(std::string_view message) {
    // clang-format off
    for (WireFields field(message); field.Next();) {
      switch (field.number()) {
        case 1: field.AppendTo(sizes); break;
        case 2: element_type = field.Integer(); break;
        case 3: Fail(ErrorCode::kUnsupported, "a tensor that is stored in segments");
        case 4: field.AppendTo(floats); break;
        case 5: case 7: case 11: field.AppendTo(integers); break;
        case 6: strings.push_back(field.Bytes()); break;
        case 8: name = field.Bytes(); break;
        case 9: raw = field.Bytes(); break;
        case 10: field.AppendTo(doubles); break;
        case 13: external.insert(ParseEntry(field.Bytes())); break;
        case 14: is_external = field.Integer() == 1; break;
        default: break;
      }
    }
    // clang-format on
  }

  std::string_view name;
  std::vector<int64_t> sizes;
  int64_t element_type = 0;
  std::string_view raw;
  std::vector<float> floats;
  std::vector<double> doubles;
  /// Also bools, and the bits of float16.
  std::vector<int64_t> integers;
  std::vector<std::string_view> strings;
  bool is_external = false;
  std::map<std::string_view, std::string_view> external;
};

Shape ShapeOfSizes(const std::vector<int64_t>& sizes) {
  Require(std::ranges::all_of(sizes, [](int64_t size) { return size >= 0; }),
          "it has a negative size");
  return Shape(sizes);
}

template <typename T>
Tensor FromList(const std::vector<T>& list, const Shape& shape) {
  Require(std::ssize(list) == shape.elements(), "{} values do not fit the shape {}", list.size(),
          shape);
  return Tensor::Of(list, shape);
}

Tensor FromLists(const StoredTensor& stored, DType dtype, const Shape& shape) {
  if (dtype == DType::kFloat32) return FromList(stored.floats, shape);
  if (dtype == DType::kFloat64) return FromList(stored.doubles, shape);
  if (dtype == DType::kString) return FromList(stored.strings, shape);
  std::string low_bytes;
  for (const int64_t& number : stored.integers)
    low_bytes.append(reinterpret_cast<const char*>(&number), SizeOf(dtype));
  return TensorFromBytes(dtype, shape, low_bytes);
}

/// Where a sparse tensor's entry lies: its indices are either coordinates or positions already.
int64_t DensePosition(const Tensor& indices, int64_t entry, const Shape& shape) {
  const Shape sizes = indices.rank() == 2 ? shape : Shape{shape.elements()};
  int64_t position = 0;
  for (int axis = 0; axis < sizes.rank(); ++axis) {
    const int64_t index = indices.values<int64_t>()[entry * sizes.rank() + axis];
    Require(0 <= index && index < sizes[axis], "entry {} is outside the shape {}", entry, shape);
    position = position * sizes[axis] + index;
  }
  return position;
}

}  // namespace

DType ElementTypeOf(int64_t number) {
  using enum DType;
  constexpr std::array kTypes = {kNone,  kFloat32, kUInt8, kInt8,    kUInt16,  kInt16,  kInt32,
                                 kInt64, kString,  kBool,  kFloat16, kFloat64, kUInt32, kUInt64};
  constexpr int64_t kBfloat16 = 16;
  Require(number > 0, "the type of the elements is missing");
  if (number < std::ssize(kTypes)) return kTypes[number];
  Fail(ErrorCode::kUnsupported, "Coppice has no type {}",
       number == kBfloat16 ? "bfloat16" : fmt::format("for ONNX's element type {}", number));
}

OnnxTensor OnnxTensorReader::Read(std::string_view message) {
  const StoredTensor stored = At("a tensor is damaged", [&] { return StoredTensor(message); });
  return At("the tensor " + Quote(stored.name), [&]() -> OnnxTensor {
    const DType dtype = ElementTypeOf(stored.element_type);
    const Shape shape = ShapeOfSizes(stored.sizes);
    if (!stored.is_external && stored.raw.empty())
      return {stored.name, FromLists(stored, dtype, shape)};
    const size_t size = CheckedBytes(shape.elements(), SizeOf(dtype));
    return {stored.name, TensorFromBytes(dtype, shape,
                                         stored.is_external ? ExternalBytes(stored.external, size)
                                                            : stored.raw)};
  });
}

OnnxTensor OnnxTensorReader::ReadSparse(std::string_view message) {
  std::optional<std::string_view> stored_entries;
  std::optional<std::string_view> stored_indices;
  std::vector<int64_t> sizes;
  At("a sparse tensor is damaged", [&] {
    for (WireFields field(message); field.Next();) {
      if (field.number() == 1) stored_entries = field.Bytes();
      if (field.number() == 2) stored_indices = field.Bytes();
      if (field.number() == 3) field.AppendTo(sizes);
    }
  });
  const OnnxTensor entries = stored_entries ? Read(*stored_entries) : OnnxTensor();
  const Tensor indices = stored_indices ? Read(*stored_indices).value : Tensor();
  const Tensor& values = entries.value;
  const Shape shape = ShapeOfSizes(sizes);
  const int64_t count = values.size();
  Require(values.dtype() != DType::kNone &&
              (indices.shape() == Shape{count} || indices.shape() == Shape{count, shape.rank()}),
          "a sparse tensor's indices do not fit its values");
  const size_t element = SizeOf(values.dtype());
  if (std::cmp_greater(CheckedBytes(shape.elements(), element), limits_.max_fold_bytes))
    FailLimit("a sparse tensor", "max_fold_bytes", limits_.max_fold_bytes);
  Tensor dense(values.dtype(), shape);
  for (int64_t i = 0; i < count; ++i) {
    std::copy_n(values.data() + i * element, element,
                dense.mutable_data() + DensePosition(indices, i, shape) * element);
  }
  return {entries.name, dense.Copy()};
}

std::string_view OnnxTensorReader::ExternalBytes(const Entries& place, size_t expected_size) {
  Require(place.contains("location"), "it does not say which file holds it");
  return At("the file " + Quote(place.at("location")), [&] {
    const auto number = [&](std::string_view key, uint64_t otherwise) {
      return place.contains(key) ? ParseNumber<uint64_t>(place.at(key)) : otherwise;
    };
    const std::string path = PathWithinModel(folder_, std::string(place.at("location")));
    if (!files_.contains(path)) files_[path] = ReadFile(path, limits_.max_file_bytes);
    const std::string_view file = files_[path].view();
    const uint64_t offset = number("offset", 0);
    const uint64_t length = number("length", expected_size);
    Require(offset <= file.size() && length <= file.size() - offset, "it is cut short");
    // Tensors may overlap, so the files' sizes are no bound.
    external_bytes_ += static_cast<int64_t>(length);
    if (external_bytes_ > limits_.max_file_bytes)
      FailLimit("the size of the weights", "max_file_bytes", limits_.max_file_bytes);
    return file.substr(offset, length);
  });
}

}  // namespace coppice::onnx
