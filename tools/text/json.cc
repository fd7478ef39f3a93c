#include "tools/text/json.h"

#include <cmath>
#include <limits>
#include <unordered_map>
#include <utility>

#include "runtime/values/dispatch.h"
#include "tools/text/encodings.h"
#include "tools/text/request.h"

namespace coppice {
namespace {

/// Copying a value recurses as deep as it nests.
constexpr size_t kMostDepth = 64;

[[noreturn]] void FailParse(const std::exception& error) {
  constexpr size_t kMostShown = 300;
  const std::string_view message = error.what();
  Fail("{}", message.substr(message.find("] ") + 2, kMostShown));
}

[[noreturn]] void FailExpected(std::string_view wanted, const Json& got) {
  if (got.is_structured()) Fail("expected {}, got an {}", wanted, got.type_name());
  Fail("expected {}, got {}", wanted,
       got.is_string() ? Quote(got.get_ref<const std::string&>()) : got.dump());
}

template <typename T>
T ReadNumber(const Json& json) {
  if constexpr (std::is_same_v<T, bool>) {
    return ReadBool(json);
  } else if constexpr (std::is_integral_v<T>) {
    const bool fits = json.is_number_unsigned()
                          ? std::in_range<T>(json.get<uint64_t>())
                          : json.is_number_integer() && std::in_range<T>(json.get<int64_t>());
    if (!fits) FailExpected(fmt::format("an integer that fits {}", kDTypeOf<T>), json);
    return static_cast<T>(json.get<uint64_t>());
  } else {
    return static_cast<T>(ReadFloat(json));
  }
}

/// The library's own builder looks through all of an ordered object's keys to add one.
class JsonBuilder final : public Json::json_sax_t {
 public:
  Json Finish() { return std::move(open_[0].values[0]); }

  bool null() override { return Add(nullptr); }
  bool boolean(bool value) override { return Add(value); }
  bool number_integer(int64_t value) override { return Add(value); }
  bool number_unsigned(uint64_t value) override { return Add(value); }
  bool number_float(double value, const std::string& /*text*/) override { return Add(value); }
  bool string(std::string& value) override { return Add(std::move(value)); }
  bool binary(Json::binary_t& value) override { return Add(std::move(value)); }
  bool key(std::string& name) override {
    open_.back().keys.push_back(std::move(name));
    return true;
  }
  bool start_array(size_t /*size*/) override { return Open(); }
  bool start_object(size_t /*size*/) override { return Open(); }
  bool end_array() override { return Add(Close().values); }
  bool end_object() override {
    Items items = Close();
    Json::object_t object;
    object.reserve(items.keys.size());
    std::unordered_map<std::string_view, Json*> known;
    for (size_t i = 0; i < items.keys.size(); ++i) {
      // A repeated key keeps its first place and takes its last value.
      Json*& value = known[items.keys[i]];
      if (value == nullptr) value = &object.emplace_back(items.keys[i], nullptr).second;
      *value = std::move(items.values[i]);
    }
    return Add(std::move(object));
  }
  bool parse_error(size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    FailParse(error);
  }

 private:
  struct Items {
    std::vector<std::string> keys;
    Json::array_t values;
  };

  bool Add(Json value) {
    open_.back().values.push_back(std::move(value));
    return true;
  }
  bool Open() {
    Require(open_.size() <= kMostDepth, "the JSON nests more than {} deep", kMostDepth);
    open_.emplace_back();
    return true;
  }
  Items Close() {
    Items items = std::move(open_.back());
    open_.pop_back();
    return items;
  }

  /// The document, and then each list or object that has yet to end.
  std::vector<Items> open_ = {Items{}};
};

}  // namespace

Json ParseJson(std::string_view text) {
  JsonBuilder builder;
  Json::sax_parse(text, &builder);
  return builder.Finish();
}

const Json* FindMember(const Json& object, std::string_view key) {
  for (const auto& [name, value] : ReadObject(object)) {
    if (name == key) return &value;
  }
  return nullptr;
}

const Json& Member(const Json& object, std::string_view key) {
  const Json* member = FindMember(object, key);
  Require(member != nullptr, "the key '{}' is missing", key);
  return *member;
}

void AllowOnlyKeys(const Json& object, std::initializer_list<std::string_view> keys) {
  for (const auto& [name, value] : ReadObject(object)) {
    if (std::ranges::count(keys, name) == 0)
      Fail("the key {} is not one of {}", Quote(name), QuoteNames(keys));
  }
}

const Json::array_t& ReadArray(const Json& json) {
  if (!json.is_array()) FailExpected("a list", json);
  return json.get_ref<const Json::array_t&>();
}

const Json::object_t& ReadObject(const Json& json) {
  if (!json.is_object()) FailExpected("an object", json);
  return json.get_ref<const Json::object_t&>();
}

bool ReadBool(const Json& json) {
  if (!json.is_boolean()) FailExpected("true or false", json);
  return json.get<bool>();
}

int64_t ReadInt(const Json& json) { return ReadNumber<int64_t>(json); }

double ReadFloat(const Json& json) {
  if (json.is_number()) return json.get<double>();
  using Double = std::numeric_limits<double>;
  if (json == "NaN") return Double::quiet_NaN();
  if (json == "-NaN") return -Double::quiet_NaN();
  if (json == "Infinity") return Double::infinity();
  if (json == "-Infinity") return -Double::infinity();
  FailExpected("a number", json);
}

std::string ReadString(const Json& json) {
  if (json.is_string()) return json.get<std::string>();
  if (!json.is_object() || !json.contains("b64") || !json["b64"].is_string())
    FailExpected("a string", json);
  return DecodeBase64(json["b64"].get_ref<const std::string&>());
}

DType ReadDType(const Json& json) {
  const std::optional<DType> dtype = ParseDType(ReadString(json));
  if (!dtype) FailExpected("a type such as float32, int64, bool or string", json);
  return *dtype;
}

Shape ReadShape(const Json& json) {
  if (json.is_null()) return Shape::Unknown();
  const Shape shape(ReadList(
      json, [](const Json& size) { return size.is_null() ? Shape::kUnknown : ReadInt(size); }));
  for (const int64_t size : shape) Require(size >= Shape::kUnknown, "{} is not a shape", shape);
  return shape;
}

Tensor ReadTensor(const Json& json) {
  AllowOnlyKeys(json, {"dtype", "shape", "values"});
  const DType dtype = ReadDType(Member(json, "dtype"));
  const Shape shape = ReadShape(Member(json, "shape"));
  const Json& values = Member(json, "values");
  if (dtype == DType::kString) return Tensor::Of(ReadList(values, ReadString), shape);
  return Dispatch(Numbers::And<Float16, bool>(), dtype,
                  [&]<typename T>() { return Tensor::Of(ReadList(values, ReadNumber<T>), shape); });
}

Value ReadValue(const Json& json) {
  if (const Json* indices = FindMember(json, "indices")) {
    AllowOnlyKeys(json, {"indices", "values", "dense_shape"});
    return Value::Sparse(ReadTensor(*indices), ReadTensor(Member(json, "values")),
                         ReadTensor(Member(json, "dense_shape")));
  }
  if (const Json* splits = FindMember(json, "row_splits")) {
    AllowOnlyKeys(json, {"values", "row_splits"});
    return Value::Ragged(ReadTensor(Member(json, "values")), ReadList(*splits, ReadTensor));
  }
  return ReadTensor(json);
}

NamedValues ReadNamedValues(const Json& json) {
  NamedValues values;
  for (const auto& member : ReadObject(json)) {
    values[member.first] = At(Quote(member.first), [&] { return ReadValue(member.second); });
  }
  return values;
}

NamedValues ReadRequest(std::string_view text) {
  const Json request = ParseJson(text);
  AllowOnlyKeys(request, {"inputs"});
  return ReadNamedValues(Member(request, "inputs"));
}

}  // namespace coppice
