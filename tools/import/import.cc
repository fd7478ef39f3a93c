#include "tools/import/import.h"

#include <algorithm>
#include <filesystem>

#include "runtime/fail.h"
#include "runtime/file/files.h"
#include "runtime/values/text.h"
#include "tools/import/forests/forests.h"
#include "tools/import/tensorflow/forest_signature.h"
#include "tools/import/tensorflow/tensorflow.h"
#include "tools/text/encodings.h"
#include "tools/text/graph_text.h"

namespace coppice {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kExportAdvice =
    "Load it in TensorFlow and export a SavedModel (model.export(FOLDER) in Keras, "
    "export_saved_model for an Estimator), then convert that";

bool IsSavedModel(const fs::path& folder) {
  return fs::exists(folder / "saved_model.pb") || fs::exists(folder / "saved_model.pbtxt");
}

Graph ImportFolder(const fs::path& folder, const ImportOptions& options) {
  if (IsSavedModel(folder)) return ImportSavedModel(folder, options);
  // Estimators and TensorFlow Serving keep versions in numbered folders, and serve the highest.
  std::vector<std::pair<size_t, std::string>> versions;
  bool has_checkpoint = false;
  for (const auto& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (name.find_first_not_of("0123456789") == std::string::npos && IsSavedModel(entry.path()))
      versions.emplace_back(name.size(), name);
    has_checkpoint = has_checkpoint || name == "checkpoint" || name.ends_with(".index");
  }
  if (!versions.empty()) {
    const fs::path newest = folder / std::ranges::max(versions).second;
    options.note(fmt::format("using the newest export, {}", newest.string()));
    return ImportSavedModel(newest, options);
  }
  if (has_checkpoint)
    Fail(ErrorCode::kUnsupported, "{} is a checkpoint, which has weights but no signature. {}",
         folder.string(), kExportAdvice);
  Fail("{} is not a SavedModel: it has no saved_model.pb", folder.string());
}

/// Whether a JSON text has this key near its start.
bool Mentions(std::string_view text, std::string_view key) {
  constexpr size_t kStart = 4096;
  return text.substr(0, kStart).find(fmt::format("\"{}\"", key)) != std::string_view::npos;
}

/// Says what to do with a file that holds a model in a form that cannot be read.
void RefuseOtherForms(std::string_view bytes, std::string_view extension) {
  if (extension == ".keras" || extension == ".h5" || bytes.starts_with("\x89HDF")) {
    Fail(ErrorCode::kUnsupported, "a Keras file describes Python layers, not a graph. {}",
         kExportAdvice);
  }
  if (extension == ".index" || extension == ".meta" || extension.starts_with(".data-") ||
      extension == ".ckpt") {
    Fail(ErrorCode::kUnsupported, "this is part of a checkpoint. {}", kExportAdvice);
  }
  if (bytes.starts_with('\x80') || bytes.starts_with("binf") || extension == ".joblib" ||
      extension == ".pkl") {
    Fail(ErrorCode::kUnsupported,
         "pickles and XGBoost's old binary format cannot be read. Load the model in Python and "
         "call save_model('model.json'), or 'model.txt' for LightGBM");
  }
  if (bytes.starts_with("booster[0]") || (bytes.starts_with('[') && Mentions(bytes, "nodeid"))) {
    Fail(ErrorCode::kUnsupported,
         "this is XGBoost's dump_model, which lacks the objective: use save_model('model.json')");
  }
  if (bytes.starts_with('{') && Mentions(bytes, "max_feature_idx")) {
    Fail(ErrorCode::kUnsupported,
         "this is LightGBM's dump_model, which cannot be read: use save_model('model.txt')");
  }
}

/// Empty unless the bytes are an XGBoost or LightGBM model.
std::optional<Graph> ImportForest(std::string_view bytes, std::string_view extension,
                                  const ImportOptions& options) {
  if (extension == ".ubj" || bytes.starts_with("{L")) return ImportXgboost(bytes, true, options);
  const std::string_view text = TrimSpace(WithoutByteOrderMark(bytes));
  if (text.starts_with("tree\n") || text.starts_with("tree\r"))
    return ImportLightgbm(text, options);
  if (text.starts_with('{') && Mentions(text, "learner") &&
      text.find(R"("gradient_booster")") != std::string_view::npos) {
    return ImportXgboost(text, false, options);
  }
  return std::nullopt;
}

Graph ImportGraph(std::string_view bytes, std::string_view extension,
                  const ImportOptions& options) {
  if (extension == ".pb") return ImportGraphDef(bytes, false, options);
  const std::string_view text = WithoutByteOrderMark(bytes);
  if (extension == ".json" || TrimSpace(text).starts_with('{')) return ReadGraphText(text);
  return ImportGraphDef(bytes, extension == ".pbtxt" || (IsUtf8(bytes) && !bytes.starts_with('\n')),
                        options);
}

Graph ImportAny(const fs::path& path, const ImportOptions& options) {
  // It is no error, as the flags may be meant for another of a command's graphs.
  const auto without_forest_options = [&](Graph graph) {
    if (options.trees || options.missing) {
      options.note(fmt::format(
          "--trees and --missing leave {} as it is: they are for XGBoost's and LightGBM's files",
          path.string()));
    }
    return graph;
  };
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) return without_forest_options(ImportFolder(path, options));
  if (path.stem() == "saved_model" && path.extension().string().starts_with(".pb") &&
      fs::exists(path, ignored)) {
    return without_forest_options(
        ImportSavedModel(path.has_parent_path() ? path.parent_path() : ".", options));
  }
  const std::string extension = Lowercase(path.extension().string());
  if (extension == ".cpg") return without_forest_options(Load(path, options.limits));
  const SharedBytes file = ReadFile(path, options.limits.max_file_bytes);
  return At(path.string(), [&] {
    Require(!file.view().empty(), "the file is empty");
    if (file.view().size() >= 8 && file.view().substr(4, 4) == "CPCE")
      return without_forest_options(LoadBytes(file.view(), options.limits));
    RefuseOtherForms(file.view(), extension);
    std::optional<Graph> forest = ImportForest(file.view(), extension, options);
    return forest ? *std::move(forest)
                  : without_forest_options(ImportGraph(file.view(), extension, options));
  });
}

void KeepSignatures(Graph& graph, const std::vector<std::string>& names) {
  for (const std::string& name : names) graph.FindSignature(name);
  const size_t dropped = std::erase_if(graph.signatures, [&](const Signature& each) {
    return std::ranges::count(names, each.name) + std::ranges::count(names, each.variant_of) == 0;
  });
  for (Signature& each : graph.signatures) {
    if (std::ranges::count(names, each.variant_of) == 0) each.variant_of.clear();
  }
  if (dropped > 0) DropUnusedButForestOutputs(graph);
}

}  // namespace

Graph Import(const std::string& path, const ImportOptions& options) {
  Graph graph = ImportAny(path, options);
  if (!options.signatures.empty()) KeepSignatures(graph, options.signatures);
  return graph;
}

}  // namespace coppice
