#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "coppice/op.h"
#include "runtime/graph/graph_tools.h"

namespace coppice {

/// A value of one graph that another may take as an input.
struct Offer {
  std::string name;
  Output tensor;
  ValueType type;
};

/// Copies the nodes of a `part` into a `whole`, fed by values that are there. It may do so once for
/// each variant of a signature, and then those share all that depends on no input.
class Splicer {
 public:
  Splicer(Graph& whole, const Graph& part, const Registry& registry);

  /// A new input of the whole, like one of the part's.
  SignatureInput AddInput(const SignatureInput& like);

  /// Feeds each of `inputs` its offer, and returns `outputs` as they are in the whole.
  std::vector<SignatureOutput> Splice(std::span<const SignatureInput> inputs,
                                      std::span<const Offer> offers,
                                      std::vector<SignatureOutput> outputs);

 private:
  Output Add(Node node);
  /// Converts numbers where their types differ, and the shapes [rows] and [rows, 1].
  void Connect(const SignatureInput& input, const Offer& offer);
  /// Keeps the part's tables, variables and functions its own, even where their names are taken.
  void Separate(Node& node);

  Graph& whole_;
  const Graph& part_;
  const Registry& registry_;
  UniqueNames names_;
  std::string container_prefix_;
  std::map<std::string, std::string> renamed_;
  std::map<Output, Output> fed_;
  /// Where each node that depends on no input went, or -1.
  std::vector<int> shared_;
  bool is_initialized_ = false;
};

}  // namespace coppice
