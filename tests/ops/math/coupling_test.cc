#include "tests/support/testing.h"

namespace coppice {
namespace {

TEST(PairwiseCoupling, RecoversTheSharesBehindConsistentPairs) {
  // A class with the share a beats one with the share b at a / (a + b).
  const Tensor pairs = Tensor::Of({0.5 / 0.8, 0.5 / 0.7, 0.3 / 0.5, 0.5, 0.5, 0.5}, {2, 3});
  EXPECT_TRUE(Near(RunOp("PairwiseCoupling", {pairs})[0],
                   Tensor::Of({0.5, 0.3, 0.2, 1. / 3, 1. / 3, 1. / 3}, {2, 3}), 0, 0.005));
  EXPECT_TRUE(Fails([] { RunOp("PairwiseCoupling", {Tensor::Of({0.5, 0.5}, {1, 2})}); },
                    "no number of classes has 2 pairs"));
}

}  // namespace
}  // namespace coppice
