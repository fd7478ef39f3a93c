#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "tools/rows/crc.h"

namespace coppice {

/// A TFRecord starts with its length and the checksum of that.
inline constexpr size_t kRecordHeaderBytes = sizeof(uint64_t) + sizeof(uint32_t);

inline bool StartsWithRecord(std::string_view bytes) {
  uint32_t checksum = 0;
  if (bytes.size() < kRecordHeaderBytes) return false;
  std::memcpy(&checksum, bytes.data() + sizeof(uint64_t), sizeof(checksum));
  return MaskedCrc32c(bytes.substr(0, sizeof(uint64_t))) == checksum;
}

}  // namespace coppice
