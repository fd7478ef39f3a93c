#include "runtime/parallel/fork.h"

#include <sys/wait.h>
#include <unistd.h>

#include <latch>
#include <thread>

#include "tests/runtime/draft.h"

namespace coppice {
namespace {

/// Whether `check` holds in a forked child, which is killed if it hangs.
bool HoldsInChild(const std::function<bool()>& check) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    _exit(check() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

TEST(Fork, WaitsForABriefMutex) {
  BriefMutex mutex;
  bool is_whole = false;
  std::latch locked(1);
  std::latch forked(1);
  const std::jthread writer([&] {
    {
      const std::lock_guard lock(mutex);
      locked.count_down();
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      is_whole = true;
    }
    forked.wait();
  });
  locked.wait();
  EXPECT_TRUE(HoldsInChild([&] {
    const std::lock_guard lock(mutex);
    return is_whole;
  }));
  forked.count_down();
}

TEST(Fork, FreesATurnMutex) {
  TurnMutex mutex;
  const std::lock_guard held(mutex);
  EXPECT_TRUE(HoldsInChild([&] {
    const std::lock_guard lock(mutex);
    return true;
  }));
}

TEST(Fork, LeavesTheChildRightAnswersWhileOtherThreadsRun) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer's own allocator can hang in such a child";
#endif
  const Draft draft;
  const Graph& graph = draft.Giving(draft.Add("AsString", {draft.Fed("x", DType::kInt32)}));
  const auto is_right = [](const Session& session, int rows) {
    return Answer(session, Tensor::Of(std::vector(rows, 7))) ==
           Tensor::Of(std::vector<std::string_view>(rows, "7"));
  };
  constexpr int kCostly = 20'000;
  const Session session(graph, {.threads = 2});
  ASSERT_TRUE(is_right(session, kCostly));
  std::vector<std::jthread> callers;
  for (const int rows : {1, 1, kCostly}) {
    callers.emplace_back([&, rows](const std::stop_token& stop) {
      while (!stop.stop_requested()) EXPECT_TRUE(is_right(session, rows));
    });
  }
  for (int turn = 0; turn < 50; ++turn) {
    ASSERT_TRUE(HoldsInChild([&] {
      return is_right(session, kCostly) && is_right(Session(graph, {.threads = 2}), kCostly);
    })) << turn;
  }
}

}  // namespace
}  // namespace coppice
