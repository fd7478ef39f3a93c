#include "runtime/run/engine.h"

#include <algorithm>

#include "runtime/fail.h"
#include "runtime/graph/structural_ops.h"

namespace coppice {
namespace {

/// Waking another thread takes some microseconds, so less work than this stays on the caller's.
constexpr double kWorthThreadsNanoseconds = 100'000;

/// What the sizes that `wanted` leaves open multiply to, or -1 if the tensor has another shape.
int64_t OpenSize(const Shape& wanted, const Tensor& tensor) {
  if (wanted.rank() != tensor.rank()) return wanted.has_rank() ? -1 : tensor.size();
  const int64_t* const declared = wanted.begin();
  const int64_t* const given = tensor.shape().begin();
  int64_t size = 1;
  for (int axis = wanted.rank(); axis-- > 0;) {
    if (declared[axis] == Shape::kUnknown) {
      size *= given[axis];
    } else if (declared[axis] != given[axis]) {
      return -1;
    }
  }
  return size;
}

/// Throws unless `value` is what `input` declares.
void CheckInput(const SignatureInput& input, const Value& value) {
  try {
    const ValueType got = value.Type();
    const ValueType& wanted = input.type;
    const bool levels_match =
        got.layout != Layout::kRagged || std::ssize(value.structure) == RaggedRank(wanted.shape);
    Require(got.dtype == wanted.dtype && got.layout == wanted.layout &&
                wanted.shape.IsCompatibleWith(got.shape) && levels_match,
            "expected {}, got {}", wanted, got);
  } catch (...) {
    RethrowAt("input " + Quote(input.name));
  }
}

}  // namespace

std::vector<Value> OrderInputs(const Signature& signature, std::span<const SignatureInput> wanted,
                               const NamedValues& given) {
  // The wanted inputs are mostly all of the signature's, and then each is looked up only once.
  std::vector<Value> ordered;
  ordered.reserve(wanted.size());
  size_t known = 0;
  for (const SignatureInput& input : signature.inputs) {
    const auto found = given.find(input.name);
    if (found == given.end()) continue;
    CheckInput(input, found->second);
    ++known;
    if (ordered.size() < wanted.size() && wanted[ordered.size()].name == input.name)
      ordered.push_back(found->second);
  }
  for (auto each = given.begin(); known < given.size(); ++each) {
    if (std::ranges::count(signature.inputs, each->first, &SignatureInput::name) > 0) continue;
    Fail("there is no input {}; the signature takes {}", Quote(each->first),
         QuoteNames(signature.inputs));
  }
  for (const SignatureInput& input : wanted.subspan(ordered.size())) {
    const auto found = given.find(input.name);
    if (found == given.end()) Fail("the input {} ({}) is missing", Quote(input.name), input.type);
    ordered.push_back(found->second);
  }
  return ordered;
}

Engine::Engine(std::shared_ptr<const Entry> entry, const Limits& limits, const ThreadPool& pool)
    : entry_(std::move(entry)),
      limits_(limits),
      pool_(pool),
      budget_(limits.max_run_bytes),
      arguments_(entry_->plan.arguments.size()),
      outputs_(entry_->output_types.size()) {
  for (size_t i = 0; i < outputs_.size(); ++i) {
    outputs_[i].layout = entry_->output_types[i].layout;
    outputs_[i].structure.resize(entry_->first_results[i + 1] - entry_->first_results[i] - 1);
  }
}

std::span<const Value> Engine::Run(std::span<const Value> inputs, const RunOptions& options) {
  const Plan& plan = entry_->plan;
  try {
    // Buffers that earlier requests grew must not count against this one.
    if (!memory_ || budget_.held() > budget_.limit() / 2)
      memory_.emplace(plan, limits_, budget_, pool_);
    const bool has_options = options.deadline || options.cancel != nullptr || options.profiler;
    memory_->run.Begin(has_options ? &options : nullptr);
    // A plan may have no steps to do this, as when a fit analyzes the inputs themselves.
    if (has_options) memory_->run.CheckInterrupt();
    const int64_t size = Bind(inputs);

    const double work = plan.total_work.At(size);
    if (work >= kWorthThreadsNanoseconds && TryRowBlocks(inputs, work)) {
      Gather(*memory_->row_blocks);
      return outputs_;
    }
    if (plan.side_work.At(size) >= kWorthThreadsNanoseconds && pool_.threads() > 1) {
      memory_->workspace.RunBranches();
    } else {
      memory_->workspace.Run();
    }
    Gather(memory_->workspace);
    return outputs_;
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kLimit) memory_.reset();
    throw;
  } catch (...) {
    memory_.reset();
    RethrowAt("running the graph");
  }
}

int64_t Engine::Bind(std::span<const Value> inputs) {
  if (inputs.size() != entry_->inputs.size()) {
    Fail("expected the {} inputs {}, got {}", entry_->inputs.size(), QuoteNames(entry_->inputs),
         inputs.size());
  }
  Workspace& workspace = memory_->workspace;
  const SignatureInput* input = entry_->inputs.data();
  const int* first_argument = entry_->first_arguments.data();
  int64_t largest = 1;
  for (const Value& value : inputs) {
    const ValueType& wanted = input->type;
    const bool is_plain = value.layout == Layout::kDense && wanted.layout == Layout::kDense &&
                          value.tensor.dtype() == wanted.dtype;
    int64_t size = is_plain ? OpenSize(wanted.shape, value.tensor) : -1;
    if (size < 0) [[unlikely]] {
      CheckInput(*input, value);
      int argument = *first_argument;
      for (const Tensor& part : value.structure) workspace.SetArgument(++argument, part);
      size = value.tensor.size();
    }
    workspace.SetArgument(*first_argument++, value.tensor);
    largest = std::max(largest, size);
    ++input;
  }
  return largest;
}

bool Engine::TryRowBlocks(std::span<const Value> inputs, double nanoseconds) {
  const Plan& plan = entry_->plan;
  // A lone step splits its own rows, without the copy of its results.
  if (!plan.by_row || plan.steps.size() < 2 || inputs[0].tensor.rank() == 0) return false;
  const int64_t rows = inputs[0].tensor.dim(0);
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Tensor& tensor = inputs[i].tensor;
    // Without elements, a tensor can claim more rows than there is time to count.
    if (inputs[i].layout != Layout::kDense || tensor.rank() == 0 || tensor.size() == 0 ||
        tensor.dim(0) != rows || entry_->inputs[i].type.shape[0] != Shape::kUnknown) {
      return false;
    }
    if (entry_->first_arguments[i] < std::ssize(arguments_))
      arguments_[entry_->first_arguments[i]] = &tensor;
  }
  if (rows <= RowBlocks::BlockRows(rows, nanoseconds)) return false;
  if (!memory_->row_blocks) memory_->row_blocks.emplace(plan, memory_->run);
  try {
    memory_->row_blocks->Run(RunContext(memory_->workspace), arguments_, rows,
                             RowBlocks::BlockRows(rows, nanoseconds));
    return true;
  } catch (const Error& error) {
    // The batch runs again as a whole, so that the message counts rows as the caller does.
    if (error.code() != ErrorCode::kInvalid) throw;
    return false;
  }
}

template <typename Source>
void Engine::Gather(const Source& source) {
  int result = 0;
  for (size_t i = 0; i < outputs_.size(); ++i) {
    Workspace::Alias(outputs_[i].tensor, source.result(result++));
    if (outputs_[i].layout == Layout::kDense) continue;
    for (Tensor& part : outputs_[i].structure) Workspace::Alias(part, source.result(result++));
    try {
      const ValueType got = outputs_[i].Type();
      Require(entry_->output_types[i].shape.IsCompatibleWith(got.shape), "expected {}, got {}",
              entry_->output_types[i], got);
    } catch (...) {
      RethrowAt("output " + Quote(entry_->output_names[i]));
    }
  }
}

}  // namespace coppice
