// The status and the metadata of TensorFlow Serving's REST API. They are protocol buffers written
// as JSON, in which a 64-bit integer is a string.

#include <algorithm>
#include <array>

#include "runtime/fail.h"
#include "runtime/graph/signatures.h"
#include "runtime/values/text.h"
#include "tools/serve/protocols/protocols.h"
#include "tools/text/json_writer.h"

namespace coppice::serve {
namespace {

/// In the order of `DType`, from bool to string.
constexpr std::array kTensorFlowTypes = {"BOOL",  "INT8",   "INT16",  "INT32",  "INT64",
                                         "UINT8", "UINT16", "UINT32", "UINT64", "HALF",
                                         "FLOAT", "DOUBLE", "STRING"};

std::string TensorInfo(const Graph& graph, const std::string& key, Output tensor,
                       const ValueType& type) {
  const auto dimension = [](int64_t size) {
    return fmt::format(R"({{"size": "{}", "name": ""}})", size);
  };
  return fmt::format(
      R"({}: {{"dtype": "DT_{}", "tensor_shape": {{"dim": [{}], "unknown_rank": {}}}, "name": {}}})",
      JsonString(key), kTensorFlowTypes.at(static_cast<size_t>(type.dtype) - 1),
      Join(type.shape, ", ", dimension), !type.shape.has_rank(),
      JsonString(fmt::format("{}:{}", graph.nodes[tensor.node].name, tensor.index)));
}

/// A graph does not keep its methods' names, but TensorFlow fixes their inputs' and outputs'.
std::string_view MethodOf(const Signature& signature) {
  const auto gives_only = [&](std::string_view first, std::string_view second) {
    return std::ranges::all_of(signature.outputs, [&](const SignatureOutput& output) {
      return output.name == first || output.name == second;
    });
  };
  if (signature.inputs.size() != 1 || signature.inputs[0].name != "inputs" ||
      signature.inputs[0].type.dtype != DType::kString)
    return "predict";
  return gives_only("classes", "scores") ? "classify"
         : gives_only("outputs", "")     ? "regress"
                                         : "predict";
}

std::string SignatureDef(const ServedModel& model, const Signature& signature) {
  const auto input = [&](const SignatureInput& each) {
    return TensorInfo(model.graph(), each.name, each.tensor, each.type);
  };
  const auto output = [&](const SignatureOutput& each) {
    return TensorInfo(model.graph(), each.name, each.tensor,
                      model.OutputTypes(signature)[&each - signature.outputs.data()]);
  };
  return fmt::format(
      R"({{"inputs": {{{}}}, "outputs": {{{}}}, "method_name": "tensorflow/serving/{}"}})",
      Join(signature.inputs, ", ", input), Join(signature.outputs, ", ", output),
      MethodOf(signature));
}

}  // namespace

HttpResponse DescribeStatus(const ModelVersions& model, const ModelVersion* only) {
  std::vector<std::pair<int64_t, const ModelVersion*>> listed;
  // Many clients look only at the first, so those that answer come before those that were refused.
  for (const bool is_served : {true, false}) {
    for (const auto& [number, version] : model.versions) {
      if ((version.model != nullptr) == is_served && (only == nullptr || only == &version))
        listed.emplace_back(number, &version);
    }
  }
  const auto status = [](const auto& each) {
    // One whose files were overwritten with bad ones both answers and has a failure.
    const std::string& failure = each.second->failure;
    return fmt::format(
        R"({{"version": "{}", "state": "{}", "status": {{"error_code": "{}", "error_message": {}}}}})",
        each.first, each.second->model != nullptr ? "AVAILABLE" : "END",
        failure.empty() ? "OK" : "FAILED_PRECONDITION", JsonString(Printable(failure)));
  };
  return {R"({"model_version_status": [)" + Join(listed, ", ", status) + "]}\n"};
}

HttpResponse DescribeSignatures(const ServedModel& model) {
  std::map<std::string, const Signature*> signatures;
  for (const Signature& signature : model.graph().signatures) {
    if (!IsOfStages(signature)) signatures[signature.name] = &signature;
  }
  if (const Signature* usual = model.default_signature())
    signatures.emplace("serving_default", usual);
  const auto entry = [&](const auto& each) {
    return JsonString(each.first) + ": " + SignatureDef(model, *each.second);
  };
  return {fmt::format(R"({{"model_spec": {{"name": {}, "signature_name": "", "version": "{}"}}, )"
                      R"("metadata": {{"signature_def": {{"signature_def": {{{}}}}}}}}})"
                      "\n",
                      JsonString(model.name()), model.version(), Join(signatures, ", ", entry))};
}

}  // namespace coppice::serve
