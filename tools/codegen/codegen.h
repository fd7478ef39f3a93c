#pragma once

#include <span>
#include <string>

#include "runtime/graph/op_def.h"

namespace coppice {

/// The header of typed builders for the ops of one family.
std::string WriteBuilders(std::span<const OpDef* const> ops);

/// The manual's page of ops, which come by family.
std::string WriteOpsPage(std::span<const OpDef* const> ops);

}  // namespace coppice
