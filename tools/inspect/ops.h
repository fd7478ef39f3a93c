#pragma once

#include <string>

#include "runtime/graph/op_def.h"

namespace coppice {

/// A line for each op, by family.
std::string DescribeOps(const Registry& registry);
std::string DescribeOp(const OpDef& def);
std::string DescribeOpAsJson(const OpDef& def);

/// The registry's ops by family, and then by name.
std::vector<const OpDef*> OpsByFamily(const Registry& registry);

}  // namespace coppice
