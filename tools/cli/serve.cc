#include <unistd.h>

#include <filesystem>

#include "runtime/fail.h"
#include "runtime/file/files.h"
#include "tools/cli/commands.h"

namespace coppice::cli {

int Serve(const Flags& flags) {
  const std::string program =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename(serve::kServerProgram);
  std::vector<std::string> words = {program};
  ForEachServeFlag(flags.serve, [&](const serve::ServeFlag& flag, const auto& value) {
    words.push_back(fmt::format("{}={}", flag.name, value));
  });
  std::vector<char*> arguments(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  execv(program.c_str(), arguments.data());
  Fail(ErrorCode::kFile, "cannot start the server, {}: {}; in a checkout, ./dev build makes it",
       program, LastSystemError());
}

}  // namespace coppice::cli
