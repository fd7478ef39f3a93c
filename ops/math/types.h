#pragma once

#include <string_view>

#include "coppice/op.h"
#include "runtime/values/dispatch.h"

namespace coppice {

// The types that have kernels. `Widen` serves the others.
using WideIntegers = IndexTypes::And<uint64_t>;
using WideNumbers = WideIntegers::And<float, double>;

/// For `Op::expand`: an op whose attribute T is float16, or an integer that is not among
/// `WideIntegers`, computes in a wider type. Casting back makes integers wrap as they would have.
Replacement Widen(Rewriter& rewriter, const NodeInfo& node);
Replacement ComputeIn(DType wide, Rewriter& rewriter, const NodeInfo& node);

// What an op accepts as T: the declaration, and the types that it then needs kernels for.

struct Floating {
  static constexpr std::string_view kAttrs = "T: floating";
  using Types = Floats;
};
struct Integer {
  static constexpr std::string_view kAttrs = "T: integer";
  using Types = WideIntegers;
};
struct Numeric {
  static constexpr std::string_view kAttrs = "T: numeric";
  using Types = WideNumbers;
};
struct Signed {
  static constexpr std::string_view kAttrs = "T: float | int8 | int16 | index";
  using Types = Floats::And<int32_t, int64_t>;
};
/// Such an op has no attribute T.
struct Logical {
  static constexpr std::string_view kAttrs = {};
  using Types = TypeList<bool>;
};

template <typename T, typename... Rest>
T FirstOf(TypeList<T, Rest...> types);
/// One of a domain's types.
template <typename Domain>
using First = decltype(FirstOf(typename Domain::Types()));

}  // namespace coppice
