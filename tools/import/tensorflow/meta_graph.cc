#include "tools/import/tensorflow/meta_graph.h"

#include <algorithm>
#include <tuple>

#include "runtime/fail.h"

namespace coppice {
namespace {

bool HasTag(const tf::MetaGraph& graph, std::string_view tag) {
  return std::ranges::count(graph.meta_info_def().tags(), tag) > 0;
}

bool IsForTraining(const tf::MetaGraph& graph) {
  return HasTag(graph, "train") || HasTag(graph, "eval");
}

std::string TagsOf(const tf::MetaGraph& graph) {
  return fmt::format("[{}]", QuoteNames(graph.meta_info_def().tags()));
}

}  // namespace

const tf::MetaGraph& ServingGraph(const tf::SavedModel& model, const ImportOptions& options) {
  const auto& graphs = model.meta_graphs();
  Require(!graphs.empty(), "it holds no graph");
  std::string all;
  for (const tf::MetaGraph& each : graphs) {
    const auto& tags = each.meta_info_def().tags();
    if (!options.tags.empty() &&
        std::is_permutation(tags.begin(), tags.end(), options.tags.begin(), options.tags.end()))
      return each;
    all += " " + TagsOf(each);
  }
  if (!options.tags.empty())
    Fail("no graph has the tags [{}]. Theirs are{}", QuoteNames(options.tags), all);
  if (graphs.size() == 1) return graphs[0];
  const tf::MetaGraph& best = *std::ranges::min_element(graphs, {}, [](const tf::MetaGraph& each) {
    return std::tuple(!HasTag(each, "serve"), IsForTraining(each), HasTag(each, "tpu"),
                      each.meta_info_def().tags_size());
  });
  if (!HasTag(best, "serve") && std::ranges::count_if(graphs, IsForTraining) != graphs.size() - 1) {
    Fail(ErrorCode::kUnsupported,
         "no graph is tagged 'serve', so choose one with --tags. Their tags are{}", all);
  }
  options.note(fmt::format("of {} graphs, using the one tagged {}", graphs.size(), TagsOf(best)));
  return best;
}

}  // namespace coppice
