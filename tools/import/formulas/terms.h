#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tools/import/typed_scope.h"

namespace coppice::formulas {

/// Dates and the spans between them are float64 microseconds. A matrix has several numbers a row.
/// A list is written out, or learned by an analyzer.
enum class Kind : uint8_t {
  kNone,
  kNumber,
  kFlag,
  kText,
  kDate,
  kSpan,
  kMatrix,
  kList,
  kLearnedList,
  kDict,
};

/// What an expression has become. A number is an int64, a float32 or a float64.
struct Term {
  bool is(Kind wanted) const { return kind == wanted; }

  Kind kind = Kind::kNone;
  Output output = {};
  size_t place = 0;
  /// The input that it comes from, for messages.
  std::string column = {};
  /// Of a list that is written out, or a dict's keys and values in turn.
  std::shared_ptr<const std::vector<Term>> items = {};
};

/// Such as "a number".
std::string_view DescribeKind(Kind kind);
[[noreturn]] void FailKind(const Term& term, std::string_view wanted);

/// Adds nodes, and converts terms as NumPy and pandas would. Throws `Mistake`.
class Terms : public TypedScope {
 public:
  using TypedScope::TypedScope;

  /// The term for a tensor of any type.
  Term Of(Output value, size_t place = 0);

  Term AsNumber(Term term);
  /// A float32 stays one.
  Output AsFloat(const Term& term);
  /// A number is true unless it is 0, and text unless it is empty.
  Term AsCondition(Term term);
  /// Anything as text. What is missing is empty.
  Term Spelled(Term term);
  Term AsDate(Term term, const std::string& format = {});

  /// Gives terms one kind and type. None becomes a missing value.
  void Unify(std::span<Term> terms);
  /// The same for terms that are to be put in order.
  void UnifyOrdered(std::span<Term> terms);

  Output IsMissing(const Term& term);
  Output Where(Output condition, Output x, Output y) { return Add("SelectV2", {condition, x, y}); }
  /// `y` as a float, and NaN wherever `x` is.
  Output KeepGaps(const Term& x, Output y);

  // These take only what is the same for every row, and known before any is read.
  const Tensor& Known(const Term& term);
  double KnownNumber(const Term& term);
  int64_t KnownInteger(const Term& term);
  std::string KnownText(const Term& term);
  std::vector<double> KnownNumbers(const Term& list);

 private:
  bool StandsForGap(const Term& term);
  DType CommonType(std::span<const Term> numbers);
};

}  // namespace coppice::formulas
