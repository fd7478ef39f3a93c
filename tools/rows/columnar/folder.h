#pragma once

#include <string>
#include <vector>

#include "runtime/table/row_reader.h"
#include "tools/arrow/module.h"

namespace coppice {

/// A file of a table that is kept as a folder.
struct FolderPart {
  std::string path;
  /// Its path within the folder.
  std::string name = {};
  /// What folders named KEY=VALUE say of its rows, as Hive has it. All parts have the same keys.
  std::vector<ConstantColumn> partition = {};
};

/// One or more, in the order of their names.
std::vector<FolderPart> ListParts(const std::string& folder, const Note& note);

}  // namespace coppice
