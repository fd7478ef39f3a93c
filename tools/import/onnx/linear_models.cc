// Linear models and support vector machines.

#include <algorithm>

#include "tools/import/onnx/axes.h"
#include "tools/import/onnx/scores.h"
#include "tools/import/onnx/translations.h"

namespace coppice::onnx {
namespace {

Tensor MatrixOf(const OnnxCall& call, std::string_view name, int64_t rows) {
  const std::vector<float>& numbers = call.Floats(name);
  Require(rows > 0 && !numbers.empty() && std::ssize(numbers) % rows == 0,
          "{} has {} numbers, which do not make {} rows", name, numbers.size(), rows);
  return Tensor::Of(numbers, {rows, std::ssize(numbers) / rows});
}

Tensor VectorOf(const OnnxCall& call, std::string_view name, int64_t size) {
  const std::vector<float>& numbers = call.Floats(name);
  Require(std::ssize(numbers) >= size, "{} must have {} numbers, got {}", name, size,
          numbers.size());
  return Tensor::Of(std::span(numbers).first(size));
}

Output FeaturesOf(TypedScope& scope, const OnnxCall& call) {
  return AsRows(scope, call.input(0), DType::kFloat32);
}

/// The features' product with each of that many rows of coefficients.
Output Products(TypedScope& scope, const OnnxCall& call, int64_t count) {
  return scope.Add("MatMul", {FeaturesOf(scope, call), MatrixOf(call, "coefficients", count)},
                   {{"transpose_b", true}});
}

Output LinearScores(TypedScope& scope, const OnnxCall& call, int64_t count) {
  const Output products = Products(scope, call, count);
  if (call.Floats("intercepts").empty()) return products;
  return scope.Add("AddV2", {products, VectorOf(call, "intercepts", count)});
}

/// A machine without support vectors is a linear model with one intercept.
Output PrimalScores(TypedScope& scope, const OnnxCall& call, int64_t count) {
  return scope.Add("AddV2", {Products(scope, call, count), VectorOf(call, "rho", 1)});
}

/// Each row's kernel with each support vector. Distances come from a product, in which digits
/// cancel, so it is all float64.
Output KernelValues(TypedScope& scope, const OnnxCall& call, int64_t vector_count) {
  enum KernelType : uint8_t { kLinear, kPoly, kRbf, kSigmoid };
  const Output x = scope.Cast(FeaturesOf(scope, call), DType::kFloat64);
  const Output vectors =
      scope.Cast(scope.Constant(MatrixOf(call, "support_vectors", vector_count)), DType::kFloat64);
  const Output dot = scope.Add("MatMul", {x, vectors}, {{"transpose_b", true}});
  const size_t kind = call.Choice("kernel_type", {"LINEAR", "POLY", "RBF", "SIGMOID"});
  if (kind == kLinear) return dot;
  const Tensor parameters = VectorOf(call, "kernel_params", 3);
  const double gamma = parameters.values<float>()[0];
  const double offset = parameters.values<float>()[1];
  const double degree = parameters.values<float>()[2];
  if (kind == kRbf) {
    const Output own = scope.Add("Sum", {scope.Add("Square", {x}), 1}, {{"keep_dims", true}});
    const Output theirs = scope.Add("Sum", {scope.Add("Square", {vectors}), 1});
    const Output distance =
        scope.Add("Sub", {scope.Add("AddV2", {own, theirs}), scope.Add("Mul", {dot, 2.0})});
    return scope.Add("Exp", {scope.Add("Mul", {distance, -gamma})});
  }
  const Output shifted = scope.Add("AddV2", {scope.Add("Mul", {dot, gamma}), offset});
  return kind == kPoly ? scope.Add("Pow", {shifted, degree}) : scope.Add("Tanh", {shifted});
}

/// `weights` has a row for each support vector and a column for each decision.
Output Decisions(TypedScope& scope, const OnnxCall& call, const Tensor& weights) {
  const auto wide = [&](const Tensor& x) { return scope.Cast(scope.Constant(x), DType::kFloat64); };
  const Output sums =
      scope.Add("MatMul", {KernelValues(scope, call, weights.dim(0)), wide(weights)});
  return scope.Add("AddV2", {sums, wide(VectorOf(call, "rho", weights.dim(1)))});
}

/// A machine that decides between each pair of classes, in the order (0, 1), (0, 2), ..., (1, 2),
/// ...
struct PairwiseMachine {
  PairwiseMachine(const OnnxCall& call, int64_t classes, const Limits& limits) {
    const std::vector<int64_t>& counts = call.Ints("vectors_per_class");
    Require(std::ssize(counts) == classes, "vectors_per_class must have a number for each class");
    const Tensor coefficients = MatrixOf(call, "coefficients", classes - 1);
    const int64_t vectors = coefficients.dim(1);
    std::vector<int64_t> starts = {0};
    for (const int64_t count : counts) {
      Require(0 <= count && count <= vectors, "a class cannot have {} of the vectors", count);
      starts.push_back(starts.back() + count);
    }
    Require(starts.back() == vectors, "the coefficients are for {} vectors, not {}", vectors,
            starts.back());
    pairs = classes * (classes - 1) / 2;
    if (Shape{vectors + classes, pairs, int64_t{sizeof(float)}}.elements() > limits.max_fold_bytes)
      FailLimit("the matrix of the pairs of classes", "max_fold_bytes", limits.max_fold_bytes);

    weights = Tensor(DType::kFloat32, {vectors, pairs});
    ballots = Tensor(DType::kFloat32, {pairs, classes});
    int64_t pair = 0;
    // A vector has a coefficient for each class but its own.
    const auto take = [&](int64_t own, int64_t row, float vote) {
      for (int64_t v = starts[own]; v < starts[own + 1]; ++v)
        weights.mutable_values<float>()[v * pairs + pair] =
            coefficients.values<float>()[row * vectors + v];
      ballots.mutable_values<float>()[pair * classes + own] = vote;
    };
    for (int64_t first = 0; first < classes; ++first) {
      for (int64_t second = first + 1; second < classes; ++second, ++pair) {
        take(first, second - 1, 1);
        take(second, first, -1);
      }
    }
  }

  /// The class that wins most pairs. A decision above 0 is for the first of its pair.
  Output Winner(TypedScope& scope, Output decisions) const {
    const Output signs = scope.Add("SelectV2", {scope.Add("Greater", {decisions, 0.0}), 1.F, -1.F});
    return scope.Add("ArgMax", {scope.Add("MatMul", {signs, ballots}), 1});
  }

  int64_t pairs;
  Tensor weights;
  Tensor ballots;
};

/// Platt's sigmoid for each pair, and then their coupling.
Output ClassProbabilities(TypedScope& scope, const OnnxCall& call, Output decisions,
                          int64_t pairs) {
  constexpr double kLeast = 1e-7;
  const auto parameter = [&](std::string_view name) {
    return scope.Cast(scope.Constant(VectorOf(call, name, pairs)), DType::kFloat64);
  };
  const Output scaled = scope.Add("Mul", {decisions, parameter("prob_a")});
  const Output against = scope.Add("AddV2", {scaled, parameter("prob_b")});
  const Output chances = scope.Add("Sigmoid", {scope.Add("Neg", {against})});
  return scope.Add("PairwiseCoupling", {scope.Add("ClipByValue", {chances, kLeast, 1 - kLeast})});
}

Outputs ClassifyWithoutVectors(TypedScope& scope, const OnnxCall& call, int64_t classes) {
  const Output scores = PrimalScores(scope, call, classes);
  Output position = scope.Add("ArgMax", {scores, 1});
  if (classes == 2 && call.Floats("prob_a").empty()) {
    // ONNX Runtime takes the higher score for the second class's, whichever it is.
    const bool are_chances = std::ranges::min(call.Floats("coefficients")) >= 0;
    const Output best = scope.Add("Max", {scores, 1});
    const Output is_high =
        are_chances ? scope.Add("GreaterEqual", {best, 0.5F}) : scope.Add("Greater", {best, 0.F});
    position = scope.Add("SelectV2", {is_high, int64_t{1}, position});
  }
  return LabelAndScores(scope, call, position, Transformed(scope, scores, PostTransformOf(call)));
}

}  // namespace

Outputs TranslateLinearRegressor(TypedScope& scope, const OnnxCall& call) {
  const Output scores = LinearScores(scope, call, call.Int("targets", 1));
  return {Transformed(scope, scores, PostTransformOf(call))};
}

Outputs TranslateLinearClassifier(TypedScope& scope, const OnnxCall& call) {
  const int64_t classes = ClassLabelsOf(call).size();
  const int64_t intercepts = std::ssize(call.Floats("intercepts"));
  const int64_t columns = intercepts > 0 ? intercepts : classes;
  const Output scores = LinearScores(scope, call, columns);
  const PostTransform transform = PostTransformOf(call);
  if (columns == 1 && classes == 2) {
    return LabelAndScores(scope, call, IsSecondClass(scope, scores, 0, 0),
                          WithComplement(scope, scores, transform));
  }
  Require(columns == classes, "it has {} intercepts for {} classes", columns, classes);
  const Output position = scope.Add("ArgMax", {scores, 1});
  return LabelAndScores(scope, call, position, Transformed(scope, scores, transform));
}

// ONNX Runtime ignores its post_transform.
Outputs TranslateSVMRegressor(TypedScope& scope, const OnnxCall& call) {
  const int64_t vectors = call.Int("n_supports", 0);
  Output score =
      vectors > 0
          ? Decisions(scope, call, VectorOf(call, "coefficients", vectors).Reshaped({vectors, 1}))
          : PrimalScores(scope, call, 1);
  score = scope.Cast(score, DType::kFloat32);
  if (!call.Flag("one_class")) return {score};
  return {scope.Add("SelectV2", {scope.Add("Greater", {score, 0.F}), 1.F, -1.F})};
}

Outputs TranslateSVMClassifier(TypedScope& scope, const OnnxCall& call) {
  const int64_t classes = ClassLabelsOf(call).size();
  if (call.Floats("support_vectors").empty()) return ClassifyWithoutVectors(scope, call, classes);
  const PairwiseMachine machine(call, classes, scope.limits());
  const Output decisions = Decisions(scope, call, machine.weights);
  const PostTransform transform = PostTransformOf(call);
  Output scores;
  if (!call.Floats("prob_a").empty()) {
    scores =
        Transformed(scope, ClassProbabilities(scope, call, decisions, machine.pairs), transform);
  } else if (classes > 2) {
    scores = Transformed(scope, decisions, transform);
  } else if (transform == PostTransform::kNone) {
    scores = WithOpposite(scope, decisions, transform);
  } else {
    scores = WithComplement(scope, decisions, transform);
  }
  return LabelAndScores(scope, call, machine.Winner(scope, decisions), scores);
}

}  // namespace coppice::onnx
