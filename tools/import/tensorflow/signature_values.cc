#include "tools/import/tensorflow/signature_values.h"

#include "runtime/fail.h"
#include "tools/import/tensorflow/protos.h"

namespace coppice {
namespace {

/// TensorFlow never reads the type that a signature declares, and early exporters got it wrong.
DType ElementType(const NodeImporter& importer, Output tensor, const tf::TensorInfo& info) {
  const DType in_graph = importer.DeclaredType(tensor).dtype;
  if (in_graph != DType::kNone || info.dtype() == tf::DT_INVALID) return in_graph;
  return ConvertType(info.dtype());
}

SignatureInput ImportComposite(NodeImporter& importer, const std::string& name,
                               const tf::TensorInfo::Composite& composite) {
  using Spec = tf::TensorInfo::Composite::TypeSpec;
  std::vector<Output> parts;
  std::vector<ValueType> types;
  for (const tf::TensorInfo& component : composite.components()) {
    const SignatureInput part = ImportSignatureValue(importer, name, component);
    parts.push_back(part.tensor);
    types.push_back(part.type);
  }
  if (composite.type_spec().type_spec_class() == Spec::SPARSE_TENSOR_SPEC && parts.size() == 3) {
    Shape shape = types[2].shape[0] < 0 ? Shape::Unknown() : Shape();
    while (shape.has_rank() && shape.rank() < types[2].shape[0]) shape.push_back(Shape::kUnknown);
    return {name,
            importer.Add({name, "SparseTensor", parts}),
            {types[1].dtype, shape, Layout::kSparse}};
  }
  if (composite.type_spec().type_spec_class() != Spec::RAGGED_TENSOR_SPEC || parts.size() < 2) {
    Fail(ErrorCode::kUnsupported, "a composite value that is neither sparse nor ragged");
  }
  Shape shape =
      types[0].shape.has_rank() ? types[0].shape.With(0, Shape::kUnknown) : Shape{Shape::kUnknown};
  for (size_t level = 1; level < parts.size(); ++level) {
    shape = shape.WithInserted(0, Shape::kUnknown);
    if (types[level].dtype == DType::kInt64) continue;
    parts[level] =
        importer.Add({name + "/row_splits", "Cast", {parts[level]}, {{"DstT", DType::kInt64}}});
  }
  return {
      name, importer.Add({name, "RaggedTensor", parts}), {types[0].dtype, shape, Layout::kRagged}};
}

}  // namespace

SignatureInput ImportSignatureValue(NodeImporter& importer, const std::string& name,
                                    const tf::TensorInfo& info) {
  if (info.has_composite_tensor()) return ImportComposite(importer, name, info.composite_tensor());
  const Shape shape =
      info.has_tensor_shape() ? ConvertShape(info.tensor_shape()) : Shape::Unknown();
  if (info.has_coo_sparse()) {
    const auto& names = info.coo_sparse();
    const std::vector<Output> parts = {importer.Import(names.indices_tensor_name()),
                                       importer.Import(names.values_tensor_name()),
                                       importer.Import(names.dense_shape_tensor_name())};
    return {name,
            importer.Add({name, "SparseTensor", parts}),
            {ElementType(importer, parts[1], info), shape, Layout::kSparse}};
  }
  const Output tensor = importer.Import(info.name());
  const Shape in_graph = importer.DeclaredType(tensor).shape;
  return {
      name,
      tensor,
      {ElementType(importer, tensor, info), shape.IsCompatibleWith(in_graph) ? shape : in_graph}};
}

}  // namespace coppice
