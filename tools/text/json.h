#pragma once

#include <nlohmann/json.hpp>

#include <initializer_list>
#include <string>
#include <string_view>

#include "coppice/value.h"

namespace coppice {

/// It keeps the order of keys, which is that of a signature's inputs and outputs.
using Json = nlohmann::ordered_json;

/// An error gives the line and column.
Json ParseJson(std::string_view text);

// Each of these throws an `Error` that says what was expected and what came.

const Json& Member(const Json& object, std::string_view key);
const Json* FindMember(const Json& object, std::string_view key);
void AllowOnlyKeys(const Json& object, std::initializer_list<std::string_view> keys);
const Json::array_t& ReadArray(const Json& json);
const Json::object_t& ReadObject(const Json& json);

bool ReadBool(const Json& json);
int64_t ReadInt(const Json& json);
double ReadFloat(const Json& json);
std::string ReadString(const Json& json);
DType ReadDType(const Json& json);
Shape ReadShape(const Json& json);
Tensor ReadTensor(const Json& json);
Value ReadValue(const Json& json);

/// An object of names and values.
NamedValues ReadNamedValues(const Json& json);

template <typename Read>
auto ReadList(const Json& json, const Read& read) {
  std::vector<decltype(read(json))> list;
  for (const Json& item : ReadArray(json)) list.push_back(read(item));
  return list;
}

}  // namespace coppice
