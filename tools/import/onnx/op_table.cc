#include "tools/import/onnx/op_table.h"

#include <algorithm>
#include <array>
#include <limits>
#include <span>

#include "runtime/values/text.h"
#include "tools/import/onnx/translations.h"

namespace coppice::onnx {
namespace {

constexpr int kAny = std::numeric_limits<int>::max();
constexpr std::string_view kReduction = "axes keepdims noop_with_empty_axes";

constexpr auto kStandardOps = std::to_array<OnnxOp>({
    {"Abs", TranslateAbs, 1},
    {"Add", TranslateDirectly, 2, "", "AddV2"},
    {"And", TranslateDirectly, 2, "", "LogicalAnd"},
    {"ArgMax", TranslateArgExtreme, 1, "axis keepdims select_last_index", "ArgMax"},
    {"ArgMin", TranslateArgExtreme, 1, "axis keepdims select_last_index", "ArgMin"},
    {"BatchNormalization", TranslateBatchNormalization, 5, "epsilon momentum training_mode"},
    {"Cast", TranslateCast, 1, "to saturate round_mode"},
    {"CastLike", TranslateCastLike, 2, "saturate round_mode"},
    {"Ceil", TranslateDirectly, 1, "", "Ceil"},
    {"Clip", TranslateClip, 3, "min max"},
    {"Concat", TranslateConcat, kAny, "axis"},
    {"Constant", TranslateConstant, 0,
     "value value_float value_floats value_int value_ints value_string value_strings sparse_value"},
    {"ConstantOfShape", TranslateConstantOfShape, 1, "value"},
    {"Cos", TranslateDirectly, 1, "", "Cos"},
    {"CumSum", TranslateCumSum, 2, "exclusive reverse"},
    {"Div", TranslateDiv, 2},
    {"Dropout", TranslateDropout, 3, "ratio seed"},
    {"Einsum", TranslateEinsum, kAny, "equation"},
    {"Elu", TranslateElu, 1, "alpha"},
    {"Equal", TranslateDirectly, 2, "", "Equal"},
    {"Erf", TranslateDirectly, 1, "", "Erf"},
    {"Exp", TranslateDirectly, 1, "", "Exp"},
    {"Expand", TranslateExpand, 2},
    {"Flatten", TranslateFlatten, 1, "axis"},
    {"Floor", TranslateDirectly, 1, "", "Floor"},
    {"Gather", TranslateGather, 2, "axis"},
    {"GatherElements", TranslateGatherElements, 2, "axis"},
    {"Gelu", TranslateGelu, 1, "approximate"},
    {"Gemm", TranslateGemm, 3, "alpha beta transA transB"},
    {"Greater", TranslateDirectly, 2, "", "Greater"},
    {"GreaterOrEqual", TranslateDirectly, 2, "", "GreaterEqual"},
    {"Identity", TranslateDirectly, 1, "", "Identity"},
    {"IsInf", TranslateIsInf, 1, "detect_negative detect_positive"},
    {"IsNaN", TranslateDirectly, 1, "", "IsNan"},
    {"LayerNormalization", TranslateLayerNormalization, 3, "axis epsilon stash_type"},
    {"LeakyRelu", TranslateLeakyRelu, 1, "alpha"},
    {"Less", TranslateDirectly, 2, "", "Less"},
    {"LessOrEqual", TranslateDirectly, 2, "", "LessEqual"},
    {"Log", TranslateDirectly, 1, "", "Log"},
    {"LogSoftmax", TranslateSoftmax, 1, "axis", "LogSoftmax"},
    {"MatMul", TranslateMatMul, 2},
    {"Max", TranslateChain, kAny, "", "Maximum"},
    {"Mean", TranslateMean, kAny, "", "AddV2"},
    {"Min", TranslateChain, kAny, "", "Minimum"},
    {"Mod", TranslateMod, 2, "fmod"},
    {"Mul", TranslateDirectly, 2, "", "Mul"},
    {"Neg", TranslateDirectly, 1, "", "Neg"},
    {"Not", TranslateDirectly, 1, "", "LogicalNot"},
    {"OneHot", TranslateOneHot, 3, "axis"},
    {"Or", TranslateDirectly, 2, "", "LogicalOr"},
    {"PRelu", TranslatePRelu, 2},
    {"Pow", TranslatePow, 2},
    {"Range", TranslateRange, 3, "stash_type"},
    {"Reciprocal", TranslateDirectly, 1, "", "Reciprocal"},
    {"ReduceL1", TranslateReduceL1, 2, kReduction},
    {"ReduceL2", TranslateReduceL2, 2, kReduction},
    {"ReduceLogSumExp", TranslateReduceLogSumExp, 2, kReduction},
    {"ReduceMax", TranslateReduce, 2, kReduction, "Max"},
    {"ReduceMean", TranslateReduce, 2, kReduction, "Mean"},
    {"ReduceMin", TranslateReduce, 2, kReduction, "Min"},
    {"ReduceProd", TranslateReduce, 2, kReduction, "Prod"},
    {"ReduceSum", TranslateReduce, 2, kReduction, "Sum"},
    {"ReduceSumSquare", TranslateReduceSumSquare, 2, kReduction},
    {"Relu", TranslateDirectly, 1, "", "Relu"},
    {"Reshape", TranslateReshape, 2, "allowzero"},
    {"Round", TranslateDirectly, 1, "", "Rint"},
    {"Selu", TranslateSelu, 1, "alpha gamma"},
    {"Shape", TranslateShape, 1, "start end"},
    {"Sigmoid", TranslateDirectly, 1, "", "Sigmoid"},
    {"Sign", TranslateSign, 1},
    {"Sin", TranslateDirectly, 1, "", "Sin"},
    {"Size", TranslateSize, 1},
    {"Slice", TranslateSlice, 5, "starts ends axes"},
    {"Softmax", TranslateSoftmax, 1, "axis", "Softmax"},
    {"Softplus", TranslateDirectly, 1, "", "Softplus"},
    {"Split", TranslateSplit, 2, "axis split num_outputs"},
    {"Sqrt", TranslateDirectly, 1, "", "Sqrt"},
    {"Squeeze", TranslateSqueeze, 2, "axes"},
    {"StringConcat", TranslateDirectly, 2, "", "Add"},
    {"StringNormalizer", TranslateStringNormalizer, 1,
     "case_change_action is_case_sensitive locale stopwords"},
    {"Sub", TranslateDirectly, 2, "", "Sub"},
    {"Sum", TranslateChain, kAny, "", "AddV2"},
    {"Tanh", TranslateDirectly, 1, "", "Tanh"},
    {"TfIdfVectorizer", TranslateTfIdfVectorizer, 1,
     "mode min_gram_length max_gram_length max_skip_count ngram_counts ngram_indexes pool_int64s "
     "pool_strings weights"},
    {"Tile", TranslateDirectly, 2, "", "Tile"},
    {"TopK", TranslateTopK, 2, "axis k largest sorted"},
    {"Transpose", TranslateTranspose, 1, "perm"},
    {"Unsqueeze", TranslateUnsqueeze, 2, "axes"},
    {"Where", TranslateDirectly, 3, "", "SelectV2"},
    {"Xor", TranslateDirectly, 2, "", "NotEqual"},
});

constexpr auto kMachineLearningOps = std::to_array<OnnxOp>({
    {"ArrayFeatureExtractor", TranslateArrayFeatureExtractor, 2},
    {"Binarizer", TranslateBinarizer, 1, "threshold"},
    {"CategoryMapper", TranslateCategoryMapper, 1,
     "cats_int64s cats_strings default_int64 default_string"},
    {"FeatureVectorizer", TranslateFeatureVectorizer, kAny, "inputdimensions"},
    {"Imputer", TranslateImputer, 1,
     "imputed_value_floats imputed_value_int64s replaced_value_float replaced_value_int64"},
    {"LabelEncoder", TranslateLabelEncoder, 1,
     "classes_strings keys_floats keys_int64s keys_strings keys_tensor values_floats values_int64s "
     "values_strings values_tensor default_float default_int64 default_string default_tensor"},
    {"LinearClassifier", TranslateLinearClassifier, 1,
     "classlabels_ints classlabels_strings coefficients intercepts multi_class post_transform"},
    {"LinearRegressor", TranslateLinearRegressor, 1,
     "coefficients intercepts post_transform targets"},
    {"Normalizer", TranslateNormalizer, 1, "norm"},
    {"OneHotEncoder", TranslateOneHotEncoder, 1, "cats_int64s cats_strings zeros"},
    {"SVMClassifier", TranslateSVMClassifier, 1,
     "classlabels_ints classlabels_strings coefficients kernel_params kernel_type post_transform "
     "prob_a prob_b rho support_vectors vectors_per_class"},
    {"SVMRegressor", TranslateSVMRegressor, 1,
     "coefficients kernel_params kernel_type n_supports one_class post_transform rho "
     "support_vectors"},
    {"Scaler", TranslateScaler, 1, "offset scale"},
    {"TreeEnsemble", TranslateTreeEnsemble, 1,
     "aggregate_function n_targets post_transform tree_roots nodes_modes nodes_featureids "
     "nodes_splits membership_values nodes_truenodeids nodes_trueleafs nodes_falsenodeids "
     "nodes_falseleafs nodes_missing_value_tracks_true nodes_hitrates leaf_targetids leaf_weights"},
    {"TreeEnsembleClassifier", TranslateTreeEnsembleClassifier, 1,
     "classlabels_int64s classlabels_strings class_treeids class_nodeids class_ids class_weights "
     "class_weights_as_tensor post_transform base_values base_values_as_tensor nodes_treeids "
     "nodes_nodeids nodes_modes nodes_featureids nodes_values nodes_values_as_tensor "
     "nodes_truenodeids nodes_falsenodeids nodes_missing_value_tracks_true nodes_hitrates "
     "nodes_hitrates_as_tensor"},
    {"TreeEnsembleRegressor", TranslateTreeEnsembleRegressor, 1,
     "aggregate_function n_targets target_treeids target_nodeids target_ids target_weights "
     "target_weights_as_tensor post_transform base_values base_values_as_tensor nodes_treeids "
     "nodes_nodeids nodes_modes nodes_featureids nodes_values nodes_values_as_tensor "
     "nodes_truenodeids nodes_falsenodeids nodes_missing_value_tracks_true nodes_hitrates "
     "nodes_hitrates_as_tensor"},
    {"ZipMap", TranslateZipMap, 1, "classlabels_int64s classlabels_strings"},
});

constexpr auto kMicrosoftOps = std::to_array<OnnxOp>({
    {"Tokenizer", TranslateTokenizer, 1, "mark mincharnum pad_value separators tokenexp"},
});

struct OpDomain {
  std::string_view name;
  std::span<const OnnxOp> ops;
  int64_t newest_opset;
};

constexpr auto kDomains = std::to_array<OpDomain>({
    {"", kStandardOps, 27},
    {"ai.onnx.ml", kMachineLearningOps, 5},
    {"com.microsoft", kMicrosoftOps, 1},
});

// Exporters claim the oldest opset that has their ops. Most ops meant the same in the first ones,
// or had an attribute that shows that they did not. These are the others.
constexpr int64_t kFirstModernOpset = 7;
constexpr std::array<std::string_view, 5> kChangedSilently = {"BatchNormalization", "Dropout",
                                                              "PRelu", "Selu", "Tile"};

const OpDomain* FindDomain(const OnnxNode& node) {
  const auto* found = std::ranges::find(kDomains, node.domain, &OpDomain::name);
  return found == kDomains.end() ? nullptr : found;
}

/// What is not supported about a node; empty if all is.
std::string Obstacle(const OnnxNode& node, int64_t opset) {
  const OnnxOp* op = FindOnnxOp(node);
  if (op == nullptr)
    return Quote(node.op) + (node.domain.empty() ? "" : " of the domain " + Quote(node.domain));
  const int64_t newest = FindDomain(node)->newest_opset;
  if (opset > newest)
    return fmt::format("{} of opset {} (the newest known is {})", Quote(node.op), opset, newest);
  if (opset < kFirstModernOpset && std::ranges::count(kChangedSilently, node.op) > 0)
    return fmt::format("{} of an opset before {}", Quote(node.op), kFirstModernOpset);
  const std::vector<std::string_view> known = Split(op->attributes, ' ');
  for (const auto& [attribute, value] : node.attributes) {
    if (std::ranges::count(known, attribute) == 0)
      return fmt::format("{} with the attribute {}", Quote(node.op), Quote(attribute));
  }
  return "";
}

}  // namespace

const OnnxOp* FindOnnxOp(const OnnxNode& node) {
  const OpDomain* domain = FindDomain(node);
  if (domain == nullptr) return nullptr;
  const auto found = std::ranges::find(domain->ops, node.op, &OnnxOp::name);
  return found == domain->ops.end() ? nullptr : &*found;
}

void CheckOnnxSupport(const OnnxModel& model) {
  std::map<std::string, std::string_view> node_with;
  for (const OnnxNode& node : model.nodes) {
    const auto opset = model.opsets.find(node.domain);
    if (opset == model.opsets.end()) {
      Fail("the node {} is of the domain {}, for which the model names no opset",
           Quote(node.Label()), Quote(node.domain.empty() ? "ai.onnx" : node.domain));
    }
    node_with.emplace(Obstacle(node, opset->second), node.Label());
  }
  node_with.erase("");
  if (node_with.empty()) return;
  std::string message = "the model needs ops that Coppice does not have:";
  for (const auto& [obstacle, node] : node_with)
    message += fmt::format("\n  {}, in the node {}", obstacle, Quote(node));
  Fail(ErrorCode::kUnsupported, "{}", message);
}

}  // namespace coppice::onnx
