#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "coppice/graph.h"
#include "coppice/op.h"

namespace coppice {

class Engine;
class ThreadPool;
struct SessionState;

struct SessionOptions {
  /// The most threads that work on runs at once. 0 means the CPUs that the process may use.
  int threads = 0;
  /// Threads of the host's, from `UseArena` in <coppice/arena.h>, in place of `threads`.
  std::shared_ptr<ThreadPool> pool = nullptr;
  /// Without it the graph runs node for node.
  bool optimize = true;
  Limits limits = {};
  /// Compares each result's shape with what its op's rule promised, which helps in writing an op.
  bool check_shapes = false;
};

/// When one node ran, and on which thread.
struct NodeTiming {
  std::string_view node;
  std::string_view op;
  std::chrono::steady_clock::time_point start;
  std::chrono::steady_clock::time_point end;
};

struct RunOptions {
  std::optional<std::chrono::steady_clock::time_point> deadline = {};
  /// Any thread may set it to end the run.
  const std::atomic<bool>* cancel = nullptr;
  /// Called after each node, from the thread that ran it.
  std::function<void(const NodeTiming&)> profiler = nullptr;
};

/// A checked and initialized graph with its tables, variables and ensembles. Any number of threads
/// may use it at once. Copies share everything.
class COPPICE_API Session {
 public:
  explicit Session(Graph graph, SessionOptions options = {}, const Registry& registry = AllOps());

  /// Gives what `coppice run` does: a model's `prediction` and `label`, without the costly outputs
  /// that explain them, and any other graph's outputs. The columns are matched and converted as a
  /// file's are, and others are ignored.
  NamedValues Predict(const NamedValues& columns, std::string_view signature = {},
                      const RunOptions& options = {}) const;

  /// Computes all of a signature's outputs, which own their elements. The empty name is the
  /// default signature. If the inputs suit one of its variants, that one runs.
  NamedValues Run(std::string_view signature, const NamedValues& inputs,
                  const RunOptions& options = {}) const;

  /// Computes only `outputs`: the signature's, or any node's as "name" or "name:K".
  NamedValues Run(std::string_view signature, const NamedValues& inputs,
                  const std::vector<std::string>& outputs, const RunOptions& options = {}) const;

  const Graph& graph() const;

 private:
  friend const std::shared_ptr<SessionState>& StateOf(const Session& session);

  std::shared_ptr<SessionState> state_;
};

/// Runs one signature many times, for one thread at a time. Once it has seen inputs of a size,
/// it runs them with no heap allocation. It keeps its session alive.
class COPPICE_API Runner {
 public:
  /// `outputs` are named as for `Session::Run`; none means all of the signature's.
  explicit Runner(const Session& session, std::string_view signature = {},
                  const std::vector<std::string>& outputs = {});
  /// A runner for the outputs that `Session::Predict` gives. It is of the variant that suits inputs
  /// with the names and types of those in `like`.
  static Runner Predicting(const Session& session, std::string_view signature = {},
                           const NamedValues& like = {});
  Runner(Runner&& other) noexcept;
  Runner& operator=(Runner&& other) noexcept;
  ~Runner();

  /// The inputs that those outputs need, in the order that `Run` takes them.
  std::span<const SignatureInput> inputs() const;
  /// The position of an input in `inputs()`.
  size_t InputIndex(std::string_view name) const;

  /// The outputs' names and types, in the order that `Run` gives them.
  std::span<const std::string> output_names() const;
  std::span<const ValueType> output_types() const;

  /// The outputs last until the next run. They may share elements with the inputs, such as the
  /// bytes of strings, so keep those as long.
  std::span<const Value> Run(std::span<const Value> inputs, const RunOptions& options = {});

 private:
  std::shared_ptr<SessionState> session_;
  std::unique_ptr<Engine> engine_;
};

}  // namespace coppice
