#include "tools/inspect/features.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "coppice/compose.h"
#include "runtime/fail.h"
#include "runtime/passes/passes.h"
#include "runtime/run/session_parts.h"
#include "runtime/values/dispatch.h"
#include "runtime/values/elements.h"
#include "runtime/values/text.h"
#include "tools/text/model_number.h"

namespace coppice {
namespace {

using forests::Column;
using forests::Purpose;

/// Whether element i of a node's output comes from element i of its inputs.
bool IsElementwise(const std::string& op) {
  static const std::set<std::string_view> ops = {"Abs",
                                                 "Add",
                                                 "AddV2",
                                                 "AsString",
                                                 "Bitcast",
                                                 "Bucketize",
                                                 "ClipByValue",
                                                 "CombineHashes",
                                                 "Equal",
                                                 "Exp",
                                                 "Expm1",
                                                 "Floor",
                                                 "Greater",
                                                 "GreaterEqual",
                                                 "IsNan",
                                                 "Less",
                                                 "LessEqual",
                                                 "Log",
                                                 "Log1p",
                                                 "LogicalAnd",
                                                 "LogicalNot",
                                                 "LogicalOr",
                                                 "LookupTableFindV2",
                                                 "Maximum",
                                                 "Minimum",
                                                 "Mul",
                                                 "Ndtri",
                                                 "Neg",
                                                 "NotEqual",
                                                 "Pow",
                                                 "RealDiv",
                                                 "Select",
                                                 "SelectV2",
                                                 "Sign",
                                                 "Sqrt",
                                                 "Square",
                                                 "StaticLookup",
                                                 "StaticRegexFullMatch",
                                                 "StringLower",
                                                 "StringToCityHash",
                                                 "StringToNumber",
                                                 "Sub",
                                                 "TruncateDiv"};
  return ops.contains(op);
}

/// What the numbers in a tensor stand for, with the fields of `ForestFeature`.
struct Coding {
  std::map<int64_t, std::string> labels = {};
  bool is_code = false;
  bool is_counter = false;
  std::optional<double> when_missing = {};
};

/// A signature as a typed program, in which a column can be followed, and the way back from that
/// to the graph, whose tensors can be fetched.
class FeatureTracer {
 public:
  FeatureTracer(const Session& session, const Lineage& lineage, std::span<const Place> places)
      : graph_(session.graph()),
        lineage_(lineage),
        listed_(FeaturesOf(graph_)),
        planning_(PlanningOf(session)),
        program_(planning_) {
    for (const Place& place : places) typed_[place.tensor];
    for (const auto& [tensor, name] : lineage.columns()) typed_[tensor];
    std::vector<Output> wanted;
    wanted.reserve(typed_.size());
    for (const auto& [tensor, typed] : typed_) wanted.push_back(tensor);
    constexpr std::array<RewriteRule, 2> kFolding = {Expand, Fold};
    Lowered lowered = Lower(planning_, graph_, lineage.inputs(), wanted);
    program_ = Rewrite(std::move(lowered.program), kFolding);
    for (size_t i = 0; i < wanted.size(); ++i) {
      typed_[wanted[i]] = program_.results[lowered.first_results[i]];
      if (lineage.columns().contains(wanted[i])) columns_[typed_[wanted[i]]] = wanted[i];
    }
    for (int i = 0; i < std::ssize(graph_.nodes); ++i) {
      if (lineage.Reaches(i)) nodes_[graph_.nodes[i].name] = i;
    }
  }

  ForestFeature Describe(const Place& place) {
    const forests::Origin origin =
        TraceFeature(program_, typed_.at(place.tensor), place.element, Purpose::kDescribing);
    ForestFeature feature = {.name = {}, .place = place, .sources = SourcesOf(origin.column)};
    std::vector<std::string> names(feature.sources.size());
    std::ranges::transform(feature.sources, names.begin(),
                           [&](const Place& each) { return NameOf(each); });
    feature.name = !names.empty()
                       ? Join(names, " & ", std::identity())
                       : fmt::format("{}[{}]", ProducerOf(program_, origin.column.tensor).name(),
                                     origin.column.element);
    const std::optional<Output> made = InGraph(origin.column.tensor);
    feature.is_computed = !columns_.contains(origin.column.tensor);
    feature.dtype = program_.type(typed_.at(place.tensor)).dtype;
    if (origin.buckets) {
      feature.buckets = origin.buckets;
      if (made) feature.bucketed = {*made, origin.column.element};
      feature.when_missing = origin.buckets->includes_bound ? 0 : origin.buckets->bounds.size();
      return feature;
    }
    const Coding& coding = CodingOf(made, origin.column.width > 1);
    if (origin.indicated) {
      const auto label = coding.labels.find(*origin.indicated);
      feature.indicates = label != coding.labels.end()
                              ? label->second
                              : fmt::format("bucket {}", *origin.indicated);
    } else {
      feature.labels = coding.labels;
      feature.is_code = coding.is_code;
      feature.is_counter = coding.is_counter;
      feature.when_missing = coding.when_missing;
      if (!coding.is_code && !coding.is_counter && IsFloat(feature.dtype))
        feature.when_missing = std::nan("");
    }
    return feature;
  }

 private:
  /// None for what a macro or a function added.
  std::optional<Output> InGraph(Output typed) const {
    if (columns_.contains(typed)) return columns_.at(typed);
    const Node& node = program_.nodes[typed.node].node;
    const auto found = nodes_.find(node.name);
    if (found == nodes_.end() || graph_.nodes[found->second].op != node.op) return std::nullopt;
    return Output{found->second, typed.index};
  }

  /// What a column is computed from, one step back. An element of -1 is all of them.
  std::vector<Column> PartsOf(const Column& column) const {
    const NodeInfo node = ProducerOf(program_, column.tensor);
    if (node.op() == "Shape" || node.op().starts_with("ParseExample")) return {};
    const bool is_one_hot = node.op() == "OneHot" && node.output(0).shape.rank() > 1 &&
                            node.attr<int64_t>("axis") == -1 && node.output(0).shape.back() > 0;
    std::vector<Column> parts;
    for (int i = 0; i < node.input_count(); ++i) {
      const bool is_others = node.op() == "BoostedTreesBucketize" && i != column.tensor.index;
      if (node.constant(i) != nullptr || is_others) continue;
      const int64_t width = forests::RowWidth(node.input(i).shape);
      Column part = {InputsOf(node)[i], width, width == 1 ? 0 : -1};
      if (column.element >= 0 && width > 1) {
        if (is_one_hot) part.element = column.element / node.output(0).shape.back();
        if (IsElementwise(node.op()) && width == column.width) part.element = column.element;
      }
      parts.push_back(part);
    }
    return parts;
  }

  std::vector<Place> SourcesOf(const Column& start) const {
    constexpr size_t kMostSources = 6;
    std::set<Place> sources;
    std::set<Column> seen;
    for (std::vector<Column> open = {start}; !open.empty() && sources.size() <= kMostSources;) {
      Column column = open.back();
      open.pop_back();
      if (column.element >= 0 && !columns_.contains(column.tensor))
        column = SkipMoves(program_, column, Purpose::kDescribing);
      if (!seen.insert(column).second) continue;
      if (const auto found = columns_.find(column.tensor); found != columns_.end()) {
        const int64_t width = forests::RowWidth(program_.type(column.tensor).shape);
        const bool is_matrix = width != 1 && std::max(width, column.width) > 1;
        sources.insert({found->second, is_matrix ? column.element : -1});
        continue;
      }
      for (const Column& part : PartsOf(column)) open.push_back(part);
    }
    if (sources.size() > kMostSources || MixesAMatrix(sources)) return {};
    return {sources.begin(), sources.end()};
  }

  /// Then its name would be that of every other feature.
  bool MixesAMatrix(const std::set<Place>& sources) const {
    return std::ranges::any_of(sources, [&](const Place& source) {
      return source.element < 0 &&
             forests::RowWidth(program_.type(typed_.at(source.tensor)).shape) > 1;
    });
  }

  std::string NameOf(const Place& source) const {
    const std::string& name = lineage_.columns().at(source.tensor);
    if (source.element < 0) return name;
    if (name != "features" && lineage_.columns().size() > 1)
      return fmt::format("{}[{}]", name, source.element);
    const bool is_listed =
        forests::RowWidth(program_.type(typed_.at(source.tensor)).shape) == std::ssize(listed_) &&
        listed_.size() > 1;
    return is_listed ? listed_[source.element].name : fmt::format("feature {}", source.element);
  }

  /// Each is worked out once, as the many features of a one-hot column share it.
  const Coding& CodingOf(std::optional<Output> made, bool is_wide) {
    const auto [entry, is_new] = codings_.try_emplace(made);
    if (is_new && made) entry->second = FindCoding(*made, is_wide);
    return entry->second;
  }

  Coding FindCoding(Output made, bool is_wide) const {
    const std::optional<int> lookup =
        lineage_.Ancestor(made, {"StaticLookup", "LookupTableFindV2"});
    if (!lookup) return {};
    const std::string& keys = graph_.nodes[graph_.nodes[*lookup].inputs.at(0).node].op;
    if (keys == "CombineHashes") return {.is_counter = graph_.nodes[made.node].op == "GatherV2"};
    // Behind a wide tensor, the nearest look-up may be that of another column.
    if (is_wide && *lookup != made.node) return {};
    Coding coding = {.labels = lineage_.Vocabulary(*lookup)};
    coding.is_code = *lookup == made.node && !coding.labels.empty();
    if (coding.is_code) coding.when_missing = CodeOfMissing(graph_.nodes[*lookup], coding);
    if (keys != "StringToCityHash") return coding;
    // All that the model knows of these categories is their hashes.
    for (auto& [code, label] : coding.labels)
      label = fmt::format("#{:08x}", static_cast<uint32_t>(ParseModelNumber<int32_t>(label)));
    return coding;
  }

  /// A missing label is the empty one. If the table lacks that, the look-up gives its default.
  std::optional<double> CodeOfMissing(const Node& lookup, const Coding& coding) const {
    for (const auto& [code, label] : coding.labels) {
      if (label.empty()) return code;
    }
    const std::optional<Tensor> fallback = lineage_.Constant(lookup.inputs.back());
    return fallback && fallback->size() == 1 ? std::optional(NumberAt(*fallback, 0)) : std::nullopt;
  }

  const Graph& graph_;
  const Lineage& lineage_;
  /// The names of a model's features, which its matrix lacks.
  std::vector<FeatureInfo> listed_;
  Planning planning_;
  Program program_;
  /// From the graph's tensors to the program's.
  std::map<Output, Output> typed_;
  /// The other way, for the user's columns.
  std::map<Output, Output> columns_;
  std::map<std::string_view, int> nodes_;
  std::map<std::optional<Output>, Coding> codings_;
};

}  // namespace

FeatureGroups GroupFeatures(std::span<const ForestFeature> features) {
  FeatureGroups groups;
  std::map<std::string_view, int64_t> by_name;
  for (const ForestFeature& feature : features) {
    const auto [group, is_new] =
        by_name.try_emplace(feature.name, std::ssize(groups.first_features));
    if (is_new) groups.first_features.push_back(groups.of_feature.size());
    groups.of_feature.push_back(group->second);
  }
  return groups;
}

std::vector<ForestFeature> DescribeFeatures(const Session& session, const Lineage& lineage,
                                            std::span<const Place> places) {
  FeatureTracer tracer(session, lineage, places);
  std::vector<ForestFeature> features;
  features.reserve(places.size());
  for (const Place& place : places) features.push_back(tracer.Describe(place));
  return features;
}

}  // namespace coppice
