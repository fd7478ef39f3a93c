#ifdef __aarch64__

#include <gmock/gmock.h>

#include "ops/common/simd_dispatch.h"
#include "ops/trees/forest/block_layout.h"

namespace coppice {
namespace {

TEST(Neon, IsTheOnlyTargetOfTheKernels) {
  EXPECT_EQ(SimdTargets(), HWY_TARGETS);
  EXPECT_THAT(hwy::TargetName(HWY_TARGETS), testing::StartsWith("NEON"));
  // A block has a row for each bit of a vector. The scalar kernel's has 64.
  EXPECT_EQ(forests::BlockLayout::Rows(), 128);
}

}  // namespace
}  // namespace coppice

#endif
