#include <algorithm>

#include "ops/common/broadcast.h"
#include "ops/common/indices.h"
#include "ops/math/gemm_of.h"
#include "ops/math/types.h"
#include "runtime/passes/rewriter.h"

namespace coppice {
namespace {

/// For an element of the inputs, if the other matrix is some tens wide.
constexpr double kMatMulCost = 2;
constexpr double kMultiplyCost = 0.03;

/// How an op treats the dimensions before the last two.
enum class Batches : uint8_t { kNone, kEqual, kBroadcast };

/// An operand as a stack of matrices, with their sizes after any transposing.
struct Stack {
  Stack(const Shape& shape, bool transposed) {
    if (!shape.has_rank()) return;
    Require(shape.rank() >= 2, "expected matrices, got the shape {}", shape);
    batch = shape.First(shape.rank() - 2);
    rows = shape[shape.rank() - (transposed ? 1 : 2)];
    columns = shape[shape.rank() - (transposed ? 2 : 1)];
  }

  Shape batch = Shape::Unknown();
  int64_t rows = Shape::kUnknown;
  int64_t columns = Shape::kUnknown;
};

struct MatrixProduct {
  MatrixProduct(const NodeInfo& node, Batches batches)
      : batches(batches),
        transpose_a(node.attr<bool>(batches == Batches::kNone ? "transpose_a" : "adj_x")),
        transpose_b(node.attr<bool>(batches == Batches::kNone ? "transpose_b" : "adj_y")) {}

  Shape ResultShape(const Shape& a_shape, const Shape& b_shape) const {
    const Stack a(a_shape, transpose_a);
    const Stack b(b_shape, transpose_b);
    Require((a.columns == b.rows || a.columns < 0 || b.rows < 0) &&
                (batches != Batches::kEqual || a.batch.IsCompatibleWith(b.batch)),
            "cannot multiply matrices of the shapes {} and {}", a_shape, b_shape);
    if (batches != Batches::kNone)
      return BroadcastShapes(a.batch, b.batch).Then({a.rows, b.columns});
    RequireRank(a_shape, 2, "a");
    RequireRank(b_shape, 2, "b");
    return {a.rows, b.columns};
  }

  Batches batches;
  bool transpose_a;
  bool transpose_b;
};

/// The elements in row-major order. Transposing first spares three in four copies of Eigen's code.
template <typename T>
const T* RowMajor(const Context& context, const Tensor& tensor, const Stack& stack,
                  bool transposed) {
  const T* stored = tensor.values<T>().data();
  if (!transposed || stack.rows == 1 || stack.columns == 1) return stored;
  constexpr int64_t kBand = 16;
  T* copy = context.Scratch<T>(tensor.size()).data();
  for (int64_t at = 0; at < tensor.size(); at += stack.rows * stack.columns) {
    for (int64_t band = 0; band < stack.columns; band += kBand) {
      for (int64_t i = 0; i < stack.rows; ++i) {
        for (int64_t j = band; j < std::min(band + kBand, stack.columns); ++j)
          copy[at + i * stack.columns + j] = stored[at + j * stack.rows + i];
      }
    }
  }
  return copy;
}

template <typename T>
void Multiply(Context& context, const MatrixProduct& product, Gemm<T> gemm) {
  const Tensor& left = context.input(0);
  const Tensor& right = context.input(1);
  const Shape shape = product.ResultShape(left.shape(), right.shape());
  const auto result = context.Allocate<T>(0, shape);
  if (left.size() == 0 || right.size() == 0) return void(std::ranges::fill(result, 0));

  const Stack a(left.shape(), product.transpose_a);
  const Stack b(right.shape(), product.transpose_b);
  const T* a_data = RowMajor<T>(context, left, a, product.transpose_a);
  const T* b_data = RowMajor<T>(context, right, b, product.transpose_b);
  const int64_t depth = b.rows;
  const int64_t b_size = depth * b.columns;
  // With a single right matrix, the left ones are as good as one tall matrix.
  const bool is_single = right.size() == b_size;
  const int64_t all_rows = std::ssize(result) / b.columns;
  const int64_t rows = is_single ? all_rows : a.rows;
  const Broadcast broadcast(shape.First(shape.rank() - 2), {&a.batch, &b.batch});

  const int64_t block_size =
      std::max<int64_t>(128, Context::BlockSize(kMultiplyCost * static_cast<double>(b_size)));
  context.ForEachBlock(all_rows, block_size, [&](Block block) {
    const auto multiply = [&](int64_t matrix, int64_t a_matrix, int64_t b_matrix) {
      const int64_t first = std::max(block.begin, matrix * rows);
      const int64_t end = std::min(block.end, (matrix + 1) * rows);
      gemm(a_data + (first + (a_matrix - matrix) * rows) * depth, b_data + b_matrix * b_size,
           &result[first * b.columns], end - first, depth, b.columns);
    };
    if (is_single) return multiply(0, 0, 0);
    broadcast.ForEachRun(block.begin / rows, Context::BlockCount(block.end, rows),
                         [&](int64_t matrix, const auto& offsets, int64_t count) {
                           for (int64_t i = 0; i < count; ++i)
                             multiply(matrix + i, offsets[0] + (broadcast.advances(0) ? i : 0),
                                      offsets[1] + (broadcast.advances(1) ? i : 0));
                         });
  });
}

Kernel MakeProduct(const NodeInfo& node, const MatrixProduct& product) {
  return Dispatch(WideNumbers(), node.input(0).dtype, [&]<typename T>() -> Kernel {
    return [product, gemm = GemmOf<T>()](Context& context) { Multiply(context, product, gemm); };
  });
}

bool KeepsRows(const NodeInfo& node, const MatrixProduct& product) {
  const int rank = node.output(0).shape.rank();
  if (rank == 2) return !node.by_row(1) && !product.transpose_a;
  for (int i = 0; i < 2; ++i) {
    const int own = node.input(i).shape.rank();
    if (node.by_row(i) ? own != rank : own == rank) return false;
  }
  return rank > 2;
}

template <Batches Kind>
Op ProductOp(std::string_view name, std::string_view summary, std::string_view attrs) {
  return {
      .name = name,
      .summary = summary,
      .inputs = Kind == Batches::kNone ? "a: T, b: T" : "x: T, y: T",
      .outputs = Kind == Batches::kNone ? "product: T" : "output: T",
      .attrs = attrs,
      .cost = kMatMulCost,
      .shape =
          [](const NodeInfo& node, std::span<ValueType> outputs) {
            outputs[0].shape =
                MatrixProduct(node, Kind).ResultShape(node.input(0).shape, node.input(1).shape);
          },
      .rows = [](const NodeInfo& node) { return KeepsRows(node, MatrixProduct(node, Kind)); },
      .kernel = [](const NodeInfo& node) { return MakeProduct(node, MatrixProduct(node, Kind)); },
      .expand = Widen,
  };
}

Replacement CastThenMultiply(Rewriter& rewriter, const NodeInfo& node) {
  std::vector<Output> inputs = InputsOf(node);
  for (Output& input : inputs) input = rewriter.Add("Cast", {input}, {{"DstT", node.attr("Tout")}});
  return rewriter.AddAll("BatchMatMulV2", inputs,
                         {{"adj_x", node.attr("adj_x")}, {"adj_y", node.attr("adj_y")}});
}

}  // namespace

void RegisterMatMul(Registry& registry) {
  constexpr std::string_view kBatchAttrs =
      "T: numeric, adj_x: bool = false, adj_y: bool = false, grad_x: bool = false, grad_y: bool = "
      "false";
  registry.Add(ProductOp<Batches::kNone>("MatMul", "The product of two matrices.",
                                         "transpose_a: bool = false, transpose_b: bool = false, T: "
                                         "numeric, grad_a: bool = false, grad_b: bool = false"));
  registry.Add(ProductOp<Batches::kEqual>(
      "BatchMatMul", "Multiplies two equal stacks of matrices, pair by pair.", kBatchAttrs));
  registry.Add(ProductOp<Batches::kBroadcast>(
      "BatchMatMulV2", "Multiplies two stacks of matrices, which it broadcasts.", kBatchAttrs));
  registry.Add({
      .name = "BatchMatMulV3",
      .summary = "BatchMatMulV2 after casting both sides to the type of the result.",
      .inputs = "x: Ta, y: Tb",
      .outputs = "output: Tout",
      .attrs = "Ta: numeric, Tb: numeric, Tout: numeric, adj_x: bool = false, adj_y: bool = false, "
               "grad_x: bool = false, grad_y: bool = false",
      .expand = CastThenMultiply,
  });
}

}  // namespace coppice
