#pragma once

#include <string>
#include <vector>

#include "coppice/function_ref.h"
#include "runtime/graph/signatures.h"

namespace coppice {

/// The columns or values that a signature could be fed.
struct Offers {
  size_t count = 0;
  FunctionRef<bool(const std::string& name)> has;
  /// Asked only of names that it has, and only if the names do not settle the choice.
  FunctionRef<DType(const std::string& name)> type;
  /// If no name fits any variant, a table goes to the last, which is the closest to raw columns.
  bool is_table = false;
};

/// The variant with all its inputs on offer, and the most of them. Of several, it is the first that
/// has their very types, or else the last that takes words as words and numbers without rounding.
const Signature& ChooseVariant(const Graph& graph, const Signature& signature,
                               const Offers& offers);
const Signature& ChooseVariant(const Graph& graph, const Signature& signature,
                               const NamedValues& inputs);

/// What is given unless outputs are named: of a model `label`, `prediction` and any reasons that it
/// was given, and of another graph everything.
std::vector<std::string> DefaultOutputs(const Signature& signature);

}  // namespace coppice
