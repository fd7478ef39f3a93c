#include <algorithm>

#include "bindings/c/calls.h"
#include "bindings/c/session.h"

namespace coppice {
namespace {

DType DTypeFrom(int32_t dtype) {
  Require(COPPICE_BOOL <= dtype && dtype <= COPPICE_STRING, "{} is not a dtype", dtype);
  return static_cast<DType>(dtype);
}

/// `views` holds the elements of a string tensor, whose layout C++ leaves open.
Tensor Borrow(const coppice_tensor& given, std::vector<std::string_view>& views) {
  Require(given.rank >= 0, "a rank cannot be {}", given.rank);
  Tensor tensor = Tensor::Borrow(DTypeFrom(given.dtype),
                                 Shape(Array(given.shape, given.rank, "shape")), given.data);
  const auto strings = Array(static_cast<const coppice_string*>(given.data), tensor.size(), "data");
  if (tensor.dtype() != DType::kString) return tensor;
  views.resize(strings.size());
  std::ranges::transform(strings, views.begin(), [](coppice_string text) {
    return text.size == 0 ? ""
                          : std::string_view(Array(text.data, 1, "a string").data(), text.size);
  });
  return Tensor::Borrow(DType::kString, tensor.shape(), views.data());
}

coppice_tensor Lend(const Tensor& tensor) {
  return {static_cast<int32_t>(tensor.dtype()),
          tensor.rank(),
          tensor.shape().begin(),
          tensor.data(),
          COPPICE_DENSE,
          0,
          nullptr};
}

}  // namespace

/// An input and an output of a runner, with memory that is kept from run to run.
struct InputSlot {
  void Bind(const coppice_tensor& given, Value& value) {
    Require(COPPICE_DENSE <= given.layout && given.layout <= COPPICE_RAGGED, "{} is not a layout",
            given.layout);
    value.layout = static_cast<Layout>(given.layout);
    value.structure.clear();
    for (const coppice_tensor& part :
         Array(given.structure, std::max(given.structure_count, 0), "structure")) {
      Require(part.dtype == COPPICE_INT64, "a value's structure must be int64");
      value.structure.push_back(Borrow(part, views));
    }
    value.tensor = Borrow(given, views);
  }

  std::vector<std::string_view> views;
};

struct OutputSlot {
  coppice_tensor Describe(const Value& value) {
    coppice_tensor tensor = Lend(value.tensor);
    if (value.tensor.dtype() == DType::kString) {
      strings.clear();
      for (const std::string_view text : value.values<std::string_view>())
        strings.push_back({text.data(), text.size()});
      tensor.data = strings.data();
    }
    structure.resize(value.structure.size());
    std::ranges::transform(value.structure, structure.begin(), Lend);
    tensor.layout = static_cast<int32_t>(value.layout);
    tensor.structure_count = static_cast<int32_t>(structure.size());
    tensor.structure = structure.data();
    return tensor;
  }

  std::vector<coppice_string> strings;
  std::vector<coppice_tensor> structure;
};

}  // namespace coppice

using namespace coppice;

struct coppice_runner {
  explicit coppice_runner(Runner made)
      : runner(std::move(made)),
        inputs(runner.inputs().size()),
        input_slots(inputs.size()),
        outputs(runner.output_names().size()),
        output_slots(outputs.size()) {
    for (const SignatureInput& input : runner.inputs())
      input_ports.push_back(PortOf(input.name, input.type));
    for (size_t i = 0; i < outputs.size(); ++i)
      output_ports.push_back(PortOf(runner.output_names()[i], runner.output_types()[i]));
  }

  Runner runner;
  std::vector<coppice_port> input_ports;
  std::vector<coppice_port> output_ports;
  std::vector<Value> inputs;
  std::vector<InputSlot> input_slots;
  std::vector<coppice_tensor> outputs;
  std::vector<OutputSlot> output_slots;
  std::atomic<bool> cancelled = false;
};

coppice_status coppice_runner_create(const coppice_session* session, const char* signature,
                                     const char* const* outputs, size_t output_count,
                                     coppice_runner** runner, coppice_error* error) {
  return Guard(error, [&] {
    Require(session != nullptr && runner != nullptr, "session or runner is null");
    *runner = new coppice_runner(
        Runner(session->session, OrDefault(signature), NamesFrom(outputs, output_count)));
  });
}

coppice_status coppice_runner_create_predicting(const coppice_session* session,
                                                const char* signature, const coppice_port* like,
                                                size_t like_count, coppice_runner** runner,
                                                coppice_error* error) {
  return Guard(error, [&] {
    Require(session != nullptr && runner != nullptr, "session or runner is null");
    NamedValues inputs;
    for (const coppice_port& port : Array(like, like_count, "like"))
      inputs[Array(port.name, 1, "a port's name").data()] = Tensor(DTypeFrom(port.dtype), {0});
    *runner =
        new coppice_runner(Runner::Predicting(session->session, OrDefault(signature), inputs));
  });
}

void coppice_runner_free(coppice_runner* runner) { delete runner; }

const coppice_port* coppice_runner_inputs(const coppice_runner* runner, size_t* count) {
  *count = runner->input_ports.size();
  return runner->input_ports.data();
}

const coppice_port* coppice_runner_outputs(const coppice_runner* runner, size_t* count) {
  *count = runner->output_ports.size();
  return runner->output_ports.data();
}

coppice_status coppice_runner_run(coppice_runner* runner, const coppice_tensor* inputs,
                                  size_t input_count, int64_t timeout_microseconds,
                                  const coppice_tensor** outputs, coppice_error* error) {
  return Guard(error, [&] {
    Require(runner != nullptr && outputs != nullptr, "runner or outputs is null");
    Require(input_count == runner->inputs.size(), "expected {} inputs, got {}",
            runner->inputs.size(), input_count);
    runner->cancelled.store(false, std::memory_order_relaxed);
    for (size_t i = 0; i < input_count; ++i) {
      At(runner->input_ports[i].name, [&] {
        runner->input_slots[i].Bind(Array(inputs, input_count, "inputs")[i], runner->inputs[i]);
      });
    }
    RunOptions options = RunOptionsFrom(timeout_microseconds);
    options.cancel = &runner->cancelled;
    const std::span<const Value> results = runner->runner.Run(runner->inputs, options);
    for (size_t i = 0; i < results.size(); ++i)
      runner->outputs[i] = runner->output_slots[i].Describe(results[i]);
    *outputs = runner->outputs.data();
  });
}

void coppice_runner_cancel(coppice_runner* runner) { runner->cancelled = true; }
