// The stages above the runtime that share work among threads. They are tested in this program so
// that ThreadSanitizer's build needs no other.

#include <oneapi/tbb/global_control.h>

#include <fstream>
#include <latch>
#include <numeric>
#include <thread>

#include "coppice/fit.h"
#include "coppice/train.h"
#include "runtime/parallel/parallel.h"
#include "tests/runtime/draft.h"
#include "tests/support/temporary_folder.h"
#include "tools/rows/rows.h"

namespace coppice {
namespace {

class Stages : public InScratchFolder {
  tbb::global_control threads_{tbb::global_control::max_allowed_parallelism, 4};
};

Tensor Scattered(int rows, int step) {
  std::vector<float> values(rows);
  for (int row = 0; row < rows; ++row) values[row] = static_cast<float>(row * step % 1009);
  return Tensor::Of(values);
}

NamedValues ScatteredColumns(int rows) {
  NamedValues table;
  for (int column = 0; column < 12; ++column)
    table["x" + std::to_string(column)] = Scattered(rows, 3 + 7 * column);
  return table;
}

Graph Trained(int rows, int trees, int threads) {
  return Train(ScatteredColumns(rows),
               {.label = "x0", .trees = trees, .depth = 4, .session = {.threads = threads}})
      .graph;
}

TEST_F(Stages, ConcurrentFitMatchesOneThread) {
  const Draft draft;
  const Output x = draft.Fed("x");
  const Output scaled = draft.Add("tft.scale_to_z_score", {x});
  draft.scope.AddSignature("predict",
                           {{"buckets", draft.Add("tft.bucketize", {scaled}, {{"num_buckets", 4}})},
                            {"most", draft.Add("tft.max", {x})},
                            {"terms", draft.Add("tft.vocabulary", {draft.Add("AsString", {x})})}});
  std::vector<NamedValues> batches;
  for (int step = 1; step <= 16; ++step) batches.push_back({{"x", Scattered(1000, step)}});
  EXPECT_TRUE(Fit(draft.graph, batches, {.session = {.threads = 4}}) ==
              Fit(draft.graph, batches, {.session = {.threads = 1}}));
}

TEST_F(Stages, ConcurrentTrainingMatchesOneThread) {
  EXPECT_TRUE(Trained(40'000, 2, 4) == Trained(40'000, 2, 1));
}

TEST_F(Stages, ConcurrentFirstBatchesShareOneLayoutOfAForest) {
  const Graph graph = Trained(500, 30, 1);
  NamedValues rows = ScatteredColumns(2000);
  rows.erase("x0");
  const auto predict = [&](const Session& session) {
    return session.Run("", rows, std::vector<std::string>{"prediction"}).at("prediction").tensor;
  };
  const Tensor expected = predict(Session(graph, {.threads = 1}));
  const Session session(graph, {.threads = 2});
  // With the plan made beforehand, all callers use the same kernel.
  const Runner planned(session, "", {"prediction"});
  std::latch start(4);
  std::vector<std::jthread> callers(4);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      start.arrive_and_wait();
      EXPECT_EQ(predict(session), expected);
    });
  }
}

TEST_F(Stages, ConcurrentCsvChunksArriveWholeAndInOrder) {
  constexpr int kRows = 30'000;
  const std::string path = folder + "/rows.csv";
  std::ofstream file(path);
  file << "id,note\n";
  for (int row = 0; row < kRows; ++row)
    file << row << ",\"a \"\"note\"\"\n" << std::string(100, '.') << "\"\n";
  file.close();

  const std::unique_ptr<RowReader> reader = OpenRows(path, {});
  reader->Start({{"id", {DType::kInt32, {-1}}}, {"note", {DType::kString, {-1}}}});
  const ThreadPool pool(4);
  std::vector<RowReader::Loader> loaders(pool.lanes());
  std::vector<Batch> batches(pool.lanes());
  std::vector<int> ids;
  int chunks = 0;
  const auto parse = [&](int lane) { batches[lane] = std::exchange(loaders[lane], nullptr)(); };
  const auto collect = [&](int lane) {
    const std::span<const int> part = batches[lane].values.at("id").tensor.values<int>();
    ids.insert(ids.end(), part.begin(), part.end());
    ++chunks;
  };
  pool.RunPipeline([&](int lane) { return (loaders[lane] = reader->Next()) != nullptr; },
                   std::vector<Stage>{{false, parse}, {true, collect}});
  std::vector<int> expected(kRows);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(ids, expected);
  EXPECT_GT(chunks, pool.lanes());
}

}  // namespace
}  // namespace coppice
