#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "ops/trees/model/model_graph.h"
#include "runtime/fail.h"
#include "runtime/values/text.h"
#include "tools/import/forests/forests.h"
#include "tools/import/forests/label_columns.h"
#include "tools/rows/input_file.h"
#include "tools/text/json.h"
#include "tools/text/model_number.h"

namespace coppice {
namespace {

/// The `key=value` lines of the header or of one tree.
class Section {
 public:
  void Add(std::string_view line) {
    const size_t equals = std::min(line.find('='), line.size());
    values_[line.substr(0, equals)] = line.substr(std::min(equals + 1, line.size()));
  }

  bool Has(std::string_view key) const { return values_.contains(key); }
  std::string_view Text(std::string_view key) const { return Has(key) ? values_.at(key) : ""; }

  template <typename T>
  std::vector<T> Numbers(std::string_view key, int64_t count = -1) const {
    return At(key, [&] {
      std::vector<T> numbers;
      for (const std::string_view word : Split(Text(key), ' '))
        numbers.push_back(ParseModelNumber<T>(word));
      Require(count < 0 || std::ssize(numbers) == count, "expected {} values, got {}", count,
              numbers.size());
      return numbers;
    });
  }
  int32_t Count(std::string_view key, int32_t least) const {
    constexpr int32_t kMost = 1 << 24;
    const int32_t count = Numbers<int32_t>(key, 1)[0];
    Require(least <= count && count <= kMost, "{} cannot be {}", key, count);
    return count;
  }

 private:
  std::map<std::string_view, std::string_view> values_;
};

/// LightGBM turns a tiny value into 0 before it compares, so a threshold among those moves to their
/// edge.
double AllowForTinyValues(double threshold) {
  constexpr double kBound = TreeNode::kZeroBound;
  if (std::abs(threshold) > kBound) return threshold;
  return threshold >= 0 ? kBound : std::nextafter(-kBound, -1.0);
}

std::vector<int32_t> CategorySet(double which, const std::vector<uint32_t>& boundaries,
                                 const std::vector<uint32_t>& words) {
  Require(which >= 0 && which + 1 < static_cast<double>(boundaries.size()),
          "there is no category set {}", which);
  const uint32_t first = boundaries[static_cast<size_t>(which)];
  const uint32_t last = boundaries[static_cast<size_t>(which) + 1];
  Require(first <= last && last <= words.size() && last - first < 1U << 26U,
          "cat_boundaries does not fit cat_threshold");
  std::vector<int32_t> set;
  for (uint32_t bit = 0; bit < 32 * (last - first); ++bit) {
    if ((words[first + bit / 32] >> bit % 32 & 1U) != 0) set.push_back(static_cast<int32_t>(bit));
  }
  return set;
}

Tree ReadTreeSection(const Section& section) {
  constexpr unsigned kCategorical = 1;
  constexpr unsigned kDefaultLeft = 2;
  enum Missing : uint8_t { kNone, kZero, kNan };
  if (section.Text("is_linear") == "1")
    Fail(ErrorCode::kUnsupported, "linear leaves (linear_tree) are not supported");
  const int32_t leaves = section.Count("num_leaves", 1);
  const int32_t splits = leaves - 1;
  const auto leaf_values = section.Numbers<double>("leaf_value", leaves);
  if (splits == 0) return {{TreeNode{.cover = 1}}, {static_cast<float>(leaf_values[0])}};
  const auto features = section.Numbers<int32_t>("split_feature", splits);
  const auto thresholds = section.Numbers<double>("threshold", splits);
  const auto decisions = section.Numbers<uint32_t>("decision_type", splits);
  const auto left = section.Numbers<int32_t>("left_child", splits);
  const auto right = section.Numbers<int32_t>("right_child", splits);
  const auto leaf_counts = section.Numbers<double>("leaf_count", leaves);
  const auto split_counts = section.Numbers<double>("internal_count", splits);
  const auto boundaries = section.Numbers<uint32_t>("cat_boundaries");
  const auto words = section.Numbers<uint32_t>("cat_threshold");

  // The leaves are numbered after the splits.
  const auto number_of = [&](int32_t child) {
    Require(-leaves <= child && child < splits, "there is no child {}", child);
    return child < 0 ? splits + ~child : child;
  };
  return CopyTree(splits + leaves, [&](int32_t i, std::vector<double>& values) {
    values.push_back(i < splits ? 0 : static_cast<float>(leaf_values[i - splits]));
    if (i >= splits) return TreeNode{.leaf_number = i - splits, .cover = leaf_counts[i - splits]};
    TreeNode node{.left = number_of(left[i]),
                  .right = number_of(right[i]),
                  .feature = features[i],
                  .cover = split_counts[i]};
    if ((decisions[i] & kCategorical) != 0) {
      node.test = TreeNode::Test::kTruncatedInSet;
      node.categories = CategorySet(thresholds[i], boundaries, words);
      return node;
    }
    const unsigned missing = decisions[i] >> 2U & 3U;
    node.threshold = AllowForTinyValues(thresholds[i]);
    node.zero_is_missing = missing == kZero;
    node.missing_goes_left =
        missing == kNone ? 0 <= thresholds[i] : (decisions[i] & kDefaultLeft) != 0;
    return node;
  });
}

void ReadObjective(std::string_view text, ModelInfo& model) {
  static const std::map<std::string_view, Link> links = {{"regression", Link::kIdentity},
                                                         {"regression_l1", Link::kIdentity},
                                                         {"huber", Link::kIdentity},
                                                         {"fair", Link::kIdentity},
                                                         {"quantile", Link::kIdentity},
                                                         {"mape", Link::kIdentity},
                                                         {"lambdarank", Link::kIdentity},
                                                         {"rank_xendcg", Link::kIdentity},
                                                         {"custom", Link::kIdentity},
                                                         {"binary", Link::kSigmoid},
                                                         {"multiclassova", Link::kSigmoid},
                                                         {"cross_entropy", Link::kSigmoid},
                                                         {"multiclass", Link::kSoftmax},
                                                         {"poisson", Link::kExp},
                                                         {"gamma", Link::kExp},
                                                         {"tweedie", Link::kExp},
                                                         {"cross_entropy_lambda", Link::kSoftplus}};
  const std::vector<std::string_view> words = Split(text.empty() ? "custom" : text, ' ');
  const auto found = links.find(words[0]);
  if (found == links.end())
    Fail(ErrorCode::kUnsupported, "the objective {} is not supported", Quote(words[0]));
  model.link = found->second;
  model.source = fmt::format("LightGBM, {}", words[0]);
  for (const std::string_view word : words) {
    if (word == "sqrt") model.link = Link::kSignedSquare;
    if (word.starts_with("sigmoid:"))
      model.link_scale = ParseModelNumber<float>(word.substr(word.find(':') + 1));
  }
}

Tensor ReadPandasLabels(const Json& list) {
  if (std::ranges::all_of(ReadArray(list), &Json::is_number)) return NumberLabels(list);
  return Tensor::Of(ReadList(list, [](const Json& label) {
    return label.is_boolean()  ? (ReadBool(label) ? "True" : "False")
           : label.is_number() ? label.dump()
                               : ReadString(label);
  }));
}

/// An entry of `feature_infos`: "none" if it is unused, "[least:most]", or "code:code:...".
ColumnClues ReadClues(std::string_view info) {
  if (info == "none") return {.least_labels = 0};
  const bool is_range = info.starts_with('[') && info.ends_with(']');
  ColumnClues clues{.is_categorical = !is_range, .least_labels = 0};
  for (const std::string_view word :
       Split(is_range ? info.substr(1, info.size() - 2) : info, ':')) {
    const auto code = ParseModelNumber<double>(word);
    if (code < 0 && !is_range) continue;
    const bool is_code = code >= 0 && code < 0x1p31 && code == std::floor(code);
    if (!is_code) return {.is_categorical = !is_range, .least_labels = {}};
    clues.least_labels = std::max(clues.least_labels.value_or(0), static_cast<int64_t>(code) + 1);
  }
  return clues;
}

/// Returns false if it cannot be told which features the lists of labels belong to.
bool AssignLabels(const Json& lists, const Section& header, std::string_view declared,
                  std::vector<Feature>& features) {
  std::vector<ColumnClues> clues;
  for (const std::string_view info : Split(header.Text("feature_infos"), ' '))
    clues.push_back(At("feature_infos", [&] { return ReadClues(info); }));
  if (clues.size() != features.size()) return false;
  for (const std::string_view word : Split(declared, ',')) {
    if (word.find_first_not_of("0123456789") != std::string_view::npos) continue;
    const auto column = ParseModelNumber<uint32_t>(word);
    if (column < clues.size()) clues[column].is_categorical = true;
  }
  const std::vector<int64_t> sizes =
      ReadList(lists, [](const Json& list) -> int64_t { return std::ssize(ReadArray(list)); });
  const std::optional<std::vector<size_t>> columns = FindLabelColumns(clues, sizes);
  if (!columns) return false;
  for (size_t i = 0; i < columns->size(); ++i)
    features[(*columns)[i]].labels = ReadPandasLabels(lists[i]);
  return true;
}

/// The rest of the first line that starts with `prefix`.
std::string_view After(const std::vector<std::string_view>& lines, std::string_view prefix) {
  const auto found =
      std::ranges::find_if(lines, [&](std::string_view line) { return line.starts_with(prefix); });
  return found == lines.end() ? "" : TrimSpace(found->substr(prefix.size()));
}

}  // namespace

bool IsLightgbm(const ModelFile& file) {
  return file.text().starts_with("tree\n") || file.text().starts_with("tree\r");
}

Graph ImportLightgbm(const ModelFile& file, const ImportOptions& options) {
  const std::vector<std::string_view> lines = SplitLines(file.text());
  const auto end_of_trees = std::ranges::find(lines, "end of trees");
  Require(end_of_trees != lines.end(), "the LightGBM model is cut short");
  std::vector<Section> sections(1);
  for (auto line = lines.begin(); line != end_of_trees; ++line) {
    if (line->starts_with("Tree=")) sections.emplace_back();
    sections.back().Add(*line);
  }
  const Section& header = sections[0];

  ModelInfo model;
  model.precision = DType::kFloat64;
  model.missing = options.missing;
  ReadObjective(header.Text("objective"), model);
  const int32_t outputs = header.Count("num_tree_per_iteration", 1);
  model.feature_count = header.Count("max_feature_idx", 0) + 1;
  ForestBuilder forest(model.feature_count, Tensor(DType::kFloat32, {outputs}), /*has_cover=*/true);
  const int64_t rounds = RoundsToUse((std::ssize(sections) - 1) / outputs, 0, options);
  if (header.Has("average_output") && rounds > 0) model.link_scale /= static_cast<float>(rounds);
  for (int64_t t = 0; t < rounds * outputs; ++t) {
    Tree tree = At(fmt::format("tree {}", t), [&] { return ReadTreeSection(sections[t + 1]); });
    tree.first_output = static_cast<int32_t>(t % outputs);
    forest.AddTree(tree);
  }

  if (!header.Text("feature_names").starts_with("Column_0")) {
    for (const std::string_view name : Split(header.Text("feature_names"), ' '))
      model.features.push_back({std::string(name)});
  }
  const std::string_view label_text = After(lines, "pandas_categorical:");
  const Json labels =
      At("pandas_categorical", [&] { return ParseJson(label_text.empty() ? "null" : label_text); });
  const std::string_view declared = After(lines, "[categorical_feature:");
  if (labels.empty() ||
      AssignLabels(labels, header, declared.substr(0, declared.find(']')), model.features))
    return MatrixGraph(model, std::move(forest));

  const std::string reason =
      "the model has category labels but does not say which features they belong to, so it takes "
      "only a matrix of codes, as .npz or a .json request";
  options.note(reason);
  model.features.clear();
  Graph graph = MatrixGraph(model, std::move(forest));
  graph.metadata.emplace(kRefusesRows, reason);
  return graph;
}

}  // namespace coppice
