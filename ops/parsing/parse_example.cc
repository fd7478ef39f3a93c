#include <memory>
#include <string>
#include <vector>

#include "coppice/op.h"
#include "ops/common/indices.h"
#include "ops/common/rules.h"
#include "ops/parsing/example_parser.h"

namespace coppice {
namespace {

using Kind = FeatureSpec::Kind;

constexpr double kCost = 20 * kFeatureCost;
constexpr int kNames = 1;
constexpr int kFirstKey = 2;

/// The three ops differ in where their keys are, and in the rank of their records.
enum class Version : uint8_t { kV1, kV2, kSingle };

void RequireCount(int64_t count, int64_t wanted, std::string_view what) {
  Require(count == wanted, "expected {} {}, got {}", wanted, what, count);
}

/// The sparse, the dense and the ragged features, in that order.
std::vector<FeatureSpec> FeaturesOf(const NodeInfo& node) {
  const int sparse = ListLength(node, "sparse_types");
  const int dense = ListLength(node, "Tdense");
  const int ragged = ListLength(node, "ragged_value_types");
  const auto& shapes = node.attr<std::vector<Shape>>("dense_shapes");
  RequireCount(sparse, node.attr<int64_t>(node.find_attr("Nsparse") ? "Nsparse" : "num_sparse"),
               "sparse_types");
  RequireCount(std::ssize(shapes), dense, "dense_shapes");
  RequireCount(ListLength(node, "ragged_split_types"), ragged, "ragged_split_types");

  std::vector<FeatureSpec> features;
  const auto add = [&](Kind kind, int values) -> FeatureSpec& {
    const DType dtype = node.output(values).dtype;
    Require(dtype == DType::kFloat32 || dtype == DType::kInt64 || dtype == DType::kString,
            "a feature must be float32, int64 or string, got {}", dtype);
    return features.emplace_back(FeatureSpec{kind, dtype, values});
  };
  for (int i = 0; i < sparse; ++i) {
    FeatureSpec& feature = add(Kind::kSparse, sparse + i);
    feature.structure = i;
    feature.dense_shape = 2 * sparse + i;
  }
  for (int i = 0; i < dense; ++i) {
    const bool is_padded = shapes[i].rank() >= 1 && shapes[i][0] == Shape::kUnknown;
    FeatureSpec& feature = add(is_padded ? Kind::kPadded : Kind::kFixed, 3 * sparse + i);
    feature.fallback = node.input_count() - dense + i;
    feature.shape = is_padded ? shapes[i].From(1) : shapes[i];
    Require(feature.shape.elements() >= 0,
            "only the first size of a dense shape may be unknown, got {}", shapes[i]);
  }
  for (int i = 3 * sparse + dense; i < 3 * sparse + dense + ragged; ++i) {
    add(Kind::kRagged, i).structure = i + ragged;
    const DType splits = node.output(i + ragged).dtype;
    Require(splits == DType::kInt32 || splits == DType::kInt64,
            "row splits must be int32 or int64, got {}", splits);
  }
  return features;
}

void CheckRecords(const Shape& records, Version version) {
  if (version != Version::kV2) RequireRank(records, version == Version::kV1 ? 1 : 0, "the records");
  Require(records.rank() <= 1, "the records must be a scalar or a vector, got {}", records);
}

void AddKey(StringIndex& keys, std::string_view key) {
  const int32_t next = keys.size();
  if (keys.Insert(key) != next) Fail("the key {} is given twice", Quote(key));
}

/// Adds the keys that `input(i)` gives, from `kFirstKey` on, whose numbers must be `counts`.
void AddKeys(StringIndex& keys, std::span<const int> counts,
             FunctionRef<const Tensor&(int)> input) {
  for (int i = 0; i < std::ssize(counts); ++i) {
    const Tensor& tensor = input(kFirstKey + i);
    RequireCount(tensor.size(), counts[i], "keys in an input");
    for (const std::string_view key : tensor.values<std::string_view>()) AddKey(keys, key);
  }
}

template <Version V>
Kernel MakeParseExample(const NodeInfo& node) {
  std::vector<int> counts = {ListLength(node, "sparse_types"), ListLength(node, "Tdense"),
                             ListLength(node, "ragged_value_types")};
  if (V == Version::kV1) {
    RequireCount(counts[1], node.attr<int64_t>("Ndense"), "dense defaults");
    counts.assign(counts[0] + counts[1], 1);
  }
  auto known_keys = std::make_shared<StringIndex>();
  for (int i = 0; i < std::ssize(counts); ++i) {
    if (node.constant(kFirstKey + i) == nullptr) known_keys = nullptr;
  }
  if (known_keys)
    AddKeys(*known_keys, counts, [&](int i) -> const Tensor& { return *node.constant(i); });

  return [features = FeaturesOf(node), counts, known_keys](Context& context) {
    const Tensor& records = context.input(0);
    const Tensor& names = context.input(kNames);
    CheckRecords(records.shape(), V);
    Require(names.size() == 0 || names.shape() == records.shape(),
            "the names must be empty or have the shape {}, got {}", records.shape(), names.shape());
    if (known_keys) return ParseExamples(context, features, *known_keys);
    StringIndex keys(context.scratch());
    AddKeys(keys, counts, [&](int i) -> const Tensor& { return context.input(i); });
    ParseExamples(context, features, keys);
  };
}

Kernel MakeParseSingleExample(const NodeInfo& node) {
  auto keys = std::make_shared<StringIndex>();
  for (const auto& [name, types] :
       {std::pair{"sparse_keys", "sparse_types"}, {"dense_keys", "Tdense"}}) {
    const auto& list = node.attr<std::vector<std::string>>(name);
    RequireCount(std::ssize(list), ListLength(node, types), name);
    for (const std::string& key : list) AddKey(*keys, key);
  }
  return [features = FeaturesOf(node), keys](Context& context) {
    CheckRecords(context.input(0).shape(), Version::kSingle);
    ParseExamples(context, features, *keys);
  };
}

template <Version V>
void ExampleShapes(const NodeInfo& node, std::span<ValueType> outputs) {
  constexpr int64_t kUnknown = Shape::kUnknown;
  Shape batch = node.input(0).shape;
  CheckRecords(batch, V);
  if (V != Version::kV2) batch = V == Version::kV1 ? Shape{batch[0]} : Shape();
  const int64_t sparse_rank = batch.has_rank() ? batch.rank() + 1 : kUnknown;
  for (const FeatureSpec& feature : FeaturesOf(node)) {
    Shape& values = outputs[feature.values].shape;
    values = {kUnknown};
    if (feature.kind == Kind::kFixed) {
      values = batch.Then(feature.shape);
    } else if (feature.kind == Kind::kPadded) {
      values = batch.Then(values).Then(feature.shape);
    } else if (feature.kind == Kind::kRagged) {
      outputs[feature.structure].shape = {kUnknown};
    } else {
      outputs[feature.structure].shape = {kUnknown, sparse_rank};
      outputs[feature.dense_shape].shape = {sparse_rank};
    }
  }
}

bool ParsesFixedRows(const NodeInfo& node) {
  return RowsOfFirstInput(node) && node.constant(kNames)->size() == 0 &&
         std::ranges::all_of(FeaturesOf(node), [](const FeatureSpec& feature) {
           return feature.kind == Kind::kFixed;
         });
}

}  // namespace

void RegisterParseExample(Registry& registry) {
  registry.Add({
      .name = "ParseExample",
      .summary = "Reads sparse and dense features from a vector of serialized Examples.",
      .inputs = "serialized: string, names: string, sparse_keys: Nsparse * string, "
                "dense_keys: Ndense * string, dense_defaults: Tdense",
      .outputs = "sparse_indices: Nsparse * int64, sparse_values: sparse_types, "
                 "sparse_shapes: Nsparse * int64, dense_values: Tdense",
      .attrs = "Nsparse: int >= 0, Ndense: int >= 0, sparse_types: types, Tdense: types, "
               "dense_shapes: shapes",
      .cost = kCost,
      .shape = ExampleShapes<Version::kV1>,
      .rows = ParsesFixedRows,
      .kernel = MakeParseExample<Version::kV1>,
  });
  registry.Add({
      .name = "ParseExampleV2",
      .summary =
          "Reads sparse, dense and ragged features from a serialized Example or a vector of them.",
      .inputs = "serialized: string, names: string, sparse_keys: string, dense_keys: string, "
                "ragged_keys: string, dense_defaults: Tdense",
      .outputs = "sparse_indices: num_sparse * int64, sparse_values: sparse_types, "
                 "sparse_shapes: num_sparse * int64, dense_values: Tdense, "
                 "ragged_values: ragged_value_types, ragged_row_splits: ragged_split_types",
      .attrs = "Tdense: types, num_sparse: int >= 0, sparse_types: types, "
               "ragged_value_types: types, ragged_split_types: types, dense_shapes: shapes",
      .cost = kCost,
      .shape = ExampleShapes<Version::kV2>,
      .rows = ParsesFixedRows,
      .kernel = MakeParseExample<Version::kV2>,
  });
  registry.Add({
      .name = "ParseSingleExample",
      .summary = "Reads sparse and dense features from one serialized Example.",
      .inputs = "serialized: string, dense_defaults: Tdense",
      .outputs = "sparse_indices: num_sparse * int64, sparse_values: sparse_types, "
                 "sparse_shapes: num_sparse * int64, dense_values: Tdense",
      .attrs = "num_sparse: int >= 0, sparse_keys: strings, dense_keys: strings, "
               "sparse_types: types, Tdense: types, dense_shapes: shapes",
      .cost = kCost,
      .shape = ExampleShapes<Version::kSingle>,
      .kernel = MakeParseSingleExample,
  });
}

}  // namespace coppice
