#pragma once

#include <functional>
#include <string_view>

#include "ops/trees/forest/forest.h"
#include "tools/import/importer.h"
#include "tools/text/json.h"

namespace coppice {

bool IsXgboost(const ModelFile& file);
Graph ImportXgboost(const ModelFile& file, const ImportOptions& options);
bool IsLightgbm(const ModelFile& file);
Graph ImportLightgbm(const ModelFile& file, const ImportOptions& options);

/// Copies a tree from its root down, so that parents come first and unreached nodes are left out.
/// `read` gives the node that the source knows by a number, with its children's numbers in `left`
/// and `right`, and appends its values. The source has at most `size` nodes.
Tree CopyTree(int64_t size,
              const std::function<TreeNode(int32_t number, std::vector<double>& values)>& read);

/// A list of category labels that are numbers. If float64 cannot tell them all apart, as with
/// 64-bit ids, they are matched as text.
Tensor NumberLabels(const Json& list);

/// How many of a model's boosting rounds to use, given --trees and the model's own preference.
int64_t RoundsToUse(int64_t rounds, int64_t preferred, const ImportOptions& options);

}  // namespace coppice
