#pragma once

#include <optional>
#include <span>
#include <string>

#include "tools/review/drift.h"
#include "tools/review/figures.h"
#include "tools/review/report_writer.h"

namespace coppice::review {

/// Of a model, or of it and a challenger on the same rows. Each must meet every requirement.
Report ReportEvaluation(std::span<const Assessment> models,
                        std::span<const Requirement> requirements);

Report ReportDrift(const std::string& title, const Drift& drift, std::optional<double> max_psi);

}  // namespace coppice::review
