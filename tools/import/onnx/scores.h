// What the models of ai.onnx.ml do with their scores. Where the specification is silent, as it is
// on a single column of scores, exporters rely on what ONNX Runtime does.

#pragma once

#include "tools/import/onnx/call.h"

namespace coppice::onnx {

/// In the order in which ONNX Runtime numbers them for TreeEnsemble. The specification has the
/// second and the third the other way round.
enum class PostTransform : uint8_t { kNone, kLogistic, kSoftmax, kSoftmaxZero, kProbit };

PostTransform PostTransformOf(const OnnxCall& call);

/// A single column is left as it is by all but the probit.
Output Transformed(TypedScope& scope, Output scores, PostTransform transform);

/// Two columns from the second class's one: 1 - s and s, which only the probit transforms.
Output WithComplement(TypedScope& scope, Output score, PostTransform transform);
/// Or -s and s, which the logistic function transforms too.
Output WithOpposite(TypedScope& scope, Output score, PostTransform transform);

/// A vector of strings or integers.
Tensor ClassLabelsOf(const OnnxCall& call);

/// For each row, 1 if a column of `scores` is above `threshold`, and otherwise 0.
Output IsSecondClass(TypedScope& scope, Output scores, int64_t column, double threshold);

/// A classifier's two outputs, from the position of each row's class.
Outputs LabelAndScores(TypedScope& scope, const OnnxCall& call, Output position, Output scores);

}  // namespace coppice::onnx
