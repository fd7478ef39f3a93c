#pragma once

#include <string_view>

#include "coppice/session.h"
#include "runtime/table/feed.h"

namespace coppice {

/// `WithSample` for any source of rows. It reads no further than it must.
Graph TakeSample(const Session& session, Feed& feed, std::string_view signature = {});

}  // namespace coppice
