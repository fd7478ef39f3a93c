#include <cmath>
#include <map>

#include "ops/trees/forest/walk.h"
#include "runtime/fail.h"
#include "runtime/values/text.h"
#include "tools/inspect/page_data.h"

namespace coppice {
namespace {

std::string PageNumber(double number, DType dtype) {
  if (std::isnan(number)) return R"("NaN")";
  if (std::isinf(number)) return number > 0 ? R"("Infinity")" : R"("-Infinity")";
  return dtype == DType::kFloat32 ? fmt::format("{}", static_cast<float>(number))
                                  : fmt::format("{}", number);
}

std::string PageFeature(const ForestFeature& feature) {
  return fmt::format(R"({{"name":{},"isCode":{},"labels":[{}]}})", PageText(feature.name),
                     feature.is_code, Join(feature.labels, ",", [](const auto& label) {
                       return fmt::format("[{},{}]", label.first, PageText(label.second));
                     }));
}

/// `missing` is the side that a missing value takes, 0 for the left. `zero` is given where 0 counts
/// as missing, and so goes against the test.
std::string PageTest(const FoundForest& found, const TreeNode& split) {
  const ForestFeature& feature = found.features[split.feature];
  const SplitTest test = found.TestOf(split);
  std::string json = fmt::format(R"({{"feature":{},"subject":{},"relation":{})", split.feature,
                                 PageText(test.subject), PageText(test.relation));
  if (test.relation == "in") {
    json += fmt::format(R"(,"codes":[{}])",
                        Join(test.codes, ",", [](int32_t code) { return std::to_string(code); }));
  } else {
    json += R"(,"operand":)" + PageText(test.operand);
  }
  if (feature.is_computed && !found.TestsLabels(split)) json += R"(,"isComputed":true)";
  if (feature.when_missing)
    json += fmt::format(R"(,"missing":{})", GoesLeft(split, *feature.when_missing) ? 0 : 1);
  if (split.zero_is_missing) {
    TreeNode plain = split;
    plain.zero_is_missing = false;
    if (GoesLeft(plain, 0) != split.missing_goes_left)
      json += fmt::format(R"(,"zero":{})", split.missing_goes_left ? 0 : 1);
  }
  return json + "}";
}

}  // namespace

std::string PageForest(const FoundForest& found) {
  const Forest& forest = found.forest;
  const auto value = [&](double each) { return PageNumber(each, forest.value_type); };
  // Trees repeat their tests, so each is written once.
  std::map<std::string, size_t> test_numbers;
  std::vector<std::string_view> tests;
  // A split is [cover, test, left, right], and a leaf is [cover, values].
  const auto page_tree = [&](const Tree& tree) {
    const auto page_node = [&](const TreeNode& node) {
      const std::string cover = PageNumber(node.cover, DType::kFloat32);
      if (node.is_leaf()) {
        const size_t first = (&node - tree.nodes.data()) * forest.leaf_width;
        return fmt::format(
            "[{},[{}]]", cover,
            Join(std::span(tree.values).subspan(first, forest.leaf_width), ",", value));
      }
      const auto [test, is_new] = test_numbers.try_emplace(PageTest(found, node), tests.size());
      if (is_new) tests.push_back(test->first);
      return fmt::format("[{},{},{},{}]", cover, test->second, node.left, node.right);
    };
    return fmt::format(R"({{"output":{},"nodes":[{}]}})", tree.first_output,
                       Join(tree.nodes, ",", page_node));
  };
  const std::string trees = Join(forest.trees, ",\n", page_tree);
  return fmt::format(
      R"({{"node":{},"base":[{}],"width":{},"hasCover":{},"features":[{}],"tests":[{}],"trees":[{}]}})",
      found.node, Join(forest.base, ",", value), forest.leaf_width, forest.has_cover,
      Join(found.features, ",", PageFeature), Join(tests, ",\n", std::identity()), trees);
}

}  // namespace coppice
