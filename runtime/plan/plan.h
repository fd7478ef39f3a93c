#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/passes/program.h"

namespace coppice {

/// One call of a kernel. Its inputs and outputs are numbered slots.
struct Step {
  Kernel kernel;
  std::vector<int> inputs;
  int first_output = 0;
  int output_count = 0;
};

/// What only planning, threads and messages need to know of a step.
struct StepDetails {
  std::string name;
  std::string_view op;
  double cost = 0;
  bool forwards = false;
  bool stateful = false;
  std::vector<int> predecessors;
  std::vector<int> successors;
};

/// Nanoseconds of work, where `size` is what the inputs' unknown sizes multiply to.
struct Work {
  double fixed = 0;
  double per_size = 0;

  double At(int64_t size) const { return fixed + per_size * static_cast<double>(size); }
};

/// Which buffer each slot's elements go in.
struct BufferAssignment {
  std::vector<int> buffer_of_slot;
  int count = 0;
};

/// An immutable list of steps, which any number of workspaces can run.
struct Plan {
  std::vector<Step> steps;
  std::vector<StepDetails> details;

  /// The slots before a run: the constants, and for the others an empty tensor of the right type.
  std::vector<Tensor> slots;
  std::vector<Shape> shapes;
  std::vector<bool> is_constant;
  /// The slot of each argument, or -1 if nothing reads it.
  std::vector<int> arguments;
  std::vector<int> results;

  /// For running the steps in order, and for running them as their inputs allow.
  BufferAssignment in_order;
  BufferAssignment any_order;

  Work total_work;
  /// The part of it that is off the longest path, and could run beside that.
  Work side_work;
  /// A large batch may be cut into blocks of rows.
  bool by_row = false;
  /// Each step's outputs are compared with what its op's rule promised.
  bool checked = false;
};

/// Builds the kernels of a program's live nodes.
Plan MakePlan(const Program& program);

/// A plan whose results are the outputs of a node with constant inputs.
Plan PlanOneNode(const NodeInfo& node);

/// Plans a function of `caller`, which passes its inputs from `first_argument` on and expects
/// results of these types.
std::shared_ptr<const Plan> PlanFunction(const NodeInfo& caller, const FunctionName& name,
                                         int first_argument, const std::vector<DType>* results);

/// Shares out buffers so that slots that are never live at once have the same one.
BufferAssignment AssignInOrder(const Plan& plan);
BufferAssignment AssignForAnyOrder(const Plan& plan);

}  // namespace coppice
