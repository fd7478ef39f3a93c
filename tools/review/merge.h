#pragma once

#include <span>
#include <string>

namespace coppice::review {

/// Merges the saved evaluations of shards, or their saved surveys, into one.
std::string MergeSaved(std::span<const std::string> states);

}  // namespace coppice::review
