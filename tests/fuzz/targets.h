#pragma once

#include <string_view>

#include "coppice/session.h"

namespace coppice {

/// Something that Coppice parses. Whatever the bytes, it must return or throw an `Error`.
struct FuzzTarget {
  std::string_view name;
  void (*parse)(std::string_view bytes);

  /// Returns whether the bytes were accepted.
  bool Try(std::string_view bytes) const;
};

const FuzzTarget& FindFuzzTarget(std::string_view name);

/// Fits a graph if it needs that, and runs it within small limits. Inputs that are not given are
/// zeros.
void Exercise(Graph graph, const NamedValues& inputs = {}, bool optimize = true);

/// The bytes are an op's name, a space, and the choices of its attributes and inputs.
void FuzzOp(std::string_view bytes);

/// The bytes are a request to the server: a path, lines of NAME=VALUE that serve as both headers
/// and parameters, an empty line and the body.
void FuzzRequest(std::string_view bytes);

}  // namespace coppice
