#pragma once

#include <cstdint>
#include <span>

#include "coppice/kernel.h"
#include "ops/common/string_index.h"

namespace coppice {

/// What to make of one key of the Examples.
struct FeatureSpec {
  enum class Kind : uint8_t {
    kFixed,   ///< Dense, with the same number of values in each record.
    kPadded,  ///< Dense, and as long as the longest record.
    kSparse,
    kRagged,
  };

  Kind kind;
  DType dtype;
  /// The output that gets the values.
  int values;
  /// The outputs that get a sparse feature's indices and shape, or a ragged one's row splits.
  int structure = -1;
  int dense_shape = -1;
  /// The input that is a dense feature's default or padding.
  int fallback = -1;
  /// Of a record's values if fixed, or of one step along the padded axis.
  Shape shape = {};

  bool is_dense() const { return kind == Kind::kFixed || kind == Kind::kPadded; }
};

/// Rough nanoseconds for one feature of one record.
inline constexpr double kFeatureCost = 20;

/// Parses input 0, a scalar or a vector of serialized Examples, into the features' outputs.
/// `keys` gives each feature's position.
void ParseExamples(Context& context, std::span<const FeatureSpec> features,
                   const StringIndex& keys);

}  // namespace coppice
