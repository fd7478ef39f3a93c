#pragma once

#include <span>

#include "tools/cli/flag_set.h"

namespace coppice::cli {

struct Command {
  const char* name;
  const char* summary;
  const char* example;
  int (*run)(const Flags&);
  void (*declare_flags)(FlagSet);
};

/// In the order of `--help`.
std::span<const Command> Commands();

}  // namespace coppice::cli
