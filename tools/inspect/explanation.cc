#include "tools/inspect/explanation.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "coppice/compose.h"
#include "ops/trees/forest/walk.h"
#include "runtime/fail.h"
#include "runtime/graph/offers.h"
#include "runtime/graph/signatures.h"
#include "runtime/values/elements.h"
#include "runtime/values/text.h"
#include "tools/inspect/summary.h"
#include "tools/rows/row_writer.h"
#include "tools/text/json_writer.h"

namespace coppice {
namespace {

FoundForest LastForest(const Session& session, const Lineage& lineage, size_t& count) {
  std::vector<FoundForest> forests = FindForests(session, lineage);
  count = forests.size();
  if (forests.empty())
    Fail(ErrorCode::kUnsupported,
         "only a forest's score can be explained, and this graph has none; without --row, explain "
         "checks the columns of any graph");
  return std::move(forests.back());
}

/// Calls `visit(split, child)` along a row's path through a tree, and returns the leaf.
template <typename Visit>
int32_t Walk(const Tree& tree, const std::vector<double>& row, const Visit& visit) {
  int32_t position = 0;
  while (!tree.nodes[position].is_leaf()) {
    const TreeNode& node = tree.nodes[position];
    const int32_t child = GoesLeft(node, row[node.feature]) ? node.left : node.right;
    visit(std::exchange(position, child), child);
  }
  return position;
}

/// Where a tree keeps its values for an output, unless it adds nothing to that.
std::optional<int> PlaceOf(const Forest& forest, const Tree& tree, int output) {
  const int place = output - tree.first_output;
  return 0 <= place && place < forest.leaf_width ? std::optional(place) : std::nullopt;
}

std::vector<double> NumbersOf(const Tensor& tensor) {
  std::vector<double> numbers(tensor.size());
  for (int64_t i = 0; i < tensor.size(); ++i) numbers[i] = NumberAt(tensor, i);
  return numbers;
}

std::string AsGiven(const Tensor& values) {
  const std::string text = values.size() == 1 ? TextAt(values, 0) : Preview(values, 3);
  return text.empty() || (text == "NaN" && IsFloat(values.dtype())) ? "missing" : Printable(text);
}

/// A number that the graph computed, without the digits that no reader wants.
std::string Rounded(const Tensor& values) {
  if (values.size() != 1 || !IsFloat(values.dtype()) || !std::isfinite(NumberAt(values, 0)))
    return AsGiven(values);
  const double number = NumberAt(values, 0);
  return std::abs(number) >= 1000 && std::abs(number) < 1e15 ? fmt::format("{:.0f}", number)
                                                             : fmt::format("{:.4g}", number);
}

/// One value, with null for NaN, or a list of several.
std::string JsonValues(const Tensor& values) {
  std::string text;
  for (int64_t i = 0; i < values.size(); ++i) {
    if (i > 0) text += ", ";
    if (IsFloat(values.dtype()) && std::isnan(NumberAt(values, i))) {
      text += "null";
    } else {
      AppendJsonElement(text, values, i);
    }
  }
  return values.size() == 1 ? text : "[" + text + "]";
}

std::string Bar(double share) {
  constexpr size_t kHalfWidth = 20;
  const std::string bar(std::isfinite(share) ? std::lround(std::abs(share) * kHalfWidth) : 0, '#');
  return fmt::format("{:>{}}|{}", share < 0 ? bar : "", kHalfWidth, share < 0 ? "" : bar);
}

}  // namespace

Explanation::Explanation(const Session& session, const Signature& signature, const Lineage& lineage)
    : lineage_(lineage),
      found_(LastForest(session, lineage, forest_count_)),
      classes_(ClassLabels(session.graph())) {
  std::set<std::string> wanted = {lineage.Reference({found_.node, 0})};
  if (found_.contributions) wanted.insert(lineage.Reference({*found_.contributions, 0}));
  for (const ForestFeature& feature : found_.features) {
    wanted.insert(lineage.Reference(feature.place.tensor));
    if (feature.bucketed) wanted.insert(lineage.Reference(feature.bucketed->tensor));
    for (const Place& source : feature.sources) wanted.insert(lineage.Reference(source.tensor));
  }
  for (const SignatureOutput& output : FetchableOutputs(session.graph(), signature)) {
    const bool is_score = output.name == "prediction" || output.name == "predictions" ||
                          output.name == "probabilities" || output.name == "scores";
    if (is_score && score_.empty() &&
        FindOutputNamed(session.graph(), signature, output.name) != nullptr)
      wanted.insert(score_ = output.name);
  }
  fetches_.assign(wanted.begin(), wanted.end());
}

std::string Explanation::Caveat() const {
  if (forest_count_ == 1) return "";
  return fmt::format("the graph has {} forests, and this explains only the last", forest_count_);
}

std::vector<double> Explanation::Contributions(const NamedValues& fetched,
                                               const std::vector<double>& row, int output) const {
  if (found_.contributions) {
    const Tensor& exact = fetched.at(lineage_.Reference({*found_.contributions, 0})).tensor;
    const Shape by_output = exact.shape().From(1);
    return NumbersOf(exact.Reshaped(by_output).Rows(output, output + 1));
  }
  // With no weights on the nodes, each split is credited with the change in value below it.
  const Forest& forest = found_.forest;
  std::vector<double> sums(row.size() + 1);
  sums.back() = forest.base[output];
  for (const Tree& tree : forest.trees) {
    const std::optional<int> place = PlaceOf(forest, tree, output);
    if (!place) continue;
    const auto value = [&](int32_t node) { return tree.values[node * forest.leaf_width + *place]; };
    sums.back() += value(0);
    Walk(tree, row, [&](int32_t split, int32_t child) {
      sums[tree.nodes[split].feature] += value(child) - value(split);
    });
  }
  return sums;
}

Tensor Explanation::ValuesAt(const NamedValues& fetched, const Place& place) const {
  const Tensor& all = fetched.at(lineage_.Reference(place.tensor)).tensor;
  if (place.element < 0) return all;
  const int64_t first = std::min(place.element, all.size());
  return all.Reshaped({all.size()}).Rows(first, std::min(first + 1, all.size()));
}

std::string Explanation::ValueOf(const NamedValues& fetched, const std::vector<double>& row,
                                 size_t feature) const {
  const std::vector<Place>& sources = found_.features[feature].sources;
  if (!sources.empty())
    return Join(sources, ", ", [&](const Place& each) {
      return (lineage_.IsComputed(each.tensor) ? Rounded : AsGiven)(ValuesAt(fetched, each));
    });
  // A float32 is shown as that, without the digits that widening adds.
  const auto single = static_cast<float>(row[feature]);
  return AsGiven(single == row[feature] ? Tensor::Scalar(single) : Tensor::Scalar(row[feature]));
}

std::vector<std::string> Explanation::Step(const NamedValues& fetched,
                                           const std::vector<double>& row, const TreeNode& split,
                                           bool goes_left) const {
  const ForestFeature& feature = found_.features[split.feature];
  double compared = row[split.feature];
  if (feature.bucketed && ValuesAt(fetched, *feature.bucketed).size() == 1)
    compared = NumberAt(ValuesAt(fetched, *feature.bucketed), 0);

  // After preprocessing, such as scaling, the threshold is no longer in the column's units.
  std::string value = ValueOf(fetched, row, split.feature);
  if (!feature.sources.empty() && !found_.TestsLabels(split) && !std::isnan(compared)) {
    const Tensor given = ValuesAt(fetched, feature.sources[0]);
    const bool is_as_given = feature.sources.size() == 1 && given.size() == 1 &&
                             given.dtype() != DType::kString &&
                             static_cast<float>(NumberAt(given, 0)) == static_cast<float>(compared);
    if (!is_as_given) value += fmt::format(", as {:.7g}", compared);
  }

  std::string answer = goes_left ? "yes" : "no";
  if (feature.buckets && std::isnan(compared)) {
    answer += fmt::format(", as a missing value falls in bucket {}", row[split.feature]);
  } else if (IsMissing(split, row[split.feature])) {
    answer += ", by the rule for missing values";
  }
  return {Printable(found_.DescribeSplit(split)), value, answer};
}

std::vector<Explanation::Path> Explanation::Paths(const NamedValues& fetched,
                                                  const Account& account) const {
  const Forest& forest = found_.forest;
  std::vector<Path> paths;
  for (size_t t = 0; t < forest.trees.size(); ++t) {
    const Tree& tree = forest.trees[t];
    const std::optional<int> place = PlaceOf(forest, tree, account.output);
    if (!place) continue;
    Path& path = paths.emplace_back(Path{t});
    const int32_t leaf = Walk(tree, account.row, [&](int32_t split, int32_t child) {
      path.steps.push_back(
          Step(fetched, account.row, tree.nodes[split], child == tree.nodes[split].left));
    });
    path.leaf = tree.nodes[leaf].leaf_number;
    path.value = tree.values[leaf * forest.leaf_width + *place];
  }
  return paths;
}

Explanation::Account Explanation::AccountFor(const NamedValues& fetched) const {
  Account account;
  for (const ForestFeature& feature : found_.features) {
    const Tensor value = ValuesAt(fetched, feature.place);
    Require(value.size() == 1, "the feature {} has no value", feature.name);
    account.row.push_back(NumberAt(value, 0));
  }
  const std::vector<double> margins =
      NumbersOf(fetched.at(lineage_.Reference({found_.node, 0})).tensor);
  Require(margins.size() == found_.forest.base.size(),
          "the forest does not give one margin for each row");
  account.output = static_cast<int>(std::ranges::max_element(margins) - margins.begin());
  account.margin = margins[account.output];
  const size_t named = margins.size() == 1 ? 1 : account.output;
  account.toward = named < classes_.size() ? classes_[named]
                   : margins.size() > 1    ? fmt::format("class {}", account.output)
                                           : "";

  // Derived features have no contributions.
  const std::vector<double> contributions = Contributions(fetched, account.row, account.output);
  account.start = contributions.back();
  const FeatureGroups groups =
      GroupFeatures(std::span(found_.features).first(contributions.size() - 1));
  for (const size_t feature : groups.first_features) account.effects.push_back({feature});
  for (size_t f = 0; f < groups.of_feature.size(); ++f)
    account.effects[groups.of_feature[f]].sum += contributions[f];
  for (Effect& effect : account.effects) effect.sum = std::isnan(effect.sum) ? 0 : effect.sum;
  std::ranges::sort(account.effects, {}, [](const Effect& effect) {
    return std::pair(-std::abs(effect.sum), effect.feature);
  });
  return account;
}

std::string Explanation::Report(const NamedValues& fetched, bool with_paths) const {
  constexpr size_t kMostShown = 12;
  const Account account = AccountFor(fetched);
  const std::vector<Effect>& effects = account.effects;
  std::vector<std::vector<std::string>> lines = {
      {"start", "", fmt::format("{:+.4f}", account.start)}};
  double rest = 0;
  for (const Effect& effect : effects) {
    if (lines.size() > kMostShown) {
      rest += effect.sum;
      continue;
    }
    lines.push_back({Printable(found_.features[effect.feature].name),
                     ValueOf(fetched, account.row, effect.feature),
                     fmt::format("{:+.4f}", effect.sum),
                     Bar(effect.sum / std::abs(effects[0].sum))});
  }
  if (effects.size() > kMostShown)
    lines.push_back(
        {fmt::format("{} others", effects.size() - kMostShown), "", fmt::format("{:+.4f}", rest)});
  lines.push_back({"margin", "", fmt::format("{:+.4f}", account.margin)});

  std::string text = fmt::format(
      "{}what moved the margin{}:\n{}",
      score_.empty() ? "" : fmt::format("{}: {}\n", score_, Preview(fetched.at(score_).tensor)),
      account.toward.empty() ? "" : " toward " + Printable(account.toward),
      AlignColumns(lines, "  "));
  for (const Path& path : with_paths ? Paths(fetched, account) : std::vector<Path>())
    text += fmt::format("\ntree {}, leaf {}: {:+.4g}\n{}", path.tree, path.leaf, path.value,
                        AlignColumns(path.steps, "  "));
  return text;
}

std::string Explanation::JsonMembers(const NamedValues& fetched, bool with_paths) const {
  const Account account = AccountFor(fetched);
  const auto number = [](double value) { return JsonValues(Tensor::Scalar(value)); };
  const auto feature = [&](const Effect& effect) {
    const ForestFeature& each = found_.features[effect.feature];
    const std::string value =
        each.sources.size() > 1
            ? "[" +
                  Join(each.sources, ", ",
                       [&](const Place& source) { return JsonValues(ValuesAt(fetched, source)); }) +
                  "]"
            : JsonValues(ValuesAt(fetched, each.sources.empty() ? each.place : each.sources[0]));
    return fmt::format(R"({{"name": {}, "value": {}, "contribution": {}}})", JsonString(each.name),
                       value, number(effect.sum));
  };
  const auto step = [](const std::vector<std::string>& cells) {
    return fmt::format(R"({{"test": {}, "value": {}, "answer": {}}})", JsonString(cells[0]),
                       JsonString(cells[1]), JsonString(cells[2]));
  };
  const auto path = [&](const Path& each) {
    return fmt::format(R"({{"tree": {}, "leaf": {}, "value": {}, "steps": [{}]}})", each.tree,
                       each.leaf, number(each.value), Join(each.steps, ", ", step));
  };
  std::string text = fmt::format(
      "\"prediction\": {},\n  \"toward\": {},\n  \"start\": {},\n  \"margin\": {},\n  "
      "\"features\": [\n    {}]",
      score_.empty() ? "null" : JsonValues(fetched.at(score_).tensor),
      account.toward.empty() ? "null" : JsonString(account.toward), number(account.start),
      number(account.margin), Join(account.effects, ",\n    ", feature));
  if (with_paths)
    text += ",\n  \"paths\": [\n    " + Join(Paths(fetched, account), ",\n    ", path) + "]";
  return text;
}

}  // namespace coppice
