#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "coppice/graph.h"

namespace coppice {

struct ImportOptions {
  /// The signatures to keep; none means all.
  std::vector<std::string> signatures = {};
  /// The tensors that become a GraphDef's outputs.
  std::vector<std::string> fetch = {};
  /// Which of a SavedModel's graphs to use; none means the one for serving.
  std::vector<std::string> tags = {};
  /// For XGBoost and LightGBM, how many boosting rounds to use.
  std::optional<int> trees = {};
  /// For XGBoost, the value that stood for a missing one in training.
  std::optional<double> missing = {};
  /// For formulas, what the earlier stages of a composed graph give and take.
  std::map<std::string, ValueType> offered = {};
  Limits limits = {};
  /// Is told of choices that the importer made.
  std::function<void(const std::string&)> note = [](const std::string&) {};
};

/// Reads a graph file, a text form, formulas, a GraphDef, a SavedModel, or an XGBoost, LightGBM or
/// CatBoost model.
Graph Import(const std::string& path, const ImportOptions& options = {});

}  // namespace coppice
