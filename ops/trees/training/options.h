#pragma once

#include <string_view>

#include "coppice/train.h"

namespace coppice {

/// Sets an option from its text, for the command, C and Python. The names are the command's flags,
/// with '_' for '-', and the settings.
void ApplyTrainOption(std::string_view name, std::string_view text, TrainOptions& options);

void CheckTrainOptions(const TrainOptions& options);

}  // namespace coppice
