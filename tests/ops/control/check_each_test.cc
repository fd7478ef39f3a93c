#include "runtime/run/session_parts.h"
#include "tests/runtime/draft.h"

namespace coppice {
namespace {

Graph Checking(const std::optional<Tensor>& subjects) {
  const Draft draft;
  const Output x = draft.Fed("x", DType::kFloat32, {-1, 2});
  const Output check =
      draft.Add("CheckEach", {draft.Add("Less", {x, 10.F}), subjects ? Input(*subjects) : Input(x)},
                {{"message", "is too large"}});
  return draft.Giving(draft.After(check, x));
}

TEST(CheckEach, NamesTheFirstSubjectThatFails) {
  const Session by_value(Checking(std::nullopt));
  const Session by_column(Checking(Tensor::Of({"a", "b"})));
  const Tensor good = Tensor::Of<float>({1, 2, 3, 4}, {2, 2});
  const Tensor bad = Tensor::Of<float>({1, 2, 3, 40, 50, 6}, {3, 2});
  EXPECT_EQ(Answer(by_value, good), good);
  EXPECT_TRUE(Fails([&] { Answer(by_value, bad); }, "'40' is too large"));
  EXPECT_TRUE(Fails([&] { Answer(by_column, bad); }, "'b' is too large"));
  EXPECT_TRUE(Fails([&] { Answer(Session(Checking(Tensor::Of({"a"}))), good); }, "do not suit"));
}

TEST(CheckEach, KeepsRowsApart) {
  for (const Graph& graph : {Checking(std::nullopt), Checking(Tensor::Of({"a", "b"}))}) {
    const Session session(graph);
    EXPECT_TRUE(EntryOf(session, session.graph().FindSignature(), {})->plan.by_row);
  }
}

}  // namespace
}  // namespace coppice
