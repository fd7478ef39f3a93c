#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "runtime/fail.h"

namespace coppice {

/// Reads little-endian records, one after another, from bytes that need not be aligned.
class ByteCursor {
 public:
  explicit ByteCursor(std::string_view bytes) : rest_(bytes) {}

  bool empty() const { return rest_.empty(); }

  std::string_view Take(uint64_t count, size_t size = 1) {
    Require(count <= rest_.size() / size, "the model is cut short");
    const std::string_view taken = rest_.substr(0, count * size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  template <typename T>
  T Read() {
    T record;
    const std::string_view bytes = Take(sizeof(T));
    std::memcpy(&record, bytes.data(), bytes.size());
    return record;
  }

  template <typename T>
  std::vector<T> ReadMany(uint64_t count) {
    const std::string_view bytes = Take(count, sizeof(T));
    std::vector<T> records(count);
    if (count > 0) std::memcpy(records.data(), bytes.data(), bytes.size());
    return records;
  }

 private:
  std::string_view rest_;
};

}  // namespace coppice
