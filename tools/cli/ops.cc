#include "tools/inspect/ops.h"

#include "runtime/fail.h"
#include "runtime/values/text.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"

namespace coppice::cli {

int Ops(const Flags& flags) {
  std::vector<const OpDef*> ops = OpsByFamily(AllOps());
  if (flags.op.empty()) {
    Print(flags.json
              ? "[" + Join(ops, ",\n", [](const OpDef* def) { return DescribeOpAsJson(*def); }) +
                    "]\n"
              : DescribeOps(AllOps()));
    return 0;
  }
  std::vector<std::string_view> similar;
  for (const OpDef* def : ops) {
    if (def->op.name == flags.op) {
      Print(flags.json ? DescribeOpAsJson(*def) + "\n" : DescribeOp(*def));
      return 0;
    }
    if (Lowercase(def->op.name).find(Lowercase(flags.op)) != std::string::npos)
      similar.push_back(def->op.name);
  }
  Fail("there is no op {}{}", Quote(flags.op),
       similar.empty() ? "; `coppice ops` lists them" : "; there are " + QuoteNames(similar));
}

}  // namespace coppice::cli
