#include <oneapi/tbb/global_control.h>
#include <sys/resource.h>

#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "coppice/arena.h"
#include "coppice/fit.h"
#include "runtime/fail.h"
#include "tests/runtime/draft.h"

namespace coppice {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;
using std::chrono::seconds;

/// oneTBB otherwise allows no more threads than there are CPUs.
class Running : public testing::Test {
  tbb::global_control threads_{tbb::global_control::max_allowed_parallelism, 4};
};

/// Where the nodes of the op "Meet" wait for each other.
struct Meeting {
  std::mutex mutex;
  std::condition_variable changed;
  int arrivals = 0;
  int arena_width = 0;
} meeting;

void Meet(Context& context) {
  std::unique_lock lock(meeting.mutex);
  meeting.arena_width = tbb::this_task_arena::max_concurrency();
  ++meeting.arrivals;
  meeting.changed.notify_all();
  Require(meeting.changed.wait_for(lock, seconds(20), [] { return meeting.arrivals % 2 == 0; }),
          "its twin never started");
  context.Forward(0, context.input(0));
}

void MeetTwin(const SessionOptions& options) {
  Registry registry = AllOps();
  registry.Add({.name = "Meet",
                .inputs = "x: float32",
                .outputs = "y: float32",
                .attrs = "side: int",
                .traits = kForwards,
                .cost = 1e6,
                .run = Meet});
  const Draft draft;
  const Output x = draft.Fed("x");
  draft.Giving(draft.Add(
      "AddV2", {draft.Add("Meet", {x}, {{"side", 0}}), draft.Add("Meet", {x}, {{"side", 1}})}));
  EXPECT_EQ(Answer(Session(draft.graph, options, registry), Tensor::Of({1.F})), Tensor::Of({2.F}));
}

/// Parses numbers, and gives `factor * x + |x|` as text. `mixes_rows` keeps it from row blocks.
Graph Model(float factor, bool mixes_rows = false) {
  const Draft draft;
  const Output x = draft.Add("StringToNumber", {draft.Fed("x", DType::kString)});
  const Output scaled = draft.Add("AsString", {draft.Add("Mul", {x, factor})});
  const Output other = draft.Add("AsString", {mixes_rows ? draft.Add("ReverseV2", {x, {0}}) : x});
  const Output sum = draft.Add("AddV2", {draft.Add("StringToNumber", {scaled}),
                                         draft.Add("Abs", {draft.Add("StringToNumber", {other})})});
  return draft.Giving(draft.Add("AsString", {sum}, {{"precision", 0}}));
}

Tensor Repeated(std::string_view text, int64_t rows) { return Tensor::Of(std::vector(rows, text)); }

constexpr int64_t kLargeBatch = 3000;

int CountSteps(const Session& session, const Tensor& x) {
  std::atomic<int> steps = 0;
  Answer(session, x, {.profiler = [&](const NodeTiming&) { ++steps; }});
  return steps;
}

TEST_F(Running, ConcurrentBranchesOverlap) { MeetTwin({.threads = 2}); }

TEST_F(Running, ConcurrentWorkUsesTheHostsArena) {
  tbb::task_arena arena(3);
  MeetTwin({.pool = UseArena(arena)});
  EXPECT_EQ(meeting.arena_width, 3);
}

TEST_F(Running, ACheapRunStaysOnTheCallingThread) {
  tbb::task_arena arena(3);
  const Session session(Model(2), {.pool = UseArena(arena)});
  std::vector<std::thread::id> threads;
  Answer(session, Repeated("1", 2),
         {.profiler = [&](const NodeTiming&) { threads.push_back(std::this_thread::get_id()); }});
  EXPECT_GT(threads.size(), 2);
  EXPECT_EQ(threads, std::vector(threads.size(), std::this_thread::get_id()));
  EXPECT_FALSE(arena.is_active());
}

TEST_F(Running, AWarmRunnerAllocatesNothing) {
  const Session session(Model(2), {.threads = 1});
  ASSERT_GT(CountSteps(session, Repeated("1", kLargeBatch)), CountSteps(session, Repeated("1", 1)))
      << "a large batch should go in blocks of rows";
  Runner runner(session);
  for (const int64_t rows : {int64_t{1}, kLargeBatch}) {
    const std::vector<Value> inputs = {Repeated("5", rows)};
    runner.Run(inputs);
    std::span<const Value> outputs;
    EXPECT_EQ(CountAllocations([&] { outputs = runner.Run(inputs); }), 0) << rows;
    EXPECT_EQ(outputs[0].tensor, Repeated("15", rows));
  }
}

TEST_F(Running, ARunnerGivesEachInputsPlace) {
  const Draft draft;
  const Output a = draft.Fed("a", DType::kInt32, {1});
  const Output b = draft.Fed("b", DType::kInt32, {1});
  Runner runner(Session(draft.Giving(draft.Add("Sub", {b, a}))));
  std::vector<Value> inputs(2);
  inputs[runner.InputIndex("a")] = Tensor::Of({2});
  inputs[runner.InputIndex("b")] = Tensor::Of({7});
  EXPECT_EQ(runner.Run(inputs)[0].tensor, Tensor::Of({5}));
  EXPECT_TRUE(Fails([&] { runner.InputIndex("c"); }, "'c' is not among those needed: 'a', 'b'"));
}

TEST_F(Running, WrongInputsAreNamed) {
  const Draft draft;
  const Session session(draft.Giving(draft.Add("Neg", {draft.Fed("x", DType::kInt32, {-1, 2})})));
  Runner runner(session);
  for (const Tensor& wrong :
       {Tensor::Of({1, 2}), Tensor::Of({1, 2}, {2, 1}), Tensor::Of({1.F, 2.F}, {1, 2})}) {
    EXPECT_TRUE(Fails([&] { runner.Run(std::vector<Value>{wrong}); },
                      "input 'x': expected int32 [-1, 2], got"));
  }
  EXPECT_TRUE(Fails([&] { runner.Run({}); }, "expected the 1 inputs 'x', got 0"));
  EXPECT_TRUE(Fails([&] { session.Run("", {}); }, "the input 'x' (int32 [-1, 2]) is missing"));
  EXPECT_TRUE(Fails([&] { session.Run("", {{"z", Tensor::Of({1})}}); }, "there is no input 'z'"));
  EXPECT_EQ(runner.Run(std::vector<Value>{Tensor::Of({1, 2}, {1, 2})})[0].tensor,
            Tensor::Of({-1, -2}, {1, 2}));
}

TEST_F(Running, CountlessEmptyRowsTakeNoTime) {
  Registry registry;
  registry.Add({.name = "Costly",
                .inputs = "x: float32",
                .outputs = "y: float32",
                .traits = kForwards,
                .cost = 1e6,
                .rows = [](const NodeInfo&) { return true; },
                .run = [](Context& context) { context.Forward(0, context.input(0)); }});
  const Draft draft;
  const Output x = draft.Fed("x", DType::kFloat32, {-1, -1});
  const Session session(draft.Giving(draft.Add("Costly", {draft.Add("Costly", {x})})), {},
                        registry);
  const Tensor empty(DType::kFloat32, {int64_t{1} << 60, 0});
  EXPECT_EQ(Answer(session, empty, {.deadline = Clock::now() + seconds(10)}), empty);
}

TEST_F(Running, TheSessionOutlastsTheMemoryLimit) {
  const Draft draft;
  const Output copies = draft.Add("Fill", {draft.Fed("x", DType::kInt32), std::string(1000, 'a')});
  const Session session(draft.Giving(copies), {.limits = {.max_run_bytes = 100'000}});
  // The first is too large within the run, and the second only once each string has its own bytes.
  for (const int count : {10'000, 1000}) {
    EXPECT_TRUE(Fails([&] { Answer(session, Tensor::Of({count})); }, "max_run_bytes = 100000",
                      ErrorCode::kLimit));
    EXPECT_EQ(Answer(session, Tensor::Of({2})), Repeated(std::string(1000, 'a'), 2));
  }
}

TEST_F(Running, TheSessionOutlastsAnyAllocationThatFails) {
  const Graph graph = Model(2);
  const NamedValues inputs = {{"x", Repeated("5", 3)}};
  std::optional<Session> session;
  const std::function<void()> first_request = [&] { session->Run("", inputs); };
  session.emplace(graph, SessionOptions{.threads = 1});
  const int64_t count = CountAllocations(first_request);
  int refused = 0;
  for (int64_t number = 0; number < count; ++number) {
    session.emplace(graph, SessionOptions{.threads = 1});
    try {
      FailAllocation(number, first_request);
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), ErrorCode::kLimit) << error.what();
      ++refused;
    }
    ASSERT_EQ(Answer(*session, Repeated("5", 3)), Repeated("15", 3)) << number;
  }
  EXPECT_GT(refused, count / 2);
}

/// Counts up to x.
Graph Loop() {
  Draft draft;
  const Node count = {"count", "Argument", {}, {{"index", 0}}};
  const Node end = {"end", "Argument", {}, {{"index", 1}}};
  const Node one = {"one", "Const", {}, {{"value", Tensor::Scalar(1)}}};
  draft.graph.functions = {
      {"cond", {count, end, {"less", "Less", {{0, 0}, {1, 0}}}}, {{2, 0}}},
      {"body", {count, end, one, {"next", "AddV2", {{0, 0}, {2, 0}}}}, {{3, 0}, {1, 0}}}};
  return draft.Giving(draft.Add("While", {0, draft.Fed("x", DType::kInt32, {})},
                                {{"cond", FunctionName{"cond"}}, {"body", FunctionName{"body"}}}));
}

TEST_F(Running, TheSessionOutlastsTheLoopLimit) {
  const Session session(Loop(), {.limits = {.max_loop_turns = 100}});
  EXPECT_TRUE(Fails([&] { Answer(session, Tensor::Scalar(101)); }, "max_loop_turns = 100",
                    ErrorCode::kLimit));
  EXPECT_EQ(Answer(session, Tensor::Scalar(100)), Tensor::Scalar(100));
}

TEST_F(Running, AFitStopsAtTheLimitOfTerms) {
  const Draft draft;
  const Graph& graph = draft.Giving(draft.Add("tft.vocabulary", {draft.Fed("x", DType::kString)}));
  const auto fit = [&](const Tensor& terms) {
    return Fit(graph, {NamedValues{{"x", terms}}},
               {.session = {.limits = {.max_distinct_terms = 2}}});
  };
  EXPECT_TRUE(Fails([&] { fit(Tensor::Of({"a", "b", "c"})); }, "max_distinct_terms = 2",
                    ErrorCode::kLimit));
  EXPECT_EQ(Answer(Session(fit(Tensor::Of({"a", "b", "a"}))), Repeated("", 1)),
            Tensor::Of({"a", "b"}));
}

TEST_F(Running, ConcurrentCancellationAndDeadlinesEndALongRun) {
  const Session session(Loop(), {.limits = {.max_loop_turns = INT32_MAX}});
  const Tensor long_run = Tensor::Scalar(INT32_MAX);
  EXPECT_TRUE(
      Fails([&] { Answer(session, long_run, {.deadline = Clock::now() + milliseconds(5)}); },
            "past its deadline", ErrorCode::kCancelled));
  EXPECT_EQ(Answer(session, Tensor::Scalar(3)), Tensor::Scalar(3));

  std::atomic<bool> cancel = false;
  const std::jthread canceller([&] {
    std::this_thread::sleep_for(milliseconds(5));
    cancel = true;
  });
  EXPECT_TRUE(Fails([&] { Answer(session, long_run, {.cancel = &cancel}); }, "was cancelled",
                    ErrorCode::kCancelled));
  EXPECT_EQ(Answer(session, Tensor::Scalar(3)), Tensor::Scalar(3));
}

/// One of a mix of good, bad and cancelled requests, small and large, to `Model(factor)`.
void Request(const Session& session, int factor, int turn) {
  const int64_t rows = turn % 5 == 0 ? kLargeBatch : 1 + turn % 3;
  const std::string number = std::to_string(turn % 97);
  Tensor x = Repeated(number, rows);
  const Tensor expected = Repeated(std::to_string((factor + 1) * (turn % 97)), rows);
  std::atomic<bool> cancel = false;
  const RunOptions cancel_midway = {.cancel = &cancel,
                                    .profiler = [&](const NodeTiming&) { cancel = true; }};
  switch (turn % 4) {
    case 0:
      EXPECT_EQ(Answer(session, x), expected);
      break;
    case 1:
      EXPECT_EQ(Runner(session).Run(std::vector<Value>{x})[0].tensor, expected);
      break;
    case 2:
      x.mutable_values<std::string_view>().back() = "many";
      EXPECT_TRUE(Fails([&] { Answer(session, x); }, "(StringToNumber)"));
      break;
    default:
      EXPECT_TRUE(
          Fails([&] { Answer(session, x, cancel_midway); }, "cancelled", ErrorCode::kCancelled));
  }
}

int64_t PeakKilobytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

// COPPICE_SOAK_SECONDS makes this run for longer, on more threads, and checks that memory is flat.
TEST_F(Running, ConcurrentRequestsSurviveFailuresAndModelSwaps) {
  const char* soak = std::getenv("COPPICE_SOAK_SECONDS");
  const auto end = Clock::now() + (soak != nullptr ? seconds(std::atoi(soak)) : milliseconds(300));
  const auto load = [](int factor) {
    const std::string file = SaveBytes(Model(static_cast<float>(factor), factor % 2 == 0));
    return std::pair(Session(LoadBytes(file), {.threads = 3}), factor);
  };
  std::mutex mutex;
  std::pair<Session, int> serving = load(1);
  const auto current = [&] {
    const std::lock_guard lock(mutex);
    return serving;
  };
  std::vector<std::jthread> clients(soak != nullptr ? 8 : 4);
  for (int i = 0; i < std::ssize(clients); ++i) {
    clients[i] = std::jthread([&, i] {
      for (int turn = i; (turn < 40 || Clock::now() < end) && !HasFailure(); ++turn) {
        const auto [session, factor] = current();
        Request(session, factor, turn);
      }
    });
  }
  constexpr int kWarmSwaps = 1000;
  int64_t warm_kilobytes = 0;
  for (int swaps = 0; Clock::now() < end && !HasFailure(); ++swaps) {
    if (swaps <= kWarmSwaps) warm_kilobytes = PeakKilobytes();
    std::this_thread::sleep_for(milliseconds(20));
    std::pair<Session, int> next = load(2 + swaps % 7);
    const std::lock_guard lock(mutex);
    std::swap(serving, next);
  }
  if (soak != nullptr) {
    EXPECT_LT(PeakKilobytes() - warm_kilobytes, 8192);
  }
}

}  // namespace
}  // namespace coppice
