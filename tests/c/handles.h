#pragma once

#include <coppice.h>
#include <gtest/gtest.h>

#include <memory>

#include "coppice/graph.h"

namespace coppice {

using SessionHandle = std::unique_ptr<coppice_session, void (*)(coppice_session*)>;

inline SessionHandle SessionOf(const Graph& graph, coppice_setting setting = {"threads", 1}) {
  const std::string bytes = SaveBytes(graph);
  coppice_session* session = nullptr;
  EXPECT_EQ(coppice_session_load_bytes(bytes.data(), bytes.size(), &setting, 1, &session, nullptr),
            COPPICE_OK);
  return {session, coppice_session_free};
}

}  // namespace coppice
