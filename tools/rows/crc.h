#pragma once

#include <isa-l/crc.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string_view>

namespace coppice {

/// The checksum of TFRecord files and tensor bundles.
inline uint32_t MaskedCrc32c(std::string_view bytes) {
  constexpr size_t kMostAtOnce = size_t{1} << 30U;
  uint32_t crc = ~0U;
  for (size_t start = 0; start < bytes.size(); start += kMostAtOnce) {
    auto* data = reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data() + start));
    crc = crc32_iscsi(data, static_cast<int>(std::min(kMostAtOnce, bytes.size() - start)), crc);
  }
  return std::rotr(~crc, 15) + 0xA282EAD8U;
}

}  // namespace coppice
