#include "ops/parsing/example_parser.h"

#include <memory>

#include "ops/common/offsets.h"
#include "ops/parsing/example_wire.h"
#include "runtime/values/dispatch.h"

namespace coppice {
namespace {

using Kind = FeatureSpec::Kind;
using ValueTypes = TypeList<float, int64_t, std::string_view>;

/// One feature during a run.
struct Column {
  explicit Column(const FeatureSpec& feature) : feature(&feature) {}

  const FeatureSpec* feature;
  const Tensor* fallback = nullptr;
  Tensor* values = nullptr;
  /// The values in a row of a dense output.
  int64_t width = 0;
  /// Unless the feature is fixed: each record's list, and where its values start among them all.
  std::string_view* lists = nullptr;
  int64_t* starts = nullptr;
  int64_t* indices = nullptr;
  /// Of the dense output, or of the sparse one if it were dense.
  Shape shape;
};

/// A first pass over the records decodes the fixed features and measures the others. Once those
/// have their outputs, a second pass decodes their lists.
class Parser {
 public:
  Parser(Context& context, std::span<const FeatureSpec> features, const StringIndex& keys)
      : context_(context),
        keys_(keys),
        records_(context.input(0).values<std::string_view>()),
        rows_(std::ssize(records_)),
        is_batch_(context.input(0).rank() == 1),
        columns_(context.Scratch<Column>(std::ssize(features))) {
    for (int32_t id = 0; id < std::ssize(features); ++id) Prepare(id, features[id]);
    // In a loop of its own, as copying a shape that has just been written stalls the processor.
    for (Column& column : columns_) {
      if (column.feature->kind == Kind::kFixed)
        column.values = &context_.Allocate(column.feature->values, column.shape);
    }
  }

  void Run() {
    const int64_t width = std::ssize(columns_);
    const int64_t block_size = Context::BlockSize(kFeatureCost * static_cast<double>(width + 1));
    // The gap keeps workers off each other's cache lines.
    const int64_t stride = width + 8;
    const auto found = context_.Scratch<std::string_view>(context_.workers() * stride);
    context_.ForEachBlock(rows_, block_size, [&](Block block) {
      for (int64_t row = block.begin; row < block.end; ++row)
        ReadRecord(row, found.subspan(block.worker * stride, width));
    });

    bool any_left = false;
    for (Column& column : columns_) {
      if (column.feature->kind == Kind::kFixed) continue;
      AllocateVariable(column);
      any_left = true;
    }
    if (!any_left) return;
    context_.ForEachBlock(rows_, block_size, [&](Block block) {
      for (int64_t id = 0; id < width; ++id) {
        if (columns_[id].feature->kind == Kind::kFixed) continue;
        try {
          ReadVariable(columns_[id], block);
        } catch (...) {
          RethrowFor(id);
        }
      }
    });
  }

 private:
  /// In a catch block: names the feature at fault, unless it is the record as a whole.
  [[noreturn]] void RethrowFor(int64_t id) const {
    try {
      throw;
    } catch (const protozero::exception&) {
      Fail("expected a serialized Example, got a record that is not one");
    } catch (const Error&) {
      RethrowAt(fmt::format("the feature {}", Quote(keys_[static_cast<int32_t>(id)])));
    }
  }

  void Prepare(int32_t id, const FeatureSpec& feature) {
    Column& column = *std::construct_at(&columns_[id], feature);
    if (is_batch_) column.shape.push_back(rows_);
    if (feature.kind == Kind::kFixed) {
      for (const int64_t size : feature.shape) column.shape.push_back(size);
    } else {
      column.lists = context_.Scratch<std::string_view>(rows_).data();
      column.starts = context_.Scratch<int64_t>(rows_ + 1).data();
    }
    if (!feature.is_dense()) return;
    column.width = feature.shape.elements();
    column.fallback = &context_.input(feature.fallback);
    const Tensor& fallback = *column.fallback;
    const bool is_padded = feature.kind == Kind::kPadded;
    if (is_padded ? fallback.size() != 1
                  : fallback.size() > 0 && fallback.shape() != feature.shape) {
      Fail("the default of {} must have the shape {}, got {}", Quote(keys_[id]),
           is_padded ? Shape() : feature.shape, fallback.shape());
    }
  }

  [[gnu::flatten]] void ReadRecord(int64_t row, std::span<std::string_view> found) const {
    std::ranges::fill(found, std::string_view());
    size_t id = 0;
    try {
      example_wire::ForEachFeature(
          records_[row], [&](std::string_view key, std::string_view value) {
            const int32_t place = keys_.Find(key);
            if (place == StringIndex::kAbsent) return;
            // The last entry wins, but one without a list counts only in a batch's sparse features.
            if (!value.empty() || (is_batch_ && !columns_[place].feature->is_dense()))
              found[place] = value;
          });
      for (; id < found.size(); ++id) {
        const Column& column = columns_[id];
        Dispatch(ValueTypes(), column.feature->dtype,
                 [&]<typename T>() { ReadFeature<T>(column, row, found[id]); });
      }
    } catch (...) {
      RethrowFor(static_cast<int64_t>(id));
    }
  }

  template <typename T>
  static void ReadFeature(const Column& column, int64_t row, std::string_view feature) {
    const bool is_fixed = column.feature->kind == Kind::kFixed;
    std::span<T> out;
    if (is_fixed)
      out = {MutableElementsAs<T>(*column.values) + row * column.width,
             static_cast<size_t>(column.width)};
    if (is_fixed && feature.empty()) {
      Require(column.fallback->size() > 0, "it is missing from a record, and has no default");
      std::copy_n(ElementsAs<T>(*column.fallback), out.size(), out.begin());
      return;
    }
    const std::string_view list = feature.empty() ? "" : example_wire::ListOf(feature, kDTypeOf<T>);
    const auto count = static_cast<int64_t>(example_wire::ReadList(list, out));
    if (is_fixed)
      return Require(count == column.width, "expected {} values, got {}", column.width, count);
    if (column.feature->kind == Kind::kPadded && column.width != 1) {
      Require(column.width == 0 ? count == 0 : count % column.width == 0,
              "expected a multiple of {} values, got {}", column.width, count);
    }
    column.lists[row] = list;
    column.starts[row + 1] = count;
  }

  void AllocateVariable(Column& column) {
    const FeatureSpec& feature = *column.feature;
    int64_t longest = column.starts[0] = 0;
    for (int64_t row = 0; row < rows_; ++row) {
      longest = std::max(longest, column.starts[row + 1]);
      column.starts[row + 1] += column.starts[row];
    }
    if (feature.kind == Kind::kPadded) {
      column.shape.push_back(longest == 0 ? 0 : longest / column.width);
      column.values = &context_.Allocate(feature.values, column.shape.Then(feature.shape));
      column.width = longest;
      return;
    }
    const int64_t total = column.starts[rows_];
    column.values = &context_.Allocate(feature.values, {total});
    if (feature.kind == Kind::kRagged) {
      // TensorFlow gives a lone record no splits.
      OutputOffsets(context_, feature.structure,
                    {column.starts, is_batch_ ? records_.size() + 1 : 0});
      return;
    }
    Shape& shape = column.shape;
    shape.push_back(longest);
    column.indices = context_.Allocate<int64_t>(feature.structure, {total, shape.rank()}).data();
    std::ranges::copy(shape,
                      context_.Allocate<int64_t>(feature.dense_shape, {shape.rank()}).begin());
  }

  void ReadVariable(const Column& column, Block block) const {
    Dispatch(ValueTypes(), column.feature->dtype, [&]<typename T>() {
      const bool is_padded = column.feature->kind == Kind::kPadded;
      for (int64_t row = block.begin; row < block.end; ++row) {
        const int64_t count = column.starts[row + 1] - column.starts[row];
        T* out = MutableElementsAs<T>(*column.values) +
                 (is_padded ? row * column.width : column.starts[row]);
        example_wire::ReadList(column.lists[row], std::span(out, count));
        if (is_padded) std::fill(out + count, out + column.width, *ElementsAs<T>(*column.fallback));
      }
    });
    if (column.feature->kind != Kind::kSparse) return;
    int64_t* index = column.indices + column.starts[block.begin] * (is_batch_ ? 2 : 1);
    for (int64_t row = block.begin; row < block.end; ++row) {
      for (int64_t i = 0, count = column.starts[row + 1] - column.starts[row]; i < count; ++i) {
        if (is_batch_) *index++ = row;
        *index++ = i;
      }
    }
  }

  Context& context_;
  const StringIndex& keys_;
  std::span<const std::string_view> records_;
  int64_t rows_;
  bool is_batch_;
  std::span<Column> columns_;
};

}  // namespace

void ParseExamples(Context& context, std::span<const FeatureSpec> features,
                   const StringIndex& keys) {
  Parser(context, features, keys).Run();
}

}  // namespace coppice
