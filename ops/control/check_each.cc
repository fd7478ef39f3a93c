#include <algorithm>
#include <string>

#include "coppice/op.h"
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
}

}  // namespace coppice
