#include "coppice/op.h"
#include "runtime/passes/rewriter.h"

namespace coppice {
namespace {

Replacement InlineCall(Rewriter& rewriter, const NodeInfo& node) {
  return rewriter.Inline(rewriter.planning().FindFunction(node.attr<FunctionName>("f").name),
                         InputsOf(node));
}

}  // namespace

void RegisterCall(Registry& registry) {
  for (const std::string_view name : {"PartitionedCall", "StatefulPartitionedCall"}) {
    registry.Add({
        .name = name,
        .summary = "Calls the function `f`, which is inlined.",
        .inputs = "args: Tin",
        .outputs = "output: Tout",
        .attrs = "Tin: types | handle, Tout: types | handle, f: function, config: string = '', "
                 "config_proto: string = '', executor_type: string = ''",
        .expand = InlineCall,
    });
  }
}

}  // namespace coppice
