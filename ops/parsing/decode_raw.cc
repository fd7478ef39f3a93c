#include <algorithm>
#include <bit>

#include "coppice/op.h"
#include "ops/common/copy.h"
#include "runtime/fail.h"

namespace coppice {
namespace {

Kernel MakeDecodeRaw(const NodeInfo& node) {
  const size_t width = SizeOf(node.output(0).dtype);
  const bool swaps =
      node.attr<bool>("little_endian") != (std::endian::native == std::endian::little);
  return [width, swaps](Context& context) {
    const auto records = context.input(0).values<std::string_view>();
    const size_t size = records.empty() ? 0 : records[0].size();
    Require(size % width == 0, "expected a multiple of {} bytes, got {}", width, size);
    Shape shape = context.input(0).shape();
    shape.push_back(static_cast<int64_t>(size / width));
    Tensor& output = context.Allocate(0, shape);

    char* const begin = reinterpret_cast<char*>(output.mutable_data());
    char* end = begin;
    for (const std::string_view record : records) {
      Require(record.size() == size, "the strings must be of one length, got {} and {} bytes", size,
              record.size());
      end = AppendText(end, record);
    }
    if (output.dtype() == DType::kBool)
      std::transform(begin, end, begin, [](char byte) { return byte != 0; });
    for (char* element = begin; swaps && element != end; element += width)
      std::reverse(element, element + width);
  };
}

void DecodeRawShape(const NodeInfo& node, std::span<ValueType> outputs) {
  outputs[0].shape = node.input(0).shape;
  outputs[0].shape.push_back(Shape::kUnknown);
}

}  // namespace

void RegisterDecodeRaw(Registry& registry) {
  registry.Add({
      .name = "DecodeRaw",
      .summary = "Takes the bytes of strings of one length as numbers, along a new last axis.",
      .inputs = "bytes: string",
      .outputs = "output: out_type",
      .attrs = "out_type: numeric | bool, little_endian: bool = true",
      .cost = 5,
      .shape = DecodeRawShape,
      .kernel = MakeDecodeRaw,
  });
}

}  // namespace coppice
