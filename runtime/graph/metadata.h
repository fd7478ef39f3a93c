#pragma once

namespace coppice {

/// The metadata with a summary of a model's inputs and scores, from which drift is measured.
/// Whatever changes those inputs or scores drops it.
inline constexpr const char* kBaselineKey = "drift_baseline";

}  // namespace coppice
