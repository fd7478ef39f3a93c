#pragma once

#include <span>

#include "ops/trees/growing/histogram.h"
#include "ops/trees/growing/split.h"

namespace coppice {

/// The highest score that `ScanInequalities` would meet, within rounding, or 0. It is several times
/// as quick, as it need not know where. There is no `l1`, and at most `BinnedTable::kBins` buckets.
/// `l2` or the least hessian of a child must be above 0.
double ScoreCeiling(std::span<const HistogramCell> buckets, HistogramCell missing,
                    HistogramCell total, const Regularization<double>& penalty);

}  // namespace coppice
