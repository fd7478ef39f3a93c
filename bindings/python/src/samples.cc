#include "bindings/python/src/samples.h"

#include "bindings/python/src/tables.h"
#include "coppice/sample.h"
#include "runtime/sample/take_sample.h"

namespace coppice::python {

void DefineSamples(pybind11::module_& module) {
  const pybind11::call_guard<pybind11::gil_scoped_release> without_gil;
  module.def("has_sample", HasSample);
  module.def("verify", [](const Session& session) { Verify(session); }, without_gil);
  module.def(
      "with_sample",
      [](const Session& session, const Tables& tables, const std::string& signature) {
        Feed feed(OpenTable(tables.parts.at(0)));
        return TakeSample(session, feed, signature);
      },
      without_gil);
}

}  // namespace coppice::python
