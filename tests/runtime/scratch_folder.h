#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <string>

namespace coppice {

/// Gives each test an empty folder.
class InScratchFolder : public testing::Test {
 protected:
  InScratchFolder() { EXPECT_NE(mkdtemp(folder.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(folder); }

  std::string folder = testing::TempDir() + "coppice-XXXXXX";
};

}  // namespace coppice
