#include <algorithm>
#include <chrono>

#include "coppice/fit.h"
#include "runtime/fail.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/cli/scoring.h"

namespace coppice::cli {
namespace {

using Clock = std::chrono::steady_clock;

/// A last batch with fewer rows is left out, unless it is the only one.
std::vector<NamedValues> CutIntoBatches(const NamedValues& whole, int64_t size) {
  if (size == 0 || whole.empty()) return {whole};
  const Shape first = whole.begin()->second.Type().shape;
  const int64_t rows = first.rank() > 0 ? first[0] : 0;
  std::vector<NamedValues> batches(std::max<int64_t>(1, rows / size));
  for (const auto& [name, value] : whole) {
    Require(
        value.layout == Layout::kDense && value.tensor.rank() > 0 && value.tensor.dim(0) == rows,
        "--batch needs dense inputs with the same number of rows");
    for (int64_t i = 0; i < std::ssize(batches); ++i)
      batches[i][name] = value.tensor.Rows(i * size, std::min(rows, (i + 1) * size));
  }
  return batches;
}

/// The microseconds of each call of `run`, which is given the positions of the batches in turn.
std::vector<double> Time(size_t batches, double seconds, const std::function<void(size_t)>& run) {
  constexpr size_t kMostRuns = 10'000'000;
  const auto after = [](double wait) {
    return Clock::now() +
           std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(wait));
  };
  size_t next = 0;
  const auto run_next = [&] { run(std::exchange(next, next + 1 == batches ? 0 : next + 1)); };
  const Clock::time_point warm = after(seconds / 10);
  do {
    run_next();
  } while (Clock::now() < warm);

  std::vector<double> times;
  for (const Clock::time_point end = after(seconds); times.size() < kMostRuns;) {
    const Clock::time_point start = Clock::now();
    run_next();
    const Clock::time_point stop = Clock::now();
    times.push_back(std::chrono::duration<double, std::micro>(stop - start).count());
    if (stop >= end) break;
  }
  return times;
}

std::vector<double> TimeFits(const Flags& flags, const Session& session, const ReadOptions& read) {
  const Signature& signature = session.graph().FindSignature(flags.signature);
  InputFile file(flags.inputs[0], read);
  file.Start(session, signature, signature.inputs);
  const std::vector<NamedValues> batches = CutIntoBatches(file.Next()().values, flags.batch);
  FitOptions options{flags.signature, flags.session};
  options.session.pool = PoolOf(session);
  return Time(1, flags.seconds,
              [&](size_t /*batch*/) { coppice::Fit(session.graph(), batches, options); });
}

std::vector<double> TimeRuns(const Flags& flags, const Session& session, const ReadOptions& read) {
  Scoring scoring(session, flags.signature, flags.fetch, true, flags.inputs[0], read);
  Runner runner(session, scoring.signature().name, scoring.entry().output_names);
  std::vector<std::vector<Value>> batches;
  for (const NamedValues& batch : CutIntoBatches(scoring.file().Next()().values, flags.batch)) {
    batches.push_back(OrderInputs(scoring.signature(), runner.inputs(), batch));
  }
  return Time(batches.size(), flags.seconds, [&](size_t batch) { runner.Run(batches[batch]); });
}

}  // namespace

int Bench(const Flags& flags) {
  const Session session(OpenGraph(flags), flags.session);
  ReadOptions read = flags.read;
  read.whole = true;
  std::vector<double> times = PassesLeft(session.graph()) > 0 ? TimeFits(flags, session, read)
                                                              : TimeRuns(flags, session, read);
  std::ranges::sort(times);
  const double median = times[times.size() / 2];
  const double slow = times[times.size() * 99 / 100];
  Print(flags.json ? fmt::format("{{\"median_us\": {:.3f}, \"p99_us\": {:.3f}, \"runs\": {}}}\n",
                                 median, slow, times.size())
                   : fmt::format("median {:.2f} us, 99th percentile {:.2f} us, over {} runs\n",
                                 median, slow, times.size()));
  return 0;
}

}  // namespace coppice::cli
