#pragma once

namespace coppice::cli {

/// Has malloc take fewer page faults, which cost a short run more than its work does.
void TuneHeap();

}  // namespace coppice::cli
