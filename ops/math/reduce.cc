#include <algorithm>
#include <array>
#include <limits>

#include "ops/math/axis.h"
#include "ops/math/functors.h"
#include "ops/math/types.h"

namespace coppice {
namespace {

constexpr double kReduceCost = 0.3;

template <typename T>
using Range = std::numeric_limits<T>;

struct Sum {
  static constexpr auto kCombine = kPlus;
  template <typename T>
  static constexpr T kIdentity = 0;
};
struct Product {
  static constexpr auto kCombine = kTimes;
  template <typename T>
  static constexpr T kIdentity = 1;
};
struct Max {
  static constexpr auto kCombine = kLarger;
  template <typename T>
  static constexpr T kIdentity = Range<T>::has_infinity ? -Range<T>::infinity() : Range<T>::min();
};
struct Min {
  static constexpr auto kCombine = kSmaller;
  template <typename T>
  static constexpr T kIdentity = Range<T>::has_infinity ? Range<T>::infinity() : Range<T>::max();
};
struct All {
  static constexpr auto kCombine = kBoth;
  template <typename T>
  static constexpr T kIdentity = true;
};
struct Any {
  static constexpr auto kCombine = kEither;
  template <typename T>
  static constexpr T kIdentity = false;
};

/// Reduces [outer, length, inner] to [outer, inner].
using ReduceLoop = void (*)(const void* input, void* output, AlongAxis sizes);

template <typename T, typename Reducer>
void ReduceMiddle(const void* __restrict input, void* __restrict output, AlongAxis sizes) {
  constexpr T kIdentity = Reducer::template kIdentity<T>;
  const auto [outer, length, inner] = sizes;
  const T* x = static_cast<const T*>(input);
  T* y = static_cast<T*>(output);
  if (inner == 1) {
    for (int64_t o = 0; o < outer; ++o)
      y[o] = FoldRun(x + o * length, length, kIdentity, Reducer::kCombine);
    return;
  }
  std::fill_n(y, outer * inner, kIdentity);
  for (int64_t o = 0; o < outer; ++o, y += inner) {
    for (int64_t k = 0; k < length; ++k, x += inner) {
      for (int64_t i = 0; i < inner; ++i) y[i] = Reducer::kCombine(y[i], x[i]);
    }
  }
}

struct ReducedAxes {
  ReducedAxes(const Tensor& indices, int rank) {
    for (int64_t i = 0; i < indices.size(); ++i) {
      const int axis = NormalizeAxis(IndexAt(indices, i), rank);
      Require(!is_reduced[axis], "the axis {} is given twice", axis);
      is_reduced[axis] = true;
    }
  }

  Shape Result(const Shape& input, bool keep_dims) const {
    Shape result;
    for (int axis = 0; axis < input.rank(); ++axis) {
      if (!is_reduced[axis] || keep_dims) result.push_back(is_reduced[axis] ? 1 : input[axis]);
    }
    return result;
  }

  std::array<bool, Shape::kMaxRank> is_reduced{};
};

/// Drives a `ReduceLoop` over any axes, for elements of `width` bytes.
struct Reduction {
  Tensor& Run(Context& context) const {
    const Tensor& input = context.input(0);
    const ReducedAxes axes(context.input(1), input.rank());
    Tensor& output = context.Allocate(0, axes.Result(input.shape(), keep_dims));
    if (input.size() == 0 || input.size() == output.size()) {
      loop(input.data(), output.mutable_data(), {1, input.size() == 0 ? 0 : 1, output.size()});
      return output;
    }
    // Each stage removes one group of neighbouring axes, from the innermost out.
    const std::byte* source = input.data();
    AlongAxis sizes{input.size(), 1, 1};
    for (int axis = input.rank() - 1; axis >= 0; --axis) {
      sizes.outer /= input.dim(axis);
      (axes.is_reduced[axis] ? sizes.length : sizes.inner) *= input.dim(axis);
      if (sizes.length == 1 || (axis > 0 && axes.is_reduced[axis - 1])) continue;
      const int64_t left = sizes.outer * sizes.inner;
      std::byte* target = left == output.size() ? output.mutable_data() : Temporary(context, left);
      RunStage(context, source, target, sizes);
      source = target;
      sizes.length = 1;
    }
    return output;
  }

  void RunStage(const Context& context, const std::byte* source, std::byte* target,
                AlongAxis sizes) const {
    const int64_t line = sizes.inner * width;
    const int64_t piece = std::max<int64_t>(64, 16384 / sizes.inner);
    const int64_t block_size = Context::BlockSize(
        kReduceCost * static_cast<double>(std::min(sizes.length, piece) * sizes.inner));
    if (sizes.length <= piece) {
      context.ForEachBlock(sizes.outer, block_size, [&](Block block) {
        loop(source + block.begin * sizes.length * line, target + block.begin * line,
             {block.end - block.begin, sizes.length, sizes.inner});
      });
      return;
    }
    // A long axis goes in pieces, which threads can share and which keep rounding errors small.
    const int64_t pieces = Context::BlockCount(sizes.length, piece);
    std::byte* partial = Temporary(context, sizes.outer * pieces * sizes.inner);
    context.ForEachBlock(sizes.outer * pieces, block_size, [&](Block block) {
      for (int64_t i = block.begin; i < block.end; ++i) {
        const int64_t first = i % pieces * piece;
        loop(source + (i / pieces * sizes.length + first) * line, partial + i * line,
             {1, std::min(piece, sizes.length - first), sizes.inner});
      }
    });
    RunStage(context, partial, target, {sizes.outer, pieces, sizes.inner});
  }

  std::byte* Temporary(const Context& context, int64_t elements) const {
    return context.Scratch<std::byte>(elements * width).data();
  }

  ReduceLoop loop;
  int64_t width;
  bool keep_dims;
};

template <typename Types, typename Reducer>
Reduction ReductionFor(const NodeInfo& node) {
  const DType dtype = node.input(0).dtype;
  return {Dispatch(Types(), dtype, []<typename T>() { return &ReduceMiddle<T, Reducer>; }),
          static_cast<int64_t>(SizeOf(dtype)), node.attr<bool>("keep_dims")};
}

template <typename Types, typename Reducer>
Kernel MakeReduce(const NodeInfo& node) {
  return [reduction = ReductionFor<Types, Reducer>(node)](Context& context) {
    reduction.Run(context);
  };
}

Kernel MakeMean(const NodeInfo& node) {
  return [sum = ReductionFor<WideNumbers, Sum>(node)](Context& context) {
    Tensor& mean = sum.Run(context);
    if (mean.size() == 0) return;
    const int64_t count = context.input(0).size() / mean.size();
    if (count == 0 && IsInteger(mean.dtype())) return;
    Dispatch(WideNumbers(), mean.dtype(), [&]<typename T>() {
      for (T& value : mean.mutable_values<T>()) value /= static_cast<T>(count);
    });
  };
}

/// The sum of integers may overflow where their mean does not.
Replacement WidenMean(Rewriter& rewriter, const NodeInfo& node) {
  if (node.input(0).dtype == DType::kInt32) return ComputeIn(DType::kInt64, rewriter, node);
  return Widen(rewriter, node);
}

void ReduceShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const Shape& input = node.input(0).shape;
  const bool keep_dims = node.attr<bool>("keep_dims");
  if (!input.has_rank()) return;
  if (const Tensor* axes = node.constant(1)) {
    outputs[0].shape = ReducedAxes(*axes, input.rank()).Result(input, keep_dims);
  } else if (keep_dims) {
    outputs[0].shape = {};
    for (const int64_t size : input) outputs[0].shape.push_back(size == 1 ? 1 : Shape::kUnknown);
  }
}

bool ReducesWithinRows(const NodeInfo& node) {
  const Shape& input = node.input(0).shape;
  return RowsOfFirstInput(node) && input.has_rank() &&
         !ReducedAxes(*node.constant(1), input.rank()).is_reduced[0];
}

}  // namespace

void RegisterReduce(Registry& registry) {
  const auto add = [&](std::string_view name, std::string_view summary,
                       Kernel (*kernel)(const NodeInfo&), RewriteRule widen) {
    const bool is_logical = widen == nullptr;
    registry.Add({
        .name = name,
        .summary = summary,
        .inputs = is_logical ? "input: bool, reduction_indices: Tidx"
                             : "input: T, reduction_indices: Tidx",
        .outputs = is_logical ? "output: bool" : "output: T",
        .attrs = is_logical ? "keep_dims: bool = false, Tidx: index = int32"
                            : "keep_dims: bool = false, T: numeric, Tidx: index = int32",
        .cost = kReduceCost,
        .shape = ReduceShape,
        .rows = ReducesWithinRows,
        .kernel = kernel,
        .expand = widen,
    });
  };
  add("Sum", "The sum along the given axes.", MakeReduce<WideNumbers, Sum>, Widen);
  add("Prod", "The product along the given axes.", MakeReduce<WideNumbers, Product>, Widen);
  add("Mean", "The mean along the given axes.", MakeMean, WidenMean);
  // The extreme of no integers depends on their width, so these keep it.
  add("Max", "The largest element along the given axes.", MakeReduce<Numbers, Max>, HalfAsFloat);
  add("Min", "The smallest element along the given axes.", MakeReduce<Numbers, Min>, HalfAsFloat);
  add("All", "Whether every element along the given axes is true.", MakeReduce<Logical::Types, All>,
      nullptr);
  add("Any", "Whether some element along the given axes is true.", MakeReduce<Logical::Types, Any>,
      nullptr);
}

}  // namespace coppice
