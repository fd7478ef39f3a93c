// The translations that op_table.cc lists, by the files that hold them.

#pragma once

#include "tools/import/onnx/call.h"

namespace coppice::onnx {

// elementwise.cc
Translate TranslateAbs, TranslateCast, TranslateCastLike, TranslateChain, TranslateClip,
    TranslateDirectly, TranslateDiv, TranslateElu, TranslateGelu, TranslateIsInf,
    TranslateLeakyRelu, TranslateMean, TranslateMod, TranslatePRelu, TranslatePow, TranslateSelu,
    TranslateSign;

// reductions.cc
Translate TranslateArgExtreme, TranslateCumSum, TranslateReduce, TranslateReduceL1,
    TranslateReduceL2, TranslateReduceLogSumExp, TranslateReduceSumSquare, TranslateTopK;

// layers.cc
Translate TranslateBatchNormalization, TranslateDropout, TranslateEinsum, TranslateGemm,
    TranslateLayerNormalization, TranslateMatMul, TranslateSoftmax;

// shapes.cc
Translate TranslateConstant, TranslateConstantOfShape, TranslateExpand, TranslateFlatten,
    TranslateRange, TranslateReshape, TranslateShape, TranslateSize, TranslateSqueeze,
    TranslateTranspose, TranslateUnsqueeze;

// indexing.cc
Translate TranslateConcat, TranslateGather, TranslateGatherElements, TranslateOneHot,
    TranslateSlice, TranslateSplit;

// text.cc
Translate TranslateStringNormalizer, TranslateTfIdfVectorizer, TranslateTokenizer;

// preprocessing.cc
Translate TranslateArrayFeatureExtractor, TranslateBinarizer, TranslateCategoryMapper,
    TranslateFeatureVectorizer, TranslateImputer, TranslateLabelEncoder, TranslateNormalizer,
    TranslateOneHotEncoder, TranslateScaler;

// linear_models.cc
Translate TranslateLinearClassifier, TranslateLinearRegressor, TranslateSVMClassifier,
    TranslateSVMRegressor;

// tree_ensembles.cc
Translate TranslateTreeEnsemble, TranslateTreeEnsembleClassifier, TranslateTreeEnsembleRegressor;

// scores.cc
Translate TranslateZipMap;

}  // namespace coppice::onnx
