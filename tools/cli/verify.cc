#include "coppice/sample.h"
#include "runtime/fail.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"

namespace coppice::cli {

int Verify(const Flags& flags) {
  Graph graph = OpenGraph(flags);
  At(flags.graphs[0], [&] { coppice::Verify(Session(std::move(graph), flags.session)); });
  Print("the graph gives the answers that are stored with its sample\n");
  return 0;
}

}  // namespace coppice::cli
