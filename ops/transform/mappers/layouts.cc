#include "ops/transform/mappers/expansion.h"

namespace coppice::transform {
namespace {

Replacement WordCount(Rewriter& rewriter, const NodeInfo& node) {
  const Layout layout = node.input(0).layout;
  Require(layout != Layout::kDense, "tokens must be sparse or ragged, got {}", node.input(0));
  const Expansion add(rewriter, node);
  const std::vector<Output> structure = rewriter.Parts(add.input(0)).structure;
  if (layout == Layout::kRagged)
    return std::vector{add("Sub", {add.Trim(structure[0], 1, 0), add.Trim(structure[0], 0, 1)})};
  const Output rows = add.Gather(structure[0], add.Int(0), 1);
  return std::vector{add("UnsortedSegmentSum",
                         {add("OnesLike", {rows}), rows, add.Gather(structure[1], add.Int(0))})};
}

/// The attribute `default_value`, read as the type of x.
Output DefaultValue(Rewriter& rewriter, const NodeInfo& node) {
  const Expansion add(rewriter, node);
  const DType dtype = node.input(0).dtype;
  const Attribute* given = node.find_attr("default_value");
  if (given == nullptr) return rewriter.Constant(Tensor(dtype, {}));
  if (given->kind() == Attribute::Kind::kString) {
    const Output text = rewriter.Constant(Tensor::Scalar(given->as<std::string>()));
    if (dtype == DType::kString) return text;
    const DType wide = IsFloat(dtype) ? DType::kFloat64 : DType::kInt64;
    return add.Cast(add("StringToNumber", {text}, {{"out_type", wide}}), dtype);
  }
  Output number;
  if (given->kind() == Attribute::Kind::kFloat) {
    number = add.Scalar(given->as<double>(), DType::kFloat64);
  } else if (given->kind() == Attribute::Kind::kBool) {
    number = rewriter.Constant(Tensor::Scalar(given->as<bool>()));
  } else {
    Require(given->kind() == Attribute::Kind::kInt,
            "default_value must be a number or a string, got {}", given->kind());
    number = add.Int(given->as<int64_t>());
  }
  return dtype == DType::kString ? add("AsString", {number}) : add.Cast(number, dtype);
}

Replacement ToDenseWithShape(Rewriter& rewriter, const NodeInfo& node) {
  const ValueType& x = node.input(0);
  Require(x.layout == Layout::kSparse, "x must be sparse, got {}", x);
  const auto& sizes = node.attr<std::vector<int64_t>>("shape");
  Shape known;
  for (const int64_t size : sizes) {
    Require(size >= Shape::kUnknown && (!x.shape.has_rank() || x.shape.rank() == std::ssize(sizes)),
            "the shape {} does not suit {}", Shape(sizes), x);
    known.push_back(size == Shape::kUnknown ? x.shape[known.rank()] : size);
  }
  const Expansion add(rewriter, node);
  const ValueParts parts = rewriter.Parts(add.input(0));
  const Output given = add.Ints(sizes);
  const Output shape =
      add("SelectV2", {add("Less", {given, add.Int(0)}), parts.structure[1], given});
  const Output dense =
      add("SparseToDense", {parts.structure[0], shape, parts.values, DefaultValue(rewriter, node)},
          {{"validate_indices", false}});
  // An analyzer that comes next needs to know the columns.
  return std::vector{add("EnsureShape", {dense}, {{"shape", known}})};
}

}  // namespace

void RegisterLayoutMappers(Registry& registry) {
  registry.Add({
      .name = "tft.word_count",
      .summary = "How many values each row of a sparse or ragged tensor holds.",
      .inputs = "tokens: T",
      .outputs = "y: int64",
      .attrs = "T: type",
      .traits = kMapperTraits,
      .expand = WordCount,
  });
  registry.Add({
      .name = "tft.sparse_tensor_to_dense_with_shape",
      .summary = "Makes a sparse tensor dense, in a shape where -1 stands for its own size.",
      .inputs = "x: T",
      .outputs = "y: T",
      .attrs = "T: type, shape: ints, default_value: any?",
      .traits = kMapperTraits,
      .expand = ToDenseWithShape,
  });
}

}  // namespace coppice::transform
