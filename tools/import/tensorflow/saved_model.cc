#include <algorithm>
#include <filesystem>

#include "runtime/fail.h"
#include "runtime/file/files.h"
#include "runtime/graph/metadata.h"
#include "tools/import/tensorflow/conditionals.h"
#include "tools/import/tensorflow/forest_signature.h"
#include "tools/import/tensorflow/initializer.h"
#include "tools/import/tensorflow/meta_graph.h"
#include "tools/import/tensorflow/node_importer.h"
#include "tools/import/tensorflow/protos.h"
#include "tools/import/tensorflow/signature_values.h"
#include "tools/import/tensorflow/support.h"
#include "tools/import/tensorflow/tensorflow.h"

namespace coppice {
namespace {

constexpr std::string_view kInitSignature = "__saved_model_init_op";

/// A map's entries come in no fixed order, and the same model must give the same file.
template <typename Entries>
auto ByKey(const Entries& entries) {
  std::map<std::string, const std::remove_cvref_t<decltype(entries.Get(0).value())>*> sorted;
  for (const auto& entry : entries) sorted[entry.key()] = &entry.value();
  return sorted;
}

bool AsksForForest(const ImportOptions& options) {
  return std::ranges::count(options.signatures, kForestSignature) > 0;
}

class SavedModelImporter {
 public:
  SavedModelImporter(const tf::MetaGraph& source, std::string folder)
      : source_(source),
        folder_(std::move(folder)),
        importer_(source.graph_def(), graph_, AllOps()) {}

  Graph Run(const ImportOptions& options) {
    AddSignatures(options);
    const std::vector<int> roots = ImportRestoreAndInit();
    std::map<int, std::string> assets = ImportAssets();
    RewriteConditionals(graph_, AllOps());

    std::vector<std::vector<bool>> signature_nodes;
    signature_nodes.reserve(graph_.signatures.size());
    for (const Signature& signature : graph_.signatures)
      signature_nodes.push_back(NodesOfSignature(graph_, signature));
    CutAtInputs(signature_nodes);
    InitializerBuilder builder(graph_, folder_, roots, std::move(assets));
    std::vector<std::vector<int>> initializers;
    std::set<int> all;
    for (const std::vector<bool>& nodes : signature_nodes) {
      std::set<int> needed = builder.NodesFor(nodes);
      initializers.emplace_back(needed.begin(), needed.end());
      all.merge(needed);
    }
    graph_.initializer.assign(all.begin(), all.end());

    const std::vector<int> moved_to = SortNodes(graph_.nodes);
    RenumberRoots(graph_, moved_to);
    for (std::vector<int>& nodes : initializers) {
      for (int& node : nodes) node = moved_to[node];
    }
    CheckSupport(graph_, initializers, AllOps());
    DropUnused(graph_);
    AddForestSignature(graph_);
    const std::string& version = source_.meta_info_def().tensorflow_version();
    graph_.metadata[kSourceKey] =
        fmt::format("TensorFlow {}SavedModel", version.empty() ? "" : version + " ");
    return std::move(graph_);
  }

 private:
  void AddSignatures(const ImportOptions& options) {
    auto available = ByKey(source_.signature_def());
    available.erase(std::string(kInitSignature));
    available.erase("__saved_model_train_op");
    std::vector<std::string> names;
    names.reserve(available.size());
    for (const auto& [name, definition] : available) names.push_back(name);
    Require(!names.empty(), "the model has no signature: save it with one");
    // Which signature has the forest is known only once they are all imported.
    const bool takes_all =
        options.signatures.empty() ||
        (AsksForForest(options) && !available.contains(std::string(kForestSignature)));
    for (const std::string& name : options.signatures) {
      if (!available.contains(name) && name != kForestSignature)
        Fail("there is no signature {}; the model has {}", Quote(name), QuoteNames(names));
    }
    for (const std::string& name : names) {
      if (!takes_all && std::ranges::count(options.signatures, name) == 0) continue;
      Signature signature{name};
      At("signature " + Quote(name), [&] {
        for (const auto& [key, info] : ByKey(available[name]->inputs()))
          signature.inputs.push_back(ImportSignatureValue(importer_, key, *info));
        for (const auto& [key, info] : ByKey(available[name]->outputs()))
          signature.outputs.push_back({key, ImportSignatureValue(importer_, key, *info).tensor});
      });
      graph_.signatures.push_back(std::move(signature));
    }
  }

  std::vector<int> ImportRestoreAndInit() {
    std::vector<std::string> names;
    if (!source_.saver_def().restore_op_name().empty())
      names.push_back(source_.saver_def().restore_op_name());
    const size_t restoring = names.size();
    for (const auto& signature : source_.signature_def()) {
      if (signature.key() != kInitSignature) continue;
      for (const auto& output : signature.value().outputs()) names.push_back(output.value().name());
    }
    const auto collections = ByKey(source_.collection_def());
    for (const char* key : {"saved_model_main_op", "legacy_init_op", "table_initializer"}) {
      if (names.size() > restoring || !collections.contains(key)) continue;
      const auto& listed = collections.at(key)->node_list().value();
      names.insert(names.end(), listed.begin(), listed.end());
    }
    std::vector<int> roots;
    roots.reserve(names.size());
    for (const std::string& name : names) roots.push_back(importer_.Import(name).node);
    return roots;
  }

  std::map<int, std::string> ImportAssets() {
    std::vector<tf::AssetFile> files(source_.asset_file_def().begin(),
                                     source_.asset_file_def().end());
    for (const auto& collection : source_.collection_def()) {
      if (collection.key() != "saved_model_assets" || !source_.asset_file_def().empty()) continue;
      for (const auto& packed : collection.value().any_list().value())
        ParseBinary(packed.value(), files.emplace_back());
    }
    std::map<int, std::string> assets;
    for (const tf::AssetFile& file : files)
      assets[importer_.Import(file.tensor_info().name()).node] = file.filename();
    return assets;
  }

  /// An input that no signature computes becomes a Placeholder, which frees what came before it.
  void CutAtInputs(const std::vector<std::vector<bool>>& signature_nodes) {
    for (const Signature& signature : graph_.signatures) {
      for (const SignatureInput& input : signature.inputs) {
        const auto computes = [&](const std::vector<bool>& nodes) {
          return nodes[input.tensor.node];
        };
        Node& node = graph_.nodes[input.tensor.node];
        const bool has_one_output = node.op == "Identity" || node.op.starts_with("Placeholder");
        if (has_one_output && std::ranges::none_of(signature_nodes, computes))
          node = MakePlaceholder(node.name, input.type);
      }
    }
  }

  const tf::MetaGraph& source_;
  std::string folder_;
  Graph graph_;
  NodeImporter importer_;
};

}  // namespace

Graph ImportSavedModel(const std::string& folder, const ImportOptions& options) {
  const bool is_text = !std::filesystem::exists(folder + "/saved_model.pb");
  const std::string path = folder + (is_text ? "/saved_model.pbtxt" : "/saved_model.pb");
  const SharedBytes file = ReadFile(path, options.limits.max_file_bytes);
  tf::SavedModel model;
  At(path, [&] { (is_text ? ParseText : ParseBinary)(file.view(), model); });
  return At(folder, [&] {
    CheckVersion("saved_model_schema_version", model.saved_model_schema_version(), 1);
    return SavedModelImporter(ServingGraph(model, options), folder).Run(options);
  });
}

}  // namespace coppice
