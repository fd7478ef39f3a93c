#include <algorithm>
#include <string>

#include "coppice/op.h"
#include "ops/common/indices.h"
#include "ops/common/rules.h"
#include "ops/sparse/coordinates.h"
#include "ops/sparse/crosses.h"

namespace coppice {
namespace {

constexpr double kCost = 10;

/// For the ops whose attributes say whether crosses are joined or hashed. As in TensorFlow, the
/// output's type decides, and `hashed_output` is ignored.
class JoinOrHash {
 public:
  JoinOrHash(const NodeInfo& node, int output)
      : output_(output),
        joins_(node.output(output).dtype == DType::kString),
        hashing_{node.attr<int64_t>("num_buckets"), node.attr<int64_t>("hash_key")} {}

  void operator()(const Context& /*context*/, const Crosses& crosses) const {
    joins_ ? crosses.Join(output_, "_X_") : crosses.Hash(output_, hashing_);
  }

 private:
  int output_;
  bool joins_;
  CrossHashing hashing_;
};

void JoinWithSeparator(const Context& context, const Crosses& crosses) {
  const Tensor& separator = context.input(context.input_count() - 1);
  RequireRank(separator.shape(), 0, "sep");
  crosses.Join(1, separator.item<std::string_view>());
}

void HashWithSalt(const Context& context, const Crosses& crosses) {
  const int first = context.input_count() - 3;
  CrossHashing hashing{ScalarIndex(context.input(first), "num_buckets")};
  const auto salt = context.input(first + 2).values<int64_t>();
  Require(salt.size() == 2, "salt must have 2 elements, got {}", salt.size());
  if (context.input(first + 1).item<bool>())
    hashing.key = {static_cast<uint64_t>(salt[0]), static_cast<uint64_t>(salt[1])};
  crosses.Hash(1, hashing);
}

void OutputSparseStructure(Context& context, RowSplits splits) {
  int64_t* out = context.Allocate<int64_t>(0, {splits.back(), 2}).data();
  for (int64_t row = 0; row < RowCount(splits); ++row) {
    for (int64_t column = 0; column < splits[row + 1] - splits[row]; ++column) {
      *out++ = row;
      *out++ = column;
    }
  }
  const auto shape = context.Allocate<int64_t>(2, {2});
  shape[0] = RowCount(splits);
  shape[1] = LongestRow(splits);
}

template <typename OutputValues>
Kernel MakeSparseCross(const NodeInfo& node, OutputValues output_values) {
  const int sparse = ListLength(node, "sparse_types");
  Require(node.attr<int64_t>("N") == sparse, "N must be the number of sparse_types, {}", sparse);
  return [sparse, dense = ListLength(node, "dense_types"), output_values](Context& context) {
    Crosses crosses(context);
    for (int i = 0; i < sparse; ++i)
      crosses.AddSparse(context.input(i), context.input(sparse + i), context.input(2 * sparse + i));
    for (int i = 0; i < dense; ++i) crosses.AddDense(context.input(3 * sparse + i));
    OutputSparseStructure(context, crosses.Count());
    output_values(context, crosses);
  };
}

Kernel MakeCrossByAttributes(const NodeInfo& node) {
  for (const std::string_view list : {"sparse_types", "dense_types"}) {
    Require(node.attr<DType>("internal_type") == DType::kInt64 ||
                std::ranges::count(node.attr<std::vector<DType>>(list), DType::kInt64) == 0,
            "int64 features need an internal_type of int64");
  }
  return MakeSparseCross(node, JoinOrHash(node, 1));
}

Kernel MakeRaggedCross(const NodeInfo& node) {
  const auto& order = node.attr<std::string>("input_order");
  const int ragged = ListLength(node, "ragged_values_types");
  const int sparse = ListLength(node, "sparse_values_types");
  const int dense = ListLength(node, "dense_types");
  Require(
      ListLength(node, "ragged_splits_types") == ragged && node.attr<int64_t>("Nsparse") == sparse,
      "each ragged or sparse input needs all of its parts");
  Require(std::ranges::count(order, 'R') == ragged && std::ranges::count(order, 'S') == sparse &&
              std::ranges::count(order, 'D') == dense &&
              std::ssize(order) == ragged + sparse + dense,
          "input_order must have {} R, {} S and {} D, got {}", ragged, sparse, dense, Quote(order));
  return [order, ragged, sparse, output_values = JoinOrHash(node, 0)](Context& context) {
    Crosses crosses(context);
    int r = 0;
    int s = 2 * ragged;
    int d = s + 3 * sparse;
    for (const char kind : order) {
      if (kind == 'R') {
        crosses.AddRagged(context.input(r), context.input(r + ragged));
        ++r;
      } else if (kind == 'S') {
        crosses.AddSparse(context.input(s), context.input(s + sparse),
                          context.input(s + 2 * sparse));
        ++s;
      } else {
        crosses.AddDense(context.input(d++));
      }
    }
    OutputSplits(context, 1, crosses.Count());
    output_values(context, crosses);
  };
}

void SparseMatrixShape(const NodeInfo& /*node*/, std::span<ValueType> outputs) {
  SetSparseShapes(outputs, 2);
}

}  // namespace

void RegisterCrosses(Registry& registry) {
  registry.Add({
      .name = "SparseCross",
      .summary = "Crosses the features of each row, as strings joined by \"_X_\" or as hashes.",
      .inputs = "indices: N * int64, values: sparse_types, shapes: N * int64, "
                "dense_inputs: dense_types",
      .outputs = "output_indices: int64, output_values: out_type, output_shape: int64",
      .attrs = "N: int >= 0, hashed_output: bool, num_buckets: int >= 0, hash_key: int, "
               "sparse_types: types, dense_types: types, out_type: int64 | string, "
               "internal_type: int64 | string",
      .cost = kCost,
      .shape = SparseMatrixShape,
      .kernel = MakeCrossByAttributes,
  });
  registry.Add({
      .name = "SparseCrossV2",
      .summary = "Crosses the features of each row, as strings joined by `sep`.",
      .inputs = "indices: N * int64, values: sparse_types, shapes: N * int64, "
                "dense_inputs: dense_types, sep: string",
      .outputs = "output_indices: int64, output_values: string, output_shape: int64",
      .attrs = "N: int >= 0, sparse_types: types, dense_types: types",
      .cost = kCost,
      .shape = SparseMatrixShape,
      .kernel = [](const NodeInfo& node) { return MakeSparseCross(node, JoinWithSeparator); },
  });
  registry.Add({
      .name = "SparseCrossHashed",
      .summary = "Crosses the features of each row into buckets, by FarmHash or a salted SipHash.",
      .inputs = "indices: N * int64, values: sparse_types, shapes: N * int64, "
                "dense_inputs: dense_types, num_buckets: int64, strong_hash: bool, salt: int64",
      .outputs = "output_indices: int64, output_values: int64, output_shape: int64",
      .attrs = "N: int >= 0, sparse_types: types, dense_types: types",
      .cost = kCost,
      .shape = SparseMatrixShape,
      .kernel = [](const NodeInfo& node) { return MakeSparseCross(node, HashWithSalt); },
  });
  registry.Add({
      .name = "RaggedCross",
      .summary = "Crosses ragged, sparse and dense features, in `input_order`, into ragged rows.",
      .inputs = "ragged_values: ragged_values_types, ragged_row_splits: ragged_splits_types, "
                "sparse_indices: Nsparse * int64, sparse_values: sparse_values_types, "
                "sparse_shape: Nsparse * int64, dense_inputs: dense_types",
      .outputs = "output_values: out_values_type, output_row_splits: out_row_splits_type",
      .attrs = "Nsparse: int >= 0, input_order: string, hashed_output: bool, "
               "num_buckets: int >= 0, hash_key: int, ragged_values_types: types, "
               "ragged_splits_types: types, sparse_values_types: types, dense_types: types, "
               "out_values_type: int64 | string, out_row_splits_type: index",
      .cost = kCost,
      .shape = VectorShapes,
      .kernel = MakeRaggedCross,
  });
}

}  // namespace coppice
