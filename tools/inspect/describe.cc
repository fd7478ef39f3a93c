#include <algorithm>

#include "runtime/fail.h"
#include "runtime/graph/signatures.h"
#include "runtime/values/text.h"
#include "tools/inspect/inspect.h"
#include "tools/inspect/summary.h"
#include "tools/rows/row_writer.h"
#include "tools/text/graph_text.h"
#include "tools/text/json_writer.h"

namespace coppice {
namespace {

using Lines = std::vector<std::vector<std::string>>;

std::string Size(size_t bytes) {
  if (bytes < 10'000) return fmt::format("{} bytes", bytes);
  return bytes < 10'000'000 ? fmt::format("{} kB", bytes / 1000)
                            : fmt::format("{} MB", bytes / 1'000'000);
}

/// Names with counts, in lines of a comfortable width.
std::string Tally(const std::vector<std::pair<std::string, int64_t>>& counts) {
  constexpr size_t kWidth = 96;
  std::string text;
  std::string line = " ";
  for (const auto& [name, count] : counts) {
    const std::string item =
        fmt::format(" {} {}{}", Printable(name), count, &name == &counts.back().first ? "" : ",");
    if (line.size() + item.size() > kWidth && line.size() > 1)
      text += std::exchange(line, " ") + "\n";
    line += item;
  }
  return counts.empty() ? "" : text + line + "\n";
}

std::string Overview(const Summary& summary) {
  Lines lines;
  for (const auto& [key, value] : summary.metadata)
    lines.push_back({Printable(key), Printable(value)});
  if (!summary.class_labels.empty())
    lines.push_back({"classes", Join(summary.class_labels, ", ", Printable)});
  lines.push_back({"fingerprint", summary.fingerprint});
  lines.push_back(
      {"size", fmt::format("{}; {} nodes, with {} of constants", Size(summary.file_bytes),
                           summary.nodes, Size(summary.constant_bytes))});
  if (summary.passes_left > 0)
    lines.push_back(
        {"not fitted", fmt::format("`coppice fit` will read the data {} time{}",
                                   summary.passes_left, summary.passes_left == 1 ? "" : "s")});
  return AlignColumns(lines);
}

std::string DescribeSignature(const Summary::SignatureSummary& signature) {
  if (signature.is_alias)
    return fmt::format("\nsignature {}, another name for {}\n", Printable(signature.name),
                       Printable(signature.variant_of));
  if (signature.variant_of == kStagesSignature) return "";
  Lines lines;
  if (signature.name == kStagesSignature) {
    for (const auto& output : signature.outputs)
      lines.push_back({Printable(output.name), ToString(output.type)});
    return "\nearlier stages' outputs, which can be fetched too\n" + AlignColumns(lines, "  ");
  }
  for (const auto& input : signature.inputs)
    lines.push_back({"in", Printable(input.name), ToString(input.type)});
  if (!signature.variant_of.empty()) {
    return fmt::format("\nsignature {}, a variant of {}\n{}", Printable(signature.name),
                       Printable(signature.variant_of), AlignColumns(lines, "  "));
  }
  for (const auto& output : signature.outputs)
    lines.push_back({"out", Printable(output.name), ToString(output.type)});
  return fmt::format("\nsignature {}\n{}", Printable(signature.name), AlignColumns(lines, "  "));
}

std::string JsonPorts(const std::vector<Summary::Port>& ports) {
  return Join(ports, ", ", [](const Summary::Port& port) {
    return fmt::format("{}: {{{}}}", JsonString(port.name), JsonTypeMembers(port.type));
  });
}

}  // namespace

std::string DescribeGraph(const Session& session) {
  const Summary summary(session);
  std::string text = Overview(summary) + Join(summary.signatures, "", DescribeSignature);
  for (const auto& forest : summary.forests) {
    text += fmt::format(
        "\nforest {}\n  {} trees, {} leaves, depth up to {}, {} output{}; splits by feature:\n{}",
        Printable(forest.node), forest.trees, forest.leaves, forest.depth, forest.outputs,
        forest.outputs == 1 ? "" : "s", Tally(forest.splits));
  }
  Lines learned;
  for (const auto& each : summary.learned) {
    learned.push_back({Printable(each.node), Printable(each.analyzer),
                       ToString(ValueType{each.value.dtype(), each.value.shape()}),
                       Printable(Preview(each.value))});
  }
  if (!learned.empty()) text += "\nlearned\n" + AlignColumns(learned, "  ");
  return text + "\nops\n" + Tally(CommonestFirst(summary.ops));
}

std::string DescribeGraphAsJson(const Session& session) {
  const Summary summary(session);
  const auto count = [](const auto& entry) {
    return fmt::format("{}: {}", JsonString(entry.first), entry.second);
  };
  const auto entry = [](const auto& each) {
    return fmt::format("{}: {}", JsonString(each.first), JsonString(each.second));
  };
  const auto signature = [](const Summary::SignatureSummary& each) {
    return fmt::format(R"({}: {{"inputs": {{{}}}, "outputs": {{{}}}, "variant_of": {}}})",
                       JsonString(each.name), JsonPorts(each.inputs), JsonPorts(each.outputs),
                       each.variant_of.empty() ? "null" : JsonString(each.variant_of));
  };
  const auto forest = [&](const Summary::ForestSummary& each) {
    return fmt::format(
        R"({{"node": {}, "trees": {}, "leaves": {}, "depth": {}, "outputs": {}, "splits": {{{}}}}})",
        JsonString(each.node), each.trees, each.leaves, each.depth, each.outputs,
        Join(each.splits, ", ", count));
  };
  const auto feature = [](const FeatureInfo& each) {
    return fmt::format(R"({{"name": {}, "labels": [{}]}})", JsonString(each.name),
                       Join(each.labels, ", ", JsonString));
  };
  const auto learned = [](const Summary::Learned& each) {
    return fmt::format(R"({}: {{"analyzer": {}, "value": {}}})", JsonString(each.node),
                       JsonString(each.analyzer), JsonAttribute(each.value));
  };
  return fmt::format(
      R"({{
  "fingerprint": "{}",
  "file_bytes": {},
  "constant_bytes": {},
  "nodes": {},
  "passes_left": {},
  "metadata": {{{}}},
  "class_labels": [{}],
  "features": [{}],
  "signatures": {{{}}},
  "ops": {{{}}},
  "forests": [{}],
  "learned": {{{}}}
}}
)",
      summary.fingerprint, summary.file_bytes, summary.constant_bytes, summary.nodes,
      summary.passes_left, Join(summary.metadata, ", ", entry),
      Join(summary.class_labels, ", ", JsonString), Join(summary.features, ",\n    ", feature),
      Join(summary.signatures, ",\n    ", signature), Join(summary.ops, ", ", count),
      Join(summary.forests, ",\n    ", forest), Join(summary.learned, ",\n    ", learned));
}

}  // namespace coppice
