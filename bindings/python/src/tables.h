#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <memory>
#include <utility>
#include <vector>

#include "coppice/arrow_abi.h"
#include "runtime/table/typed_table.h"

namespace coppice::python {

/// A value as its layout and its arrays, the stored values first.
using Parts = std::pair<int, std::vector<pybind11::array>>;

Parts PartsOf(const Value& value);

/// Data from Python, in parts. Reading them needs no GIL.
struct Tables {
  std::vector<TypedTable> parts;
};

/// A stream, as the capsule that Arrow's consumers take.
pybind11::capsule CapsuleOf(std::unique_ptr<ArrowArrayStream> stream);

void DefineTables(pybind11::module_& module);

}  // namespace coppice::python
