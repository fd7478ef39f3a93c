#include "tools/inspect/inspect.h"

#include "tools/cli/commands.h"
#include "tools/cli/console.h"

namespace coppice::cli {

int Inspect(const Flags& flags) {
  const Session session(OpenGraph(flags), flags.session);
  Print(DescribePlan(session, flags.signature, flags.fetch));
  return 0;
}

int Ops(const Flags&) { return 0; }

}  // namespace coppice::cli
