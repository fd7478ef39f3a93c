#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/file/files.h"

namespace coppice {

/// Calls `visit` with each file of a zip archive, of which all may take `max_bytes`.
void ReadZip(std::string_view archive, int64_t max_bytes,
             const std::function<void(std::string name, const SharedBytes&)>& visit);

/// An archive of these names and contents, uncompressed.
std::string WriteZip(const std::vector<std::pair<std::string, std::string>>& files);

}  // namespace coppice
