#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "coppice/value.h"

namespace coppice::python {

/// A batch whose columns become values only when they are wanted, as a table may have others of
/// types that no graph takes.
using LazyBatch = std::map<std::string, std::function<Value()>, std::less<>>;

/// Takes all the record batches of an ArrowArrayStream. Numeric columns without nulls are not
/// copied. A null is NaN or the empty string.
std::vector<LazyBatch> ReadArrowStream(void* stream);

}  // namespace coppice::python
