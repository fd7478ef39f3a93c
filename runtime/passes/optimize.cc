#include <array>

#include "runtime/passes/passes.h"

namespace coppice {

Replacement Fuse(Rewriter& rewriter, const NodeInfo& node) {
  for (const RewriteRule fusion : FusionsOf(rewriter.planning().registry, node.op())) {
    if (Replacement replacement = fusion(rewriter, node)) return replacement;
  }
  return std::nullopt;
}

Program Optimize(Program program) {
  if (!program.planning->optimize) return program;
  // Folding and sharing come first on their own, so that fusions see true counts of uses. The
  // second round of fusions sees the counts without the nodes that the first made needless.
  constexpr std::array<RewriteRule, 3> kSimplify = {Expand, Fold, Share};
  constexpr std::array<RewriteRule, 4> kFuse = {Expand, Fold, Fuse, Share};
  return Rewrite(Rewrite(Rewrite(std::move(program), kSimplify), kFuse), kFuse);
}

Program Optimize(Lowered& lowered) {
  Program program = Optimize(std::move(lowered.program));
  for (size_t i = 0; i < lowered.output_types.size(); ++i) {
    ValueType& type = lowered.output_types[i];
    if (type.layout == Layout::kDense)
      type = program.type(program.results[lowered.first_results[i]]);
  }
  return program;
}

}  // namespace coppice
