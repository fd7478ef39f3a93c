#pragma once

#include <span>
#include <string>

#include "coppice/tensor.h"
#include "tools/import/importer.h"

namespace coppice {

bool IsXgboost(const ModelFile& file);
Graph ImportXgboost(const ModelFile& file, const ImportOptions& options);
bool IsLightgbm(const ModelFile& file);
Graph ImportLightgbm(const ModelFile& file, const ImportOptions& options);

/// Category labels that are numbers, from their texts. If float64 cannot tell them all apart, as
/// with 64-bit ids, they are matched as text.
Tensor NumberLabels(std::span<const std::string> texts);

/// How many of a model's boosting rounds to use, given --trees and the model's own preference.
int64_t RoundsToUse(int64_t rounds, int64_t preferred, const ImportOptions& options);

}  // namespace coppice
