#pragma once

#include <span>
#include <string>
#include <vector>

#include "runtime/table/row_reader.h"

namespace coppice {

/// Which of a source's columns go where.
struct ColumnPlaces {
  /// For each input: the column of its name, or NAME_0 onwards, or for a graph's only matrix all of
  /// them by position. An optional input may have none.
  std::vector<std::vector<size_t>> inputs;
  std::vector<size_t> kept;
};

/// How many columns there are before any nameless ones at the end, which are a spreadsheet's
/// filler.
size_t NamedWidth(std::span<const std::string> names);

/// Adds the columns of those names to the header's `row_labels`.
void MarkRowLabels(Header& header, std::span<const std::string> names);

[[noreturn]] void FailLoneValue(const std::string& inputs);

ColumnPlaces PlaceColumns(const Header& header, std::span<const InputColumn> inputs,
                          std::span<const std::string> keep, const Note& note);

}  // namespace coppice
