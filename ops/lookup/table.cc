#include "ops/lookup/table.h"

#include <array>
#include <cstring>

#include "ops/common/copy.h"
#include "ops/common/indices.h"
#include "runtime/values/dispatch.h"

namespace coppice {
namespace {

/// How many keys are found before their values are fetched.
constexpr int64_t kGroup = 128;
/// A table that fits in the cache gets room for several times its keys, as a collision costs a
/// mispredicted branch.
constexpr int64_t kSpread = 4;
constexpr int64_t kMostSpread = 16'000;
/// The most that an entry takes, apart from text.
constexpr int64_t kEntryBytes = 128;

int64_t TextBytes(const Tensor& tensor) {
  if (tensor.dtype() != DType::kString) return 0;
  int64_t bytes = 0;
  for (const std::string_view text : tensor.values<std::string_view>()) bytes += std::ssize(text);
  return bytes;
}

std::string DescribeKey(const Tensor& keys, int64_t position) {
  return keys.dtype() == DType::kString ? Quote(keys.values<std::string_view>()[position])
                                        : fmt::format("{}", IndexAt(keys, position));
}

}  // namespace

Table::Table(DType key_type, DType value_type, std::pmr::memory_resource* memory)
    : key_type_(key_type),
      value_type_(value_type),
      strings_(memory),
      integers_(memory),
      values_(memory) {}

void Table::RequireTypes(DType key_type, DType value_type) const {
  Require(key_type == key_type_ && value_type == value_type_,
          "expected a table from {} to {}, got one from {} to {}", key_type, value_type, key_type_,
          value_type_);
}

bool Table::HasValue(int32_t id, const std::byte* value) const {
  const std::byte* held = value_at(id);
  if (value_type_ != DType::kString) return std::memcmp(held, value, SizeOf(value_type_)) == 0;
  return *reinterpret_cast<const std::string_view*>(held) ==
         *reinterpret_cast<const std::string_view*>(value);
}

void Table::Insert(const Tensor& keys, const Tensor& values, OnConflict on_conflict) {
  RequireTypes(keys.dtype(), values.dtype());
  Require(keys.shape() == values.shape(), "the keys have the shape {}, but the values {}",
          keys.shape(), values.shape());
  const bool by_string = key_type_ == DType::kString;
  const size_t width = SizeOf(value_type_);
  const int64_t most = size() + keys.size();
  const int64_t room = std::max(most, std::min(kSpread * most, kMostSpread));
  by_string ? strings_.Reserve(room) : integers_.Reserve(room);
  values_.resize(most * width / sizeof(Word) + 1);
  for (int64_t i = 0; i < keys.size(); ++i) {
    const int64_t next_id = size();
    const int32_t id = by_string ? strings_.Insert(keys.values<std::string_view>()[i])
                                 : integers_.Insert(IndexAt(keys, i));
    const std::byte* value = values.data() + i * width;
    if (id == next_id && by_string) key_text_bytes_ += std::ssize(strings_[id]);
    if (id == next_id || on_conflict == OnConflict::kReplace) {
      std::memcpy(value_at(id), value, width);
    } else if (!HasValue(id, value)) {
      Fail("the key {} is given two different values", DescribeKey(keys, i));
    }
  }
}

void Table::InsertCopies(const Tensor& keys, const Tensor& values, OnConflict on_conflict,
                         const Limits& limits) {
  const int64_t most = size() + keys.size();
  const int64_t text =
      key_text_bytes_ + TextBytes(keys) + TextBytes(text_owner_) + TextBytes(values);
  if (most * kEntryBytes + text > limits.max_run_bytes)
    FailLimit(fmt::format("a table of {} keys", most), "max_run_bytes", limits.max_run_bytes);
  Insert(keys, values, on_conflict);
  if (value_type_ != DType::kString) return;
  text_owner_ = this->values().Copy();
  std::copy_n(text_owner_.data(), text_owner_.byte_size(), value_at(0));
}

void Table::FindIds(const Tensor& keys, int64_t begin, int64_t count, int32_t* ids) const {
  if (key_type_ == DType::kString) {
    strings_.FindAll(keys.values<std::string_view>().subspan(begin, count), ids);
  } else if (key_type_ == DType::kInt64) {
    integers_.FindAll(keys.values<int64_t>().subspan(begin, count), ids);
  } else {
    integers_.FindAll(keys.values<int32_t>().subspan(begin, count), ids);
  }
}

Tensor& Table::Find(Context& context, const Tensor& keys, const Tensor& fallback) const {
  Tensor& found = context.Allocate(0, keys.shape());
  const int64_t fallback_step = fallback.size() == 1 ? 0 : 1;
  context.ForEachBlock(keys.size(), Context::BlockSize(kCost), [&](Block block) {
    std::array<int32_t, kGroup> ids;
    for (int64_t begin = block.begin; begin < block.end; begin += kGroup) {
      const int64_t count = std::min(kGroup, block.end - begin);
      FindIds(keys, begin, count, ids.data());
      DispatchBySize(value_type_, [&]<typename T>() {
        const auto* held = reinterpret_cast<const T*>(values_.data());
        const T* otherwise = ElementsAs<T>(fallback) + begin * fallback_step;
        T* out = MutableElementsAs<T>(found) + begin;
        for (int64_t i = 0; i < count; ++i, otherwise += fallback_step) {
          // Indexing instead of branching, as misses come in no order.
          const std::array<const T*, 2> sources = {held + std::max(ids[i], 0), otherwise};
          out[i] = *sources[ids[i] < 0];
        }
      });
    }
  });
  return found;
}

void Table::Export(Context& context) const {
  Tensor& keys = context.Allocate(0, {size()});
  for (int32_t id = 0; id < size(); ++id) {
    if (key_type_ == DType::kString) {
      keys.mutable_values<std::string_view>()[id] = context.CopyText(strings_[id]);
    } else if (key_type_ == DType::kInt64) {
      keys.mutable_values<int64_t>()[id] = integers_[id];
    } else {
      keys.mutable_values<int32_t>()[id] = static_cast<int32_t>(integers_[id]);
    }
  }
  CopyToOutput(context, 1, values());
}

bool Table::operator==(const Table& other) const {
  if (size() != other.size()) return false;
  for (int32_t id = 0; id < size(); ++id) {
    const int32_t theirs = key_type_ == DType::kString ? other.strings_.Find(strings_[id])
                                                       : other.integers_.Find(integers_[id]);
    if (theirs < 0 || !other.HasValue(theirs, value_at(id))) return false;
  }
  return true;
}

}  // namespace coppice
