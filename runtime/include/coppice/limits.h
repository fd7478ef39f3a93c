#pragma once

#include <cstdint>

namespace coppice {

/// What a graph or a request may use. Past a limit comes an `Error` that names it.
struct Limits {
  /// The size of a graph file. FlatBuffers can address no more than the default.
  int64_t max_file_bytes = (int64_t{1} << 31) - 2;
  /// Nodes in a graph, and in a plan once its functions are inlined.
  int64_t max_nodes = 1'000'000;
  /// Functions within functions.
  int64_t max_nesting = 64;
  /// Tensors, strings and scratch memory of one run, and the state that one op may build.
  int64_t max_run_bytes = int64_t{4} << 30;
  /// Constants computed while planning. What does not fit is left to run time.
  int64_t max_fold_bytes = int64_t{256} << 20;
  /// Turns of all `While` loops in one run.
  int64_t max_loop_turns = 10'000'000;
  /// Distinct terms or keys that one analyzer counts.
  int64_t max_distinct_terms = 50'000'000;
};

}  // namespace coppice
