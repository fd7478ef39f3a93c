// Files that a release saved must open, whole, in every later one. Never regenerate those here.

#include <filesystem>

#include "runtime/file/files.h"
#include "tests/support/testing.h"
#include "tools/text/json.h"

namespace coppice {
namespace {

TEST(Frozen, EverySavedGraphKeepsItsFingerprintAndItsAnswers) {
  int files = 0;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(SourcePath("tests/frozen"))) {
    std::filesystem::path path = entry.path();
    if (path.extension() != ".cpg") continue;
    SCOPED_TRACE(path);
    ++files;
    const Graph graph = Load(path);
    const Json answers =
        ParseJson(ReadFile(path.replace_extension(".json"), Limits().max_file_bytes).view());
    EXPECT_EQ(Fingerprint(graph), ReadString(answers["fingerprint"]));
    const NamedValues outputs = RunBothWays(graph, ReadNamedValues(answers["inputs"]));
    for (const auto& [name, want] : ReadNamedValues(answers["outputs"]))
      EXPECT_TRUE(Near(outputs.at(name), want)) << name;
  }
  EXPECT_GE(files, 10);
}

}  // namespace
}  // namespace coppice
