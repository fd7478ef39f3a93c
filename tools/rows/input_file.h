#pragma once

#include <string>

#include "runtime/table/feed.h"
#include "tools/rows/rows.h"

namespace coppice {

/// A file of rows or tensors as the inputs of a signature. Errors and notes name the file.
class InputFile : public Feed {
 public:
  InputFile(const std::string& path, const ReadOptions& options);
};

}  // namespace coppice
