#include "coppice.h"

#include <algorithm>

#include "coppice/session.h"
#include "runtime/fail.h"
#include "runtime/run/settings.h"

namespace coppice {
namespace {

static_assert(COPPICE_STRING == static_cast<int>(DType::kString));
static_assert(COPPICE_RAGGED == static_cast<int>(Layout::kRagged));
static_assert(COPPICE_FILE == static_cast<int>(ErrorCode::kFile) + 1);

template <typename Work>
coppice_status Guard(coppice_error* error, const Work& work) {
  const auto report = [&](int status, std::string_view message) {
    if (error != nullptr)
      error->message[message.copy(error->message, sizeof(error->message) - 1)] = '\0';
    return static_cast<coppice_status>(status);
  };
  try {
    work();
    return COPPICE_OK;
  } catch (const Error& failure) {
    return report(static_cast<int>(failure.code()) + 1, failure.what());
  } catch (const std::bad_alloc&) {
    return report(COPPICE_LIMIT, "out of memory");
  } catch (const std::exception& failure) {
    return report(COPPICE_INVALID, failure.what());
  }
}

template <typename T>
std::span<T> Array(T* items, size_t count, std::string_view what) {
  Require(items != nullptr || count == 0, "{} is null", what);
  return {items, count};
}

SessionOptions OptionsFrom(const coppice_setting* settings, size_t count) {
  SessionOptions options;
  for (const coppice_setting& setting : Array(settings, count, "settings")) {
    ApplySetting(Array(setting.name, 1, "a setting's name").data(), setting.value, options);
  }
  return options;
}

coppice_port PortOf(const std::string& name, const ValueType& type) {
  return {name.c_str(), static_cast<int32_t>(type.dtype), type.shape.rank(), type.shape.begin(),
          static_cast<int32_t>(type.layout)};
}

/// `views` holds the elements of a string tensor, whose layout C++ leaves open.
Tensor Borrow(const coppice_tensor& given, std::vector<std::string_view>& views) {
  Require(COPPICE_BOOL <= given.dtype && given.dtype <= COPPICE_STRING, "{} is not a dtype",
          given.dtype);
  Require(given.rank >= 0, "a rank cannot be {}", given.rank);
  Tensor tensor = Tensor::Borrow(static_cast<DType>(given.dtype),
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

}  // namespace
}  // namespace coppice

using namespace coppice;

struct coppice_session {
  coppice_session(Graph graph, const SessionOptions& options)
      : session(std::move(graph), options), fingerprint(Fingerprint(session.graph())) {}

  Session session;
  std::string fingerprint;
};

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

coppice_status coppice_session_load(const char* path, const coppice_setting* settings,
                                    size_t setting_count, coppice_session** session,
                                    coppice_error* error) {
  return Guard(error, [&] {
    Require(path != nullptr && session != nullptr, "path or session is null");
    const SessionOptions options = OptionsFrom(settings, setting_count);
    *session = new coppice_session(Load(path, options.limits), options);
  });
}

coppice_status coppice_session_load_bytes(const void* bytes, size_t size,
                                          const coppice_setting* settings, size_t setting_count,
                                          coppice_session** session, coppice_error* error) {
  return Guard(error, [&] {
    Require(bytes != nullptr && session != nullptr, "bytes or session is null");
    const SessionOptions options = OptionsFrom(settings, setting_count);
    *session = new coppice_session(
        LoadBytes({static_cast<const char*>(bytes), size}, options.limits), options);
  });
}

void coppice_session_free(coppice_session* session) { delete session; }

const char* coppice_session_fingerprint(const coppice_session* session) {
  return session->fingerprint.c_str();
}

const char* coppice_session_metadata(const coppice_session* session, const char* key) {
  const auto& metadata = session->session.graph().metadata;
  const auto found = metadata.find(std::string_view(key));
  return found == metadata.end() ? nullptr : found->second.c_str();
}

coppice_status coppice_runner_create(const coppice_session* session, const char* signature,
                                     const char* const* outputs, size_t output_count,
                                     coppice_runner** runner, coppice_error* error) {
  return Guard(error, [&] {
    Require(session != nullptr && runner != nullptr, "session or runner is null");
    std::vector<std::string> names;
    for (const char* name : Array(outputs, output_count, "outputs"))
      names.emplace_back(Array(name, 1, "an output's name").data());
    *runner =
        new coppice_runner(Runner(session->session, signature != nullptr ? signature : "", names));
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
    RunOptions options{.cancel = &runner->cancelled};
    constexpr int64_t kLongest = int64_t{1} << 50;
    if (timeout_microseconds > 0)
      options.deadline = std::chrono::steady_clock::now() +
                         std::chrono::microseconds(std::min(timeout_microseconds, kLongest));
    const std::span<const Value> results = runner->runner.Run(runner->inputs, options);
    for (size_t i = 0; i < results.size(); ++i)
      runner->outputs[i] = runner->output_slots[i].Describe(results[i]);
    *outputs = runner->outputs.data();
  });
}

void coppice_runner_cancel(coppice_runner* runner) { runner->cancelled = true; }
