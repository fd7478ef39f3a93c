#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include "coppice/error.h"
#include "coppice/session.h"

namespace coppice {

/// A graph from its text form.
Graph GraphOf(std::string_view text);

/// Runs one node on inputs that are fed, not constant, with passes on and off, and returns its
/// outputs. The test fails if the two ways differ.
std::vector<Tensor> RunOp(const std::string& op, const std::vector<Tensor>& inputs,
                          const Attributes& attrs = {});

/// The same for a graph's default signature.
NamedValues RunBothWays(const Graph& graph, const NamedValues& inputs);

/// The ops of the steps that the default signature's plan has, for testing a fusion.
std::vector<std::string> PlannedOps(const Graph& graph);

/// Types and shapes are equal, floats are close or both NaN, and other values are equal.
testing::AssertionResult Near(const Value& got, const Value& want, double rtol = 1e-5,
                              double atol = 1e-6);

/// `work` throws an `Error` of that code, whose message holds `fragment`.
testing::AssertionResult Fails(const std::function<void()>& work, std::string_view fragment,
                               ErrorCode code = ErrorCode::kInvalid);

/// Calls `work` once for each SIMD target that this processor has.
void ForEachSimdTarget(const std::function<void()>& work);

/// How many times `work` calls `operator new`, on any thread.
int64_t CountAllocations(const std::function<void()>& work);

/// Calls `work`, and has one of its allocations fail. The first is number 0.
void FailAllocation(int64_t number, const std::function<void()>& work);

/// A file of the project, from its root.
std::string SourcePath(std::string_view path);

void PrintTo(const Tensor& tensor, std::ostream* out);
void PrintTo(const Value& value, std::ostream* out);
void PrintTo(const Shape& shape, std::ostream* out);

}  // namespace coppice
