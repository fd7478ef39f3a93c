#pragma once

#include <string>
#include <string_view>

#include "coppice/op.h"

namespace coppice {

/// The name of the signature that a text's top-level "inputs" and "outputs" make.
inline constexpr std::string_view kDefaultSignature = "serving_default";

/// The text form says everything that a graph file does. The registry gives attributes their kinds.
Graph ReadGraphText(std::string_view text, const Registry& registry = AllOps());
std::string WriteGraphText(const Graph& graph, const Registry& registry = AllOps());

/// An attribute's value as the text form has it when its kind is declared.
std::string JsonAttribute(const Attribute& attribute);

/// The members "dtype", "shape" and, unless it is dense, "layout".
std::string JsonTypeMembers(const ValueType& type);

}  // namespace coppice
