#include "runtime/fail.h"
#include "runtime/graph/signatures.h"
#include "runtime/table/examples.h"
#include "runtime/values/text.h"
#include "tools/inspect/inspect.h"
#include "tools/inspect/page_data.h"
#include "tools/inspect/page_template.h"
#include "tools/inspect/summary.h"
#include "tools/rows/row_writer.h"
#include "tools/text/json_writer.h"

namespace coppice {
namespace {

std::string PagePort(const Summary::Port& port, Output tensor) {
  return fmt::format(R"({{"name":{},"type":{},"tensor":[{},{}]}})", PageText(port.name),
                     PageText(ToString(port.type)), tensor.node, tensor.index);
}

std::string PageSignature(const Session& session, const Signature& signature,
                          const Summary::SignatureSummary& typed) {
  const auto ports = [](const std::vector<Summary::Port>& typed_ports, const auto& declared) {
    return Join(typed_ports, ",", [&](const Summary::Port& port) {
      return PagePort(port, declared[&port - typed_ports.data()].tensor);
    });
  };
  const auto feature = [](const ExampleFeature& each) {
    return fmt::format("[{},{}]", PageText(each.column.name),
                       PageText(ToString(each.column.type.dtype)));
  };
  return fmt::format(
      R"({{"name":{},"variantOf":{},"isAlias":{},"isOfStages":{},"inputs":[{}],"outputs":[{}],)"
      R"("exampleFeatures":[{}]}})",
      PageText(signature.name), PageText(signature.variant_of), typed.is_alias,
      IsOfStages(signature), ports(typed.inputs, signature.inputs),
      ports(typed.outputs, signature.outputs),
      Join(FindExampleFeatures(session, signature), ",", feature));
}

std::string PageData(const Session& session, const std::string& title) {
  const Summary summary(session);
  const std::vector<Signature>& signatures = session.graph().signatures;
  const auto signature = [&](const Signature& each) {
    return PageSignature(session, each, summary.signatures[&each - signatures.data()]);
  };
  const auto entry = [](const auto& each) {
    return fmt::format("[{},{}]", PageText(each.first), PageText(each.second));
  };
  const auto feature = [](const FeatureInfo& each) {
    return fmt::format(R"({{"name":{},"labels":[{}]}})", PageText(each.name),
                       Join(each.labels, ",", PageText));
  };
  return fmt::format(
      R"({{"title":{},"fingerprint":"{}","bytes":{},"passesLeft":{},"metadata":[{}],"classes":[{}],
"features":[{}],"signatures":[{}],"ops":{},"bodies":{},"forests":[{}]}})",
      PageText(title), summary.fingerprint, summary.file_bytes, summary.passes_left,
      Join(summary.metadata, ",", entry), Join(summary.class_labels, ",", PageText),
      Join(summary.features, ",", feature), Join(signatures, ",", signature), PageOps(session),
      PageBodies(session), Join(summary.found_forests, ",", PageForest));
}

}  // namespace

std::string PageText(std::string_view text) {
  std::string json;
  for (const char byte : JsonString(Printable(text)))
    json += byte == '<' ? R"(\u003c)" : std::string_view(&byte, 1);
  return json;
}

std::string GraphPage(const Session& session, const std::string& title) {
  constexpr std::string_view kPlace = "GRAPH_DATA";
  std::string page(kPageTemplate);
  return page.replace(page.find(kPlace), kPlace.size(), PageData(session, title));
}

}  // namespace coppice
