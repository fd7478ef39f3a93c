#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>
#include <cstdint>
#include <string_view>

#include "coppice/attribute.h"
#include "coppice/value.h"
#include "schema/graph_generated.h"

namespace coppice {

inline constexpr uint32_t kFormatVersion = 1;
inline constexpr size_t kConstantAlignment = 32;

static_assert(std::endian::native == std::endian::little, "constants are used in place");
static_assert(static_cast<int>(DType::kVariant) == static_cast<int>(schema::DType::MAX));
static_assert(static_cast<int>(Layout::kRagged) == static_cast<int>(schema::Layout::MAX));
static_assert(static_cast<int>(Attribute::Kind::kFunctions) ==
              static_cast<int>(schema::AttributeKind::MAX));

/// Where a verified file keeps its checksum.
inline size_t ChecksumOffset(std::string_view file) {
  return reinterpret_cast<const char*>(schema::GetGraph(file.data())->checksum()) - file.data();
}

/// What the checksum of a verified file should be.
inline uint64_t ComputeChecksum(std::string_view file) {
  const size_t offset = ChecksumOffset(file);
  const std::string_view after = file.substr(offset + sizeof(schema::Checksum));
  return XXH3_64bits_withSeed(after.data(), after.size(), XXH3_64bits(file.data(), offset));
}

}  // namespace coppice
