#pragma once

#include "tools/import/import.h"
#include "tools/import/tensorflow/messages.pb.h"

namespace coppice {

/// Of a SavedModel's graphs, the one whose tags say that it is for serving on a CPU, or is the
/// nearest to that. A training graph may give other answers, so it is taken only if it is alone.
const tf::MetaGraph& ServingGraph(const tf::SavedModel& model, const ImportOptions& options);

}  // namespace coppice
