#include <algorithm>
#include <vector>

#include "ops/common/indices.h"
#include "ops/transform/analyzers/numbers.h"
#include "ops/transform/analyzers/state.h"

namespace coppice::transform {
namespace {

constexpr int64_t kBlockRows = 256;

/// Keeps the columns' means, and the sums of products of distances from them.
class Covariance final : public Accumulator {
 public:
  explicit Covariance(const NodeInfo& node)
      : dtype_(node.output(0).dtype), declared_width_(node.input(0).shape[1]) {
    SetWidth(std::max<int64_t>(declared_width_, 0), LimitsOf(node));
  }

  void Add(std::span<const Value> inputs, RunContext& context) override {
    const Tensor& x = inputs[0].tensor;
    RequireRank(x.shape(), 2, "x");
    if (x.size() == 0) return;
    SetWidth(x.dim(1), context.limits());
    const auto buffer = context.Scratch<double>(std::min(kBlockRows, x.dim(0)) * width());
    const auto means = context.Scratch<CompensatedSum>(width());
    for (int64_t first = 0; first < x.size(); first += std::ssize(buffer)) {
      const auto block = buffer.first(std::min(std::ssize(buffer), x.size() - first));
      const int64_t rows = std::ssize(block) / width();
      ReadNumbers(x, first, 1, block);
      Center(block, means);
      context.ForEachBlock(width(), RunContext::BlockSize(0.2 * static_cast<double>(block.size())),
                           [&](Block columns) { AddProducts(block, columns); });
      MergeMeans(static_cast<double>(rows), means);
      context.CheckInterrupt();
    }
  }

  std::vector<Tensor> Save() const override {
    std::vector<double> means;
    for (const CompensatedSum& mean : means_) means.insert(means.end(), {mean.high, mean.low});
    return {Tensor::Scalar(count_), Tensor::Of(means, {width(), 2}),
            Tensor::Of(products_, {width(), width()})};
  }

  void Merge(std::span<const Tensor> saved, RunContext& context) override {
    RequireIntact(saved.size() == 3 && IsCount(saved[0].item<double>()));
    const int64_t size = saved[1].size() / 2;
    RequireIntact(saved[1].shape() == Shape{size, 2} && saved[2].shape() == Shape{size, size});
    if (saved[0].item<double>() == 0) return;
    SetWidth(size, context.limits());
    const auto parts = saved[1].values<double>();
    const auto means = context.Scratch<CompensatedSum>(size);
    for (int64_t i = 0; i < size; ++i) means[i] = {parts[2 * i], parts[2 * i + 1]};
    std::ranges::transform(products_, saved[2].values<double>(), products_.begin(), std::plus());
    MergeMeans(saved[0].item<double>(), means);
  }

  std::vector<Tensor> Finish(RunContext& context) override {
    const auto matrix = context.Scratch<double>(std::ssize(products_));
    for (int64_t i = 0; i < width(); ++i) {
      for (int64_t j = i; j < width(); ++j)
        matrix[i * width() + j] = matrix[j * width() + i] =
            products_[i * width() + j] / std::max(count_, 1.0);
    }
    return {TensorOf(matrix, dtype_, {width(), width()})};
  }

 private:
  int64_t width() const { return std::ssize(means_); }

  void SetWidth(int64_t size, const Limits& limits) {
    const int64_t wanted = count_ > 0 ? width() : declared_width_;
    Require(wanted == Shape::kUnknown || size == wanted, "expected {} columns, got {}", wanted,
            size);
    CheckStateSize(Shape{size, size}.elements(), sizeof(double), limits);
    means_.resize(size);
    products_.resize(size * size);
  }

  /// Finds the means of some rows and subtracts them. A second round finds the first's error.
  void Center(std::span<double> block, std::span<CompensatedSum> means) const {
    const int64_t rows = std::ssize(block) / width();
    for (int64_t column = 0; column < width(); ++column) {
      for (double* part : {&means[column].high, &means[column].low}) {
        double sum = 0;
        for (int64_t row = 0; row < rows; ++row) sum += block[row * width() + column];
        *part = sum / static_cast<double>(rows);
        for (int64_t row = 0; row < rows; ++row) block[row * width() + column] -= *part;
      }
    }
  }

  void AddProducts(std::span<const double> block, Block columns) {
    const int64_t size = width();
    for (int64_t i = columns.begin; i < columns.end; ++i) {
      double* sums = &products_[i * size];
      for (const double* row = block.data(); row != block.data() + block.size(); row += size) {
        const double factor = row[i];
        for (int64_t j = i; j < size; ++j) sums[j] += factor * row[j];
      }
    }
  }

  /// Finishes taking in `count` rows whose products, about their own means, are already added.
  void MergeMeans(double count, std::span<const CompensatedSum> means) {
    if (count_ == 0) std::ranges::copy(means, means_.begin());
    const double share = count / (count_ + count);
    for (int64_t i = 0; i < width(); ++i) {
      const double gap = means[i].Minus(means_[i]);
      for (int64_t j = i; j < width(); ++j)
        products_[i * width() + j] += gap * count_ * share * means[j].Minus(means_[j]);
      means_[i].Add(gap * share);
    }
    count_ += count;
  }

  DType dtype_;
  int64_t declared_width_;
  double count_ = 0;
  std::vector<CompensatedSum> means_;
  /// Only the upper triangle is used.
  std::vector<double> products_;
};

void CovarianceShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const Shape& x = node.input(0).shape;
  RequireRank(x, 2, "x");
  outputs[0].shape = {x[1], x[1]};
}

}  // namespace

void RegisterCovariance(Registry& registry) {
  registry.Add({
      .name = "tft.covariance",
      .summary = "The population covariance of each pair of the dataset's columns.",
      .inputs = "x: T",
      .outputs = "y: dtype",
      .attrs = "T: numeric, dtype: numeric",
      .shape = CovarianceShape,
      .accumulator = Make<Covariance>,
  });
}

}  // namespace coppice::transform
