#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>

#include "coppice/error.h"
#include "coppice/function_ref.h"
#include "coppice/graph.h"
#include "runtime/table/row_reader.h"

namespace coppice {

/// A run of a batch that has failed. An op sees no lines or rows, so those that it refuses are
/// found by running halves of the batch. That must change no state.
struct FailedRun {
  /// Why each refused row is, for the first `most` of them. Nothing if the fault is no row's.
  std::map<int64_t, std::string> FindRefusedRows(size_t most = SIZE_MAX) const;
  /// Throws the error again, or if a row is at fault the first such row's, with its place.
  [[noreturn]] void Blame(const PlaceOfRow& place_of) const;

  const Error& error;
  std::span<const SignatureInput> declared;
  std::span<const Value> inputs;
  FunctionRef<void(std::span<const Value>)> run;
};

}  // namespace coppice
