#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "coppice/compose.h"
#include "coppice/session.h"
#include "tools/inspect/forests.h"

namespace coppice {

/// What `inspect` tells of a graph, in any of its forms.
struct Summary {
  explicit Summary(const Session& session);

  struct Port {
    std::string name;
    ValueType type;
  };
  struct SignatureSummary {
    std::string name;
    std::string variant_of;
    std::vector<Port> inputs;
    std::vector<Port> outputs;
    bool is_alias = false;
  };
  struct ForestSummary {
    std::string node;
    int64_t trees = 0;
    int64_t leaves = 0;
    int64_t depth = 0;
    int64_t outputs = 0;
    /// The number of splits on each feature's name, most first.
    std::vector<std::pair<std::string, int64_t>> splits;
  };
  struct Learned {
    std::string node;
    std::string analyzer;
    Tensor value;
  };

  std::string fingerprint;
  size_t file_bytes = 0;
  size_t constant_bytes = 0;
  size_t nodes = 0;
  int passes_left = 0;
  std::vector<std::string> class_labels;
  std::vector<FeatureInfo> features;
  /// Without the class labels.
  std::map<std::string, std::string, std::less<>> metadata;
  std::vector<SignatureSummary> signatures;
  std::map<std::string, int64_t> ops;
  std::vector<FoundForest> found_forests;
  std::vector<ForestSummary> forests;
  std::vector<Learned> learned;
};

/// The types of each of a graph's nodes' outputs, as far as they can be told.
std::vector<std::vector<ValueType>> InferTypes(const Session& session);

/// The first few of a tensor's values.
std::string Preview(const Tensor& tensor, int64_t most = 8);

/// Equal counts stay in the order of their names.
std::vector<std::pair<std::string, int64_t>> CommonestFirst(
    const std::map<std::string, int64_t>& counts);

}  // namespace coppice
