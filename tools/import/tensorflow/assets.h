#pragma once

#include <string>

#include "coppice/graph.h"

namespace coppice {

struct TableContents {
  Tensor keys;
  Tensor values;
};

/// What an InitializeTableFromTextFileV2 node would put in `table`, from an asset of the SavedModel
/// in `folder`. An asset cannot lie outside that folder.
TableContents ReadTableAsset(const std::string& folder, const std::string& asset,
                             const Node& initializer, const Node& table);

}  // namespace coppice
