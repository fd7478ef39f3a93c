#pragma once

#include <pybind11/pybind11.h>

namespace coppice::python {

/// Defines the functions with which converters put a graph together.
void DefineGraphParts(pybind11::module_& module);

}  // namespace coppice::python
