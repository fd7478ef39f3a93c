// Generated from the ops' declarations by `./dev generate`. Do not edit.
// clang-format off
#pragma once

#include "coppice/scope.h"

namespace coppice::ops {

/// The magnitude of each element.
struct Abs : NodeBuilder {
  Abs(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "Abs", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// The arc cosine of each element.
struct Acos : NodeBuilder {
  Acos(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "Acos", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// The inverse hyperbolic cosine of each element.
struct Acosh : NodeBuilder {
  Acosh(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "Acosh", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// x + y, which joins strings.
struct Add : NodeBuilder {
  Add(const Scope& scope, const Input& x, const Input& y)
      : NodeBuilder(scope, "Add", {InputList{x}, InputList{y}}, {}), z(NextOutput()) {}
  operator Output() const { return z; }
  Output z;
};

/// Adds tensors of one shape.
struct AddN : NodeBuilder {
  AddN(const Scope& scope, const InputList& inputs)
      : NodeBuilder(scope, "AddN", {inputs}, {{"N", std::ssize(inputs)}}), sum(NextOutput()) {}
  operator Output() const { return sum; }
  Output sum;
};

/// x + y.
struct AddV2 : NodeBuilder {
  AddV2(const Scope& scope, const Input& x, const Input& y)
      : NodeBuilder(scope, "AddV2", {InputList{x}, InputList{y}}, {}), z(NextOutput()) {}
  operator Output() const { return z; }
  Output z;
};

/// Whether every element along the given axes is true.
struct All : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs KeepDims(bool value) const { Attrs copy = *this; copy.keep_dims_ = value; return copy; }
    bool keep_dims_ = false;
  };
  All(const Scope& scope, const Input& input, const Input& reduction_indices) : All(scope, input, reduction_indices, Attrs()) {}
  All(const Scope& scope, const Input& input, const Input& reduction_indices, const Attrs& attrs)
      : NodeBuilder(scope, "All", {InputList{input}, InputList{reduction_indices}}, {{"keep_dims", attrs.keep_dims_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Whether some element along the given axes is true.
struct Any : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs KeepDims(bool value) const { Attrs copy = *this; copy.keep_dims_ = value; return copy; }
    bool keep_dims_ = false;
  };
  Any(const Scope& scope, const Input& input, const Input& reduction_indices) : Any(scope, input, reduction_indices, Attrs()) {}
  Any(const Scope& scope, const Input& input, const Input& reduction_indices, const Attrs& attrs)
      : NodeBuilder(scope, "Any", {InputList{input}, InputList{reduction_indices}}, {{"keep_dims", attrs.keep_dims_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// The place of the first largest element along an axis.
struct ArgMax : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs OutputType(DType value) const { Attrs copy = *this; copy.output_type_ = value; return copy; }
    DType output_type_ = DType::kInt64;
  };
  ArgMax(const Scope& scope, const Input& input, const Input& dimension) : ArgMax(scope, input, dimension, Attrs()) {}
  ArgMax(const Scope& scope, const Input& input, const Input& dimension, const Attrs& attrs)
      : NodeBuilder(scope, "ArgMax", {InputList{input}, InputList{dimension}}, {{"output_type", attrs.output_type_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// The place of the first smallest element along an axis.
struct ArgMin : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs OutputType(DType value) const { Attrs copy = *this; copy.output_type_ = value; return copy; }
    DType output_type_ = DType::kInt64;
  };
  ArgMin(const Scope& scope, const Input& input, const Input& dimension) : ArgMin(scope, input, dimension, Attrs()) {}
  ArgMin(const Scope& scope, const Input& input, const Input& dimension, const Attrs& attrs)
      : NodeBuilder(scope, "ArgMin", {InputList{input}, InputList{dimension}}, {{"output_type", attrs.output_type_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// The arc sine of each element.
struct Asin : NodeBuilder {
  Asin(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "Asin", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// The inverse hyperbolic sine of each element.
struct Asinh : NodeBuilder {
  Asinh(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "Asinh", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// The arc tangent of each element.
struct Atan : NodeBuilder {
  Atan(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "Atan", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// The angle of the point (x, y), from -pi to pi.
struct Atan2 : NodeBuilder {
  Atan2(const Scope& scope, const Input& y, const Input& x)
      : NodeBuilder(scope, "Atan2", {InputList{y}, InputList{x}}, {}), z(NextOutput()) {}
  operator Output() const { return z; }
  Output z;
};

/// The inverse hyperbolic tangent of each element.
struct Atanh : NodeBuilder {
  Atanh(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "Atanh", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// Multiplies two equal stacks of matrices, pair by pair.
struct BatchMatMul : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs AdjX(bool value) const { Attrs copy = *this; copy.adj_x_ = value; return copy; }
    [[nodiscard]] Attrs AdjY(bool value) const { Attrs copy = *this; copy.adj_y_ = value; return copy; }
    [[nodiscard]] Attrs GradX(bool value) const { Attrs copy = *this; copy.grad_x_ = value; return copy; }
    [[nodiscard]] Attrs GradY(bool value) const { Attrs copy = *this; copy.grad_y_ = value; return copy; }
    bool adj_x_ = false;
    bool adj_y_ = false;
    bool grad_x_ = false;
    bool grad_y_ = false;
  };
  BatchMatMul(const Scope& scope, const Input& x, const Input& y) : BatchMatMul(scope, x, y, Attrs()) {}
  BatchMatMul(const Scope& scope, const Input& x, const Input& y, const Attrs& attrs)
      : NodeBuilder(scope, "BatchMatMul", {InputList{x}, InputList{y}}, {{"adj_x", attrs.adj_x_}, {"adj_y", attrs.adj_y_}, {"grad_x", attrs.grad_x_}, {"grad_y", attrs.grad_y_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Multiplies two stacks of matrices, which it broadcasts.
struct BatchMatMulV2 : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs AdjX(bool value) const { Attrs copy = *this; copy.adj_x_ = value; return copy; }
    [[nodiscard]] Attrs AdjY(bool value) const { Attrs copy = *this; copy.adj_y_ = value; return copy; }
    [[nodiscard]] Attrs GradX(bool value) const { Attrs copy = *this; copy.grad_x_ = value; return copy; }
    [[nodiscard]] Attrs GradY(bool value) const { Attrs copy = *this; copy.grad_y_ = value; return copy; }
    bool adj_x_ = false;
    bool adj_y_ = false;
    bool grad_x_ = false;
    bool grad_y_ = false;
  };
  BatchMatMulV2(const Scope& scope, const Input& x, const Input& y) : BatchMatMulV2(scope, x, y, Attrs()) {}
  BatchMatMulV2(const Scope& scope, const Input& x, const Input& y, const Attrs& attrs)
      : NodeBuilder(scope, "BatchMatMulV2", {InputList{x}, InputList{y}}, {{"adj_x", attrs.adj_x_}, {"adj_y", attrs.adj_y_}, {"grad_x", attrs.grad_x_}, {"grad_y", attrs.grad_y_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// BatchMatMulV2 after casting both sides to the type of the result.
struct BatchMatMulV3 : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs AdjX(bool value) const { Attrs copy = *this; copy.adj_x_ = value; return copy; }
    [[nodiscard]] Attrs AdjY(bool value) const { Attrs copy = *this; copy.adj_y_ = value; return copy; }
    [[nodiscard]] Attrs GradX(bool value) const { Attrs copy = *this; copy.grad_x_ = value; return copy; }
    [[nodiscard]] Attrs GradY(bool value) const { Attrs copy = *this; copy.grad_y_ = value; return copy; }
    bool adj_x_ = false;
    bool adj_y_ = false;
    bool grad_x_ = false;
    bool grad_y_ = false;
  };
  BatchMatMulV3(const Scope& scope, const Input& x, const Input& y, DType tout) : BatchMatMulV3(scope, x, y, tout, Attrs()) {}
  BatchMatMulV3(const Scope& scope, const Input& x, const Input& y, DType tout, const Attrs& attrs)
      : NodeBuilder(scope, "BatchMatMulV3", {InputList{x}, InputList{y}}, {{"Tout", tout}, {"adj_x", attrs.adj_x_}, {"adj_y", attrs.adj_y_}, {"grad_x", attrs.grad_x_}, {"grad_y", attrs.grad_y_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Adds a vector along the last axis, or for NCHW along the second.
struct BiasAdd : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs DataFormat(const std::string& value) const { Attrs copy = *this; copy.data_format_ = value; return copy; }
    std::string data_format_ = "NHWC";
  };
  BiasAdd(const Scope& scope, const Input& value, const Input& bias) : BiasAdd(scope, value, bias, Attrs()) {}
  BiasAdd(const Scope& scope, const Input& value, const Input& bias, const Attrs& attrs)
      : NodeBuilder(scope, "BiasAdd", {InputList{value}, InputList{bias}}, {{"data_format", attrs.data_format_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// The bits that both x and y have.
struct BitwiseAnd : NodeBuilder {
  BitwiseAnd(const Scope& scope, const Input& x, const Input& y)
      : NodeBuilder(scope, "BitwiseAnd", {InputList{x}, InputList{y}}, {}), z(NextOutput()) {}
  operator Output() const { return z; }
  Output z;
};

/// The bits that x or y has.
struct BitwiseOr : NodeBuilder {
  BitwiseOr(const Scope& scope, const Input& x, const Input& y)
      : NodeBuilder(scope, "BitwiseOr", {InputList{x}, InputList{y}}, {}), z(NextOutput()) {}
  operator Output() const { return z; }
  Output z;
};

/// The bits in which x and y differ.
struct BitwiseXor : NodeBuilder {
  BitwiseXor(const Scope& scope, const Input& x, const Input& y)
      : NodeBuilder(scope, "BitwiseXor", {InputList{x}, InputList{y}}, {}), z(NextOutput()) {}
  operator Output() const { return z; }
  Output z;
};

/// How many of the sorted boundaries each element has reached.
struct Bucketize : NodeBuilder {
  Bucketize(const Scope& scope, const Input& input, const std::vector<double>& boundaries)
      : NodeBuilder(scope, "Bucketize", {InputList{input}}, {{"boundaries", boundaries}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Converts each element to another type; a float becomes an integer by losing its fraction.
struct Cast : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Truncate(bool value) const { Attrs copy = *this; copy.truncate_ = value; return copy; }
    bool truncate_ = false;
  };
  Cast(const Scope& scope, const Input& x, DType dst_t) : Cast(scope, x, dst_t, Attrs()) {}
  Cast(const Scope& scope, const Input& x, DType dst_t, const Attrs& attrs)
      : NodeBuilder(scope, "Cast", {InputList{x}}, {{"DstT", dst_t}, {"Truncate", attrs.truncate_}}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// Rounds up.
struct Ceil : NodeBuilder {
  Ceil(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "Ceil", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// Passes a tensor on, but fails if it holds NaN or an infinity.
struct CheckNumerics : NodeBuilder {
  CheckNumerics(const Scope& scope, const Input& tensor, const std::string& message)
      : NodeBuilder(scope, "CheckNumerics", {InputList{tensor}}, {{"message", message}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Moves each element into a range.
struct ClipByValue : NodeBuilder {
  ClipByValue(const Scope& scope, const Input& t, const Input& clip_value_min, const Input& clip_value_max)
      : NodeBuilder(scope, "ClipByValue", {InputList{t}, InputList{clip_value_min}, InputList{clip_value_max}}, {}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// The cosine of each element.
struct Cos : NodeBuilder {
  Cos(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "Cos", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// The hyperbolic cosine of each element.
struct Cosh : NodeBuilder {
  Cosh(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "Cosh", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// The running product along an axis.
struct Cumprod : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Exclusive(bool value) const { Attrs copy = *this; copy.exclusive_ = value; return copy; }
    [[nodiscard]] Attrs Reverse(bool value) const { Attrs copy = *this; copy.reverse_ = value; return copy; }
    bool exclusive_ = false;
    bool reverse_ = false;
  };
  Cumprod(const Scope& scope, const Input& x, const Input& axis) : Cumprod(scope, x, axis, Attrs()) {}
  Cumprod(const Scope& scope, const Input& x, const Input& axis, const Attrs& attrs)
      : NodeBuilder(scope, "Cumprod", {InputList{x}, InputList{axis}}, {{"exclusive", attrs.exclusive_}, {"reverse", attrs.reverse_}}), out(NextOutput()) {}
  operator Output() const { return out; }
  Output out;
};

/// The running sum along an axis.
struct Cumsum : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Exclusive(bool value) const { Attrs copy = *this; copy.exclusive_ = value; return copy; }
    [[nodiscard]] Attrs Reverse(bool value) const { Attrs copy = *this; copy.reverse_ = value; return copy; }
    bool exclusive_ = false;
    bool reverse_ = false;
  };
  Cumsum(const Scope& scope, const Input& x, const Input& axis) : Cumsum(scope, x, axis, Attrs()) {}
  Cumsum(const Scope& scope, const Input& x, const Input& axis, const Attrs& attrs)
      : NodeBuilder(scope, "Cumsum", {InputList{x}, InputList{axis}}, {{"exclusive", attrs.exclusive_}, {"reverse", attrs.reverse_}}), out(NextOutput()) {}
  operator Output() const { return out; }
  Output out;
};

/// x / y, which for integers rounds toward zero.
struct Div : NodeBuilder {
  Div(const Scope& scope, const Input& x, const Input& y)
      : NodeBuilder(scope, "Div", {InputList{x}, InputList{y}}, {}), z(NextOutput()) {}
  operator Output() const { return z; }
  Output z;
};

/// x / y, or 0 where y is 0.
struct DivNoNan : NodeBuilder {
  DivNoNan(const Scope& scope, const Input& x, const Input& y)
      : NodeBuilder(scope, "DivNoNan", {InputList{x}, InputList{y}}, {}), z(NextOutput()) {}
  operator Output() const { return z; }
  Output z;
};

/// Multiplies, sums and transposes one or two tensors by an equation such as 'ij,jk->ik'.
struct Einsum : NodeBuilder {
  Einsum(const Scope& scope, const InputList& inputs, const std::string& equation)
      : NodeBuilder(scope, "Einsum", {inputs}, {{"N", std::ssize(inputs)}, {"equation", equation}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// exp(x) - 1 where x is negative, and x elsewhere.
struct Elu : NodeBuilder {
  Elu(const Scope& scope, const Input& features)
      : NodeBuilder(scope, "Elu", {InputList{features}}, {}), activations(NextOutput()) {}
  operator Output() const { return activations; }
  Output activations;
};

/// x == y.
struct Equal : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs IncompatibleShapeError(bool value) const { Attrs copy = *this; copy.incompatible_shape_error_ = value; return copy; }
    bool incompatible_shape_error_ = true;
  };
  Equal(const Scope& scope, const Input& x, const Input& y) : Equal(scope, x, y, Attrs()) {}
  Equal(const Scope& scope, const Input& x, const Input& y, const Attrs& attrs)
      : NodeBuilder(scope, "Equal", {InputList{x}, InputList{y}}, {{"incompatible_shape_error", attrs.incompatible_shape_error_}}), z(NextOutput()) {}
  operator Output() const { return z; }
  Output z;
};

/// The error function of each element.
struct Erf : NodeBuilder {
  Erf(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "Erf", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// 1 - erf(x), accurate for large x.
struct Erfc : NodeBuilder {
  Erfc(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "Erfc", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// e to the power of each element.
struct Exp : NodeBuilder {
  Exp(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "Exp", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// exp(x) - 1, accurate for small x.
struct Expm1 : NodeBuilder {
  Expm1(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "Expm1", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// Rounds down.
struct Floor : NodeBuilder {
  Floor(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "Floor", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// x / y, rounded down.
struct FloorDiv : NodeBuilder {
  FloorDiv(const Scope& scope, const Input& x, const Input& y)
      : NodeBuilder(scope, "FloorDiv", {InputList{x}, InputList{y}}, {}), z(NextOutput()) {}
  operator Output() const { return z; }
  Output z;
};

/// The remainder of x / y, with the sign of y.
struct FloorMod : NodeBuilder {
  FloorMod(const Scope& scope, const Input& x, const Input& y)
      : NodeBuilder(scope, "FloorMod", {InputList{x}, InputList{y}}, {}), z(NextOutput()) {}
  operator Output() const { return z; }
  Output z;
};

/// Standardizes each channel, by the given mean and variance or in training by its own, then scales and shifts it.
struct FusedBatchNormV3 : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Epsilon(double value) const { Attrs copy = *this; copy.epsilon_ = value; return copy; }
    [[nodiscard]] Attrs ExponentialAvgFactor(double value) const { Attrs copy = *this; copy.exponential_avg_factor_ = value; return copy; }
    [[nodiscard]] Attrs DataFormat(const std::string& value) const { Attrs copy = *this; copy.data_format_ = value; return copy; }
    [[nodiscard]] Attrs IsTraining(bool value) const { Attrs copy = *this; copy.is_training_ = value; return copy; }
    double epsilon_ = 0.0001;
    double exponential_avg_factor_ = 1;
    std::string data_format_ = "NHWC";
    bool is_training_ = true;
  };
  FusedBatchNormV3(const Scope& scope, const Input& x, const Input& scale, const Input& offset, const Input& mean, const Input& variance) : FusedBatchNormV3(scope, x, scale, offset, mean, variance, Attrs()) {}
  FusedBatchNormV3(const Scope& scope, const Input& x, const Input& scale, const Input& offset, const Input& mean, const Input& variance, const Attrs& attrs)
      : NodeBuilder(scope, "FusedBatchNormV3", {InputList{x}, InputList{scale}, InputList{offset}, InputList{mean}, InputList{variance}}, {{"epsilon", attrs.epsilon_}, {"exponential_avg_factor", attrs.exponential_avg_factor_}, {"data_format", attrs.data_format_}, {"is_training", attrs.is_training_}}), y(NextOutput()), batch_mean(NextOutput()), batch_variance(NextOutput()), reserve_space_1(NextOutput()), reserve_space_2(NextOutput()), reserve_space_3(NextOutput()) {}
  Output y;
  Output batch_mean;
  Output batch_variance;
  Output reserve_space_1;
  Output reserve_space_2;
  Output reserve_space_3;
};

/// x > y.
struct Greater : NodeBuilder {
  Greater(const Scope& scope, const Input& x, const Input& y)
      : NodeBuilder(scope, "Greater", {InputList{x}, InputList{y}}, {}), z(NextOutput()) {}
  operator Output() const { return z; }
  Output z;
};

/// x >= y.
struct GreaterEqual : NodeBuilder {
  GreaterEqual(const Scope& scope, const Input& x, const Input& y)
      : NodeBuilder(scope, "GreaterEqual", {InputList{x}, InputList{y}}, {}), z(NextOutput()) {}
  operator Output() const { return z; }
  Output z;
};

/// Counts values in bins of equal width; the end bins take what lies outside the range.
struct HistogramFixedWidth : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Dtype(DType value) const { Attrs copy = *this; copy.dtype_ = value; return copy; }
    DType dtype_ = DType::kInt32;
  };
  HistogramFixedWidth(const Scope& scope, const Input& values, const Input& value_range, const Input& nbins) : HistogramFixedWidth(scope, values, value_range, nbins, Attrs()) {}
  HistogramFixedWidth(const Scope& scope, const Input& values, const Input& value_range, const Input& nbins, const Attrs& attrs)
      : NodeBuilder(scope, "HistogramFixedWidth", {InputList{values}, InputList{value_range}, InputList{nbins}}, {{"dtype", attrs.dtype_}}), out(NextOutput()) {}
  operator Output() const { return out; }
  Output out;
};

/// An older name for Reciprocal.
struct Inv : NodeBuilder {
  Inv(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "Inv", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// Flips every bit.
struct Invert : NodeBuilder {
  Invert(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "Invert", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// Whether each element is neither infinite nor NaN.
struct IsFinite : NodeBuilder {
  IsFinite(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "IsFinite", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// Whether each element is infinite.
struct IsInf : NodeBuilder {
  IsInf(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "IsInf", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// Whether each element is NaN.
struct IsNan : NodeBuilder {
  IsNan(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "IsNan", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// Multiplies negative elements by alpha.
struct LeakyRelu : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Alpha(double value) const { Attrs copy = *this; copy.alpha_ = value; return copy; }
    double alpha_ = 0.2;
  };
  LeakyRelu(const Scope& scope, const Input& features) : LeakyRelu(scope, features, Attrs()) {}
  LeakyRelu(const Scope& scope, const Input& features, const Attrs& attrs)
      : NodeBuilder(scope, "LeakyRelu", {InputList{features}}, {{"alpha", attrs.alpha_}}), activations(NextOutput()) {}
  operator Output() const { return activations; }
  Output activations;
};

/// x << y, with y kept below the type's width.
struct LeftShift : NodeBuilder {
  LeftShift(const Scope& scope, const Input& x, const Input& y)
      : NodeBuilder(scope, "LeftShift", {InputList{x}, InputList{y}}, {}), z(NextOutput()) {}
  operator Output() const { return z; }
  Output z;
};

/// x < y.
struct Less : NodeBuilder {
  Less(const Scope& scope, const Input& x, const Input& y)
      : NodeBuilder(scope, "Less", {InputList{x}, InputList{y}}, {}), z(NextOutput()) {}
  operator Output() const { return z; }
  Output z;
};

/// x <= y.
struct LessEqual : NodeBuilder {
  LessEqual(const Scope& scope, const Input& x, const Input& y)
      : NodeBuilder(scope, "LessEqual", {InputList{x}, InputList{y}}, {}), z(NextOutput()) {}
  operator Output() const { return z; }
  Output z;
};

/// The logarithm of the gamma function's magnitude.
struct Lgamma : NodeBuilder {
  Lgamma(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "Lgamma", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// The natural logarithm of each element.
struct Log : NodeBuilder {
  Log(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "Log", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// log(1 + x), accurate for small x.
struct Log1p : NodeBuilder {
  Log1p(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "Log1p", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// The logarithm of Softmax, accurate for small probabilities.
struct LogSoftmax : NodeBuilder {
  LogSoftmax(const Scope& scope, const Input& logits)
      : NodeBuilder(scope, "LogSoftmax", {InputList{logits}}, {}), logsoftmax(NextOutput()) {}
  operator Output() const { return logsoftmax; }
  Output logsoftmax;
};

/// Whether both x and y are true.
struct LogicalAnd : NodeBuilder {
  LogicalAnd(const Scope& scope, const Input& x, const Input& y)
      : NodeBuilder(scope, "LogicalAnd", {InputList{x}, InputList{y}}, {}), z(NextOutput()) {}
  operator Output() const { return z; }
  Output z;
};

/// Whether x is false.
struct LogicalNot : NodeBuilder {
  LogicalNot(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "LogicalNot", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// Whether x or y is true.
struct LogicalOr : NodeBuilder {
  LogicalOr(const Scope& scope, const Input& x, const Input& y)
      : NodeBuilder(scope, "LogicalOr", {InputList{x}, InputList{y}}, {}), z(NextOutput()) {}
  operator Output() const { return z; }
  Output z;
};

/// The first place in its sorted row at which each value could go.
struct LowerBound : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs OutType(DType value) const { Attrs copy = *this; copy.out_type_ = value; return copy; }
    DType out_type_ = DType::kInt32;
  };
  LowerBound(const Scope& scope, const Input& sorted_inputs, const Input& values) : LowerBound(scope, sorted_inputs, values, Attrs()) {}
  LowerBound(const Scope& scope, const Input& sorted_inputs, const Input& values, const Attrs& attrs)
      : NodeBuilder(scope, "LowerBound", {InputList{sorted_inputs}, InputList{values}}, {{"out_type", attrs.out_type_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// The product of two matrices.
struct MatMul : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs TransposeA(bool value) const { Attrs copy = *this; copy.transpose_a_ = value; return copy; }
    [[nodiscard]] Attrs TransposeB(bool value) const { Attrs copy = *this; copy.transpose_b_ = value; return copy; }
    [[nodiscard]] Attrs GradA(bool value) const { Attrs copy = *this; copy.grad_a_ = value; return copy; }
    [[nodiscard]] Attrs GradB(bool value) const { Attrs copy = *this; copy.grad_b_ = value; return copy; }
    bool transpose_a_ = false;
    bool transpose_b_ = false;
    bool grad_a_ = false;
    bool grad_b_ = false;
  };
  MatMul(const Scope& scope, const Input& a, const Input& b) : MatMul(scope, a, b, Attrs()) {}
  MatMul(const Scope& scope, const Input& a, const Input& b, const Attrs& attrs)
      : NodeBuilder(scope, "MatMul", {InputList{a}, InputList{b}}, {{"transpose_a", attrs.transpose_a_}, {"transpose_b", attrs.transpose_b_}, {"grad_a", attrs.grad_a_}, {"grad_b", attrs.grad_b_}}), product(NextOutput()) {}
  operator Output() const { return product; }
  Output product;
};

/// The largest element along the given axes.
struct Max : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs KeepDims(bool value) const { Attrs copy = *this; copy.keep_dims_ = value; return copy; }
    bool keep_dims_ = false;
  };
  Max(const Scope& scope, const Input& input, const Input& reduction_indices) : Max(scope, input, reduction_indices, Attrs()) {}
  Max(const Scope& scope, const Input& input, const Input& reduction_indices, const Attrs& attrs)
      : NodeBuilder(scope, "Max", {InputList{input}, InputList{reduction_indices}}, {{"keep_dims", attrs.keep_dims_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// The larger of x and y, or NaN if either is.
struct Maximum : NodeBuilder {
  Maximum(const Scope& scope, const Input& x, const Input& y)
      : NodeBuilder(scope, "Maximum", {InputList{x}, InputList{y}}, {}), z(NextOutput()) {}
  operator Output() const { return z; }
  Output z;
};

/// The mean along the given axes.
struct Mean : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs KeepDims(bool value) const { Attrs copy = *this; copy.keep_dims_ = value; return copy; }
    bool keep_dims_ = false;
  };
  Mean(const Scope& scope, const Input& input, const Input& reduction_indices) : Mean(scope, input, reduction_indices, Attrs()) {}
  Mean(const Scope& scope, const Input& input, const Input& reduction_indices, const Attrs& attrs)
      : NodeBuilder(scope, "Mean", {InputList{input}, InputList{reduction_indices}}, {{"keep_dims", attrs.keep_dims_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// The smallest element along the given axes.
struct Min : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs KeepDims(bool value) const { Attrs copy = *this; copy.keep_dims_ = value; return copy; }
    bool keep_dims_ = false;
  };
  Min(const Scope& scope, const Input& input, const Input& reduction_indices) : Min(scope, input, reduction_indices, Attrs()) {}
  Min(const Scope& scope, const Input& input, const Input& reduction_indices, const Attrs& attrs)
      : NodeBuilder(scope, "Min", {InputList{input}, InputList{reduction_indices}}, {{"keep_dims", attrs.keep_dims_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// The smaller of x and y, or NaN if either is.
struct Minimum : NodeBuilder {
  Minimum(const Scope& scope, const Input& x, const Input& y)
      : NodeBuilder(scope, "Minimum", {InputList{x}, InputList{y}}, {}), z(NextOutput()) {}
  operator Output() const { return z; }
  Output z;
};

/// An older name for TruncateMod.
struct Mod : NodeBuilder {
  Mod(const Scope& scope, const Input& x, const Input& y)
      : NodeBuilder(scope, "Mod", {InputList{x}, InputList{y}}, {}), z(NextOutput()) {}
  operator Output() const { return z; }
  Output z;
};

/// x * y.
struct Mul : NodeBuilder {
  Mul(const Scope& scope, const Input& x, const Input& y)
      : NodeBuilder(scope, "Mul", {InputList{x}, InputList{y}}, {}), z(NextOutput()) {}
  operator Output() const { return z; }
  Output z;
};

/// x * y, or 0 where y is 0.
struct MulNoNan : NodeBuilder {
  MulNoNan(const Scope& scope, const Input& x, const Input& y)
      : NodeBuilder(scope, "MulNoNan", {InputList{x}, InputList{y}}, {}), z(NextOutput()) {}
  operator Output() const { return z; }
  Output z;
};

/// The probit: the standard normal quantile of each probability.
struct Ndtri : NodeBuilder {
  Ndtri(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "Ndtri", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// -x.
struct Neg : NodeBuilder {
  Neg(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "Neg", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// x != y.
struct NotEqual : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs IncompatibleShapeError(bool value) const { Attrs copy = *this; copy.incompatible_shape_error_ = value; return copy; }
    bool incompatible_shape_error_ = true;
  };
  NotEqual(const Scope& scope, const Input& x, const Input& y) : NotEqual(scope, x, y, Attrs()) {}
  NotEqual(const Scope& scope, const Input& x, const Input& y, const Attrs& attrs)
      : NodeBuilder(scope, "NotEqual", {InputList{x}, InputList{y}}, {{"incompatible_shape_error", attrs.incompatible_shape_error_}}), z(NextOutput()) {}
  operator Output() const { return z; }
  Output z;
};

/// Each class's probability, from the chance that the first of each pair of classes beats the second, in the order (0, 1), (0, 2), ..., (1, 2), ...
struct PairwiseCoupling : NodeBuilder {
  PairwiseCoupling(const Scope& scope, const Input& pairs)
      : NodeBuilder(scope, "PairwiseCoupling", {InputList{pairs}}, {}), probabilities(NextOutput()) {}
  operator Output() const { return probabilities; }
  Output probabilities;
};

/// x to the power of y.
struct Pow : NodeBuilder {
  Pow(const Scope& scope, const Input& x, const Input& y)
      : NodeBuilder(scope, "Pow", {InputList{x}, InputList{y}}, {}), z(NextOutput()) {}
  operator Output() const { return z; }
  Output z;
};

/// The product along the given axes.
struct Prod : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs KeepDims(bool value) const { Attrs copy = *this; copy.keep_dims_ = value; return copy; }
    bool keep_dims_ = false;
  };
  Prod(const Scope& scope, const Input& input, const Input& reduction_indices) : Prod(scope, input, reduction_indices, Attrs()) {}
  Prod(const Scope& scope, const Input& input, const Input& reduction_indices, const Attrs& attrs)
      : NodeBuilder(scope, "Prod", {InputList{input}, InputList{reduction_indices}}, {{"keep_dims", attrs.keep_dims_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// x / y.
struct RealDiv : NodeBuilder {
  RealDiv(const Scope& scope, const Input& x, const Input& y)
      : NodeBuilder(scope, "RealDiv", {InputList{x}, InputList{y}}, {}), z(NextOutput()) {}
  operator Output() const { return z; }
  Output z;
};

/// 1 / x.
struct Reciprocal : NodeBuilder {
  Reciprocal(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "Reciprocal", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// Replaces negative elements by 0.
struct Relu : NodeBuilder {
  Relu(const Scope& scope, const Input& features)
      : NodeBuilder(scope, "Relu", {InputList{features}}, {}), activations(NextOutput()) {}
  operator Output() const { return activations; }
  Output activations;
};

/// Limits each element to the range from 0 to 6.
struct Relu6 : NodeBuilder {
  Relu6(const Scope& scope, const Input& features)
      : NodeBuilder(scope, "Relu6", {InputList{features}}, {}), activations(NextOutput()) {}
  operator Output() const { return activations; }
  Output activations;
};

/// x >> y, with y kept below the type's width.
struct RightShift : NodeBuilder {
  RightShift(const Scope& scope, const Input& x, const Input& y)
      : NodeBuilder(scope, "RightShift", {InputList{x}, InputList{y}}, {}), z(NextOutput()) {}
  operator Output() const { return z; }
  Output z;
};

/// Rounds to the nearest integer, and halves to the even one.
struct Rint : NodeBuilder {
  Rint(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "Rint", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// The same as Rint, but it also accepts integers.
struct Round : NodeBuilder {
  Round(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "Round", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// 1 / sqrt(x).
struct Rsqrt : NodeBuilder {
  Rsqrt(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "Rsqrt", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// Elu, scaled to keep a layer's mean and variance.
struct Selu : NodeBuilder {
  Selu(const Scope& scope, const Input& features)
      : NodeBuilder(scope, "Selu", {InputList{features}}, {}), activations(NextOutput()) {}
  operator Output() const { return activations; }
  Output activations;
};

/// 1 / (1 + exp(-x)).
struct Sigmoid : NodeBuilder {
  Sigmoid(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "Sigmoid", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// -1, 0 or 1, by the sign of each element.
struct Sign : NodeBuilder {
  Sign(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "Sign", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// The sine of each element.
struct Sin : NodeBuilder {
  Sin(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "Sin", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// The hyperbolic sine of each element.
struct Sinh : NodeBuilder {
  Sinh(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "Sinh", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// Turns logits into probabilities along the last axis.
struct Softmax : NodeBuilder {
  Softmax(const Scope& scope, const Input& logits)
      : NodeBuilder(scope, "Softmax", {InputList{logits}}, {}), softmax(NextOutput()) {}
  operator Output() const { return softmax; }
  Output softmax;
};

/// log(1 + exp(x)), a smooth Relu.
struct Softplus : NodeBuilder {
  Softplus(const Scope& scope, const Input& features)
      : NodeBuilder(scope, "Softplus", {InputList{features}}, {}), activations(NextOutput()) {}
  operator Output() const { return activations; }
  Output activations;
};

/// x / (1 + |x|).
struct Softsign : NodeBuilder {
  Softsign(const Scope& scope, const Input& features)
      : NodeBuilder(scope, "Softsign", {InputList{features}}, {}), activations(NextOutput()) {}
  operator Output() const { return activations; }
  Output activations;
};

/// The square root of each element.
struct Sqrt : NodeBuilder {
  Sqrt(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "Sqrt", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// x * x.
struct Square : NodeBuilder {
  Square(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "Square", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// (x - y) * (x - y).
struct SquaredDifference : NodeBuilder {
  SquaredDifference(const Scope& scope, const Input& x, const Input& y)
      : NodeBuilder(scope, "SquaredDifference", {InputList{x}, InputList{y}}, {}), z(NextOutput()) {}
  operator Output() const { return z; }
  Output z;
};

/// x - y.
struct Sub : NodeBuilder {
  Sub(const Scope& scope, const Input& x, const Input& y)
      : NodeBuilder(scope, "Sub", {InputList{x}, InputList{y}}, {}), z(NextOutput()) {}
  operator Output() const { return z; }
  Output z;
};

/// The sum along the given axes.
struct Sum : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs KeepDims(bool value) const { Attrs copy = *this; copy.keep_dims_ = value; return copy; }
    bool keep_dims_ = false;
  };
  Sum(const Scope& scope, const Input& input, const Input& reduction_indices) : Sum(scope, input, reduction_indices, Attrs()) {}
  Sum(const Scope& scope, const Input& input, const Input& reduction_indices, const Attrs& attrs)
      : NodeBuilder(scope, "Sum", {InputList{input}, InputList{reduction_indices}}, {{"keep_dims", attrs.keep_dims_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// The tangent of each element.
struct Tan : NodeBuilder {
  Tan(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "Tan", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// The hyperbolic tangent of each element.
struct Tanh : NodeBuilder {
  Tanh(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "Tanh", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// The k largest elements along the last axis, largest first, and their places.
struct TopKV2 : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Sorted(bool value) const { Attrs copy = *this; copy.sorted_ = value; return copy; }
    [[nodiscard]] Attrs IndexType(DType value) const { Attrs copy = *this; copy.index_type_ = value; return copy; }
    bool sorted_ = true;
    DType index_type_ = DType::kInt32;
  };
  TopKV2(const Scope& scope, const Input& input, const Input& k) : TopKV2(scope, input, k, Attrs()) {}
  TopKV2(const Scope& scope, const Input& input, const Input& k, const Attrs& attrs)
      : NodeBuilder(scope, "TopKV2", {InputList{input}, InputList{k}}, {{"sorted", attrs.sorted_}, {"index_type", attrs.index_type_}}), values(NextOutput()), indices(NextOutput()) {}
  Output values;
  Output indices;
};

/// x / y, rounded toward zero.
struct TruncateDiv : NodeBuilder {
  TruncateDiv(const Scope& scope, const Input& x, const Input& y)
      : NodeBuilder(scope, "TruncateDiv", {InputList{x}, InputList{y}}, {}), z(NextOutput()) {}
  operator Output() const { return z; }
  Output z;
};

/// The remainder of x / y, with the sign of x.
struct TruncateMod : NodeBuilder {
  TruncateMod(const Scope& scope, const Input& x, const Input& y)
      : NodeBuilder(scope, "TruncateMod", {InputList{x}, InputList{y}}, {}), z(NextOutput()) {}
  operator Output() const { return z; }
  Output z;
};

/// The last place in its sorted row at which each value could go.
struct UpperBound : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs OutType(DType value) const { Attrs copy = *this; copy.out_type_ = value; return copy; }
    DType out_type_ = DType::kInt32;
  };
  UpperBound(const Scope& scope, const Input& sorted_inputs, const Input& values) : UpperBound(scope, sorted_inputs, values, Attrs()) {}
  UpperBound(const Scope& scope, const Input& sorted_inputs, const Input& values, const Attrs& attrs)
      : NodeBuilder(scope, "UpperBound", {InputList{sorted_inputs}, InputList{values}}, {{"out_type", attrs.out_type_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// x / y, or 0 where x is 0.
struct Xdivy : NodeBuilder {
  Xdivy(const Scope& scope, const Input& x, const Input& y)
      : NodeBuilder(scope, "Xdivy", {InputList{x}, InputList{y}}, {}), z(NextOutput()) {}
  operator Output() const { return z; }
  Output z;
};

/// x * log(1 + y), or 0 where x is 0.
struct Xlog1py : NodeBuilder {
  Xlog1py(const Scope& scope, const Input& x, const Input& y)
      : NodeBuilder(scope, "Xlog1py", {InputList{x}, InputList{y}}, {}), z(NextOutput()) {}
  operator Output() const { return z; }
  Output z;
};

/// x * log(y), or 0 where x is 0.
struct Xlogy : NodeBuilder {
  Xlogy(const Scope& scope, const Input& x, const Input& y)
      : NodeBuilder(scope, "Xlogy", {InputList{x}, InputList{y}}, {}), z(NextOutput()) {}
  operator Output() const { return z; }
  Output z;
};

}  // namespace coppice::ops
