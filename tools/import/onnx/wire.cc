#include "tools/import/onnx/wire.h"

#include "runtime/fail.h"

namespace coppice::onnx {
namespace {

using WireType = protozero::pbf_wire_type;

template <typename Numbers, typename T>
void AppendAll(const Numbers& numbers, std::vector<T>& list) {
  for (const T number : numbers) list.push_back(number);
}

}  // namespace

bool WireFields::Next() {
  if (is_unread_) reader_.skip();
  is_unread_ = reader_.next();
  return is_unread_;
}

void WireFields::Take(WireType type) {
  Require(reader_.wire_type() == type, "field {} is of the wrong kind", number());
  is_unread_ = false;
}

int64_t WireFields::Integer() {
  Take(WireType::varint);
  return reader_.get_int64();
}

std::string_view WireFields::Bytes() {
  Take(WireType::length_delimited);
  const protozero::data_view bytes = reader_.get_view();
  return {bytes.data(), bytes.size()};
}

void WireFields::AppendTo(std::vector<int64_t>& integers) {
  if (!is_packed()) return integers.push_back(Integer());
  Take(WireType::length_delimited);
  AppendAll(reader_.get_packed_int64(), integers);
}

void WireFields::AppendTo(std::vector<float>& floats) {
  Take(is_packed() ? WireType::length_delimited : WireType::fixed32);
  is_packed() ? AppendAll(reader_.get_packed_float(), floats)
              : floats.push_back(reader_.get_float());
}

void WireFields::AppendTo(std::vector<double>& doubles) {
  Take(is_packed() ? WireType::length_delimited : WireType::fixed64);
  is_packed() ? AppendAll(reader_.get_packed_double(), doubles)
              : doubles.push_back(reader_.get_double());
}

}  // namespace coppice::onnx
