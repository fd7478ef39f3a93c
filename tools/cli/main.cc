#include <csignal>

#include "runtime/fail.h"
#include "runtime/table/name_index.h"
#include "runtime/values/text.h"
#include "tools/cli/command_table.h"
#include "tools/cli/console.h"
#include "tools/cli/heap.h"

namespace coppice::cli {
namespace {

enum ExitStatus : uint8_t { kSuccess, kInvalid, kUsage, kUnsupported };

void RequireCommand(std::string_view word) {
  std::pair<size_t, std::string_view> nearest = {SIZE_MAX, ""};
  for (const Command& command : Commands()) {
    const std::string_view name = command.name;
    if (name == word) return;
    const size_t distance = name.starts_with(word) ? 0 : EditDistance(Lowercase(word), name);
    nearest = std::min(nearest, {distance, name});
  }
  throw UsageError(fmt::format("there is no command {}; the nearest is {}, and --help lists all",
                               Quote(word), Quote(nearest.second)));
}

int Execute(int argc, char** argv) {
  const std::string_view first_word = argc > 1 ? argv[1] : "";
  if (argc > 1 && !first_word.starts_with('-')) RequireCommand(first_word);

  Flags flags;
  flags.read.note = Say;
  CLI::App app("Coppice converts, inspects, fits and runs tabular machine-learning graphs.",
               "coppice");
  app.set_version_flag("--version", "coppice " COPPICE_VERSION);
  app.require_subcommand(1);
  app.footer(
      "Exit status: 0 success, 1 invalid graph or input, 2 wrong usage, 3 valid but not "
      "supported.");
  for (const Command& command : Commands()) {
    CLI::App& parser = *app.add_subcommand(command.name, command.summary);
    parser.footer(std::string("Example: coppice ") + command.example);
    // Declaring the flags of every command would be a tenth of a short run.
    if (first_word == command.name || first_word.starts_with('-'))
      command.declare_flags({parser, flags});
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kSuccess : kUsage;
  }
  if (flags.read.decimal != 0 && flags.read.decimal != '.' && flags.read.decimal != ',')
    throw UsageError("--decimal takes '.' or ','");
  ApplyLimits(flags);
  const auto is_chosen = [&](const Command& command) { return app.got_subcommand(command.name); };
  return std::ranges::find_if(Commands(), is_chosen)->run(flags);
}

int Main(int argc, char** argv) {
  try {
    return Execute(argc, argv);
  } catch (const UsageError& error) {
    Say(error.what());
    return kUsage;
  } catch (const Error& error) {
    Say(error.what());
    return error.code() == ErrorCode::kUnsupported ? kUnsupported : kInvalid;
  } catch (const std::bad_alloc&) {
    Say("out of memory");
  } catch (const std::exception& error) {
    Say(error.what());
  }
  return kInvalid;
}

}  // namespace
}  // namespace coppice::cli

int main(int argc,
         char** argv) {  // NOLINT(bugprone-exception-escape): only a failing message could
  coppice::cli::TuneHeap();
  // A file-size limit is then an error with a message, as a full disk is.
  std::signal(SIGXFSZ, SIG_IGN);
  return coppice::cli::Main(argc, argv);
}
