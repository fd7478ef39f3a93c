#pragma once

#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "coppice/graph.h"

namespace coppice {

/// What a builder takes as an input: another node's output, or a constant.
class Input {
 public:
  Input(Output output) : output_(output) {}
  template <std::convertible_to<Output> Builder>
  Input(const Builder& builder) : output_(builder) {}
  Input(Tensor constant) : constant_(std::move(constant)) {}
  template <Element T>
  Input(T scalar) : constant_(Tensor::Scalar(scalar)) {}
  Input(const char* text) : constant_(Tensor::Scalar(text)) {}
  Input(const std::string& text) : constant_(Tensor::Scalar(text)) {}
  template <Element T>
  Input(std::initializer_list<T> vector) : constant_(Tensor::Of(vector)) {}
  Input(std::initializer_list<const char*> vector) : constant_(Tensor::Of(vector)) {}

 private:
  friend class Scope;

  std::optional<Output> output_;
  Tensor constant_;
};

using InputList = std::vector<Input>;

/// Adds nodes to a graph, under unique names. The graph must outlive the scope and its copies.
/// Types and shapes are checked when a `Session` is made.
class COPPICE_API Scope {
 public:
  explicit Scope(Graph& graph);

  /// A scope whose next node has this name.
  [[nodiscard]] Scope WithName(std::string name) const;

  /// A scope whose nodes' names start with `prefix` and a slash.
  [[nodiscard]] Scope Within(const std::string& prefix) const;

  /// A scope whose nodes also have `node` as a control input.
  [[nodiscard]] Scope After(int node) const;

  /// Adds a node of any op, and returns its position. The typed builders call this.
  int AddNode(const std::string& op, const std::vector<InputList>& inputs,
              Attributes attrs = {}) const;

  /// Adds a signature whose inputs are the `Placeholder`s that `outputs` depend on.
  void AddSignature(std::string name, std::vector<SignatureOutput> outputs) const;

  /// Has a node run once, when a session starts.
  void AddInitializer(int node) const;

 private:
  struct Names;

  int Append(Node node) const;

  Graph* graph_;
  std::shared_ptr<Names> names_;
  std::string prefix_;
  std::string name_;
  std::vector<int> control_inputs_;
};

/// What the typed builders have in common.
struct NodeBuilder {
  /// The node's position in the graph.
  int node = 0;

 protected:
  /// An attribute that has no value is left out.
  COPPICE_API NodeBuilder(
      const Scope& scope, const std::string& op, const std::vector<InputList>& inputs,
      std::initializer_list<std::pair<const char*, std::optional<Attribute>>> attrs);
  /// The next output, or the next `count` of them.
  Output NextOutput() { return {node, outputs_++}; }
  std::vector<Output> NextOutputs(int64_t count) {
    std::vector<Output> list;
    while (std::ssize(list) < count) list.push_back(NextOutput());
    return list;
  }

 private:
  int outputs_ = 0;
};

}  // namespace coppice
