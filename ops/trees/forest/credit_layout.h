#pragma once

// Exact path-dependent SHAP values, with a lane for each row.
//
// Let each player be known with probability t. A split on a known player sends the row its own way,
// and any other shares it out as it did the training rows. A player's SHAP value is the integral
// over t, from 0 to 1, of how fast the tree's mean value changes with that player's t alone. This
// is a polynomial, which Gauss-Legendre quadrature integrates exactly from a few points.
//
// If earlier splits on the same player let through a share Z of the training rows, then getting
// past them is evidence. The player is now known with probability t / (Z (1 - t) + t) if they let
// the row through too, and otherwise it cannot be. So each split is a choice of its own, and its
// credit is the product of three things: the chance of reaching it, what knowing its player gains
// there, and the slope of that probability. One pass down a tree gives the first and one pass up
// the second. The time is linear in the depth, where TreeSHAP's is quadratic, and since all is
// averages of small differences, no precision is lost in deep trees.

#include <cstdint>
#include <vector>

#include "ops/trees/forest/aligned_vector.h"
#include "ops/trees/forest/channels.h"

namespace coppice::forests {

/// Whom the features' credit goes to, and what the covers leave open.
struct CreditRules {
  int32_t PlayerOf(int32_t feature) const {
    return feature < column_count ? feature : derived_players[feature - column_count];
  }

  int32_t column_count;
  int32_t player_count;
  std::vector<int32_t> derived_players;
  /// What each side gets of a split whose cover is 0.
  double empty_share;
};

/// `V` is the type of the leaves.
template <typename V>
struct CreditLayout {
  /// The most lanes that a vector has. Lists of points are filled out to a multiple.
  static constexpr size_t kMostLanes = 16;

  /// A tree's splits are numbered from 1, parents first and twigs last: those with two leaves.
  /// Every leaf has the number 0, and split n has the edges 2n and 2n + 1.
  struct Fork {
    uint32_t channel;
    V level;
    uint32_t player;
    /// The last edge above it of a split on the same player, or 0.
    uint32_t earlier_edge;
    /// Which of its tree's `priors` is its Z.
    uint32_t prior;
    uint32_t left;
    uint32_t right;
    V left_share;
    V right_share;
  };

  /// How much the mean value of each child is above that of the split.
  struct Gains {
    V left;
    V right;
  };

  struct Tree {
    uint32_t splits;
    uint32_t first_twig;
    uint32_t priors;
    uint32_t points;
    int32_t first_output;
    /// Where its points start in `rules`. Their weights follow them.
    size_t rule;
  };

  CreditLayout(const FlatForest& forest, const Channels& channels, const CreditRules& credit);

  int32_t leaf_width;
  int32_t player_count;
  /// For each output, the margin if no player is known.
  std::vector<double> bias;
  /// What the kernel needs: some vectors, and then some elements.
  size_t scratch_vectors = 0;
  size_t scratch_elements = 0;
  AlignedVector<V> rules;
  std::vector<Tree> trees;
  // The trees take their parts of these in turn.
  std::vector<Fork> forks;
  /// The first of each tree is 1.
  std::vector<V> priors;
  /// For each of a leaf's values, for each split.
  std::vector<Gains> gains;
};

template <typename V>
struct CreditKernel {
  /// `channels` has a vector for each channel, and `totals` one for each output and player, to
  /// which their credit is added. All three lists are aligned as vectors.
  using Function = void (*)(const CreditLayout<V>& layout, const V* channels, V* scratch,
                            V* totals);

  /// For this processor.
  static CreditKernel Best();

  size_t lanes;
  Function add_rows;
  /// For one row that is in all lanes. They then take different points, and must be summed.
  Function add_lone_row;
};

template <>
CreditKernel<float> CreditKernel<float>::Best();
template <>
CreditKernel<double> CreditKernel<double>::Best();

}  // namespace coppice::forests
