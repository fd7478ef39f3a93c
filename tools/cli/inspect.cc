#include "tools/inspect/inspect.h"

#include <filesystem>

#include "tools/cli/commands.h"
#include "tools/cli/console.h"

namespace coppice::cli {

int Inspect(const Flags& flags) {
  const Session session(OpenGraph(flags), flags.session);
  Sink sink(flags.output);
  if (flags.plan) {
    sink.Write(DescribePlan(session, flags.signature, flags.fetch));
  } else if (flags.html) {
    sink.Write(GraphPage(session, std::filesystem::canonical(flags.graphs[0]).filename()));
  } else {
    sink.Write(flags.dot    ? DrawGraph(session)
               : flags.json ? DescribeGraphAsJson(session)
                            : DescribeGraph(session));
  }
  sink.Commit();
  return 0;
}

}  // namespace coppice::cli
