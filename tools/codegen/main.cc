// Writes the files that follow from the ops' declarations, or with --check fails if one is stale.

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <map>

#include "runtime/fail.h"
#include "runtime/file/files.h"
#include "tools/codegen/codegen.h"
#include "tools/inspect/ops.h"

namespace coppice {
namespace {

std::map<std::string, std::string> GeneratedFiles() {
  const std::vector<const OpDef*> ops = OpsByFamily(AllOps());
  std::map<std::string, std::string> files = {{"docs/ops.md", WriteOpsPage(ops)}};
  for (auto first = ops.begin(); first != ops.end();) {
    const auto last = std::find_if(
        first, ops.end(), [&](const OpDef* def) { return def->family != (*first)->family; });
    files[fmt::format("ops/include/coppice/ops/{}.h", (*first)->family)] =
        WriteBuilders({first, last});
    first = last;
  }
  return files;
}

void Generate(const std::filesystem::path& root, bool only_check) {
  for (const auto& [name, text] : GeneratedFiles()) {
    const std::filesystem::path path = root / name;
    if (std::filesystem::exists(path) && ReadFile(path, Limits().max_file_bytes).view() == text)
      continue;
    Require(!only_check, "{} is stale: run ./dev generate", name);
    WriteFile(path, text);
  }
}

}  // namespace
}  // namespace coppice

int main(int argc, char** argv) {
  try {
    coppice::Require(argc == 2 || (argc == 3 && std::string_view(argv[2]) == "--check"),
                     "usage: coppice_codegen ROOT [--check]");
    coppice::Generate(argv[1], argc == 3);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
