// The private module behind the Python package, which has the types and the documentation.

#include <pybind11/functional.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "bindings/python/src/formulas.h"
#include "bindings/python/src/graph_parts.h"
#include "bindings/python/src/review.h"
#include "bindings/python/src/samples.h"
#include "bindings/python/src/tables.h"
#include "coppice/compose.h"
#include "coppice/train.h"
#include "ops/trees/training/options.h"
#include "ops/trees/training/training_table.h"
#include "runtime/fail.h"
#include "runtime/graph/op_def.h"
#include "runtime/run/settings.h"
#include "runtime/table/arrow/results.h"
#include "runtime/table/tables.h"
#include "tools/import/import.h"
#include "tools/import/stages.h"
#include "tools/inspect/inspect.h"
#include "tools/inspect/ops.h"
#include "tools/inspect/reasons.h"
#include "tools/text/graph_text.h"

namespace coppice::python {
namespace {

namespace py = pybind11;
using WithoutGil = py::call_guard<py::gil_scoped_release>;
using Settings = std::map<std::string, int64_t>;

SessionOptions OptionsFrom(const Settings& settings) {
  SessionOptions options;
  for (const auto& [name, value] : settings) ApplySetting(name, value, options);
  return options;
}

RunOptions WithTimeout(std::optional<double> seconds) {
  constexpr double kLongest = 1e9;
  if (!seconds) return {};
  const std::chrono::microseconds wait(
      static_cast<int64_t>(1e6 * std::min(kLongest, std::max(0.0, *seconds))));
  return {.deadline = std::chrono::steady_clock::now() + wait};
}

py::dict Run(const Session& session, const Tables& tables, const std::string& signature,
             const std::vector<std::string>& outputs, std::optional<double> timeout) {
  std::vector<std::pair<std::string, Value>> results;
  {
    const py::gil_scoped_release released;
    results = RunTables(session, signature, tables.parts, outputs, WithTimeout(timeout));
  }
  py::dict named;
  for (const auto& [name, value] : results) named[py::str(name)] = PartsOf(value);
  return named;
}

py::capsule Stream(const Session& session, const Tables& tables, const std::string& signature,
                   const std::vector<std::string>& outputs) {
  auto results = std::make_unique<ArrowArrayStream>();
  {
    const py::gil_scoped_release released;
    StreamResults(session, tables.parts.at(0), results.get(), {signature, outputs});
  }
  return CapsuleOf(std::move(results));
}

py::bytes BytesFrom(const std::function<std::string()>& make) {
  const std::string bytes = [&] {
    const py::gil_scoped_release released;
    return make();
  }();
  return bytes;
}

void DefineGraph(py::module_& module) {
  py::class_<Graph>(module, "Graph")
      .def_static(
          "from_bytes", [](std::string_view bytes) { return LoadBytes(bytes); }, WithoutGil())
      .def_static(
          "from_text", [](std::string_view text) { return ReadGraphText(text); }, WithoutGil())
      .def("to_bytes",
           [](const Graph& graph) { return BytesFrom([&] { return SaveBytes(graph); }); })
      .def(
          "to_text", [](const Graph& graph) { return WriteGraphText(graph); }, WithoutGil())
      .def("save", Save, WithoutGil())
      .def("fingerprint", Fingerprint, WithoutGil())
      .def("class_labels", ClassLabels)
      .def(
          "passes_left", [](const Graph& graph) { return PassesLeft(graph); }, WithoutGil())
      .def(
          "describe", [](const Graph& graph) { return DescribeGraphAsJson(Session(graph)); },
          WithoutGil())
      .def("add_stage", AddStage, WithoutGil())
      .def(
          "with_reasons",
          [](const Graph& graph, int count, bool down, const std::string& signature) {
            return WithReasons(Session(graph), {count, down, signature});
          },
          WithoutGil())
      .def("output_names",
           [](const Graph& graph, const std::string& signature) {
             std::vector<std::string> names;
             for (const SignatureOutput& output : graph.FindSignature(signature).outputs)
               names.push_back(output.name);
             return names;
           })
      .def_readonly("metadata", &Graph::metadata);
  module.def(
      "side_by_side",
      [](const std::vector<std::pair<std::string, Graph>>& models) {
        std::vector<NamedGraph> named;
        named.reserve(models.size());
        for (const auto& [name, graph] : models) named.push_back({name, graph});
        return SideBySide(named);
      },
      WithoutGil());
  module.def(
      "convert_stage",
      [](const std::string& path, const Graph& earlier, const Note& note) {
        return Import(path, {.offered = OfferedBy(earlier), .note = note});
      },
      WithoutGil());
  module.def("load", [](const std::string& path) { return Load(path); }, WithoutGil());
  module.def(
      "convert",
      [](const std::string& path, const std::vector<std::string>& signatures,
         const std::vector<std::string>& fetch, std::optional<int> trees,
         std::optional<double> missing, const std::vector<std::string>& tags,
         const std::function<void(const std::string&)>& note) {
        return Import(path, {.signatures = signatures,
                             .fetch = fetch,
                             .tags = tags,
                             .trees = trees,
                             .missing = missing,
                             .note = note});
      },
      WithoutGil());
  module.def("describe_op", [](const std::string& name) {
    const OpDef* def = FindOp(AllOps(), name);
    return def == nullptr || def->has(kFused) ? std::nullopt
                                              : std::optional(DescribeOpAsJson(*def));
  });
}

void DefineFit(py::module_& module) {
  using States = std::vector<std::string>;
  using Open = std::function<Tables()>;
  const auto dataset = [](const Graph& graph, const Open& open, const SessionOptions& options) {
    return DatasetOfTables(Session(graph, options), "", [open] { return open().parts; });
  };
  module.def(
      "fit",
      [dataset](const Graph& graph, const Open& open, const Settings& settings) {
        const FitOptions options{.session = OptionsFrom(settings)};
        return Fit(graph, *dataset(graph, open, options.session), options);
      },
      WithoutGil());
  module.def(
      "fit_shard", [dataset](const Graph& graph, const Open& open, const Settings& settings) {
        const FitOptions options{.session = OptionsFrom(settings)};
        return BytesFrom(
            [&] { return FitShard(graph, *dataset(graph, open, options.session), options); });
      });
  module.def("merge_states", [](const Graph& graph, const States& states) {
    return BytesFrom([&] { return MergeStates(graph, states); });
  });
  module.def(
      "finish_pass",
      [](const Graph& graph, const States& states) { return FinishPass(graph, states); },
      WithoutGil());
}

void DefineTrain(py::module_& module) {
  using Texts = std::vector<std::pair<std::string, std::string>>;
  module.def("train", [](const Tables& tables, const Tables& validation, const Texts& given,
                         const Settings& settings) {
    TrainOptions options{.session = OptionsFrom(settings)};
    for (const auto& [name, text] : given) ApplyTrainOption(name, text, options);
    const py::gil_scoped_release released;
    TrainedModel model = TrainOnTables(tables.parts, validation.parts, std::move(options));
    std::vector<std::pair<std::string, double>> importances;
    importances.reserve(model.importances.size());
    for (const Importance& each : model.importances)
      importances.emplace_back(each.feature, each.share);
    const TrainProgress& result = model.result;
    return std::tuple(std::move(model.graph), result.rounds, result.training->loss,
                      result.validation ? std::optional(result.validation->loss) : std::nullopt,
                      importances);
  });
}

void TranslateError(std::exception_ptr thrown) {
  constexpr std::array<const char*, 5> kCodes = {"invalid", "unsupported", "limit", "cancelled",
                                                 "file"};
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const Error& error) {
    const py::object type = py::module_::import("coppice._error").attr("Error");
    const py::object message = py::bytes(error.what()).attr("decode")("utf-8", "replace");
    PyErr_SetObject(type.ptr(), type(message, kCodes[static_cast<size_t>(error.code())]).ptr());
  }
}

void Define(py::module_& module) {
  py::register_local_exception_translator(TranslateError);
  DefineGraph(module);
  DefineTables(module);
  py::class_<Session>(module, "Session")
      .def(py::init([](const Graph& graph, const Settings& settings) {
        const py::gil_scoped_release released;
        return Session(graph, OptionsFrom(settings));
      }))
      .def("run", Run)
      .def("stream", Stream);
  DefineGraphParts(module);
  DefineFormulas(module);
  DefineSamples(module);
  DefineFit(module);
  DefineTrain(module);
  DefineReview(module);
}

}  // namespace
}  // namespace coppice::python

PYBIND11_MODULE(_core, module) { coppice::python::Define(module); }
