#pragma once

#include <string_view>

#include "coppice/attribute.h"
#include "tools/import/tensorflow/messages.pb.h"

namespace coppice {

struct AttrDef;

void ParseBinary(std::string_view bytes, google::protobuf::Message& message);
void ParseText(std::string_view text, google::protobuf::Message& message);

// What Coppice cannot hold, such as a complex type, is an error of the code `kUnsupported`.

DType ConvertType(int dtype);
Shape ConvertShape(const tf::TensorShape& shape);
Attribute ConvertAttribute(const tf::AttrValue& value, const AttrDef& def);

/// Packed strings are a varint for each one's size, which this removes from `bytes`, and then the
/// texts.
std::vector<uint32_t> TakeStringSizes(const Shape& shape, std::string_view& bytes);
Tensor StringsFromBytes(const Shape& shape, std::span<const uint32_t> sizes,
                        std::string_view bytes);

/// Refuses a file that asks for a newer reader.
void CheckVersion(std::string_view what, int64_t version, int64_t newest_known);

const tf::AttrValue* FindAttr(const tf::NodeDef& node, std::string_view name);

}  // namespace coppice
