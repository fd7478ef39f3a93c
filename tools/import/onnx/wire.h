#pragma once

#include <protozero/pbf_reader.hpp>

#include <cstdint>
#include <string_view>
#include <vector>

namespace coppice::onnx {

/// Walks the fields of a protobuf message. A field that is not read is skipped.
class WireFields {
 public:
  explicit WireFields(std::string_view message) : reader_(message.data(), message.size()) {}

  bool Next();
  uint32_t number() const { return reader_.tag(); }

  int64_t Integer();
  std::string_view Bytes();

  // A repeated field may come packed or one number at a time.
  void AppendTo(std::vector<int64_t>& integers);
  void AppendTo(std::vector<float>& floats);
  void AppendTo(std::vector<double>& doubles);

 private:
  /// Checks how the field is stored, and marks it as read.
  void Take(protozero::pbf_wire_type type);
  bool is_packed() const {
    return reader_.wire_type() == protozero::pbf_wire_type::length_delimited;
  }

  protozero::pbf_reader reader_;
  bool is_unread_ = false;
};

}  // namespace coppice::onnx
