#include "tools/rows/input_file.h"

namespace coppice {
namespace {

std::string NameOfFile(const std::string& path) { return path == "-" ? "standard input" : path; }

std::unique_ptr<RowReader> OpenNamed(const std::string& path, ReadOptions options) {
  options.note = [name = NameOfFile(path), note = options.note](const std::string& text) {
    note(name + ": " + text);
  };
  return At(NameOfFile(path), [&] { return OpenRows(path, options); });
}

}  // namespace

InputFile::InputFile(const std::string& path, const ReadOptions& options)
    : Feed(OpenNamed(path, options), NameOfFile(path)) {}

}  // namespace coppice
