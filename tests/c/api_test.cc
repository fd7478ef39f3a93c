#include <coppice.h>

#include <array>
#include <future>

#include "coppice/sample.h"
#include "tests/c/handles.h"
#include "tests/support/testing.h"

namespace coppice {
namespace {

constexpr std::string_view kGraph = R"({
  "inputs": {"words": {"dtype": "string", "shape": [-1, -1], "layout": "ragged"},
             "size": {"dtype": "int32", "shape": [1]}},
  "nodes": [{"name": "half", "op": "Const", "attrs": {"value": {"dtype": "float32", "shape": [], "values": [0.5]}}},
            {"name": "filled", "op": "Fill", "inputs": ["size", "half"]}],
  "outputs": {"same": "words", "filled": "filled"},
  "metadata": {"owner": "risk"}})";

class CApi : public testing::Test {
 protected:
  void SetUp() override {
    const std::string bytes = SaveBytes(GraphOf(kGraph));
    const coppice_setting limit = {"max_run_bytes", 1 << 20};
    ASSERT_EQ(coppice_session_load_bytes(bytes.data(), bytes.size(), &limit, 1, &session, &error),
              COPPICE_OK);
    ASSERT_EQ(coppice_runner_create(session, nullptr, nullptr, 0, &runner, &error), COPPICE_OK);
  }
  void TearDown() override {
    coppice_session_free(session);
    coppice_runner_free(runner);
  }

  coppice_status Run(int32_t size) {
    const coppice_tensor structure = {COPPICE_INT64, 1, &three, splits.data(),
                                      COPPICE_DENSE, 0, nullptr};
    const std::array<coppice_tensor, 2> inputs = {
        {{COPPICE_STRING, 1, &three, words.data(), COPPICE_RAGGED, 1, &structure},
         {COPPICE_INT32, 1, &one, &size, COPPICE_DENSE, 0, nullptr}}};
    return coppice_runner_run(runner, inputs.data(), inputs.size(), 0, &outputs, &error);
  }

  const int64_t one = 1;
  const int64_t three = 3;
  std::array<int64_t, 3> splits = {0, 2, 3};
  std::array<coppice_string, 3> words = {{{"a", 1}, {nullptr, 0}, {"c\0d", 3}}};
  coppice_session* session = nullptr;
  coppice_runner* runner = nullptr;
  const coppice_tensor* outputs = nullptr;
  coppice_error error = {};
};

TEST_F(CApi, DescribesTheGraph) {
  size_t count = 0;
  const coppice_port* inputs = coppice_runner_inputs(runner, &count);
  ASSERT_EQ(count, 2);
  EXPECT_STREQ(inputs[0].name, "words");
  EXPECT_EQ(inputs[0].layout, COPPICE_RAGGED);
  EXPECT_EQ(inputs[1].shape[0], 1);
  EXPECT_EQ(coppice_runner_outputs(runner, &count)[1].dtype, COPPICE_FLOAT32);
  EXPECT_EQ(coppice_session_fingerprint(session), Fingerprint(GraphOf(kGraph)));
  EXPECT_STREQ(coppice_session_metadata(session, "owner"), "risk");
  EXPECT_EQ(coppice_session_metadata(session, "other"), nullptr);
}

TEST_F(CApi, PassesRaggedStringsBothWaysWithoutAllocatingOnceWarm) {
  ASSERT_EQ(Run(2), COPPICE_OK) << error.message;
  EXPECT_EQ(CountAllocations([&] { Run(2); }), 0);
  const coppice_string last = static_cast<const coppice_string*>(outputs[0].data)[2];
  EXPECT_EQ(std::string_view(last.data, last.size), std::string_view("c\0d", 3));
  EXPECT_EQ(static_cast<const int64_t*>(outputs[0].structure[0].data)[1], 2);
  EXPECT_EQ(static_cast<const float*>(outputs[1].data)[1], 0.5F);
}

TEST_F(CApi, VerifiesASample) {
  EXPECT_EQ(coppice_session_has_sample(session), 0);
  EXPECT_EQ(coppice_session_verify(session, &error), COPPICE_INVALID);
  Graph graph = WithSample(Session(GraphOf(R"({"inputs": {"x": {"dtype": "int32", "shape": [-1]}},
    "nodes": [{"name": "y", "op": "Neg", "inputs": ["x"]}], "outputs": {"y": "y"}})")),
                           {{"x", Tensor::Of({2})}});
  EXPECT_EQ(coppice_session_has_sample(SessionOf(graph).get()), 1);
  EXPECT_EQ(coppice_session_verify(SessionOf(graph).get(), &error), COPPICE_OK);
  graph.nodes[1].op = "Abs";
  EXPECT_EQ(coppice_session_verify(SessionOf(graph).get(), &error), COPPICE_INVALID);
  EXPECT_STREQ(error.message, "the output 'y': row 1 has '2', but the sample has '-2'");
}

TEST_F(CApi, TurnsErrorsIntoStatusesAndGoesOn) {
  EXPECT_EQ(Run(1 << 28), COPPICE_LIMIT);
  EXPECT_NE(std::string_view(error.message).find("max_run_bytes"), std::string_view::npos);
  splits[2] = 4;
  EXPECT_EQ(Run(1), COPPICE_INVALID);
  EXPECT_EQ(coppice_runner_run(runner, nullptr, 2, 0, &outputs, nullptr), COPPICE_INVALID);
  splits[2] = 3;
  EXPECT_EQ(Run(1), COPPICE_OK);

  coppice_session* other = nullptr;
  const coppice_setting unknown = {"speed", 1};
  EXPECT_EQ(coppice_session_load("no such file", nullptr, 0, &other, &error), COPPICE_FILE);
  EXPECT_EQ(coppice_session_load_bytes("junk", 4, nullptr, 0, &other, &error), COPPICE_INVALID);
  EXPECT_EQ(coppice_session_load("", &unknown, 1, &other, &error), COPPICE_INVALID);
  EXPECT_EQ(other, nullptr);
}

constexpr std::string_view kEndless = R"({
  "inputs": {"go": {"dtype": "bool", "shape": []}},
  "nodes": [{"name": "loop", "op": "While", "inputs": ["go"], "attrs": {"cond": "same", "body": "same"}}],
  "outputs": {"y": "loop"},
  "functions": {"same": {"nodes": [{"name": "x", "op": "Argument", "attrs": {"index": 0}}], "results": ["x"]}}})";

TEST(CRunner, EndsARunAtItsTimeoutOrWhenCancelledAndGoesOn) {
  const SessionHandle session = SessionOf(GraphOf(kEndless), {"max_loop_turns", int64_t{1} << 62});
  coppice_runner* runner = nullptr;
  ASSERT_EQ(coppice_runner_create(session.get(), nullptr, nullptr, 0, &runner, nullptr),
            COPPICE_OK);
  const auto run = [&](bool goes_on, int64_t timeout) {
    const coppice_tensor input = {COPPICE_BOOL, 0, nullptr, &goes_on, COPPICE_DENSE, 0, nullptr};
    const coppice_tensor* outputs = nullptr;
    return coppice_runner_run(runner, &input, 1, timeout, &outputs, nullptr);
  };
  EXPECT_EQ(run(true, 1000), COPPICE_CANCELLED);
  EXPECT_EQ(run(false, 0), COPPICE_OK);

  // A cancellation counts only for a run that is under way.
  std::future<coppice_status> endless = std::async(std::launch::async, run, true, 0);
  while (endless.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready)
    coppice_runner_cancel(runner);
  EXPECT_EQ(endless.get(), COPPICE_CANCELLED);
  EXPECT_EQ(run(false, 0), COPPICE_OK);
  coppice_runner_free(runner);
}

}  // namespace
}  // namespace coppice
