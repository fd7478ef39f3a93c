#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "coppice/attribute.h"
#include "coppice/limits.h"
#include "coppice/value.h"

namespace coppice {

/// Output `index` of the node at position `node`.
struct Output {
  int node = 0;
  int index = 0;

  auto operator<=>(const Output&) const = default;
};

/// One use of an op. It refers only to nodes that come before it.
struct Node {
  std::string name;
  std::string op;
  std::vector<Output> inputs = {};
  Attributes attrs = {};
  /// Nodes that run whenever this one does, and whose effects it sees.
  std::vector<int> control_inputs = {};

  bool operator==(const Node&) const = default;
};

/// An input of a signature. It takes the place of `tensor`, which is usually a `Placeholder`.
struct SignatureInput {
  std::string name;
  Output tensor;
  ValueType type;

  bool operator==(const SignatureInput&) const = default;
};

struct SignatureOutput {
  std::string name;
  Output tensor;

  bool operator==(const SignatureOutput&) const = default;
};

/// A named way to call a graph.
struct Signature {
  std::string name;
  std::vector<SignatureInput> inputs = {};
  std::vector<SignatureOutput> outputs = {};
  /// If set, the signature that this one repeats with inputs of another form, such as float64.
  std::string variant_of = {};

  bool operator==(const Signature&) const = default;
};

/// The body of a call, a branch or a loop. Its parameters are `Argument` nodes.
struct Function {
  std::string name;
  std::vector<Node> nodes = {};
  std::vector<Output> results = {};
  /// Nodes that run even if no result needs them.
  std::vector<int> effects = {};

  bool operator==(const Function&) const = default;
};

/// Everything that a graph file holds, as plain data.
struct COPPICE_API Graph {
  std::vector<Node> nodes;
  std::vector<Signature> signatures;
  std::vector<Function> functions;
  /// Nodes that run once, when a session starts.
  std::vector<int> initializer;
  /// Free keys. Coppice sets `source`, and `class_labels` with a label on each line.
  std::map<std::string, std::string, std::less<>> metadata;

  /// The signature of that name. The empty name means the only one apart from `forest`, or else
  /// the first of `serving_default` and `predict`.
  const Signature& FindSignature(std::string_view name = {}) const;

  /// The output that a reference such as "name" or "name:1" stands for.
  Output FindOutput(std::string_view reference) const;

  bool operator==(const Graph&) const = default;
};

/// Reads and verifies a graph file. The graph does not depend on the file afterwards.
COPPICE_API Graph Load(const std::string& path, const Limits& limits = {});

/// Reads and verifies the bytes of a graph file, which it copies.
COPPICE_API Graph LoadBytes(std::string_view bytes, const Limits& limits = {});

/// Writes a graph file whole, or leaves `path` as it was.
COPPICE_API void Save(const Graph& graph, const std::string& path);

/// The bytes of a graph's file. One graph always gives the same bytes.
COPPICE_API std::string SaveBytes(const Graph& graph);

/// The checksum of a graph's file, as 16 hexadecimal digits.
COPPICE_API std::string Fingerprint(const Graph& graph);

}  // namespace coppice
