#pragma once

#include <array>
#include <string_view>

#include "coppice/function_ref.h"
#include "coppice/graph.h"

namespace coppice {

/// A graph with this metadata takes booleans as the words "0" and "1". It has hashes in place of
/// terms, so nothing else could tell.
inline constexpr std::string_view kBooleansAsDigits = "booleans_as_digits";

/// Visits the words of the graph's vocabularies, and of its other lists of strings.
void ForEachTerm(const Graph& graph, FunctionRef<void(std::string_view)> visit);

/// False and true as those words have them, which depends on what wrote the rows they came from.
std::array<std::string_view, 2> BooleanWordsOf(const Graph& graph);

}  // namespace coppice
