#include "bindings/python/src/tables.h"

#include <pybind11/stl.h>

#include <optional>

#include "runtime/fail.h"
#include "runtime/table/arrow/read_table.h"

namespace coppice::python {
namespace {

namespace py = pybind11;

constexpr const char* kStreamCapsule = "arrow_array_stream";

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

Value ValueOf(const Parts& parts) {
  Value value = TensorOf(parts.second.at(0));
  value.layout = static_cast<Layout>(parts.first);
  for (const py::array& part : std::span(parts.second).subspan(1))
    value.structure.push_back(TensorOf(part));
  return value;
}

void Warn(const std::string& note) {
  const py::gil_scoped_acquire acquired;
  py::module_::import("warnings")
      .attr("warn")(py::bytes(note).attr("decode")("utf-8", "replace"), py::arg("stacklevel") = 2);
}

/// With no `names`, the only array is for a graph's only input.
void AddArrays(Tables& tables, const std::optional<std::vector<std::string>>& names,
               std::vector<Parts> arrays, bool is_ordered) {
  Header header{.names = names.value_or(std::vector<std::string>(1)),
                .is_ordered = is_ordered,
                .is_lone_value = !names};
  const auto values = std::make_shared<std::vector<Value>>();
  for (const Parts& parts : arrays)
    header.types.push_back(values->emplace_back(ValueOf(parts)).tensor.dtype());
  // The values borrow the arrays, and a stream of results may be released on any thread.
  const std::shared_ptr<const void> borrowed(new std::vector(std::move(arrays)),
                                             [](const std::vector<Parts>* held) {
                                               const py::gil_scoped_acquire acquired;
                                               delete held;
                                             });
  const auto column = [values, borrowed](size_t place) { return TypedColumn{(*values)[place]}; };
  tables.parts.emplace_back(TableOf(std::move(header), {std::nullopt, column})).note = Warn;
}

/// `index` names the columns that only label the rows.
void AddStream(Tables& tables, const py::capsule& capsule, const std::vector<std::string>& index) {
  auto* stream =
      static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(capsule.ptr(), kStreamCapsule));
  if (stream == nullptr) throw py::error_already_set();
  const py::gil_scoped_release released;
  TypedTable& table = tables.parts.emplace_back(ReadArrowStream(stream));
  table.note = Warn;
  for (size_t place = 0; place < table.header.names.size(); ++place) {
    if (std::ranges::count(index, table.header.names[place]) > 0)
      table.header.row_labels.push_back(place);
  }
}

}  // namespace

Parts PartsOf(const Value& value) {
  Parts parts(static_cast<int>(value.layout), {ArrayOf(value.tensor)});
  for (const Tensor& part : value.structure) parts.second.push_back(ArrayOf(part));
  return parts;
}

py::capsule CapsuleOf(std::unique_ptr<ArrowArrayStream> stream) {
  return py::capsule{stream.release(), kStreamCapsule, [](PyObject* capsule) {
                       const std::unique_ptr<ArrowArrayStream> owned(static_cast<ArrowArrayStream*>(
                           PyCapsule_GetPointer(capsule, kStreamCapsule)));
                       if (owned->release != nullptr) owned->release(owned.get());
                     }};
}

void DefineTables(py::module_& module) {
  py::class_<Tables>(module, "Tables")
      .def(py::init())
      .def("add_arrays", AddArrays)
      .def("add_stream", AddStream)
      .def("remember", [](Tables& tables) {
        const py::gil_scoped_release released;
        for (TypedTable& part : tables.parts) part = Remember(part);
      });
}

}  // namespace coppice::python
