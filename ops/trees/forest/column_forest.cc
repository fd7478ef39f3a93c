// A forest that reads its features from the tensors that they come in. Blocks are quantized a
// feature at a time, so a matrix of rows would only have to be taken apart again.

#include "ops/trees/forest/column_forest.h"

#include <algorithm>
#include <mutex>

#include "ops/trees/forest/margins.h"
#include "ops/trees/forest/restate.h"
#include "runtime/values/dispatch.h"

namespace coppice::forests {
namespace {

/// A tensor and its `Column::width`.
using ColumnInput = std::pair<Output, int64_t>;

struct ColumnReader {
  struct Feature {
    int input;
    int64_t element;
  };

  ColumnReader(ForestOnColumns given, Numbering<ColumnInput>& inputs)
      : forest(std::move(given.forest)), dtype(given.dtype), combined(std::move(given.combined)) {
    if (combined) {
      for (const Output input : combined->inputs()) inputs.Of({input, 1});
    }
    for (const Column& column : given.columns)
      features.push_back({inputs.Of({column.tensor, column.width}), column.element});
    // Any further columns are only there to have their rows counted.
    features.resize(forest.feature_count() - (combined ? combined->count() : 0));
  }

  /// Laid out when they are first needed, as most graphs never count.
  const Margins& margins() const {
    std::call_once(laid_out, [this] { made.emplace(forest, dtype); });
    return *made;
  }

  FlatForest forest;
  DType dtype;
  std::shared_ptr<const CombinationColumns> combined;
  /// Those that follow any combined ones.
  std::vector<Feature> features;
  mutable std::once_flag laid_out;
  mutable std::optional<Margins> made;
};

struct ColumnForest {
  std::optional<ColumnReader> usual;
  std::optional<ColumnReader> counting;
  /// For each input.
  std::vector<int64_t> widths;
};

struct Extent {
  int64_t rows;
  int64_t width;
};

Extent ExtentOf(const Tensor& input, int64_t width) {
  if (width == 1) return {input.size(), 1};
  if (width > 0) return {input.size() / width, width};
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
void CountInColumn(const Tensor& ids, int64_t id, Block block, T* column) {
  Dispatch(TypeList<int64_t, int32_t>(), ids.dtype(), [&]<typename Id>() {
    for (int64_t row = block.begin; row < block.end; ++row) {
      const auto own = ids.values<Id>().subspan(row * ids.dim(1), ids.dim(1));
      column[row] = static_cast<T>(std::ranges::count(own, id));
    }
  });
}

template <typename T>
void ReadAndCompute(const ColumnForest& forest, bool counts, int64_t rows, Context& context) {
  const ColumnReader& reader = counts ? *forest.counting : *forest.usual;
  const int64_t count = std::ssize(reader.features);
  const std::span<T> all =
      context.Scratch<T>(Shape{reader.forest.feature_count(), rows}.elements());
  if constexpr (std::is_same_v<T, float>) {
    if (reader.combined) reader.combined->Fill(context, rows, all.data());
  }
  T* columns = all.last(count * rows).data();
  context.ForEachBlock(rows, Context::BlockSize(0.2 * count), [&](Block block) {
    for (int64_t i = 0; i < count; ++i) {
      const auto [input, element] = reader.features[i];
      const Tensor& tensor = context.input(input);
      const int64_t width = forest.widths[input];
      T* column = columns + i * rows;
      if (width == Column::kSeveralIds && counts) {
        CountInColumn(tensor, element, block, column);
      } else if (width == Column::kSeveralIds && tensor.size() == 0) {
        std::fill(column + block.begin, column + block.end, -1);
      } else {
        CopyColumn(tensor, width > 0 ? width : ExtentOf(tensor, width).width, element, block,
                   column);
      }
    }
  });
  reader.margins().Compute(context, {all.data(), 1, rows}, rows);
}

Kernel MakeColumnForest(const NodeInfo& node) {
  return [forest = FusedDataOf<ColumnForest>(node)](Context& context) {
    const int64_t rows = ExtentOf(context.input(0), forest->widths[0]).rows;
    bool counts = false;
    for (int i = 0; i < context.input_count(); ++i) {
      const Extent extent = ExtentOf(context.input(i), forest->widths[i]);
      if (extent.rows != rows) Fail("every feature must have {} rows, got {}", rows, extent.rows);
      counts = counts || (forest->widths[i] == Column::kSeveralIds && extent.width > 1);
    }
    counts = counts && forest->counting;
    const bool is_narrow = (counts ? forest->counting : forest->usual)->dtype == DType::kFloat32;
    (is_narrow ? ReadAndCompute<float> : ReadAndCompute<double>)(*forest, counts, rows, context);
  };
}

void ColumnForestShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const FlatForest& forest = FusedDataOf<ColumnForest>(node)->usual->forest;
  outputs[0] = {forest.value_type(), {Shape::kUnknown, forest.output_count()}};
}

bool ReadsItsInputsRows(const NodeInfo& node) {
  const auto forest = FusedDataOf<ColumnForest>(node);
  for (int i = 0; i < node.input_count(); ++i) {
    const int64_t width = forest->widths[i];
    if (!node.by_row(i) || (width > 0 && width != RowWidth(node.input(i).shape))) return false;
  }
  return true;
}

}  // namespace

Output AddColumnForest(Rewriter& rewriter, ForestOnColumns usual,
                       std::optional<ForestOnColumns> counting) {
  auto fused = std::make_shared<ColumnForest>();
  Numbering<ColumnInput> numbering;
  fused->usual.emplace(std::move(usual), numbering);
  if (counting) fused->counting.emplace(*std::move(counting), numbering);
  std::vector<Output> inputs;
  double elements = 0;
  for (const auto& [tensor, width] : numbering.items()) {
    inputs.push_back(tensor);
    fused->widths.push_back(width);
    elements += static_cast<double>(std::max<int64_t>(width, 1));
  }
  const ColumnReader& reader = *fused->usual;
  const double cost =
      (reader.margins().nanoseconds() + (reader.combined ? reader.combined->nanoseconds() : 0)) /
      elements;
  return rewriter.AddAll("ColumnForest", std::move(inputs), {}, {std::move(fused), cost})[0];
}

void RegisterColumnForest(Registry& registry) {
  registry.Add({
      .name = "ColumnForest",
      .summary = "The margins of a forest whose features are spread over several tensors.",
      .inputs = "columns: Tcolumns",
      .outputs = "margin: ?",
      .attrs = "Tcolumns: types",
      .traits = kFused,
      .shape = ColumnForestShape,
      .rows = ReadsItsInputsRows,
      .kernel = MakeColumnForest,
  });
}

}  // namespace coppice::forests
