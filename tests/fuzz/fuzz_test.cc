#include <filesystem>
#include <random>

#include "runtime/file/files.h"
#include "runtime/graph/op_def.h"
#include "tests/fuzz/targets.h"
#include "tests/support/testing.h"

namespace coppice {
namespace {

// A file named TARGET-WHAT once made that target crash, hang or throw something else than `Error`.
TEST(Fuzz, FindingsRunOrAreRefused) {
  int replayed = 0;
  for (const auto& file : std::filesystem::directory_iterator(SourcePath("tests/fuzz/findings"))) {
    const std::string name = file.path().filename();
    const FuzzTarget& target = FindFuzzTarget(name.substr(0, name.find('-')));
    EXPECT_NO_THROW(target.Try(ReadFile(file.path(), Limits().max_file_bytes).view())) << name;
    ++replayed;
  }
  EXPECT_GT(replayed, 0);
}

TEST(Fuzz, ReviewStatesWithChangedNumbersAreReadOrRefused) {
  const FuzzTarget& target = FindFuzzTarget("review_state");
  for (const std::string kind : {"binary", "classes", "summary"}) {
    const std::string path = SourcePath("tests/fuzz/findings/review_state-" + kind);
    const std::string state(ReadFile(path, Limits().max_file_bytes).view());
    ASSERT_TRUE(target.Try(state)) << kind;
    int refused = 0;
    // These are the highest bytes of its numbers.
    for (size_t i = 7; i < state.size(); i += 8) {
      for (const char byte : {'\x00', '\x7f', '\xff'}) {
        std::string changed = state;
        changed[i] = byte;
        refused += target.Try(changed) ? 0 : 1;
      }
    }
    EXPECT_GT(refused, 0) << kind;
  }
}

TEST(Fuzz, RequestsWithAChangedByteAreAnsweredOrRefused) {
  const FuzzTarget& target = FindFuzzTarget("request");
  for (const std::string kind :
       {"rows", "columns", "matrix", "classify", "regress", "infer", "csv", "gzip"}) {
    const std::string path = SourcePath("tests/fuzz/findings/request-" + kind);
    const std::string request(ReadFile(path, Limits().max_file_bytes).view());
    ASSERT_TRUE(target.Try(request)) << kind;
    int refused = 0;
    for (size_t i = 0; i < request.size(); ++i) {
      for (const char byte : {' ', '0', '\xff'}) {
        std::string changed = request;
        changed[i] = byte;
        refused += target.Try(changed) ? 0 : 1;
      }
    }
    EXPECT_GT(refused, 0) << kind;
  }
}

TEST(Fuzz, SeededRandomNodesOfEveryOpRunOrAreRefused) {
  constexpr int kNodesPerOp = 20;
  const std::vector<const OpDef*> ops = ListOps(AllOps());
  std::mt19937 random(1);
  size_t accepted = 0;
  for (const OpDef* def : ops) {
    for (int i = 0; i < kNodesPerOp; ++i) {
      std::string bytes = std::string(def->op.name) + ' ';
      while (bytes.size() < 160) bytes += static_cast<char>(random());
      accepted += FindFuzzTarget("op").Try(bytes) ? 1 : 0;
    }
  }
  // Otherwise the generator has stopped reaching the kernels.
  EXPECT_GT(accepted, ops.size() * kNodesPerOp / 10);
}

}  // namespace
}  // namespace coppice
