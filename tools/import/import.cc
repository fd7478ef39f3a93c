#include "tools/import/import.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "runtime/fail.h"
#include "runtime/file/files.h"
#include "runtime/values/text.h"
#include "tools/import/catboost/catboost.h"
#include "tools/import/forests/forests.h"
#include "tools/import/formulas/formulas.h"
#include "tools/import/importer.h"
#include "tools/import/onnx/onnx.h"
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

/// Says what to do with a file that holds a model in a form that cannot be read.
void RefuseOtherForms(const ModelFile& file) {
  const std::string_view bytes = file.bytes;
  const std::string_view extension = file.extension;
  if (extension == ".keras" || extension == ".h5" || bytes.starts_with("\x89HDF")) {
    Fail(ErrorCode::kUnsupported, "a Keras file describes Python layers, not a graph. {}",
         kExportAdvice);
  }
  if (extension == ".index" || extension == ".meta" || extension.starts_with(".data-") ||
      extension == ".ckpt") {
    Fail(ErrorCode::kUnsupported, "this is part of a checkpoint. {}", kExportAdvice);
  }
  if (bytes.starts_with('\x80') || extension == ".joblib" || extension == ".pkl") {
    Fail(ErrorCode::kUnsupported,
         "a pickle cannot be read. Load the model in Python and "
         "call save_model('model.json'), or 'model.txt' for LightGBM");
  }
  if (bytes.starts_with("booster[0]") || (bytes.starts_with('[') && file.Mentions("nodeid"))) {
    Fail(ErrorCode::kUnsupported,
         "this is XGBoost's dump_model, which lacks the objective: use save_model('model.json')");
  }
  if (bytes.starts_with('{') && file.Mentions("max_feature_idx")) {
    Fail(ErrorCode::kUnsupported,
         "this is LightGBM's dump_model, which cannot be read: use save_model('model.txt')");
  }
}

bool IsGraphFile(const ModelFile& file) {
  return file.bytes.size() >= 8 && file.bytes.substr(4, 4) == "CPCE";
}

/// A binary one starts with a node, its length and then its name, both of which are field 1.
bool IsBinaryGraphDef(const ModelFile& file) {
  if (file.extension == ".pb") return true;
  if (file.extension == ".pbtxt" || !file.bytes.starts_with('\n')) return false;
  size_t end_of_length = 1;
  while (end_of_length < file.bytes.size() && (file.bytes[end_of_length] & 0x80) != 0)
    ++end_of_length;
  return file.bytes.substr(std::min(end_of_length + 1, file.bytes.size())).starts_with('\n');
}

bool IsTextGraphDef(const ModelFile& file) {
  return file.extension == ".pbtxt" ||
         (file.bytes.find("node") != std::string_view::npos && IsUtf8(file.bytes));
}

/// The first that recognizes a file reads it. Those that go by a file's content come before those
/// that can only go by its extension.
constexpr auto kImporters = std::to_array<Importer>({
    {"Coppice", IsGraphFile,
     [](const ModelFile& file, const ImportOptions& options) {
       return LoadBytes(file.bytes, options.limits);
     }},
    {"formulas", IsFormulas, ImportFormulas},
    {"XGBoost", IsXgboost, ImportXgboost, /*takes_forest_options=*/true},
    {"LightGBM", IsLightgbm, ImportLightgbm, /*takes_forest_options=*/true},
    {"CatBoost", IsCatboost, ImportCatboost},
    {"ONNX", IsOnnx, ImportOnnx},
    {"Coppice's text form",
     [](const ModelFile& file) {
       return file.extension == ".json" || file.text().starts_with('{');
     },
     [](const ModelFile& file, const ImportOptions& /*options*/) {
       return ReadGraphText(WithoutByteOrderMark(file.bytes));
     }},
    {"GraphDef", IsBinaryGraphDef,
     [](const ModelFile& file, const ImportOptions& options) {
       return ImportGraphDef(file.bytes, /*is_text=*/false, options);
     }},
    {"GraphDef text", IsTextGraphDef,
     [](const ModelFile& file, const ImportOptions& options) {
       return ImportGraphDef(file.bytes, /*is_text=*/true, options);
     }},
});

/// It is no error, as the flags may be meant for another of a command's graphs.
void NoteUnusedForestOptions(const fs::path& path, const ImportOptions& options) {
  if (!options.trees && !options.missing) return;
  options.note(fmt::format(
      "--trees and --missing leave {} as it is: they are for XGBoost's and LightGBM's files",
      path.string()));
}

Graph ImportFile(const fs::path& path, const ImportOptions& options) {
  const SharedBytes bytes = ReadFile(path, options.limits.max_file_bytes);
  const ModelFile file = {bytes.view(), path, Lowercase(path.extension().string())};
  return At(path.string(), [&] {
    Require(!file.bytes.empty(), "the file is empty");
    // These two are known by their content, whatever their names or first bytes suggest.
    if (!IsGraphFile(file) && !IsXgboost(file)) RefuseOtherForms(file);
    for (const Importer& importer : kImporters) {
      if (!importer.recognizes(file)) continue;
      Graph graph = importer.import(file, options);
      if (!importer.takes_forest_options) NoteUnusedForestOptions(path, options);
      return graph;
    }
    Fail("it is no kind of model that Coppice knows. Those are {}", QuoteNames(kImporters));
  });
}

/// Spark writes a text as a folder of parts. Returns nothing for any other folder.
std::string JoinSparkParts(const fs::path& folder, const Limits& limits) {
  std::set<fs::path> parts;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.path().filename().string().starts_with("part-")) parts.insert(entry.path());
  }
  std::string text;
  for (const fs::path& part : parts)
    text += ReadFile(part, limits.max_file_bytes - std::ssize(text)).view();
  return text;
}

Graph ImportAny(const fs::path& path, const ImportOptions& options) {
  std::error_code ignored;
  Graph graph;
  if (fs::is_directory(path, ignored)) {
    const std::string text = JoinSparkParts(path, options.limits);
    if (IsLightgbm({text}))
      return At(path.string(), [&] { return ImportLightgbm({text}, options); });
    graph = ImportFolder(path, options);
  } else if (path.stem() == "saved_model" && path.extension().string().starts_with(".pb") &&
             fs::exists(path, ignored)) {
    graph = ImportSavedModel(path.has_parent_path() ? path.parent_path() : ".", options);
  } else if (Lowercase(path.extension().string()) == ".cpg") {
    graph = Load(path, options.limits);
  } else {
    return ImportFile(path, options);
  }
  NoteUnusedForestOptions(path, options);
  return graph;
}

void KeepSignatures(Graph& graph, const std::vector<std::string>& given) {
  std::vector<std::string> names = given;
  for (const std::string& name : given) {
    const Signature& signature = graph.FindSignature(name);
    if (IsAlias(graph, signature)) names.push_back(signature.variant_of);
    if (!StageOutputs(graph, signature).empty()) names.emplace_back(kStagesSignature);
  }
  const size_t dropped = std::erase_if(graph.signatures, [&](const Signature& each) {
    return std::ranges::count(names, each.name) + std::ranges::count(names, each.variant_of) == 0;
  });
  for (Signature& each : graph.signatures) {
    if (std::ranges::count(names, each.variant_of) == 0) each.variant_of.clear();
  }
  if (dropped > 0) DropUnusedButForestOutputs(graph);
}

}  // namespace

std::string_view ModelFile::text() const { return TrimSpace(WithoutByteOrderMark(bytes)); }

bool ModelFile::Mentions(std::string_view key) const {
  constexpr size_t kStart = 4096;
  return text().substr(0, kStart).find(fmt::format("\"{}\"", key)) != std::string_view::npos;
}

Graph Import(const std::string& path, const ImportOptions& options) {
  Graph graph = ImportAny(path, options);
  if (!options.signatures.empty()) KeepSignatures(graph, options.signatures);
  return graph;
}

}  // namespace coppice
