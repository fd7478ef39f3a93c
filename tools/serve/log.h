#pragma once

#include <unistd.h>

#include <string_view>

#include "runtime/file/files.h"
#include "tools/rows/row_writer.h"

namespace coppice::serve {

/// One line on standard error, whatever the message holds.
inline void LogLine(std::string_view message) {
  WriteAll(STDERR_FILENO, "coppice: " + Printable(message) + "\n");
}

}  // namespace coppice::serve
