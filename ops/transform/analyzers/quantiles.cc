#include <algorithm>
#include <memory_resource>

#include "ops/transform/analyzers/groups.h"
#include "ops/transform/analyzers/numbers.h"
#include "ops/transform/analyzers/sketch.h"
#include "runtime/values/memory.h"

namespace coppice::transform {
namespace {

/// Heap memory, up to `Limits::max_run_bytes` of it.
class LimitedMemory final : public std::pmr::memory_resource {
 public:
  explicit LimitedMemory(const Limits& limits) : budget_(limits.max_run_bytes) {}

 private:
  void* do_allocate(size_t size, size_t alignment) override {
    budget_.Take(size);
    return std::pmr::new_delete_resource()->allocate(size, alignment);
  }
  void do_deallocate(void* data, size_t size, size_t alignment) override {
    budget_.Return(size);
    std::pmr::new_delete_resource()->deallocate(data, size, alignment);
  }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  MemoryBudget budget_;
};

/// The position of the optional input.
int WeightsInput(const NodeInfo& node) { return IsPerKey(node) ? 2 : 1; }

bool IsOneRow(const NodeInfo& node) {
  return !IsPerKey(node) && node.attr<bool>("reduce_instance_dims");
}

class Quantiles final : public Accumulator {
 public:
  explicit Quantiles(const NodeInfo& node)
      : groups_(node),
        memory_(LimitsOf(node)),
        workshop_(node.attr<double>("epsilon"), &memory_),
        boundaries_(node.attr<int64_t>("num_buckets") - 1),
        is_weighted_(node.input_count() > WeightsInput(node)),
        is_one_row_(IsOneRow(node)) {
    groups_.Resize(sketches_, {}, workshop_);
  }

  void Add(std::span<const Value> inputs, RunContext& context) override {
    const Placement placement = groups_.Place(inputs, context);
    groups_.Resize(sketches_, placement, workshop_);
    const Tensor& x = inputs[0].tensor;
    if (x.size() == 0) return;
    const int64_t width = groups_.columns();
    const int64_t rows = x.size() / width;
    const Tensor* weights = is_weighted_ ? &inputs.back().tensor : nullptr;
    if (weights != nullptr) {
      Require(weights->size() == rows, "expected {} weights, got the shape {}", rows,
              weights->shape());
    }
    const auto buffer = context.Scratch<float>(2 * kChunk);
    for (int64_t first = 0; first < rows; first += kChunk) {
      const auto values = buffer.first(std::min(kChunk, rows - first));
      const auto row_weights = buffer.last(values.size());
      if (weights != nullptr) ReadNumbers(*weights, first, 1, row_weights);
      for (int64_t column = 0; column < width; ++column) {
        context.CheckInterrupt();
        ReadNumbers(x, first * width + column, width, values);
        if (weights == nullptr && placement.group_of.empty()) {
          sketches_[column].Add(values);
          continue;
        }
        for (int64_t i = 0; i < std::ssize(values); ++i) {
          const int64_t group = placement.group_of.empty() ? column : placement.group_of[first + i];
          sketches_[group].Add(values[i], weights != nullptr ? row_weights[i] : 1);
        }
      }
    }
  }

  std::vector<Tensor> Save() const override {
    Sketch::Saved parts;
    for (const Sketch& sketch : sketches_) sketch.AppendTo(parts);
    std::vector<Tensor> saved = groups_.Save();
    saved.insert(saved.end(), {Tensor::Scalar(std::ssize(sketches_)), Tensor::Of(parts.lengths),
                               Tensor::Of(parts.values), Tensor::Of(parts.weights)});
    return saved;
  }

  void Merge(std::span<const Tensor> saved, RunContext& context) override {
    RequireIntact(saved.size() == Groups::kSavedTensors + 4);
    const auto own = saved.subspan(Groups::kSavedTensors);
    const Placement placement = groups_.Merge(saved, own[0].item<int64_t>(), context);
    groups_.Resize(sketches_, placement, workshop_);
    Sketch::SavedView parts{own[1].values<int64_t>(), own[2].values<float>(),
                            own[3].values<double>()};
    for (const int64_t group : placement.group_of) sketches_[group].MergeFrom(parts);
    RequireIntact(parts.values.empty() && parts.weights.empty());
  }

  std::vector<Tensor> Finish(RunContext& context) override {
    const Shape shape = (is_one_row_ ? Shape{1} : groups_.shape()).Then({boundaries_});
    CheckStateSize(shape.elements(), sizeof(float), context.limits());
    Tensor result(DType::kFloat32, shape);
    std::vector<Tensor> outputs;
    int64_t row = 0;
    for (const int64_t group : groups_.Finish(outputs)) {
      context.CheckInterrupt();
      sketches_[group].Boundaries(
          result.mutable_values<float>().subspan(boundaries_ * row++, boundaries_));
    }
    outputs.push_back(result);
    return outputs;
  }

 private:
  static constexpr int64_t kChunk = 2048;

  Groups groups_;
  LimitedMemory memory_;
  Sketch::Workshop workshop_;
  std::vector<Sketch> sketches_;
  int64_t boundaries_;
  bool is_weighted_;
  bool is_one_row_;
};

void QuantilesShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const double epsilon = node.attr<double>("epsilon");
  Require(epsilon > 0 && epsilon <= 1, "epsilon must be above 0 and at most 1, got {}", epsilon);
  GroupShapes(node, outputs);
  Shape& shape = outputs.back().shape;
  if (IsOneRow(node)) shape = {1};
  shape.push_back(node.attr<int64_t>("num_buckets") - 1);
}

}  // namespace

void RegisterQuantiles(Registry& registry) {
  registry.Add({
      .name = "tft.quantiles",
      .summary = "The boundaries that cut the dataset into buckets of equal weight, each within "
                 "`epsilon` of its true rank.",
      .inputs = "x: T, weights: W?",
      .outputs = "y: float32",
      .attrs = "T: numeric, W: numeric?, num_buckets: int >= 2, epsilon: float, "
               "reduce_instance_dims: bool = true",
      .shape = QuantilesShape,
      .accumulator = Make<Quantiles>,
  });
  registry.Add({
      .name = "tft.quantiles_per_key",
      .summary = "The dataset's keys in ascending order, with the quantiles of each.",
      .inputs = "x: T, key: string, weights: W?",
      .outputs = "keys: string, boundaries: float32",
      .attrs = "T: numeric, W: numeric?, num_buckets: int >= 2, epsilon: float",
      .traits = kAnyLayout,
      .shape = QuantilesShape,
      .accumulator = Make<Quantiles>,
  });
}

}  // namespace coppice::transform
