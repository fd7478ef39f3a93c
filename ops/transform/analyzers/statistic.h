#pragma once

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "ops/transform/analyzers/groups.h"
#include "ops/transform/analyzers/numbers.h"

namespace coppice::transform {

/// An accumulator that keeps a `Cell` for each group. A cell is plain data without padding, with:
///
///     using Number = ...;              what values are read as
///     void Add(Number value);
///     void AddAll(span<const Number>); optional, and also for floats: a faster way to add many
///     void Merge(const Cell& other);
///     bool IsValid() const;            whether saved bytes could be a cell
template <typename Cell>
class Statistic : public Accumulator {
 public:
  explicit Statistic(const NodeInfo& node)
      : groups_(node), dtype_(node.output(node.output_count() - 1).dtype) {
    groups_.Resize(cells_, {});
  }

  void Add(std::span<const Value> inputs, RunContext& context) final {
    const Placement placement = groups_.Place(inputs, context);
    groups_.Resize(cells_, placement);
    const Tensor& values = inputs[0].tensor;
    if (values.size() == 0) return;
    if (placement.group_of.empty()) return AddColumns(values, context);
    const auto numbers = context.Scratch<Number>(values.size());
    ReadNumbers(values, 0, 1, numbers);
    for (int64_t i = 0; i < values.size(); ++i) cells_[placement.group_of[i]].Add(numbers[i]);
  }

  std::vector<Tensor> Save() const final {
    std::vector<Tensor> saved = groups_.Save();
    saved.push_back(
        Tensor::Borrow(DType::kUInt8, {std::ssize(cells_), kCellSize}, cells_.data()).Copy());
    return saved;
  }

  void Merge(std::span<const Tensor> saved, RunContext& context) final {
    RequireIntact(saved.size() == Groups::kSavedTensors + 1 && saved.back().rank() == 2 &&
                  saved.back().dim(1) == kCellSize);
    const uint8_t* bytes = saved.back().values<uint8_t>().data();
    const Placement placement = groups_.Merge(saved, saved.back().dim(0), context);
    groups_.Resize(cells_, placement);
    for (const int64_t group : placement.group_of) {
      Cell cell;
      std::memcpy(&cell, std::exchange(bytes, bytes + kCellSize), kCellSize);
      RequireIntact(cell.IsValid());
      cells_[group].Merge(cell);
    }
  }

  std::vector<Tensor> Finish(RunContext& /*context*/) final {
    std::vector<Tensor> outputs;
    std::vector<Cell> ordered;
    for (const int64_t group : groups_.Finish(outputs)) ordered.push_back(cells_[group]);
    AppendResults(ordered, outputs);
    return outputs;
  }

 protected:
  virtual void AppendResults(std::span<const Cell> cells, std::vector<Tensor>& outputs) const = 0;

  /// An output that holds `result(cell)` for each cell.
  template <typename Result>
  Tensor Tabulate(std::span<const Cell> cells, const Result& result) const {
    std::vector<decltype(result(cells[0]))> numbers(cells.size());
    std::ranges::transform(cells, numbers.begin(), result);
    return TensorOf(numbers, dtype_, groups_.shape());
  }

  const Groups& groups() const { return groups_; }
  DType dtype() const { return dtype_; }

 private:
  using Number = typename Cell::Number;
  static constexpr int64_t kCellSize = sizeof(Cell);
  /// A block stays in the second-level cache, but is tall enough to be worth a cell per column.
  static constexpr int64_t kBlockValues = 32768;
  static constexpr int64_t kLeastBlockRows = 256;

  void AddColumns(const Tensor& values, RunContext& context) {
    const int64_t width = std::ssize(cells_);
    const int64_t rows = values.size() / width;
    const int64_t block_rows = std::min(rows, std::max(kBlockValues / width, kLeastBlockRows));
    const auto partial = context.Scratch<Cell>(RunContext::BlockCount(rows, block_rows) * width);
    const auto buffers = context.Scratch<Number>(context.workers() * block_rows);
    context.ForEachBlock(rows, block_rows, [&](Block block) {
      const auto buffer = buffers.subspan(block.worker * block_rows, block.end - block.begin);
      for (int64_t column = 0; column < width; ++column)
        partial[block.index * width + column] =
            CellOf(values, block.begin * width + column, width, buffer);
    });
    for (int64_t i = 0; i < std::ssize(partial); ++i) cells_[i % width].Merge(partial[i]);
  }

  static Cell CellOf(const Tensor& values, int64_t first, int64_t stride,
                     std::span<Number> buffer) {
    Cell cell;
    if constexpr (requires { cell.AddAll(values.values<float>()); }) {
      if (stride == 1 && values.dtype() == DType::kFloat32) {
        cell.AddAll(values.values<float>().subspan(first, buffer.size()));
        return cell;
      }
    }
    ReadNumbers(values, first, stride, buffer);
    if constexpr (requires { cell.AddAll(std::span<const Number>()); }) {
      cell.AddAll(std::span<const Number>(buffer));
    } else {
      for (const Number number : buffer) cell.Add(number);
    }
    return cell;
  }

  Groups groups_;
  DType dtype_;
  std::vector<Cell> cells_;
};

}  // namespace coppice::transform
