#include "tools/import/import.h"

#include "runtime/fail.h"
#include "runtime/files.h"
#include "tools/import/tensorflow/tensorflow.h"
#include "tools/io/graph_text.h"

namespace coppice {

Graph Import(const std::string& path, const ImportOptions& options) {
  if (path.ends_with(".cpg")) return Load(path);
  const SharedBytes file = ReadFile(path, Limits().max_file_bytes);
  return At(path, [&] {
    if (path.ends_with(".json")) return ReadGraphText(file.view());
    return ImportGraphDef(file.view(), path.ends_with(".pbtxt"), options);
  });
}

}  // namespace coppice
