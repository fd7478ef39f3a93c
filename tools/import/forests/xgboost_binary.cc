// XGBoost's binary format: the only one before 1.0, and the default until 2.1. It is the library's
// structs as they lay in memory.

#include <algorithm>
#include <array>

#include "tools/import/forests/byte_cursor.h"
#include "tools/import/forests/xgboost_model.h"

namespace coppice {
namespace {

struct LearnerRecord {
  float base_score;
  int32_t features, classes, has_attributes, has_metrics, major, minor, targets;
  std::array<int32_t, 26> unused;
};

struct ForestRecord {
  int32_t trees;
  /// The number of roots, which is 1, before 1.6.
  int32_t parallel_trees;
  std::array<int32_t, 38> unused;
};

struct TreeRecord {
  int32_t roots;
  uint32_t nodes;
  int32_t deleted, depth, features, leaf_width;
  std::array<int32_t, 31> unused;
};

struct NodeRecord {
  int32_t parent, left, right;
  /// Its top bit says whether a missing value goes left.
  uint32_t feature;
  float condition;
};

struct StatisticsRecord {
  float gain, cover, weight;
  int32_t leaf_children;
};

constexpr size_t kLinearRecordSize = 136;

std::string_view WithoutMagicWords(std::string_view bytes) {
  // A checkpoint starts by saying where the settings of training are.
  constexpr std::string_view kCheckpoint = "CONFIG-offset:";
  if (bytes.starts_with(kCheckpoint))
    bytes.remove_prefix(std::min(bytes.size(), kCheckpoint.size() + sizeof(int64_t)));
  return bytes.substr(bytes.starts_with("binf") ? 4 : 0);
}

std::string ReadCountedText(ByteCursor& file) {
  return std::string(file.Take(file.Read<uint64_t>()));
}

XgboostTree ReadTreeRecords(ByteCursor file) {
  const uint32_t count = file.Read<TreeRecord>().nodes;
  XgboostTree tree;
  for (const NodeRecord& node : file.ReadMany<NodeRecord>(count)) {
    tree.left.push_back(node.left);
    tree.right.push_back(node.right);
    tree.features.push_back(static_cast<int32_t>(node.feature & 0x7FFF'FFFFU));
    tree.default_left.push_back(static_cast<int32_t>(node.feature >> 31U));
    tree.conditions.push_back(node.condition);
  }
  for (const StatisticsRecord& node : file.ReadMany<StatisticsRecord>(count)) {
    if (tree.covers.empty()) tree.root_weight = node.weight;
    tree.covers.push_back(node.cover);
  }
  return tree;
}

void ReadForestRecords(ByteCursor& file, XgboostModel& model) {
  const auto forest = file.Read<ForestRecord>();
  if (!model.IsBefore({1, 6})) model.parallel_trees = forest.parallel_trees;
  std::vector<ByteCursor> starts;
  while (std::ssize(starts) < forest.trees) {
    starts.push_back(file);
    const auto tree = file.Read<TreeRecord>();
    if (tree.roots > 1) Fail(ErrorCode::kUnsupported, "num_roots above 1 is not supported");
    if (tree.leaf_width > (model.IsBefore({1}) ? 0 : 1))
      Fail(ErrorCode::kUnsupported, "size_leaf_vector is not supported in the binary format");
    file.Take(tree.nodes, sizeof(NodeRecord) + sizeof(StatisticsRecord));
  }
  model.tree_outputs = file.ReadMany<int32_t>(starts.size());
  model.read_tree = [starts](size_t index) { return ReadTreeRecords(starts[index]); };
}

}  // namespace

/// It may have no magic word, but after its first record come the names of an objective and a
/// booster, each after its length.
bool IsXgboostBinary(std::string_view bytes) {
  using namespace std::string_view_literals;
  constexpr size_t kRoomForNames = 64;
  if (WithoutMagicWords(bytes).size() < bytes.size()) return true;
  const std::string_view names =
      bytes.substr(std::min(bytes.size(), sizeof(LearnerRecord)), kRoomForNames);
  const auto has = [&](std::string_view name) {
    return names.find(name) != std::string_view::npos;
  };
  return has("\6\0\0\0\0\0\0\0gbtree"sv) || has("\4\0\0\0\0\0\0\0dart"sv) ||
         has("\10\0\0\0\0\0\0\0gblinear"sv);
}

XgboostModel ReadXgboostBinary(std::string_view bytes) {
  ByteCursor file(WithoutMagicWords(bytes));
  const auto learner = file.Read<LearnerRecord>();
  XgboostModel model;
  model.version = {learner.major, learner.minor};
  model.base_scores = {learner.base_score};
  model.feature_count = learner.features;
  model.output_count = std::max({1, learner.classes, learner.targets});
  model.objective = ReadCountedText(file);
  const std::string booster = ReadCountedText(file);
  if (booster == "gblinear") {
    file.Take(kLinearRecordSize);
    model.linear_weights = file.ReadMany<float>(file.Read<uint64_t>());
  } else if (booster == "gbtree" || booster == "dart") {
    ReadForestRecords(file, model);
  } else {
    Fail(ErrorCode::kUnsupported, "the booster {} is not supported", Quote(booster));
  }
  if (booster == "dart" && !model.tree_outputs.empty())
    model.tree_weights = file.ReadMany<float>(file.Read<uint64_t>());
  for (uint64_t left = learner.has_attributes != 0 ? file.Read<uint64_t>() : 0; left > 0; --left) {
    const std::string name = ReadCountedText(file);
    model.attributes[name] = ReadCountedText(file);
  }
  return model;
}

}  // namespace coppice
