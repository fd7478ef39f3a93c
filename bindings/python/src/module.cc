// The private module behind the Python package, which has the types and the documentation.

#include <pybind11/functional.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "bindings/python/src/table.h"
#include "coppice/compose.h"
#include "coppice/train.h"
#include "runtime/fail.h"
#include "runtime/run/session_state.h"
#include "runtime/run/settings.h"
#include "tools/import/import.h"
#include "tools/inspect/inspect.h"
#include "tools/inspect/ops.h"
#include "tools/text/graph_text.h"

namespace coppice::python {
namespace {

namespace py = pybind11;
using WithoutGil = py::call_guard<py::gil_scoped_release>;
using Settings = std::map<std::string, int64_t>;

/// A value as its layout and its arrays, the stored values first.
using Parts = std::pair<int, std::vector<py::array>>;

SessionOptions OptionsFrom(const Settings& settings) {
  SessionOptions options;
  for (const auto& [name, value] : settings) ApplySetting(name, value, options);
  return options;
}

/// The array is C-contiguous, aligned and native. It holds numbers or `bytes`.
Tensor TensorOf(const py::array& array) {
  const Shape shape(std::vector<int64_t>(array.shape(), array.shape() + array.ndim()));
  if (array.dtype().kind() == 'O') {
    std::vector<std::string_view> strings;
    for (PyObject* item : std::span(static_cast<PyObject* const*>(array.data()), array.size()))
      strings.push_back(py::handle(item).cast<std::string_view>());
    return Tensor::Of(strings, shape);
  }
  const auto name = array.dtype().attr("name").cast<std::string>();
  const std::optional<DType> dtype = ParseDType(name);
  if (!dtype) Fail(ErrorCode::kUnsupported, "arrays of the type {} are not supported", name);
  return Tensor::Borrow(*dtype, shape, array.data());
}

py::array ArrayOf(const Tensor& tensor) {
  const std::vector<int64_t> shape(tensor.shape().begin(), tensor.shape().end());
  if (tensor.dtype() != DType::kString) {
    const py::capsule owner(new Tensor(tensor),
                            [](void* held) { delete static_cast<Tensor*>(held); });
    return {py::dtype(std::string(ToString(tensor.dtype()))), shape, tensor.data(), owner};
  }
  py::array strings = py::module_::import("numpy").attr("empty")(shape, "object");
  auto* next = static_cast<PyObject**>(strings.mutable_data());
  for (const std::string_view text : tensor.values<std::string_view>()) {
    const char* bytes = text.data();
    PyObject* decoded = PyUnicode_DecodeUTF8(bytes, std::ssize(text), "surrogateescape");
    if (decoded == nullptr) throw py::error_already_set();
    Py_XDECREF(std::exchange(*next++, decoded));
  }
  return strings;
}

/// The table borrows the arrays, which the binding keeps alive.
void AddArrays(BatchedTable& table, const std::map<std::string, Parts>& columns) {
  LazyBatch batch;
  for (const auto& [name, parts] : columns) {
    Value value = TensorOf(parts.second.at(0));
    value.layout = static_cast<Layout>(parts.first);
    for (const py::array& part : std::span(parts.second).subspan(1))
      value.structure.push_back(TensorOf(part));
    batch[name] = [value] { return value; };
  }
  table.Append({batch});
}

void AddStream(BatchedTable& table, const py::capsule& capsule) {
  void* stream = PyCapsule_GetPointer(capsule.ptr(), "arrow_array_stream");
  if (stream == nullptr) throw py::error_already_set();
  const py::gil_scoped_release released;
  table.Append(ReadArrowStream(stream));
}

py::dict Run(const Session& session, const BatchedTable& table, const std::string& signature,
             const std::vector<std::string>& outputs, std::optional<double> timeout) {
  NamedValues results;
  std::shared_ptr<const Entry> entry;
  {
    const py::gil_scoped_release released;
    RunOptions options;
    constexpr double kLongest = 1e9;
    if (timeout)
      options.deadline = std::chrono::steady_clock::now() +
                         std::chrono::microseconds(static_cast<int64_t>(
                             1e6 * std::min(kLongest, std::max(0.0, *timeout))));
    const Signature& chosen =
        table.ChooseSignature(session.graph(), session.graph().FindSignature(signature));
    entry = StateOf(session)->FindEntry(chosen, outputs);
    results = session.Run(chosen.name, table.Whole(entry->inputs), outputs, options);
  }
  py::dict named;
  for (const std::string& name : entry->output_names) {
    const Value& value = results.at(name);
    Parts parts(static_cast<int>(value.layout), {ArrayOf(value.tensor)});
    for (const Tensor& part : value.structure) parts.second.push_back(ArrayOf(part));
    named[py::str(name)] = parts;
  }
  return named;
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
      .def(
          "compose", [](const Graph& first, const Graph& second) { return Compose(first, second); },
          WithoutGil())
      .def("input_names",
           [](const Graph& graph, const std::string& name) {
             const Signature& signature = graph.FindSignature(name);
             std::vector<std::vector<std::string>> forms;
             for (const Signature& form : graph.signatures) {
               if (&form != &signature && form.variant_of != signature.name) continue;
               forms.emplace_back();
               for (const SignatureInput& input : form.inputs) forms.back().push_back(input.name);
             }
             return forms;
           })
      .def_readonly("metadata", &Graph::metadata);
  module.def("load", [](const std::string& path) { return Load(path); }, WithoutGil());
  module.def(
      "convert",
      [](const std::string& path, const std::vector<std::string>& signatures,
         const std::vector<std::string>& fetch, std::optional<int> trees,
         std::optional<double> missing, const std::function<void(const std::string&)>& note) {
        return Import(path, {.signatures = signatures,
                             .fetch = fetch,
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
  module.def(
      "fit",
      [](const Graph& graph, BatchedTable& table, const Settings& settings) {
        return Fit(graph, table, {.session = OptionsFrom(settings)});
      },
      WithoutGil());
  module.def("fit_shard", [](const Graph& graph, BatchedTable& table, const Settings& settings) {
    return BytesFrom([&] { return FitShard(graph, table, {.session = OptionsFrom(settings)}); });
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
  module.def("train", [](const BatchedTable& table, const BatchedTable* validation,
                         const std::vector<std::string>& columns, const py::dict& given,
                         const Settings& settings) {
    TrainOptions options{.label = given["label"].cast<std::string>(),
                         .weight = given["weight"].cast<std::string>(),
                         .objective = static_cast<Objective>(given["objective"].cast<int>()),
                         .trees = given["trees"].cast<int>(),
                         .depth = given["depth"].cast<int>(),
                         .learning_rate = given["learning_rate"].cast<double>(),
                         .l2 = given["l2"].cast<double>(),
                         .min_child_weight = given["min_child_weight"].cast<double>(),
                         .subsample = given["subsample"].cast<double>(),
                         .validation_split = given["validation_split"].cast<double>(),
                         .early_stopping = given["early_stopping"].cast<int>(),
                         .seed = given["seed"].cast<uint64_t>(),
                         .session = OptionsFrom(settings)};
    const py::gil_scoped_release released;
    if (validation != nullptr) options.validation = validation->Whole(columns);
    TrainedModel model = Train(table.Whole(columns), options);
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
  py::class_<BatchedTable>(module, "Table")
      .def(py::init())
      .def("add_arrays", AddArrays, py::keep_alive<1, 2>())
      .def("add_stream", AddStream)
      .def("names", &BatchedTable::names);
  py::class_<Session>(module, "Session")
      .def(py::init([](const Graph& graph, const Settings& settings) {
        const py::gil_scoped_release released;
        return Session(graph, OptionsFrom(settings));
      }))
      .def("run", Run);
  DefineFit(module);
  DefineTrain(module);
}

}  // namespace
}  // namespace coppice::python

PYBIND11_MODULE(_core, module) { coppice::python::Define(module); }
