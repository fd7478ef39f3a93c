#pragma once

#include <algorithm>
#include <span>

#include "coppice/op.h"
#include "ops/trees/quantiles/summary.h"
#include "runtime/fail.h"

namespace coppice {

/// Between ops, a summary is a float32 matrix with a row for each entry.
inline constexpr int64_t kSummaryColumns = sizeof(QuantileSummary::Entry) / sizeof(float);

inline std::span<const QuantileSummary::Entry> SummaryEntries(const RunContext& context,
                                                              const Tensor& summary) {
  Require(summary.rank() == 2 && summary.dim(1) == kSummaryColumns,
          "a summary must be a matrix of {} columns, got the shape {}", kSummaryColumns,
          summary.shape());
  const auto entries = context.Scratch<QuantileSummary::Entry>(summary.dim(0));
  std::copy_n(summary.data(), summary.byte_size(), std::as_writable_bytes(entries).data());
  return entries;
}

inline void OutputSummary(Context& context, int output, const QuantileSummary& summary) {
  std::ranges::copy(std::as_bytes(summary.entries()),
                    context.Allocate(output, {summary.size(), kSummaryColumns}).mutable_data());
}

inline void SummariesShape(const NodeInfo& /*node*/, std::span<ValueType> outputs) {
  for (ValueType& output : outputs) output.shape = {Shape::kUnknown, kSummaryColumns};
}

}  // namespace coppice
