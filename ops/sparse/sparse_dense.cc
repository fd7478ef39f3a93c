// Arithmetic between a sparse tensor and a dense one.

#include <algorithm>
#include <numeric>

#include "coppice/op.h"
#include "ops/common/indices.h"
#include "ops/common/rules.h"
#include "ops/sparse/accumulate.h"
#include "ops/sparse/coordinates.h"
#include "ops/sparse/moves.h"
#include "runtime/values/dispatch.h"

namespace coppice {
namespace {

Coordinates SparseOperand(const Context& context) {
  return CoordinatesOf(context, context.input(0), context.input(1), context.input(2));
}

/// For each stored value, the position of the dense element that is broadcast to it.
std::span<const int64_t> Partners(const Context& context) {
  const Coordinates sparse = SparseOperand(context);
  Shape dense = context.input(3).shape();
  while (dense.rank() < sparse.rank()) dense = dense.WithInserted(0, 1);
  const auto stretches = [](int64_t from, int64_t to) { return from == to || from == 1; };
  Require(std::ranges::equal(dense, sparse.shape, stretches),
          "the dense shape {} must broadcast to the sparse shape {}", context.input(3).shape(),
          sparse.shape);
  return DensePositions(context, sparse, dense);
}

template <Combiner How>
void CwiseCombine(Context& context) {
  const auto partners = Partners(context);
  const auto each = context.Scratch<int64_t>(std::ssize(partners));
  std::iota(each.begin(), each.end(), int64_t{0});
  Tensor& result = context.Allocate(0, {std::ssize(partners)});
  GatherElements(context.input(3), partners, result);
  Accumulate(context, How, context.input(1), {.targets = each}, result);
}

template <typename T>
T Quotient(T dividend, T divisor) {
  Require(divisor != 0, "a stored value is divided by zero");
  if constexpr (std::is_integral_v<T>) {
    if (std::is_signed_v<T> && divisor == T(-1)) return static_cast<T>(-Wrapping<T>(dividend));
  }
  return static_cast<T>(dividend / divisor);
}

void CwiseDiv(Context& context) {
  const auto partners = Partners(context);
  Tensor& result = context.Allocate(0, {std::ssize(partners)});
  Dispatch(Numbers(), result.dtype(), [&]<typename T>() {
    const T* dividend = ElementsAs<T>(context.input(1));
    const T* divisors = ElementsAs<T>(context.input(3));
    T* out = MutableElementsAs<T>(result);
    for (const int64_t partner : partners) *out++ = Quotient(*dividend++, divisors[partner]);
  });
}

void AddToDense(Context& context) {
  const Coordinates sparse = SparseOperand(context);
  const Tensor& dense = context.input(3);
  Require(sparse.shape == dense.shape(), "the shapes {} and {} must be equal", sparse.shape,
          dense.shape());
  Tensor& sum = context.Allocate(0, dense.shape());
  std::copy_n(dense.data(), dense.byte_size(), sum.mutable_data());
  Accumulate(context, Combiner::kSum, context.input(1),
             {.targets = DensePositions(context, sparse)}, sum);
}

struct Adjoints {
  explicit Adjoints(const NodeInfo& node)
      : a(node.attr<bool>("adjoint_a") ? 1 : 0), b(node.attr<bool>("adjoint_b") ? 1 : 0) {}

  Shape Product(const Shape& left, const Shape& right) const {
    RequireRank(left, 2, "a");
    RequireRank(right, 2, "b");
    Require(Shape{left[1 - a]}.IsCompatibleWith({right[b]}),
            "matrices of the shapes {} and {} cannot be multiplied", left, right);
    return {left[a], right[1 - b]};
  }

  /// 1 for a matrix that is transposed, so that they serve as axes.
  int a;
  int b;
};

template <typename T>
void MatMul(Context& context, Adjoints adjoints) {
  const Coordinates left = SparseOperand(context);
  const Tensor& right = context.input(3);
  Tensor& product = context.Allocate(0, adjoints.Product(left.shape, right.shape()));
  StartTotals(Combiner::kSum, product);
  if (product.size() == 0 || right.size() == 0) return;
  DensePositions(context, left);  // Checks the indices.

  const int64_t width = product.dim(1);
  const int64_t depth = right.dim(adjoints.b);
  const int64_t stretch = Context::BlockSize(static_cast<double>(width));
  const T* values = ElementsAs<T>(context.input(1));
  for (int64_t entry = 0, next_check = stretch; entry < left.count; ++entry) {
    if (entry == next_check) {
      context.CheckInterrupt();
      next_check += stretch;
    }
    const int64_t inner = left[entry][1 - adjoints.a];
    const T value = values[entry];
    const T* __restrict in = ElementsAs<T>(right);
    T* __restrict out = MutableElementsAs<T>(product) + left[entry][adjoints.a] * width;
    if (adjoints.b == 0) {
      for (int64_t j = 0; j < width; ++j) out[j] += value * in[inner * width + j];
    } else {
      for (int64_t j = 0; j < width; ++j) out[j] += value * in[j * depth + inner];
    }
  }
}

Kernel MakeMatMul(const NodeInfo& node) {
  const auto multiply = Dispatch(Floats::And<int32_t, int64_t>(), node.output(0).dtype,
                                 []<typename T>() { return MatMul<Wrapping<T>>; });
  return [multiply, adjoints = Adjoints(node)](Context& context) { multiply(context, adjoints); };
}

Op Cwise(std::string_view name, void (*run)(Context&), std::string_view summary) {
  return {
      .name = name,
      .summary = summary,
      .inputs = "sp_indices: int64, sp_values: T, sp_shape: int64, dense: T",
      .outputs = "output: T",
      .attrs = "T: numeric",
      .shape =
          [](const NodeInfo& node, std::span<ValueType> outputs) {
            outputs[0].shape = {LengthOf(node.input(1).shape)};
          },
      .run = run,
      .expand = HalfAsFloat,
  };
}

}  // namespace

void RegisterSparseDense(Registry& registry) {
  registry.Add(Cwise("SparseDenseCwiseAdd", CwiseCombine<Combiner::kSum>,
                     "Adds a broadcast dense tensor to the stored values of a sparse one."));
  registry.Add(Cwise("SparseDenseCwiseMul", CwiseCombine<Combiner::kProd>,
                     "Multiplies the stored values of a sparse tensor by a broadcast dense one."));
  registry.Add(Cwise("SparseDenseCwiseDiv", CwiseDiv,
                     "Divides the stored values of a sparse tensor by a broadcast dense one."));
  registry.Add({
      .name = "SparseTensorDenseAdd",
      .summary = "The dense sum of a sparse and a dense tensor of one shape.",
      .inputs = "a_indices: Tindices, a_values: T, a_shape: Tindices, b: T",
      .outputs = "output: T",
      .attrs = "T: numeric, Tindices: index",
      .shape = [](const NodeInfo& node,
                  std::span<ValueType> outputs) { outputs[0].shape = node.input(3).shape; },
      .run = AddToDense,
      .expand = HalfAsFloat,
  });
  registry.Add({
      .name = "SparseTensorDenseMatMul",
      .summary = "Multiplies a sparse matrix by a dense one, either of them transposed if asked.",
      .inputs = "a_indices: Tindices, a_values: T, a_shape: int64, b: T",
      .outputs = "product: T",
      .attrs = "T: float | index, Tindices: index = int64, adjoint_a: bool = false, "
               "adjoint_b: bool = false",
      .cost = 4,
      .shape =
          [](const NodeInfo& node, std::span<ValueType> outputs) {
            outputs[0].shape = Adjoints(node).Product(SpelledShape(node, 2), node.input(3).shape);
          },
      .kernel = MakeMatMul,
      .expand = HalfAsFloat,
  });
}

}  // namespace coppice
