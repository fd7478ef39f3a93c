#include <algorithm>
#include <cmath>
#include <string>

#include "coppice/op.h"
#include "ops/array/row_parts.h"
#include "runtime/fail.h"
#include "runtime/values/elements.h"

// Unlike Assert it keeps rows apart, so that a graph which checks its rows still runs in blocks.

namespace coppice {
namespace {

Kernel MakeCheckEach(const NodeInfo& node) {
  const std::string quoted = Quote(node.attr<std::string>("message"));
  return [message = quoted.substr(1, quoted.size() - 2)](Context& context) {
    const Shape& shape = context.input(0).shape();
    const Tensor& subjects = context.input(1);
    const int skipped = shape.rank() - subjects.rank();
    Require(skipped >= 0 && shape.From(skipped) == subjects.shape(),
            "subjects of the shape {} do not suit conditions of the shape {}", subjects.shape(),
            shape);
    const std::span<const bool> conditions = context.input(0).values<bool>();
    const auto failed = std::ranges::find(conditions, false);
    if (failed == conditions.end()) return;
    Fail("{} {}", Quote(TextAt(subjects, (failed - conditions.begin()) % subjects.size())),
         message);
  };
}

bool ChecksRowsApart(const NodeInfo& node) {
  const int rank = node.input(0).shape.rank();
  const int subjects = node.input(1).shape.rank();
  return node.by_row(0) && subjects >= 0 && (node.by_row(1) ? subjects == rank : subjects < rank);
}

bool IsAlwaysFinite(const RowPart& part) {
  if (part.kind != RowPart::Kind::kOneHot) return false;
  for (int64_t i = 0; i < part.table.size(); ++i) {
    if (!std::isfinite(NumberAt(part.table, i))) return false;
  }
  return true;
}

/// One-hot columns would be made only to be found finite.
Replacement SkipFiniteColumns(Rewriter& rewriter, const NodeInfo& node) {
  const auto test = rewriter.Producer(InputsOf(node)[0], "IsFinite");
  const Shape& shape = node.input(0).shape;
  if (!test || shape.rank() != 2 || node.constant(1) == nullptr ||
      node.input(1).shape != Shape{shape[1]})
    return std::nullopt;
  const std::vector<RowPart> parts = PartsOfRows(rewriter, InputsOf(*test)[0]);
  std::vector<RowPart> suspects;
  std::vector<int64_t> columns;
  int64_t first = 0;
  for (const RowPart& part : parts) {
    if (!IsAlwaysFinite(part)) {
      if (part.kind == RowPart::Kind::kOneHot) return std::nullopt;
      suspects.push_back(part);
      for (int64_t i = 0; i < part.width; ++i) columns.push_back(first + i);
    }
    first += part.width;
  }
  if (suspects.size() == parts.size()) return std::nullopt;
  if (suspects.empty()) return std::vector<Output>();
  const Output subjects =
      rewriter.Add("Gather", {InputsOf(node)[1], rewriter.Constant(Tensor::Of(columns))});
  return rewriter.AddAll("CheckEach",
                         {rewriter.Add("IsFinite", {JoinParts(rewriter, suspects)}), subjects},
                         AttrsOf(node));
}

}  // namespace

void RegisterCheckEach(Registry& registry) {
  registry.Add({
      .name = "CheckEach",
      .summary = "Ends the run at the first false condition, with its subject and then `message`; "
                 "the subjects have the conditions' last dimensions.",
      .inputs = "conditions: bool, subjects: T",
      .attrs = "T: type, message: string",
      .cost = 0.3,
      .rows = ChecksRowsApart,
      .kernel = MakeCheckEach,
  });
  AddFusion(registry, "CheckEach", SkipFiniteColumns);
}

}  // namespace coppice
