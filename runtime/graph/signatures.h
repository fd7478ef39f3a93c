#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "coppice/graph.h"

namespace coppice {

// How a graph's signatures belong together.

/// A composed graph has this signature for the outputs of its earlier stages. They can be fetched
/// by name from the main one, but are not computed unless they are.
inline constexpr std::string_view kStagesSignature = "stages";
/// TensorFlow's boosted trees have this one for the outputs that other forests have.
inline constexpr std::string_view kForestSignature = "forest";
/// Goes before the name of a stage's output when a later stage has one of that name.
inline constexpr std::string_view kHiddenPrefix = "earlier/";

/// Starts the names of the outputs that give a score's reasons.
inline constexpr std::string_view kReasonPrefix = "reason_";
inline constexpr std::string_view kReasonsOp = "LargestContributions";

/// Whether it is the signature of the stages, or a variant of it.
bool IsOfStages(const Signature& signature);

/// Whether it is only another name for the signature that it is a variant of.
bool IsAlias(const Graph& graph, const Signature& signature);

/// `signature`, or what it is another name for, and then the variants that differ from it.
std::vector<const Signature*> VariantsOf(const Graph& graph, const Signature& signature);

/// The outputs of the stages that lead up to a signature's own.
std::span<const SignatureOutput> StageOutputs(const Graph& graph, const Signature& signature);

/// One of a signature's outputs, or else of its stages'. Null if there is none.
const SignatureOutput* FindOutputNamed(const Graph& graph, const Signature& signature,
                                       std::string_view name);

}  // namespace coppice
