#pragma once

#include <array>
#include <memory_resource>
#include <vector>

#include "coppice/kernel.h"
#include "ops/common/string_index.h"
#include "ops/lookup/integer_index.h"

namespace coppice {

/// Maps strings or integers to values of any one type.
class Table {
 public:
  /// Rough nanoseconds to find a key.
  static constexpr double kCost = 5;

  /// What to do with a key that is there already, with another value.
  enum class OnConflict : uint8_t { kFail, kReplace };

  Table(DType key_type, DType value_type,
        std::pmr::memory_resource* memory = std::pmr::new_delete_resource());

  DType key_type() const { return key_type_; }
  DType value_type() const { return value_type_; }
  int64_t size() const { return key_type_ == DType::kString ? strings_.size() : integers_.size(); }

  void RequireTypes(DType key_type, DType value_type) const;

  /// Adds keys with their values, which must be of one shape. Values that are strings are borrowed.
  void Insert(const Tensor& keys, const Tensor& values, OnConflict on_conflict);
  /// The same for a table that outlives the run: it copies strings, and stays within `limits`.
  void InsertCopies(const Tensor& keys, const Tensor& values, OnConflict on_conflict,
                    const Limits& limits);

  /// Makes output 0 the value of each key. `fallback` has one element, or one for each key.
  /// Strings point into the table.
  Tensor& Find(Context& context, const Tensor& keys, const Tensor& fallback) const;

  /// Makes outputs 0 and 1 copies of the keys and the values, in the order in which they came.
  void Export(Context& context) const;

  /// Whether both have the same entries, in any order.
  bool operator==(const Table& other) const;

 private:
  /// Storage that is aligned for any element.
  struct alignas(uint64_t) Word {
    std::array<std::byte, sizeof(uint64_t)> bytes;
  };

  const std::byte* value_at(int64_t id) const {
    return reinterpret_cast<const std::byte*>(values_.data()) + id * SizeOf(value_type_);
  }
  std::byte* value_at(int64_t id) {
    return reinterpret_cast<std::byte*>(values_.data()) + id * SizeOf(value_type_);
  }
  Tensor values() const { return Tensor::Borrow(value_type_, {size()}, values_.data()); }
  bool HasValue(int32_t id, const std::byte* value) const;
  void FindIds(const Tensor& keys, int64_t begin, int64_t count, int32_t* ids) const;

  DType key_type_;
  DType value_type_;
  /// One of these numbers the keys, and the other stays empty.
  StringIndex strings_;
  IntegerIndex integers_;
  /// The values, by their keys' numbers.
  std::pmr::vector<Word> values_;
  /// Keeps alive the bytes of values that are strings.
  Tensor text_owner_;
  int64_t key_text_bytes_ = 0;
};

}  // namespace coppice
