#pragma once

#include <CLI/CLI.hpp>

#include "tools/cli/commands.h"

namespace coppice::cli {

/// Declares one command's flags, and knows those that several commands share.
struct FlagSet {
  CLI::App& command;
  Flags& flags;

  template <typename T>
  CLI::Option* Option(const char* name, const char* type, T& value, const char* help) {
    return command.add_option(name, value, help)->type_name(type);
  }
  /// A flag that may be given again and again, with one value each time.
  CLI::Option* Repeated(const char* name, const char* type, std::vector<std::string>& values,
                        const char* help) {
    return Option(name, type, values, help)->allow_extra_args(false);
  }
  void Character(const char* name, char& value, const char* help);

  void GraphFlags(int most_graphs = 1);
  /// After `GraphFlags`, for a command that may take two.
  void SecondGraph(const char* name, const char* help);
  void LimitFlag();
  void FetchFlags();
  void ReasonsFlags();
  void ThreadsFlag();
  void ReadingFlags();
  CLI::Option* InputFlags(int most_files = 1);
  void ScoreFlags();
  void ReportFlags();
  void SignatureFlag();
  void KeepFlag();
  void WholeFlag();
  void OutputFlag();
  void GraphOutputFlag();
  void BaselineFlag();
};

}  // namespace coppice::cli
