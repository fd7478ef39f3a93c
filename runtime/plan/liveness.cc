#include <algorithm>
#include <utility>

#include "runtime/plan/plan.h"

namespace coppice {
namespace {

void Assign(const Step& step, std::vector<int>& free, BufferAssignment& assignment) {
  for (int i = 0; i < step.output_count; ++i) {
    if (free.empty()) free.push_back(assignment.count++);
    assignment.buffer_of_slot[step.first_output + i] = free.back();
    free.pop_back();
  }
}

}  // namespace

BufferAssignment AssignInOrder(const Plan& plan) {
  const int end = static_cast<int>(plan.steps.size());
  std::vector<int> last_use(plan.slots.size(), -1);
  for (const int result : plan.results) last_use[result] = end;
  // The slots that die with each step, as linked lists.
  std::vector<int> first_dying(end + 1, -1);
  std::vector<int> next_dying(plan.slots.size());
  for (int s = end; s-- > 0;) {
    const Step& step = plan.steps[s];
    int inputs_needed_until = s;
    for (int slot = step.first_output; slot < step.first_output + step.output_count; ++slot) {
      next_dying[slot] = std::exchange(first_dying[std::max(last_use[slot], s)], slot);
      if (plan.details[s].forwards)
        inputs_needed_until = std::max(inputs_needed_until, last_use[slot]);
    }
    for (const int input : step.inputs)
      last_use[input] = std::max(last_use[input], inputs_needed_until);
  }

  BufferAssignment assignment{std::vector<int>(plan.slots.size(), -1)};
  std::vector<int> free;
  for (int s = 0; s < end; ++s) {
    Assign(plan.steps[s], free, assignment);
    for (int slot = first_dying[s]; slot >= 0; slot = next_dying[slot])
      free.push_back(assignment.buffer_of_slot[slot]);
  }
  return assignment;
}

// A buffer with one reader is free for the steps that follow that reader in every order. So each
// step inherits the free buffers of its predecessors, unless a sibling took them first.
BufferAssignment AssignForAnyOrder(const Plan& plan) {
  std::vector<int> readers(plan.slots.size());
  for (const int result : plan.results) readers[result] = 2;
  for (const Step& step : plan.steps) {
    for (const int input : step.inputs) ++readers[input];
  }

  BufferAssignment assignment{std::vector<int>(plan.slots.size(), -1)};
  std::vector<std::vector<int>> free(plan.steps.size());
  for (size_t s = 0; s < plan.steps.size(); ++s) {
    for (const int earlier : plan.details[s].predecessors) {
      if (free[earlier].size() > free[s].size()) free[s].swap(free[earlier]);
      free[s].insert(free[s].end(), free[earlier].begin(), free[earlier].end());
      free[earlier].clear();
    }
    Assign(plan.steps[s], free[s], assignment);
    if (plan.details[s].forwards) continue;
    for (const int input : plan.steps[s].inputs) {
      const int buffer = assignment.buffer_of_slot[input];
      if (readers[input] == 1 && buffer >= 0) free[s].push_back(buffer);
    }
  }
  return assignment;
}

}  // namespace coppice
