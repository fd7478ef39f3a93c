#pragma once

#include <span>
#include <vector>

#include "runtime/passes/rewriter.h"

namespace coppice {

// Each pass is a set of these rules, applied in one sweep over the nodes that are still needed.

/// Replaces a macro, such as a function call, by what it stands for.
Replacement Expand(Rewriter& rewriter, const NodeInfo& node);
/// Runs a node whose inputs are all constants.
Replacement Fold(Rewriter& rewriter, const NodeInfo& node);
/// Replaces a node by an earlier one that is the same.
Replacement Share(Rewriter& rewriter, const NodeInfo& node);
/// Tries the fusions that the op families have registered.
Replacement Fuse(Rewriter& rewriter, const NodeInfo& node);

/// A part of a graph as a program over dense tensors, with its macros expanded.
struct Lowered {
  /// A value's tensors follow each other among the arguments and results, the stored values first.
  Program program;
  /// The inputs that it needs, and for each the position of its first argument.
  std::vector<SignatureInput> inputs;
  std::vector<int> first_arguments;
  std::vector<ValueType> output_types;
  std::vector<int> first_results;
};

std::vector<Output> TensorsOf(std::span<const SignatureOutput> outputs);

/// The memory that a tensor's elements take, the bytes of strings included.
size_t BytesHeld(const Tensor& tensor);

/// The first pass: prune, inline and flatten.
Lowered Lower(Planning& planning, const Graph& graph, std::span<const SignatureInput> inputs,
              std::span<const Output> outputs, std::span<const int> effects = {});

/// The same for a function of `caller`, which passes its inputs from `first_argument` on.
Program LowerFunction(const NodeInfo& caller, const FunctionName& name, int first_argument);

/// The remaining passes, unless optimizing is turned off.
Program Optimize(Program program);

/// The same for the program that it takes from `lowered`, whose output types gain the shapes that
/// only folding finds.
Program Optimize(Lowered& lowered);

}  // namespace coppice
