#pragma once

#include <optional>
#include <span>

#include "coppice/function_ref.h"
#include "coppice/value.h"

namespace coppice {

/// Runs a batch of rows whole and then in two parts, and finds an output that changes by more than
/// rounding. Finding none does not prove that rows are independent. Each output of `run` needs to
/// last only until the next call.
std::optional<size_t> FindDependentOutput(
    std::span<const Value> inputs, int64_t rows,
    FunctionRef<std::span<const Value>(std::span<const Value>)> run);

}  // namespace coppice
