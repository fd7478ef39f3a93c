// A forest that reads its features from the tensors that they come in. Blocks are quantized a
// feature at a time, so a matrix of rows would only have to be taken apart again.

#include "ops/trees/forest/column_forest.h"

#include <map>

#include "ops/trees/forest/margins.h"
#include "runtime/values/dispatch.h"

namespace coppice::forests {
namespace {

struct ColumnForest {
  struct Feature {
    int input;
    int64_t element;
  };

  ColumnForest(FlatForest forest, DType dtype) : margins(std::move(forest), dtype) {}

  Margins margins;
  std::vector<Feature> features;
  /// For each input.
  std::vector<int64_t> widths;
};

struct Extent {
  int64_t rows;
  int64_t width;
};

Extent ExtentOf(const Tensor& input, int64_t width) {
  if (width == 1) return {input.size(), 1};
  if (width != Shape::kUnknown) return {input.size() / width, width};
  Require(input.rank() == 1 || input.rank() == 2,
          "a feature must have rank 1 or 2, got the shape {}", input.shape());
  return {input.dim(0), input.rank() == 1 ? 1 : input.dim(1)};
}

template <typename T>
void CopyColumn(const Tensor& input, int64_t width, int64_t element, Block block, T* column) {
  if (element >= width) Fail("there is no dimension {} in the shape {}", element, input.shape());
  Dispatch(TypeList<float, int64_t, int32_t, double>(), input.dtype(), [&]<typename Given>() {
    const Given* values = input.values<Given>().data() + element;
    if (width == 1 && block.end - block.begin > 1) {
      std::copy(values + block.begin, values + block.end, column + block.begin);
      return;
    }
    for (int64_t row = block.begin; row < block.end; ++row)
      column[row] = static_cast<T>(values[row * width]);
  });
}

template <typename T>
void RunColumnForest(const ColumnForest& forest, Context& context) {
  const auto extent = [&](int input) {
    return ExtentOf(context.input(input), forest.widths[input]);
  };
  const int64_t rows = extent(0).rows;
  for (int i = 1; i < context.input_count(); ++i) {
    if (extent(i).rows != rows)
      Fail("every feature must have {} rows, got {}", rows, extent(i).rows);
  }
  const int64_t count = std::ssize(forest.features);
  T* columns = context.Scratch<T>(Shape{count, rows}.elements()).data();
  context.ForEachBlock(rows, Context::BlockSize(0.2 * count), [&](Block block) {
    for (int64_t i = 0; i < count; ++i) {
      const auto [input, element] = forest.features[i];
      CopyColumn(context.input(input), extent(input).width, element, block, columns + i * rows);
    }
  });
  forest.margins.Compute(context, {columns, 1, rows}, rows);
}

Kernel MakeColumnForest(const NodeInfo& node) {
  const auto run =
      node.attr<DType>("T") == DType::kFloat32 ? RunColumnForest<float> : RunColumnForest<double>;
  return
      [run, forest = FusedDataOf<ColumnForest>(node)](Context& context) { run(*forest, context); };
}

void ColumnForestShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const FlatForest& forest = FusedDataOf<ColumnForest>(node)->margins.forest();
  outputs[0] = {forest.value_type(), {Shape::kUnknown, forest.output_count()}};
}

bool ReadsItsInputsRows(const NodeInfo& node) {
  const auto forest = FusedDataOf<ColumnForest>(node);
  for (int i = 0; i < node.input_count(); ++i) {
    const int64_t width = forest->widths[i];
    if (!node.by_row(i) || (width != Shape::kUnknown && width != RowWidth(node.input(i).shape)))
      return false;
  }
  return true;
}

}  // namespace

Output AddColumnForest(Rewriter& rewriter, FlatForest forest, const std::vector<Column>& columns,
                       DType dtype) {
  const size_t feature_count = forest.feature_count();
  auto fused = std::make_shared<ColumnForest>(std::move(forest), dtype);
  std::vector<Output> inputs;
  std::map<std::pair<Output, int64_t>, int> input_of;
  double elements = 0;
  for (const Column& column : columns) {
    const auto [entry, is_new] = input_of.try_emplace({column.tensor, column.width}, inputs.size());
    if (is_new) {
      inputs.push_back(column.tensor);
      fused->widths.push_back(column.width);
      elements += static_cast<double>(std::max<int64_t>(column.width, 1));
    }
    if (fused->features.size() < feature_count)
      fused->features.push_back({entry->second, column.element});
  }
  const double cost = fused->margins.nanoseconds() / elements;
  return rewriter.AddAll("ColumnForest", std::move(inputs), {{"T", dtype}},
                         {std::move(fused), cost})[0];
}

void RegisterColumnForest(Registry& registry) {
  registry.Add({
      .name = "ColumnForest",
      .summary = "The margins of a forest whose features are spread over several tensors.",
      .inputs = "columns: Tcolumns",
      .outputs = "margin: ?",
      .attrs = "Tcolumns: types, T: float32 | float64",
      .traits = kFused,
      .shape = ColumnForestShape,
      .rows = ReadsItsInputsRows,
      .kernel = MakeColumnForest,
  });
}

}  // namespace coppice::forests
