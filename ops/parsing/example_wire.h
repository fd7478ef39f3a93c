#pragma once

#include <protozero/pbf_reader.hpp>

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>
#include <string_view>

#include "runtime/fail.h"

// The encoding of tf.train.Example. As in TensorFlow, only Example may have unknown fields.
//
//     Example  { Features features = 1; }
//     Features { map<string, Feature> feature = 1; }
//     Feature  { oneof { BytesList = 1; FloatList = 2; Int64List = 3; } }
//     *List    { repeated value = 1; }
//
// Wrong bytes throw a `protozero::exception`.

namespace coppice::example_wire {

using protozero::pbf_reader;
using protozero::pbf_wire_type;

inline bool IsAt(const pbf_reader& reader, uint32_t tag,
                 pbf_wire_type type = pbf_wire_type::length_delimited) {
  return reader.tag() == tag && reader.wire_type() == type;
}

inline void Expect(bool condition) {
  if (!condition) [[unlikely]]
    throw protozero::invalid_tag_exception();
}

inline pbf_reader ReaderOf(std::string_view bytes) { return {bytes.data(), bytes.size()}; }

inline std::string_view TakeBytes(pbf_reader& reader, uint32_t tag) {
  Expect(IsAt(reader, tag));
  const protozero::data_view view = reader.get_view();
  return {view.data(), view.size()};
}

/// Calls `visit(key, feature)` for each entry of an Example. A key may come more than once.
template <typename Visit>
void ForEachFeature(std::string_view record, const Visit& visit) {
  for (pbf_reader example = ReaderOf(record); example.next();) {
    if (!IsAt(example, 1)) {
      example.skip();
      continue;
    }
    for (pbf_reader features = example.get_message(); features.next();) {
      pbf_reader entry = ReaderOf(TakeBytes(features, 1));
      Expect(entry.next());
      const bool key_first = entry.tag() == 1;
      const std::string_view first = TakeBytes(entry, key_first ? 1 : 2);
      Expect(entry.next());
      const std::string_view second = TakeBytes(entry, key_first ? 2 : 1);
      Expect(!entry);
      visit(key_first ? first : second, key_first ? second : first);
    }
  }
}

/// The list within a Feature that is not empty. It must hold that type.
inline std::string_view ListOf(std::string_view feature, DType dtype) {
  constexpr std::array kTypeOfTag = {DType::kNone, DType::kString, DType::kFloat32, DType::kInt64};
  pbf_reader reader = ReaderOf(feature);
  Expect(reader.next() && reader.tag() < kTypeOfTag.size());
  Require(kTypeOfTag[reader.tag()] == dtype, "expected {}, got {}", dtype,
          kTypeOfTag[reader.tag()]);
  return TakeBytes(reader, reader.tag());
}

inline size_t ReadPacked(std::string_view packed, std::span<float> out) {
  static_assert(std::endian::native == std::endian::little);
  Expect(packed.size() % sizeof(float) == 0);
  const size_t count = packed.size() / sizeof(float);
  if (count == 1 && !out.empty()) {  // The usual case needs no call.
    std::memcpy(out.data(), packed.data(), sizeof(float));
  } else {
    packed.copy(reinterpret_cast<char*>(out.data()), out.size_bytes());
  }
  return count;
}

inline size_t ReadPacked(std::string_view packed, std::span<int64_t> out) {
  const auto ends_varint = [](uint8_t byte) { return byte < 0x80; };
  Expect(packed.empty() || ends_varint(packed.back()));
  const char* next = packed.data();
  const char* end = next + packed.size();
  size_t count = 0;
  while (next != end && count < out.size())
    out[count++] = static_cast<int64_t>(protozero::decode_varint(&next, end));
  return count + std::count_if(next, end, ends_varint);
}

/// Reads as many of a list's values as fit in `out`, and returns how many it has.
template <typename T>
size_t ReadList(std::string_view list, std::span<T> out) {
  size_t count = 0;
  for (pbf_reader reader = ReaderOf(list); reader.next(); ++count) {
    T value{};
    if constexpr (std::is_same_v<T, std::string_view>) {
      value = TakeBytes(reader, 1);
    } else if (count == 0 && IsAt(reader, 1)) {
      return ReadPacked(TakeBytes(reader, 1), out);
    } else if constexpr (std::is_same_v<T, float>) {
      Expect(IsAt(reader, 1, pbf_wire_type::fixed32));
      value = reader.get_float();
    } else {
      Expect(IsAt(reader, 1, pbf_wire_type::varint));
      value = reader.get_int64();
    }
    if (count < out.size()) out[count] = value;
  }
  return count;
}

}  // namespace coppice::example_wire
