#include <cmath>

#include "ops/array/move.h"
#include "ops/array/sizes.h"
#include "ops/common/rules.h"
#include "ops/common/string_index.h"
#include "runtime/values/dispatch.h"

namespace coppice {
namespace {

constexpr double kUniqueCost = 10;

/// For each element of a vector, bytes that are equal just when the elements are. So each NaN gets
/// bytes of its own: its position plus `first_position`, at a length that no number has.
std::span<const std::string_view> Keys(const Context& context, const Tensor& vector,
                                       int64_t first_position = 0) {
  RequireRank(vector.shape(), 1, "the input");
  if (vector.dtype() == DType::kString) return vector.values<std::string_view>();
  const auto keys = context.Scratch<std::string_view>(vector.size());
  const size_t size = SizeOf(vector.dtype());
  for (size_t i = 0; i < keys.size(); ++i) keys[i] = {ElementsAs<char>(vector) + i * size, size};
  if (!IsFloat(vector.dtype())) return keys;
  Dispatch(Floats::And<Float16>(), vector.dtype(), [&]<typename T>() {
    const auto values = vector.values<T>();
    for (int64_t i = 0; i < vector.size(); ++i) {
      if (values[i] == 0) keys[i] = "";
      if (!std::isnan(static_cast<double>(values[i]))) continue;
      std::array<char, sizeof(int64_t) + 1> bytes{};
      const int64_t position = first_position + i;
      std::memcpy(bytes.data(), &position, sizeof(position));
      keys[i] = context.CopyText({bytes.data(), bytes.size()});
    }
  });
  return keys;
}

void OutputPicked(Context& context, const Tensor& vector, std::span<const int64_t> positions) {
  Tensor& output = context.Allocate(0, {std::ssize(positions)});
  const int64_t size = ElementBytes(vector);
  GatherRuns({output.mutable_data(), size}, vector.data(), vector.size(), positions, size);
}

void Unique(Context& context) {
  const Tensor& input = context.input(0);
  const auto keys = Keys(context, input);
  StringIndex index(context.scratch());
  const auto ids = context.Scratch<int32_t>(input.size());
  index.InsertAll(keys, ids.data());

  const auto firsts = context.Scratch<int64_t>(index.size());
  for (int64_t i = input.size(); i-- > 0;) firsts[ids[i]] = i;
  OutputPicked(context, input, firsts);
  SetIndices(context.Allocate(1, input.shape()),
             Indices(context, Tensor::Borrow(DType::kInt32, input.shape(), ids.data())));
  if (context.output_count() < 3) return;
  const auto counts = context.Scratch<int64_t>(index.size());
  std::ranges::fill(counts, 0);
  for (const int32_t id : ids) ++counts[id];
  SetIndices(context.Allocate(2, {index.size()}), counts);
}

void UniqueV2(Context& context) {
  const IndexList axes = IndexList::OfVector(context.input(1), "the axis");
  const Tensor& input = context.input(0);
  Require(axes.size() <= 1, "expected at most one axis, got {}", axes.size());
  if (axes.size() == 1) {
    NormalizeAxis(axes[0], input.rank());
    if (input.rank() > 1)
      Fail(ErrorCode::kUnsupported, "only vectors are supported, got the shape {}", input.shape());
  }
  Unique(context);
}

void ListDiff(Context& context) {
  const Tensor& input = context.input(0);
  const auto keys = Keys(context, input);
  StringIndex unwanted(context.scratch());
  for (const std::string_view key : Keys(context, context.input(1), input.size()))
    unwanted.Insert(key);
  const auto positions = context.Scratch<int64_t>(input.size());
  int64_t count = 0;
  for (int64_t i = 0; i < input.size(); ++i) {
    if (unwanted.Find(keys[i]) == StringIndex::kAbsent) positions[count++] = i;
  }
  OutputPicked(context, input, positions.first(count));
  SetIndices(context.Allocate(1, {count}), positions.first(count));
}

}  // namespace

void RegisterUnique(Registry& registry) {
  const auto add = [&](Op op) {
    if (op.attrs.empty()) op.attrs = "T: type, out_idx: index = int32";
    op.cost = kUniqueCost;
    op.shape = VectorShapes;
    registry.Add(op);
  };
  add({
      .name = "Unique",
      .summary = "Gives a vector's distinct values as they first come, and which each element is.",
      .inputs = "x: T",
      .outputs = "y: T, idx: out_idx",
      .run = Unique,
  });
  add({
      .name = "UniqueWithCounts",
      .summary =
          "Gives a vector's distinct values, which each element is, and how often each comes.",
      .inputs = "x: T",
      .outputs = "y: T, idx: out_idx, count: out_idx",
      .run = Unique,
  });
  add({
      .name = "UniqueV2",
      .summary = "Gives the distinct values along the one axis of a vector, as Unique does.",
      .inputs = "x: T, axis: Taxis",
      .outputs = "y: T, idx: out_idx",
      .attrs = "T: type, Taxis: index = int64, out_idx: index = int32",
      .run = UniqueV2,
  });
  add({
      .name = "ListDiff",
      .summary = "Gives the elements of x that are not in y, and their positions.",
      .inputs = "x: T, y: T",
      .outputs = "out: T, idx: out_idx",
      .run = ListDiff,
  });
}

}  // namespace coppice
