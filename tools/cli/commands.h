#pragma once

#include <optional>
#include <string>
#include <vector>

#include "coppice/train.h"
#include "tools/import/import.h"
#include "tools/rows/rows.h"
#include "tools/serve/options.h"

namespace coppice::cli {

/// Every flag of every command. Each command declares those that it takes.
struct Flags {
  /// The graph, or for `convert` and `diff` the graphs.
  std::vector<std::string> graphs;
  ImportOptions import;
  std::string signature;
  std::vector<std::string> fetch;
  SessionOptions session;
  std::vector<std::string> limits;

  std::vector<std::string> inputs;
  ReadOptions read;

  std::string output;
  std::string format;
  bool verbatim = false;
  std::string rejects;
  int reasons = 0;
  bool reasons_down = false;
  std::string profile;

  std::vector<std::string> metadata;
  std::string sample;
  std::string op;
  bool json = false;
  bool dot = false;
  bool html = false;
  bool plan = false;

  bool partial = false;
  std::vector<std::string> states;

  TrainOptions train;
  std::vector<std::string> validation;

  std::vector<std::string> expected;
  double tolerance = 1e-5;
  int64_t row = 0;
  bool paths = false;

  std::string score;
  std::string weight;
  std::string label;
  std::string by;
  std::string task;
  std::string positive;
  std::vector<std::string> classes;
  std::vector<std::string> requirements;
  std::string baseline;
  std::optional<double> max_psi;

  int64_t batch = 0;
  double seconds = 1;

  serve::ServeOptions serve;
};

/// Flags that make no sense together, which is exit status 2.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Each returns the exit status, or throws.
int Convert(const Flags& flags);
int Inspect(const Flags& flags);
int Run(const Flags& flags);
int Fit(const Flags& flags);
int Train(const Flags& flags);
int Diff(const Flags& flags);
int Explain(const Flags& flags);
int Evaluate(const Flags& flags);
int Drift(const Flags& flags);
int Verify(const Flags& flags);
int Bench(const Flags& flags);
int Serve(const Flags& flags);
int Ops(const Flags& flags);

/// Moves the --limit flags into the options that they set.
void ApplyLimits(Flags& flags);

/// Imports the graph that a command works on.
Graph OpenGraph(const Flags& flags, size_t which = 0);

/// Adds the outputs that --reasons asks for, if it does.
Graph AddReasons(Graph graph, const Flags& flags);
/// The outputs of --fetch, if there are any, and then those.
std::vector<std::string> FetchesWithReasons(const Flags& flags);

/// The graph with a summary of the rows that --baseline names, if it names any.
Graph WithBaseline(Graph graph, const Flags& flags);

/// Reports a path that cannot be written before a long job, and not after it.
void CheckWritable(const std::string& path);

/// Writes a graph file, or the text form if `path` ends in .json.
void WriteGraph(const Graph& graph, const std::string& path);

}  // namespace coppice::cli
