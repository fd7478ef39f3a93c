#include "runtime/run/workspace.h"

#include "runtime/fail.h"
#include "runtime/graph/graph_tools.h"

namespace coppice {
namespace {

/// A step below this is not worth handing to another thread.
constexpr double kCostlyNanoseconds = 20'000;

}  // namespace

void RunState::CheckInterrupt() const {
  if (options == nullptr) return;
  if (options->cancel != nullptr && options->cancel->load(std::memory_order_relaxed)) {
    Fail(ErrorCode::kCancelled, "the run was cancelled");
  }
  if (options->deadline && std::chrono::steady_clock::now() >= *options->deadline) {
    Fail(ErrorCode::kCancelled, "the run is past its deadline");
  }
}

void FirstError::Record(int64_t position) {
  const std::lock_guard lock(mutex_);
  if (failed_.exchange(true) && position > position_) return;
  position_ = position;
  error_ = std::current_exception();
}

void FirstError::Rethrow() const {
  if (failed()) std::rethrow_exception(error_);
}

Workspace::Workspace(const Plan& plan, RunState& run)
    : plan_(plan), run_(run), slots_(plan.slots), scratch_(run.budget) {
  const int count = std::max(plan.in_order.count, plan.any_order.count);
  buffers_.reserve(count);
  for (int i = 0; i < count; ++i) buffers_.emplace_back(run.budget);
}

void Workspace::Run() {
  buffer_of_slot_ = plan_.in_order.buffer_of_slot.data();
  const bool with_care = run_.options != nullptr || plan_.checked;
  const Step* const first = plan_.steps.data();
  const Step* const last = first + plan_.steps.size();
  const Step* step = first;
  try {
    for (; step != last; ++step) {
      scratch_.Rewind({});
      if (with_care) [[unlikely]] {
        RunStepWithCare(static_cast<int>(step - first));
      } else {
        RunStep(*step);
      }
    }
  } catch (...) {
    RethrowAtStep(step - first);
  }
}

void Workspace::RunBranches() {
  const int count = static_cast<int>(plan_.steps.size());
  if (next_ready_.empty()) {
    waiting_for_ = std::vector<std::atomic<int>>(count);
    next_ready_.resize(count);
  }
  int ready = -1;
  for (int s = count; s-- > 0;) {
    waiting_for_[s].store(static_cast<int>(plan_.details[s].predecessors.size()),
                          std::memory_order_relaxed);
    if (plan_.details[s].predecessors.empty()) next_ready_[s] = std::exchange(ready, s);
  }
  buffer_of_slot_ = plan_.any_order.buffer_of_slot.data();
  scratch_.Rewind({});
  for (Arena* arena : {&scratch_, &run_.text}) arena->set_shared(true);
  FirstError error;
  run_.pool->RunTasks(ready,
                      [&](int first, ThreadPool::Spawn spawn) { RunFrom(first, spawn, error); });
  for (Arena* arena : {&scratch_, &run_.text}) arena->set_shared(false);
  error.Rethrow();
}

// Works through a list of ready steps. A costly one goes to another thread unless it is the last.
void Workspace::RunFrom(int first, ThreadPool::Spawn spawn, FirstError& error) {
  for (int ready = first; ready >= 0 && !error.failed();) {
    const int s = std::exchange(ready, std::exchange(next_ready_[ready], -1));
    try {
      try {
        if (ready >= 0 && IsCostly(s)) {
          spawn(s);
          continue;
        }
        RunStepWithCare(s);
      } catch (...) {
        RethrowAtStep(s);
      }
    } catch (...) {
      return error.Record(s);
    }
    for (const int next : plan_.details[s].successors) {
      if (waiting_for_[next].fetch_sub(1, std::memory_order_acq_rel) == 1)
        next_ready_[next] = std::exchange(ready, next);
    }
  }
}

bool Workspace::IsCostly(int s) const {
  int64_t elements = 1;
  for (const int input : plan_.steps[s].inputs)
    elements += plan_.is_constant[input] ? 0 : slots_[input].size();
  return plan_.details[s].cost * static_cast<double>(elements) >= kCostlyNanoseconds;
}

void Workspace::RunStepWithCare(int s) {
  const Step& step = plan_.steps[s];
  const std::span outputs(slots_.data() + step.first_output, step.output_count);
  run_.CheckInterrupt();
  if (plan_.checked) {
    for (Tensor& output : outputs) output.shape_ = Shape::Unknown();
  }
  if (run_.options != nullptr && run_.options->profiler) {
    const auto start = std::chrono::steady_clock::now();
    RunStep(step);
    run_.options->profiler(
        {plan_.details[s].name, plan_.details[s].op, start, std::chrono::steady_clock::now()});
  } else {
    RunStep(step);
  }
  for (int i = 0; plan_.checked && i < step.output_count; ++i) {
    const Shape& promised = plan_.shapes[step.first_output + i];
    Require(outputs[i].shape().has_rank() && promised.IsCompatibleWith(outputs[i].shape()),
            "output {} has the shape {}, but the op's rule gave {}", i, outputs[i].shape(),
            promised);
  }
}

void Workspace::RethrowAtStep(size_t s) const {
  RethrowAt(Describe({plan_.details[s].name, std::string(plan_.details[s].op)}));
}

void Workspace::Forward(int slot, const Tensor& source, const Shape& shape) {
  Tensor& tensor = slots_[slot];
  if (tensor.dtype_ != source.dtype_) source.FailType(tensor.dtype_);
  tensor.Point(source.data_, shape);
  if (tensor.size_ != source.size_) tensor.CheckSize(source.size_);
}

Workspace& Workspace::Nested(const Context& context, const Plan& function) {
  const std::lock_guard lock(nested_mutex_);
  std::unique_ptr<Workspace>& nested = nested_[{context.first_output_, &function}];
  if (nested == nullptr) nested = std::make_unique<Workspace>(function, run_);
  return *nested;
}

}  // namespace coppice
