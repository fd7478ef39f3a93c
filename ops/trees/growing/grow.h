#pragma once

#include <cstdint>
#include <span>

#include "coppice/kernel.h"
#include "ops/trees/ensemble/ensemble.h"
#include "ops/trees/growing/candidates.h"

namespace coppice {

// Changes to an ensemble. Each replaces the one tree that it alters, and shares the others.

enum class Pruning : uint8_t {
  kNone,
  /// Splits of negative gain are not made.
  kBefore,
  /// They are undone when the tree is complete, unless a split below them stays.
  kAfter,
};

struct LayerSettings {
  int64_t logits;
  int64_t max_depth;
  float learning_rate;
  Pruning pruning;
};

/// A candidate, with what its children add to the node's logits before the learning rate.
struct Proposal {
  Candidate split;
  std::span<const float> left;
  std::span<const float> right;
};

/// Adds a layer to the last tree, and starts another tree if that completes it. There is at most
/// one proposal for a node, and they are in the order of their nodes.
void GrowLayer(const RunContext& context, std::span<const Proposal> proposals,
               const LayerSettings& settings, Ensemble& ensemble);

/// Adds to the leaf that is the first tree, which it makes if there is none. Returns whether the
/// step was large enough to be worth another.
bool MoveBias(float step, Ensemble& ensemble);

}  // namespace coppice
