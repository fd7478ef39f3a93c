#include "tests/fuzz/targets.h"

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <filesystem>

#include "coppice/fit.h"
#include "ops/trees/ensemble/ensemble.h"
#include "runtime/fail.h"
#include "runtime/file/file_format.h"
#include "runtime/file/files.h"
#include "runtime/graph/structural_ops.h"
#include "tools/import/catboost/catboost.h"
#include "tools/import/forests/forests.h"
#include "tools/import/formulas/formulas.h"
#include "tools/import/onnx/onnx.h"
#include "tools/import/tensorflow/tensorflow.h"
#include "tools/review/merge.h"
#include "tools/review/reports.h"
#include "tools/rows/npz.h"
#include "tools/rows/rows.h"
#include "tools/text/graph_text.h"

namespace coppice {
namespace {

constexpr int64_t kSmall = 4 << 20;
constexpr Limits kLimits = {
    .max_nodes = 5000, .max_run_bytes = kSmall, .max_fold_bytes = kSmall, .max_loop_turns = 100};

Value Zeros(const ValueType& type) {
  Shape shape;
  for (const int64_t size : type.shape) shape.push_back(size < 0 ? 2 : size);
  Require(shape.elements() < kSmall / 16, "the input is too large to try");
  if (type.layout == Layout::kDense) return Tensor(type.dtype, shape);
  const Tensor none(type.dtype, {0});
  if (type.layout == Layout::kRagged)
    return Value::Ragged(none, std::vector(RaggedRank(shape), Tensor(DType::kInt64, {1})));
  return Value::Sparse(Tensor(DType::kInt64, {0, shape.rank()}), none,
                       Tensor::Of(std::vector(shape.begin(), shape.end())));
}

/// The checksum is put right, or nearly every input would stop at it.
std::string WithChecksum(std::string_view bytes) {
  std::string file(bytes);
  flatbuffers::Verifier verifier(reinterpret_cast<const uint8_t*>(file.data()), file.size());
  if (schema::VerifyGraphBuffer(verifier)) {
    const uint64_t checksum = ComputeChecksum(file);
    std::memcpy(file.data() + ChecksumOffset(file), &checksum, sizeof(checksum));
  }
  return file;
}

void FuzzGraphFile(std::string_view bytes) { Exercise(LoadBytes(WithChecksum(bytes), kLimits)); }

/// A stored baseline, or the partial state of `evaluate` or `drift`.
void FuzzReviewState(std::string_view bytes) {
  const std::string state = WithChecksum(bytes);
  const review::StateReader merged(review::MergeSaved(std::array{state, state}));
  if (merged.kind() == review::kSurveyKind) {
    const review::Survey baseline = review::LoadSurvey(review::StateReader(state));
    review::ReportDrift("", review::MeasureDrift(baseline, review::LoadSurvey(merged)), 0);
  } else {
    review::ReportEvaluation(std::array{review::Assess("", review::LoadEvaluation(merged))}, {});
  }
}

void FuzzGraphDef(std::string_view bytes) {
  Exercise(ImportGraphDef(bytes, bytes.starts_with("node"), {.fetch = {"result"}}));
}

/// The bytes take the place of one file of the penguins model: the index if they end as one does.
void FuzzSavedModel(std::string_view bytes) {
  namespace fs = std::filesystem;
  struct Folder {
    fs::path path = fs::temp_directory_path() / fmt::format("coppice-fuzz-{}", getpid());
    ~Folder() {
      std::error_code ignored;
      fs::remove_all(path, ignored);
    }
  };
  const Folder folder;
  fs::copy(COPPICE_SOURCE_DIR "/examples/penguins/model", folder.path, fs::copy_options::recursive);
  const fs::path file = folder.path / (bytes.ends_with("\x75\x47\xdb") ? "variables/variables.index"
                                                                       : "saved_model.pb");
  WriteFile(file, bytes);
  Exercise(ImportSavedModel(folder.path, {}));
}

void FuzzOnnx(std::string_view bytes) {
  const ModelFile file = {bytes, COPPICE_SOURCE_DIR "/tests/import/data/onnx/model.onnx"};
  Exercise(ImportOnnx(file, {.limits = kLimits}));
}

void FuzzEnsemble(std::string_view bytes) {
  SerializeEnsemble(ParseEnsemble(bytes, kLimits));
  Graph graph = ReadGraphText(R"({"inputs": {"x": {"dtype": "int32", "shape": [-1, 2]}}, "nodes": [
    {"name": "bytes", "op": "Const"},
    {"name": "stamp", "op": "Const", "attrs": {"value": {"dtype": "int64", "shape": [], "values": [0]}}},
    {"name": "trees", "op": "BoostedTreesEnsembleResourceHandleOp"},
    {"name": "create", "op": "BoostedTreesCreateEnsemble", "inputs": ["trees", "stamp", "bytes"]},
    {"name": "y", "op": "BoostedTreesPredict", "inputs": ["trees", "x", "x"], "attrs": {"logits_dimension": 1}}],
    "outputs": {"y": "y"}, "initializer": ["create"]})");
  graph.nodes[1].attrs.emplace("value", Tensor::Scalar(bytes));
  Exercise(graph);
}

void FuzzExample(std::string_view bytes) {
  static const Session session(
      ReadGraphText(R"({"inputs": {"x": {"dtype": "string", "shape": [-1]}}, "nodes": [
    {"name": "none", "op": "Const", "attrs": {"value": {"dtype": "string", "shape": [0], "values": []}}},
    {"name": "sparse", "op": "Const", "attrs": {"value": {"dtype": "string", "shape": [2], "values": ["a", "b"]}}},
    {"name": "dense", "op": "Const", "attrs": {"value": {"dtype": "string", "shape": [1], "values": ["c"]}}},
    {"name": "ragged", "op": "Const", "attrs": {"value": {"dtype": "string", "shape": [1], "values": ["d"]}}},
    {"name": "zero", "op": "Const", "attrs": {"value": {"dtype": "float32", "shape": [], "values": [0]}}},
    {"name": "y", "op": "ParseExampleV2", "inputs": ["x", "none", "sparse", "dense", "ragged", "zero"],
     "attrs": {"num_sparse": 2, "sparse_types": ["string", "int64"], "dense_shapes": [[-1]],
               "ragged_value_types": ["int64"], "ragged_split_types": ["int32"]}}],
    "outputs": {"y": "y"}})"),
      {.threads = 1, .limits = kLimits});
  session.Run("", {{"x", Tensor::Of({bytes, bytes})}});
}

/// Returns the path of a file in memory that holds the bytes.
std::string FileOf(std::string_view bytes) {
  static const int memory = memfd_create("rows", 0);
  if (ftruncate(memory, 0) != 0 || pwrite(memory, bytes.data(), bytes.size(), 0) < 0) std::abort();
  return fmt::format("/proc/self/fd/{}", memory);
}

ReadOptions SmallReads(std::string_view bytes) {
  return {
      .reject_bad_rows = bytes.size() % 2 == 0, .max_row_bytes = kSmall, .max_batch_bytes = kSmall};
}

void ReadAll(RowReader& reader) {
  std::vector<InputColumn> columns = {{"island", {DType::kString, {-1}}}};
  if (const Header header = reader.ReadHeader({"island"}); !header.is_lone_value) {
    reader.GuessTypes(header);
    columns.push_back({"body_mass_g", {DType::kFloat32, {-1, 1}}});
    columns.push_back({"year", {DType::kInt64, {-1, -1}, Layout::kSparse}, true});
  }
  reader.Start(columns);
  while (const RowReader::Loader load = reader.Next()) {
    if (const Batch batch = load(); batch.origins) batch.origins();
  }
}

template <std::unique_ptr<RowReader> (*Open)(ByteStream, const ReadOptions&)>
void FuzzRows(std::string_view bytes) {
  ReadAll(*Open(ByteStream(FileOf(bytes), ""), SmallReads(bytes)));
}

constexpr auto kTargets = std::to_array<FuzzTarget>({
    {"graph_file", FuzzGraphFile},
    {"graph_text", [](std::string_view bytes) { Exercise(ReadGraphText(bytes)); }},
    {"graph_def", FuzzGraphDef},
    {"saved_model", FuzzSavedModel},
    {"xgboost", [](std::string_view bytes) { Exercise(ImportXgboost({bytes}, {})); }},
    {"lightgbm", [](std::string_view bytes) { Exercise(ImportLightgbm({bytes}, {})); }},
    {"onnx", FuzzOnnx},
    {"catboost", [](std::string_view bytes) { Exercise(ImportCatboost({bytes}, {})); }},
    {"formulas",
     [](std::string_view bytes) { Exercise(ImportFormulas({bytes}, {.limits = kLimits})); }},
    {"ensemble", FuzzEnsemble},
    {"example", FuzzExample},
    {"tfrecord", FuzzRows<OpenTfRecord>},
    {"npz", [](std::string_view bytes) { ReadNpz(bytes, kSmall); }},
    {"csv", FuzzRows<OpenCsv>},
    {"json_rows", FuzzRows<OpenJsonRows>},
    {"any_rows",
     [](std::string_view bytes) { ReadAll(*OpenRows(FileOf(bytes), SmallReads(bytes))); }},
    {"review_state", FuzzReviewState},
    {"request", FuzzRequest},
    {"op", FuzzOp},
});

}  // namespace

bool FuzzTarget::Try(std::string_view bytes) const {
  try {
    parse(bytes);
    return true;
  } catch (const Error&) {
    return false;
  }
}

const FuzzTarget& FindFuzzTarget(std::string_view name) {
  const auto* found = std::ranges::find(kTargets, name, &FuzzTarget::name);
  if (found == kTargets.end())
    Fail("there is no target {}; there are {}", Quote(name), QuoteNames(kTargets));
  return *found;
}

void Exercise(Graph graph, const NamedValues& inputs, bool optimize) {
  const SessionOptions options{.threads = 1, .optimize = optimize, .limits = kLimits};
  const RunOptions run{.deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2)};
  const auto inputs_of = [&](const Signature& signature) {
    NamedValues all = inputs;
    for (const SignatureInput& input : signature.inputs) {
      if (!all.contains(input.name)) all[input.name] = Zeros(input.type);
    }
    return all;
  };
  const auto is_tft = [](const Node& node) { return node.op.starts_with("tft."); };
  if (std::ranges::any_of(graph.nodes, is_tft))
    graph = Fit(graph, {inputs_of(graph.FindSignature())}, {.session = options, .run = run});
  const Session session(std::move(graph), options);
  for (const Signature& signature : session.graph().signatures)
    session.Run(signature.name, inputs_of(signature), run);
}

}  // namespace coppice
