#include "ops/transform/analyzers/key_table.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <string>

#include "runtime/values/dispatch.h"

namespace coppice::transform {
namespace {

/// The limit is checked after this many keys.
constexpr int64_t kChunk = 1024;

std::vector<int32_t> FirstNumbers(int32_t count) {
  std::vector<int32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

}  // namespace

std::span<const int32_t> KeyTable::Insert(const Tensor& keys, RunContext& context) {
  Require(keys.dtype() == dtype_, "expected {} keys, got {}", dtype_, keys.dtype());
  const auto numbers = context.Scratch<int32_t>(keys.size());
  const auto views = context.Scratch<std::string_view>(kChunk);
  const size_t width = SizeOf(dtype_);
  for (int64_t first = 0; first < keys.size(); first += kChunk) {
    context.CheckInterrupt();
    const int64_t count = std::min(kChunk, keys.size() - first);
    if (dtype_ == DType::kString) {
      index_.InsertAll(keys.values<std::string_view>().subspan(first, count), &numbers[first]);
    } else {
      for (int64_t i = 0; i < count; ++i)
        views[i] = {ElementsAs<char>(keys) + (first + i) * width, width};
      index_.InsertAll(views.first(count), &numbers[first]);
    }
    if (const int64_t limit = context.limits().max_distinct_terms; size() > limit)
      FailLimit("the number of distinct terms", "max_distinct_terms", limit);
  }
  return numbers;
}

Tensor KeyTable::KeysOf(std::span<const int32_t> numbers) const {
  Tensor keys(dtype_, {std::ssize(numbers)});
  if (dtype_ == DType::kString) {
    std::ranges::transform(numbers, keys.mutable_values<std::string_view>().begin(),
                           [&](int32_t number) { return index_[number]; });
    return keys.Copy();
  }
  char* out = MutableElementsAs<char>(keys);
  for (const int32_t number : numbers) out += index_[number].copy(out, SizeOf(dtype_));
  return keys;
}

Tensor KeyTable::Keys() const { return KeysOf(FirstNumbers(size())); }

Tensor KeyTable::Texts() const {
  if (dtype_ == DType::kString) {
    Tensor views(dtype_, {size()});
    for (int32_t i = 0; i < size(); ++i) views.mutable_values<std::string_view>()[i] = index_[i];
    return views;
  }
  const Tensor keys = Keys();
  std::vector<std::string> texts(size());
  Dispatch(Integers(), dtype_, [&]<typename T>() {
    for (int32_t i = 0; i < size(); ++i) texts[i] = fmt::format("{}", keys.values<T>()[i]);
  });
  return Tensor::Of(texts);
}

KeyTable::Sorted KeyTable::Sort() const {
  const Tensor texts = Texts();
  std::vector<int32_t> numbers = FirstNumbers(size());
  std::ranges::sort(numbers, {},
                    [views = texts.values<std::string_view>()](int32_t i) { return views[i]; });
  return {KeysOf(numbers), std::move(numbers)};
}

}  // namespace coppice::transform
