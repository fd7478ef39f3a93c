// Early stopping and --trees count rounds, and a round may grow several trees for each output.
// Files from before 1.6 do not say how many, so that has to be worked out.

#include <algorithm>
#include <cmath>

#include "runtime/fail.h"
#include "tools/import/forests/forests.h"
#include "tools/import/forests/xgboost_model.h"
#include "tools/text/model_number.h"

namespace coppice {
namespace {

std::optional<int64_t> CountAttribute(const XgboostModel& model, std::string_view name) {
  const auto found = model.attributes.find(name);
  if (found == model.attributes.end() || found->second == "None") return std::nullopt;
  return At(name, [&] { return ParseModelNumber<int32_t>(found->second); });
}

/// The number of parallel trees, if the file has it or settles it.
std::optional<int64_t> RecordedParallelTrees(const XgboostModel& model, int64_t best_rounds) {
  const std::vector<int32_t>& outputs = model.tree_outputs;
  if (model.parallel_trees) return model.parallel_trees;
  if (model.output_count > 1)
    return std::ranges::find_if(outputs, [](int32_t each) { return each != 0; }) - outputs.begin();
  const std::optional<double> setting = WrapperSetting(model, "num_parallel_tree");
  if (setting && 1 <= *setting && *setting <= static_cast<double>(outputs.size()))
    return static_cast<int64_t>(*setting);
  const std::optional<int64_t> best_trees = CountAttribute(model, "best_ntree_limit");
  if (best_trees && best_rounds > 0 && *best_trees % best_rounds == 0)
    return *best_trees / best_rounds;
  return std::nullopt;
}

/// What shows whether two trees were fitted to the same errors.
struct TreeMarks {
  std::pair<float, float> root;
  /// The logarithm of the mean square of what the tree adds.
  double size;
};

TreeMarks MarksOf(const XgboostTree& tree) {
  double squares = 0;
  double cover = 0;
  for (size_t i = 0; i < std::min({tree.left.size(), tree.covers.size(), tree.conditions.size()});
       ++i) {
    if (tree.left[i] != -1) continue;
    squares += double{tree.covers[i]} * tree.conditions[i] * tree.conditions[i];
    cover += tree.covers[i];
  }
  return {{tree.root_weight, tree.covers.empty() ? 0 : tree.covers[0]}, std::log(squares / cover)};
}

/// The trees of a round fit the same errors and the next round smaller ones, so their size falls in
/// steps, where without parallel trees it falls evenly. This is by how many standard errors it
/// falls further between rounds of `width` trees than within them.
double EvidenceOfRounds(std::span<const TreeMarks> trees, int64_t width) {
  constexpr int kLeastWithin = 4;
  double between = 0;
  double within = 0;
  double squares = 0;
  bool share_roots = true;
  for (int64_t i = 1; i < std::ssize(trees); ++i) {
    const bool is_within = i % width != 0;
    const double fall = trees[i - 1].size - trees[i].size;
    (is_within ? within : between) += fall;
    squares += is_within ? fall * fall : 0;
    share_roots = share_roots && (trees[i - 1].root == trees[i].root) == is_within;
  }
  // Unless rows were sampled, the roots of a round are the same to the last bit.
  if (share_roots) return INFINITY;
  const int64_t steps = (std::ssize(trees) - 1) / width;
  const int64_t others = std::ssize(trees) - 1 - steps;
  if (others < kLeastWithin) return 0;
  const auto [m, n] = std::pair<double, double>(steps, others);
  return (between / m - within / n) / std::sqrt(squares / n * (1 / m + 1 / n));
}

/// The number of parallel trees that the first rounds show beyond doubt, or else 1.
int64_t ApparentParallelTrees(const XgboostModel& model, int64_t best_rounds) {
  constexpr int64_t kRoundsSeen = 3;
  constexpr double kLeastEvidence = 4;
  const int64_t trees = std::ssize(model.tree_outputs);
  std::vector<TreeMarks> marks;
  std::pair<double, int64_t> likeliest = {kLeastEvidence, 1};
  for (int64_t width = 2; width * best_rounds < trees; ++width) {
    if (trees % width != 0) continue;
    while (std::ssize(marks) <= width * std::min(best_rounds, kRoundsSeen))
      marks.push_back(MarksOf(model.read_tree(marks.size())));
    const double evidence = EvidenceOfRounds(marks, width);
    if (evidence > likeliest.first) likeliest = {evidence, width};
  }
  return likeliest.second;
}

}  // namespace

std::optional<double> WrapperSetting(const XgboostModel& model, std::string_view name) {
  const auto found = model.attributes.find("scikit_learn");
  if (found == model.attributes.end()) return std::nullopt;
  return At("scikit_learn", [&]() -> std::optional<double> {
    const Document settings = Document::Parse(found->second);
    const Document* value = settings.Find(name);
    if (value == nullptr || value->kind() != Document::Kind::kNumber) return std::nullopt;
    return value->Number();
  });
}

size_t TreesToUse(const XgboostModel& model, const ImportOptions& options) {
  const int64_t trees = std::ssize(model.tree_outputs);
  const int64_t best_rounds = CountAttribute(model, "best_iteration").value_or(-1) + 1;
  if (const std::vector<int32_t>& starts = model.round_starts; !starts.empty()) {
    Require(starts[0] == 0 && std::ranges::is_sorted(starts) && starts.back() <= trees,
            "iteration_indptr does not fit {} trees", trees);
    return starts[RoundsToUse(std::ssize(starts) - 1, best_rounds, options)];
  }
  std::optional<int64_t> parallel = RecordedParallelTrees(model, best_rounds);
  if (!parallel && !options.trees && 0 < best_rounds && 2 * best_rounds <= trees) {
    parallel = ApparentParallelTrees(model, best_rounds);
    options.note(fmt::format(
        "this file does not record num_parallel_tree, and its trees suggest {}. If that is wrong, "
        "give best_ntree_limit as --trees",
        *parallel));
    if (*parallel > 1) {
      options.note(fmt::format("the model stopped early: using its first {} of {} trees",
                               *parallel * best_rounds, trees));
      return *parallel * best_rounds;
    }
  }
  const int64_t width = model.output_count * std::max<int64_t>(parallel.value_or(1), 1);
  return std::min(trees, width * RoundsToUse((trees + width - 1) / width, best_rounds, options));
}

}  // namespace coppice
