#pragma once

#include <cstdint>
#include <set>
#include <variant>
#include <vector>

#include "coppice/kernel.h"
#include "ops/trees/forest/channels.h"
#include "ops/trees/forest/credit_layout.h"

namespace coppice::forests {

/// The features' SHAP values, as credit_layout.h finds them.
///
/// The last features may be derived from the others, which are then called columns. Features made
/// from the same set of columns count as one player, whose value those columns share equally.
class Contributions {
 public:
  /// For features of type float32 or float64. `derived` has the columns of each derived feature.
  /// `empty_share` is what each side gets of a split whose cover is 0.
  Contributions(const FlatForest& forest, DType dtype,
                const std::vector<std::set<int32_t>>& derived, double empty_share);

  int32_t feature_count() const { return feature_count_; }

  /// Makes output 0, which is [rows, outputs, columns + 1].
  void Compute(Context& context, const Features& features, int64_t rows) const;

 private:
  using AnyLayout = std::variant<CreditLayout<float>, CreditLayout<double>>;

  AnyLayout LayOut(const FlatForest& forest, const std::vector<std::set<int32_t>>& derived,
                   double empty_share);
  template <typename V>
  void Compute(const CreditLayout<V>& layout, Context& context, const Features& features,
               int64_t rows) const;
  template <typename V, typename TotalOf>
  void Write(const CreditLayout<V>& layout, const TotalOf& total_of, V* out) const;

  int32_t feature_count_;
  int32_t column_count_;
  Channels channels_;
  /// The players are the columns and then these sets of several.
  std::vector<std::set<int32_t>> teams_;
  AnyLayout layout_;
};

/// The columns of each derived feature, from the attributes of a `ForestContributions`.
std::vector<std::set<int32_t>> DerivedFeatures(const Attributes& attrs);

}  // namespace coppice::forests
