#include "ops/array/move.h"

#include <cstring>
#include <type_traits>

#include "ops/common/copy.h"
#include "runtime/values/dispatch.h"

namespace coppice {
namespace {

/// Calls `loop(copy)`, where `copy(to, from)` moves `size` bytes: for the usual sizes, in an
/// instruction or two.
template <typename Loop>
void WithCopier(int64_t size, const Loop& loop) {
  const auto fixed = [&]<size_t Size>() {
    loop([](std::byte* to, const std::byte* from) { std::memcpy(to, from, Size); });
  };
  // clang-format off
  switch (size) {
    case 1: return fixed.template operator()<1>();
    case 4: return fixed.template operator()<4>();
    case 8: return fixed.template operator()<8>();
    case 16: return fixed.template operator()<16>();
    case 32: return fixed.template operator()<32>();
    case 64: return fixed.template operator()<64>();
  }
  // clang-format on
  loop([size](std::byte* to, const std::byte* from) {
    AppendText(reinterpret_cast<char*>(to),
               {reinterpret_cast<const char*>(from), static_cast<size_t>(size)});
  });
}

[[noreturn, gnu::noinline]] void FailIndex(int64_t index, int64_t rows) {
  Fail("an index must be in [0, {}), got {}", rows, index);
}

}  // namespace

void CopyRuns(Runs<std::byte> to, Runs<const std::byte> from, int64_t count, int64_t size) {
  WithCopier(size, [=](auto copy) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; ++i)
      copy(to.first + i * to.stride, from.first + i * from.stride);
  });
}

void GatherRuns(Runs<std::byte> to, const std::byte* table, int64_t rows,
                std::span<const int64_t> indices, int64_t size) {
  WithCopier(size, [=](auto copy) {
    for (int64_t i = 0; i < std::ssize(indices); ++i) {
      // Later rows are fetched meanwhile.
      constexpr int64_t kAhead = 16;
      const auto later =
          static_cast<uint64_t>(indices[std::min(i + kAhead, std::ssize(indices) - 1)]);
      __builtin_prefetch(table + std::min<uint64_t>(later, rows) * size);
      const int64_t index = indices[i];
      if (static_cast<uint64_t>(index) >= static_cast<uint64_t>(rows)) FailIndex(index, rows);
      copy(to.first + i * to.stride, table + index * size);
    }
  });
}

void FillWith(Tensor& tensor, const std::byte* value) {
  // One short stretch is set element by element, and then copied in wide moves.
  constexpr int64_t kStretch = 64;
  const int64_t element = ElementBytes(tensor);
  const int64_t bytes = tensor.size() * element;
  std::byte* out = tensor.mutable_data();
  CopyRuns({out, element}, {value, 0}, std::min(bytes, kStretch) / element, element);
  if (bytes <= kStretch) return;
  CopyRuns({out + kStretch, kStretch}, {out, 0}, bytes / kStretch - 1, kStretch);
  std::memcpy(out + bytes - bytes % kStretch, out, bytes % kStretch);
}

void FillWithZeros(Tensor& tensor) {
  if (tensor.dtype() == DType::kString) {
    std::ranges::fill(tensor.mutable_values<std::string_view>(), "");
  } else {
    std::fill_n(tensor.mutable_data(), tensor.byte_size(), std::byte{0});
  }
}

void StridedCopy::AddLoop(int64_t count, int64_t to_stride, int64_t from_stride) {
  if (count == 1) return;
  if (depth_ > 0 && loops_[depth_ - 1].to_stride == count * to_stride &&
      loops_[depth_ - 1].from_stride == count * from_stride) {
    count *= loops_[--depth_].count;
  }
  loops_[depth_++] = {count, to_stride, from_stride};
}

void StridedCopy::Run(std::byte* to, const std::byte* from, int64_t element_bytes) const {
  std::span loops(loops_.data(), depth_);
  int64_t size = element_bytes;
  if (!loops.empty() && loops.back().to_stride == size && loops.back().from_stride == size) {
    size *= loops.back().count;
    loops = loops.first(depth_ - 1);
  }
  if (loops.empty()) return CopyRuns({to, 0}, {from, 0}, 1, size);
  RunLoops(loops, to, from, size);
}

void StridedCopy::RunLoops(std::span<const Loop> loops, std::byte* to, const std::byte* from,
                           int64_t size) {
  const auto [count, to_stride, from_stride] = loops[0];
  if (loops.size() == 1) return CopyRuns({to, to_stride}, {from, from_stride}, count, size);
  if (const Loop& inner = loops[1]; loops.size() == 2 && count > inner.count) {
    // The longer loop goes inside, a strip at a time so that the data stays in the cache.
    constexpr int64_t kStrip = 128;
    for (int64_t first = 0; first < count; first += kStrip) {
      for (int64_t i = 0; i < inner.count; ++i) {
        CopyRuns({to + first * to_stride + i * inner.to_stride, to_stride},
                 {from + first * from_stride + i * inner.from_stride, from_stride},
                 std::min(kStrip, count - first), size);
      }
    }
    return;
  }
  for (int64_t i = 0; i < count; ++i)
    RunLoops(loops.subspan(1), to + i * to_stride, from + i * from_stride, size);
}

}  // namespace coppice
