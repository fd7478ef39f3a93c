#include "ops/math/elementwise.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "ops/common/broadcast.h"
#include "ops/common/rules.h"
#include "runtime/passes/program.h"

namespace coppice {
namespace {

/// An operand as the result sees it: position i has the element `i / repeat % period`.
struct Pattern {
  const std::byte* data;
  DType dtype;
  int64_t period;
  int64_t repeat;
};

/// The operand in the result's shape, in scratch memory.
const std::byte* Expanded(const Context& context, const Tensor& operand, const Tensor& result) {
  const Broadcast broadcast(result.shape(), {&operand.shape()});
  return DispatchBySize(operand.dtype(), [&]<typename T>() {
    T* expanded = context.Scratch<T>(result.size()).data();
    const int64_t step = broadcast.advances(0) ? 1 : 0;
    broadcast.ForEachRun(0, result.size(),
                         [&](int64_t position, const auto& offsets, int64_t count) {
                           const T* source = ElementsAs<T>(operand) + offsets[0];
                           for (int64_t i = 0; i < count; ++i)
                             expanded[position + i] = source[i * step];
                         });
    return reinterpret_cast<const std::byte*>(expanded);
  });
}

Pattern PatternOf(const Context& context, const Tensor& operand, const Tensor& result) {
  Pattern pattern{operand.data(), operand.dtype(), operand.size(), 1};
  if (operand.size() == 1 || operand.size() == result.size()) return pattern;
  const int64_t* own = operand.shape().end();
  const int64_t* full = result.shape().end();
  while (own[-1] == 1) {
    --own;
    pattern.repeat *= *--full;
  }
  for (int64_t covered = 1; covered < operand.size(); covered *= *own) {
    // Such as [2, 1, 4] in [2, 3, 4], which is rare.
    if (*--own != *--full)
      return {Expanded(context, operand, result), operand.dtype(), result.size(), 1};
  }
  return pattern;
}

constexpr int64_t kTileBytes = 2048;
/// Whole groups are faster to write than exact counts. The excess is overwritten or never read.
constexpr int64_t kGroupBytes = 32;

struct alignas(64) Tile {
  std::array<std::byte, kTileBytes + kGroupBytes> bytes;
};

/// Writes `count` copies of an element, and up to a group more.
template <size_t Width>
void Repeat(const std::byte* element, int64_t count, std::byte* out) {
  std::array<uint64_t, 2> words = {};
  std::memcpy(words.data(), element, Width);
  if constexpr (Width < 8) words[0] *= ~uint64_t{0} / ((uint64_t{1} << 8 * Width) - 1);
  if constexpr (Width < 16) words[1] = words[0];
  for (const std::byte* end = out + count * Width; out < end; out += kGroupBytes) {
    std::memcpy(out, words.data(), sizeof(words));
    std::memcpy(out + sizeof(words), words.data(), sizeof(words));
  }
}

void FillWithScalar(Tile& tile, DType dtype, const std::byte* element, int64_t count) {
  DispatchBySize(dtype,
                 [&]<typename T>() { Repeat<sizeof(T)>(element, count, tile.bytes.data()); });
}

/// Hands out an operand's elements for a range of the result, in long consecutive pieces. Short
/// patterns are written out in a tile, so that narrow rows do not cost a call each.
class Reader {
 public:
  /// Positions will be below `end`.
  Reader(const Pattern& pattern, int64_t end)
      : pattern_(pattern),
        width_(static_cast<int64_t>(SizeOf(pattern.dtype))),
        source_(pattern.data),
        source_size_(pattern.period) {
    if (pattern.repeat > 1 || pattern.period >= end || pattern.period * width_ > kTileBytes / 2)
      return;
    std::byte* tile = tile_.bytes.data();
    source_ = tile;
    source_size_ = std::min(end, kTileBytes / width_);
    if (pattern.period == 1) {
      FillWithScalar(tile_, pattern.dtype, pattern.data, source_size_);
      return;
    }
    std::memcpy(tile, pattern.data, pattern.period * width_);
    for (int64_t done = pattern.period; done < source_size_; done *= 2)
      std::memcpy(tile + done * width_, tile, std::min(done, source_size_ - done) * width_);
  }

  /// The elements from `position` on. Lowers `count` to how many there are.
  const std::byte* Read(int64_t position, int64_t& count) {
    if (pattern_.repeat > 1) {
      count = std::min(count, kTileBytes / width_);
      DispatchBySize(pattern_.dtype,
                     [&]<typename T>() { FillWithRepeats<sizeof(T)>(position, count); });
      return tile_.bytes.data();
    }
    const int64_t offset = position < pattern_.period ? position : position % pattern_.period;
    count = std::min(count, source_size_ - offset);
    return source_ + offset * width_;
  }

 private:
  template <size_t Width>
  void FillWithRepeats(int64_t position, int64_t count) {
    const auto [data, dtype, period, repeat] = pattern_;
    int64_t index = position / repeat % period;
    for (int64_t done = 0, run = repeat - position % repeat; done < count;
         done += run, run = repeat) {
      Repeat<Width>(data + index * Width, std::min(run, count - done), &tile_.bytes[done * Width]);
      if (++index == period) index = 0;
    }
  }

  Tile tile_;
  const Pattern& pattern_;
  int64_t width_;
  const std::byte* source_;
  int64_t source_size_;
};

[[gnu::noinline]] void RunInBlocks(const Context& context, BinaryLoop loop, const Tensor& x,
                                   const Tensor& y, Tensor& z, int64_t block_size) {
  if (z.size() == 0) return;
  const Pattern x_pattern = PatternOf(context, x, z);
  const Pattern y_pattern = PatternOf(context, y, z);
  context.ForEachBlock(z.size(), block_size, [&](Block block) {
    Reader x_reader(x_pattern, block.end);
    Reader y_reader(y_pattern, block.end);
    for (int64_t position = block.begin; position < block.end;) {
      int64_t count = block.end - position;
      const std::byte* xs = x_reader.Read(position, count);
      const std::byte* ys = y_reader.Read(position, count);
      loop(xs, ys, z.mutable_data() + position * SizeOf(z.dtype()), count);
      position += count;
    }
  });
}

/// The usual case of a single row: one operand has all the elements, and the other has one.
[[gnu::noinline]] void RunWithScalar(BinaryLoop loop, const Tensor& x, const Tensor& y, Tensor& z) {
  Tile tile;
  const bool is_x = x.size() == 1;
  FillWithScalar(tile, x.dtype(), is_x ? x.data() : y.data(), z.size());
  loop(is_x ? tile.bytes.data() : x.data(), is_x ? y.data() : tile.bytes.data(), z.mutable_data(),
       z.size());
}

Tensor& AllocateBroadcast(Context& context, const Tensor& x, const Tensor& y) {
  if (y.size() == 1 && y.rank() <= x.rank()) return context.Allocate(0, x.shape());
  if (x.size() == 1 && x.rank() <= y.rank()) return context.Allocate(0, y.shape());
  const Shape& longer = x.rank() >= y.rank() ? x.shape() : y.shape();
  const Shape& shorter = x.rank() >= y.rank() ? y.shape() : x.shape();
  const bool is_suffix =
      std::equal(shorter.begin(), shorter.end(), longer.end() - shorter.rank(), std::equal_to());
  return is_suffix ? context.Allocate(0, longer)
                   : context.Allocate(0, BroadcastShapes(x.shape(), y.shape()));
}

int64_t BlockSizeOf(const NodeInfo& node) { return Context::BlockSize(TypedOf(node).def->op.cost); }

}  // namespace

void RunBinary(Context& context, BinaryLoop loop, const Tensor& x, const Tensor& y,
               int64_t block_size) {
  Tensor& z = AllocateBroadcast(context, x, y);
  if (x.size() == z.size() && y.size() == z.size() && z.size() <= block_size) {
    loop(x.data(), y.data(), z.mutable_data(), z.size());
  } else if ((x.size() == 1 || y.size() == 1) && z.size() * SizeOf(x.dtype()) <= kTileBytes) {
    RunWithScalar(loop, x, y, z);
  } else {
    RunInBlocks(context, loop, x, y, z, block_size);
  }
}

Kernel UnaryKernel(const NodeInfo& node, UnaryLoop loop) {
  return [loop, block_size = BlockSizeOf(node)](Context& context) {
    const Tensor& x = context.input(0);
    Tensor& y = context.Allocate(0, x.shape());
    context.ForEachBlock(x.size(), block_size, [&](Block block) {
      loop(x.data() + block.begin * SizeOf(x.dtype()),
           y.mutable_data() + block.begin * SizeOf(y.dtype()), block.end - block.begin);
    });
  };
}

Kernel BinaryKernel(const NodeInfo& node, BinaryLoop loop) {
  return [loop, block_size = BlockSizeOf(node)](Context& context) {
    RunBinary(context, loop, context.input(0), context.input(1), block_size);
  };
}

Op ElementwiseOp(int arity, std::string_view name, std::string_view summary, std::string_view attrs,
                 bool gives_bool, double cost, Kernel (*kernel)(const NodeInfo&)) {
  Op op = {
      .name = name,
      .summary = summary,
      .attrs = attrs,
      .cost = cost,
      .shape = BroadcastShape,
      .kernel = kernel,
      .expand = Widen,
  };
  if (arity == 1) {
    op.inputs = attrs.empty() ? "x: bool" : "x: T";
    op.outputs = gives_bool ? "y: bool" : "y: T";
    op.rows = RowsOfFirstInput;
  } else {
    op.inputs = attrs.empty() ? "x: bool, y: bool" : "x: T, y: T";
    op.outputs = gives_bool ? "z: bool" : "z: T";
    op.rows = RowsIfBroadcast;
  }
  return op;
}

}  // namespace coppice
