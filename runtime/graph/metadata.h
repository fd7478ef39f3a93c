#pragma once

namespace coppice {

// Keys of a graph's metadata.

/// What the graph was made from, in words.
inline constexpr const char* kSourceKey = "source";
/// A line for each feature: its name, and after tabs the labels of its categories.
inline constexpr const char* kFeaturesKey = "features";
/// A line for each class, in the order of the scores.
inline constexpr const char* kClassLabelsKey = "class_labels";

/// A summary of a model's inputs and scores, from which drift is measured.
/// Whatever changes those inputs or scores drops it.
inline constexpr const char* kBaselineKey = "drift_baseline";

}  // namespace coppice
