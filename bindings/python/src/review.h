#pragma once

#include <pybind11/pybind11.h>

namespace coppice::python {

void DefineReview(pybind11::module_& module);

}  // namespace coppice::python
