// `predict`, `classify` and `regress` of TensorFlow Serving's REST API.

#include <algorithm>

#include "coppice/compose.h"
#include "runtime/values/elements.h"
#include "tools/serve/protocols/json_answer.h"
#include "tools/serve/protocols/json_table.h"
#include "tools/serve/protocols/protocols.h"
#include "tools/text/json_writer.h"

namespace coppice::serve {
namespace {

std::string_view SignatureNameOf(const JsonBody& body) {
  return OptionalMember<std::string_view>(body.root(), "signature_name").value_or("");
}

std::vector<std::string> OutputFilterOf(const JsonBody& body) {
  std::vector<std::string> names;
  if (const auto filter = OptionalMember<simdjson::dom::array>(body.root(), "output_filter")) {
    for (const JsonValue name : *filter)
      names.emplace_back(JsonAs<std::string_view>(name, "each name in output_filter"));
  }
  return names;
}

RequestTable TableOfInstances(JsonValue instances, const Query& query) {
  const auto rows = JsonAs<simdjson::dom::array>(instances, "instances");
  Require(rows.begin() != rows.end(), "there are no values in 'instances'");
  return HasNamedParts(*rows.begin()) ? TableOfObjects(rows, "instance", query)
                                      : TableOfTensors(instances, /*has_rows=*/true);
}

/// A lone output goes without its name. With no `row`, each goes whole.
void AppendOutputs(std::string& out, std::span<const OutputColumn> outputs,
                   std::span<const AnswerWriter> writers, std::optional<int64_t> row) {
  const bool has_names = outputs.size() != 1;
  if (has_names) out += '{';
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (has_names) {
      AppendJsonString(i == 0 ? out : out += ", ", outputs[i].name);
      out += ": ";
    }
    row ? writers[i].AppendRow(out, *row) : writers[i].AppendAll(out);
  }
  if (has_names) out += '}';
}

std::string WritePredictions(std::span<const OutputColumn> outputs, bool by_rows) {
  std::vector<AnswerWriter> writers;
  writers.reserve(outputs.size());
  for (const OutputColumn& output : outputs) {
    writers.emplace_back(output.value, output.name.ends_with("_bytes"));
    if (by_rows && (!writers.back().rows() || writers.back().rows() != writers[0].rows())) {
      Fail("the output {} is {}, which does not fit a list of rows: send 'inputs', not 'instances'",
           Quote(output.name), output.value.Type());
    }
  }
  std::string out;
  out.reserve(128);
  if (by_rows) {
    AppendJsonList(out += R"({"predictions": )", writers.empty() ? 0 : *writers[0].rows(),
                   [&](int64_t row) { AppendOutputs(out, outputs, writers, row); });
  } else {
    AppendOutputs(out += R"({"outputs": )", outputs, writers, std::nullopt);
  }
  out += "}\n";
  return out;
}

std::optional<std::string> FirstOutputOf(const Signature& signature,
                                         std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (std::ranges::count(signature.outputs, name, &SignatureOutput::name) > 0) return name;
  }
  return std::nullopt;
}

/// Scores the body's `examples`, for the outputs that `choose` names. Each is [rows, k].
template <typename Choose>
std::vector<Tensor> ScoreExamples(Inference& inference, const Choose& choose) {
  const JsonBody body(inference.request.body);
  const auto examples = RequiredMember<simdjson::dom::array>(body.root(), "examples");
  Require(examples.begin() != examples.end(), "there are no values in 'examples'");
  Query query = inference.QueryFor(SignatureNameOf(body));
  query.outputs = choose(query.signature);
  query.has_examples = true;
  inference.scores = inference.model.Score(
      query, TableOfObjects(examples, "example", query,
                            OptionalMember<simdjson::dom::object>(body.root(), "context")));
  const auto rows = static_cast<int64_t>(examples.size());
  std::vector<Tensor> matrices;
  matrices.reserve(inference.scores.outputs.size());
  for (const auto& [name, value, is_repeated] : inference.scores.outputs) {
    const Tensor& tensor = value.tensor;
    if (value.layout != Layout::kDense || tensor.rank() < 1 || tensor.rank() > 2 ||
        tensor.dim(0) != rows)
      Fail("the output {} is {}, which is not a row for each example", Quote(name), value.Type());
    matrices.push_back(tensor.Reshaped({rows, tensor.size() / rows}));
  }
  return matrices;
}

/// The scores and then the classes, or only one of them. Besides those of TensorFlow's method, it
/// knows those of an Estimator's `predict` and of Coppice's own models.
std::vector<std::string> ChooseClassOutputs(const Signature& signature) {
  const auto scores = FirstOutputOf(signature, {"scores", "probabilities", "prediction"});
  const auto classes =
      FirstOutputOf(signature, {scores.value_or("scores") == "scores" ? "classes" : "all_classes"});
  if (!scores && !classes) {
    Fail("classify needs the output 'scores' or 'classes', but the signature {} gives {}",
         Quote(signature.name), QuoteNames(signature.outputs));
  }
  return scores && classes ? std::vector{*scores, *classes}
                           : std::vector{scores ? *scores : *classes};
}

std::vector<std::string> ChooseRegressionOutput(const Signature& signature) {
  if (signature.outputs.size() == 1) return {signature.outputs[0].name};
  if (const auto name = FirstOutputOf(signature, {"outputs", "predictions", "prediction"}))
    return {*name};
  Fail("regress needs the output 'outputs', but the signature {} gives {}", Quote(signature.name),
       QuoteNames(signature.outputs));
}

/// A model of two classes gives the second one's probability.
Tensor WithComplement(const Tensor& probabilities) {
  Tensor both(DType::kFloat32, {probabilities.size(), 2});
  for (int64_t row = 0; row < probabilities.size(); ++row) {
    const double second = NumberAt(probabilities, row);
    both.mutable_values<float>()[2 * row] = static_cast<float>(1 - second);
    both.mutable_values<float>()[2 * row + 1] = static_cast<float>(second);
  }
  return both;
}

}  // namespace

HttpResponse AnswerPredict(Inference& inference) {
  const JsonBody body(inference.request.body);
  const auto instances = OptionalMember(body.root(), "instances");
  const auto inputs = OptionalMember(body.root(), "inputs");
  Require(instances.has_value() != inputs.has_value(),
          "a request has either 'instances' or 'inputs'");
  const Query query = inference.QueryFor(SignatureNameOf(body), OutputFilterOf(body));
  inference.scores =
      inference.model.Score(query, instances ? TableOfInstances(*instances, query)
                                             : TableOfTensors(*inputs, /*has_rows=*/false));
  return {WritePredictions(inference.scores.outputs, instances.has_value())};
}

HttpResponse AnswerClassify(Inference& inference) {
  const std::vector<Tensor> outputs = ScoreExamples(inference, ChooseClassOutputs);
  const bool has_scores = inference.scores.outputs[0].name != "classes";
  const bool has_classes = outputs.size() == 2 || !has_scores;
  Tensor scores = has_scores ? outputs[0] : Tensor(DType::kFloat32, outputs[0].shape());
  Require(IsNumeric(scores.dtype()) && scores.shape() == outputs.back().shape(),
          "classify needs a number for each class, but the scores are {} {} and the classes {}",
          scores.dtype(), scores.shape(), outputs.back().shape());
  std::vector<std::string> labels = ClassLabels(inference.model.graph());
  if (!has_classes && labels.size() == 2 && scores.dim(1) == 1) scores = WithComplement(scores);
  const int64_t width = scores.dim(1);
  if (std::ssize(labels) != width) labels.assign(width, "");

  const AnswerWriter writer(scores);
  std::string out = R"({"results": )";
  AppendJsonList(out, scores.dim(0), [&](int64_t row) {
    AppendJsonList(out, width, [&](int64_t k) {
      AppendJsonString(out += '[',
                       has_classes ? TextAt(outputs.back(), row * width + k) : labels[k]);
      writer.AppendElement(out += ", ", row * width + k);
      out += ']';
    });
  });
  return {out + "}\n"};
}

HttpResponse AnswerRegress(Inference& inference) {
  const Tensor values = ScoreExamples(inference, ChooseRegressionOutput)[0];
  Require(IsNumeric(values.dtype()) && values.dim(1) == 1,
          "regress needs one number for each example, but the output {} is {} {}",
          Quote(inference.scores.outputs[0].name), values.dtype(), values.shape());
  std::string out = R"({"results": )";
  AnswerWriter(values.Reshaped({values.size()})).AppendAll(out);
  return {out + "}\n"};
}

}  // namespace coppice::serve
