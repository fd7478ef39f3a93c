#include "runtime/fail.h"
#include "tools/inspect/inspect.h"
#include "tools/inspect/summary.h"
#include "tools/rows/row_writer.h"

namespace coppice {
namespace {

/// Text for a quoted label, in which Graphviz would otherwise read escapes and entities.
std::string Escape(std::string_view text) {
  std::string escaped;
  for (const char byte : Printable(text)) {
    if (byte == '"' || byte == '\\') escaped += '\\';
    escaped += byte == '&' ? "&amp;" : std::string(1, byte);
  }
  return escaped;
}

}  // namespace

std::string DrawGraph(const Session& session) {
  const Graph& graph = session.graph();
  const std::vector<std::vector<ValueType>> types = InferTypes(session);
  std::string text =
      "digraph coppice {\n  node [shape=box, style=rounded, fontname=Helvetica];\n  edge "
      "[fontname=Helvetica, fontsize=10];\n";
  const auto type_of = [&](Output output) {
    return output.index < std::ssize(types[output.node])
               ? ToString(types[output.node][output.index])
               : "";
  };
  for (size_t i = 0; i < graph.nodes.size(); ++i) {
    const Node& node = graph.nodes[i];
    text += fmt::format("  n{} [label=\"{}\\n{}\"{}];\n", i, Escape(node.name), Escape(node.op),
                        node.op == "Const"         ? ", color=gray, fontcolor=gray40"
                        : node.op == "Placeholder" ? ", shape=ellipse"
                                                   : "");
    for (const Output input : node.inputs)
      text += fmt::format("  n{} -> n{} [label=\"{}\"];\n", input.node, i, type_of(input));
    for (const int input : node.control_inputs)
      text += fmt::format("  n{} -> n{} [style=dashed];\n", input, i);
  }
  int port = 0;
  for (const Signature& signature : graph.signatures) {
    for (const SignatureOutput& output : signature.outputs) {
      text += fmt::format(
          "  out{0} [label=\"{1}\\n{2}\", shape=ellipse, style=bold];\n  n{3} -> out{0} "
          "[label=\"{4}\"];\n",
          port++, Escape(output.name), Escape(signature.name), output.tensor.node,
          type_of(output.tensor));
    }
  }
  return text + "}\n";
}

}  // namespace coppice
