#pragma once

#include <string>
#include <string_view>

#include "tools/import/import.h"

namespace coppice {

/// A file that may hold a model.
struct ModelFile {
  /// Without a byte-order mark or the space around it.
  std::string_view text() const;
  /// Whether a JSON text has this key near its start.
  bool Mentions(std::string_view key) const;

  std::string_view bytes;
  std::string path = {};
  /// In lower case, with its dot.
  std::string extension = {};
};

/// A source of models: one row of the table in import.cc.
struct Importer {
  std::string_view name;
  bool (*recognizes)(const ModelFile& file);
  Graph (*import)(const ModelFile& file, const ImportOptions& options);
  /// Whether it heeds `trees` and `missing`.
  bool takes_forest_options = false;
};

}  // namespace coppice
