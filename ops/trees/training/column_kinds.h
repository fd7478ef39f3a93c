#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "coppice/scope.h"
#include "coppice/train.h"

namespace coppice {

/// Whether an option's list has a column's name, in any letter case.
bool IsListed(const std::vector<std::string>& names, std::string_view column);

/// Whether a column is strings that are mostly dates, and is not said to be categorical.
bool HoldsDates(std::string_view name, const Tensor& column, const TrainOptions& options);

// A date is a feature as its days since 1970: in training, and in the graph.
Tensor DaysOf(std::string_view name, const Tensor& dates);
Output AddDays(const Scope& scope, Output dates, const std::string& name);

}  // namespace coppice
