// Times each method of scoring a model's forest, for forest_sweep.py:
//
//     forest_methods MODEL ROWS BATCH...
//
// ROWS holds a matrix of float32 and nothing else. Each batch size gives a line of JSON, with the
// method that is chosen and the measured and estimated nanoseconds for a row.

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "runtime/fail.h"
#include "tests/ops/forest/one_method.h"
#include "tools/import/import.h"

namespace coppice::forests {
namespace {

constexpr std::array kNames = {"lanes", "steps", "tiles", "blocks"};

FlatForest ForestIn(const Graph& graph) {
  const auto node = std::ranges::find(graph.nodes, "ForestMargin", &Node::op);
  Require(node != graph.nodes.end(), "the model has no forest");
  std::vector<Tensor> arrays;
  for (const Output input : std::span(node->inputs).subspan(1))
    arrays.push_back(graph.nodes[input.node].attrs.at("value").as<Tensor>());
  return FlatForest(arrays);
}

Tensor ReadRows(const std::string& path, int64_t width) {
  const auto bytes = static_cast<int64_t>(std::filesystem::file_size(path));
  Tensor rows(DType::kFloat32, {bytes / int64_t{sizeof(float)} / width, width});
  std::ifstream(path).read(reinterpret_cast<char*>(rows.mutable_values<float>().data()),
                           rows.size() * int64_t{sizeof(float)});
  return rows;
}

/// The best of a few rounds, each of which cycles through the batches.
double NanosecondsPerRow(Runner runner, const Tensor& rows, int64_t batch) {
  using Clock = std::chrono::steady_clock;
  std::vector<std::vector<Value>> batches;
  for (int64_t first = 0; first + batch <= rows.dim(0); first += batch)
    batches.push_back({rows.Rows(first, first + batch)});
  runner.Run(batches[0]);
  double best = Cost::kNever;
  size_t next = 0;
  for (int round = 0; round < 7; ++round) {
    const Clock::time_point start = Clock::now();
    std::chrono::duration<double, std::nano> taken = {};
    double count = 0;
    for (; taken < std::chrono::milliseconds(4); taken = Clock::now() - start) {
      for (int64_t done = 0; done < 32; done += batch, count += static_cast<double>(batch))
        runner.Run(batches[next++ % batches.size()]);
    }
    best = std::min(best, taken.count() / count);
  }
  return best;
}

void Report(const Margins& margins, const Tensor& rows, int64_t batch) {
  std::string line = fmt::format(R"({{"chosen": "{}", "methods": {{)",
                                 kNames[static_cast<size_t>(margins.Fastest(batch))]);
  std::string_view separator;
  for (const Method method : kMethods) {
    const double estimate = margins.cost(method)(batch) / static_cast<double>(batch);
    if (std::isinf(estimate)) continue;
    line += fmt::format(R"({}"{}": [{:.1f}, {:.1f}])", std::exchange(separator, ", "),
                        kNames[static_cast<size_t>(method)],
                        NanosecondsPerRow(RunnerOf(margins, method, rows.dtype()), rows, batch),
                        estimate);
  }
  std::cout << line << "}}\n";
}

}  // namespace
}  // namespace coppice::forests

int main(int argc, char** argv) try {
  using namespace coppice;
  Require(argc > 3, "usage: forest_methods MODEL ROWS BATCH...");
  const forests::Margins margins(forests::ForestIn(Import(argv[1])), DType::kFloat32);
  const Tensor rows = forests::ReadRows(argv[2], margins.forest().feature_count());
  for (const char* batch : std::span(argv + 3, argv + argc))
    forests::Report(margins, rows, std::clamp<int64_t>(std::stoll(batch), 1, rows.dim(0)));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
