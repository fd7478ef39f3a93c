#include <farmhash.h>
#include <highwayhash/sip_hash.h>

#include <cstring>
#include <limits>

#include "coppice/op.h"
#include "ops/common/rules.h"
#include "ops/strings/loops.h"
#include "runtime/fail.h"

namespace coppice {
namespace {

constexpr double kFastCost = 5;
constexpr double kStrongCost = 20;

/// Takes remainders by multiplying with the divisor's reciprocal.
class Modulus {
 public:
  explicit Modulus(int64_t divisor)
      : divisor_(divisor), reciprocal_(std::numeric_limits<uint64_t>::max() / divisor_) {}

  int64_t Of(uint64_t number) const {
    // The quotient is right, or short by one.
    const auto quotient = static_cast<uint64_t>(__uint128_t{number} * reciprocal_ >> 64U);
    const uint64_t rest = number - quotient * divisor_;
    return static_cast<int64_t>(std::min(rest, rest - divisor_));
  }

 private:
  uint64_t divisor_;
  uint64_t reciprocal_;
};

/// MurmurHash64A, with TensorFlow's seed.
uint64_t Murmur(std::string_view text) {
  constexpr uint64_t kMultiplier = 0xC6A4A7935BD1E995;
  const auto mix = [](uint64_t bits) { return bits ^ bits >> 47U; };
  uint64_t hash = 0xDECAFCAFFE ^ text.size() * kMultiplier;
  for (uint64_t word = 0; text.size() >= sizeof(word); text.remove_prefix(sizeof(word))) {
    std::memcpy(&word, text.data(), sizeof(word));
    hash = (hash ^ mix(word * kMultiplier) * kMultiplier) * kMultiplier;
  }
  for (size_t i = 0; i < text.size(); ++i) hash ^= uint64_t{static_cast<uint8_t>(text[i])} << 8 * i;
  if (!text.empty()) hash *= kMultiplier;
  return mix(mix(hash) * kMultiplier);
}

template <typename Hash>
Kernel BucketKernel(const NodeInfo& node, double cost, Hash hash) {
  return [cost, hash, buckets = Modulus(node.attr<int64_t>("num_buckets"))](Context& context) {
    MapStrings(context, cost, [&](std::string_view text) { return buckets.Of(hash(text)); });
  };
}

Kernel MakePlain(const NodeInfo& node) {
  return BucketKernel(node, kFastCost, [](std::string_view text) { return Murmur(text); });
}

Kernel MakeFast(const NodeInfo& node) {
  return BucketKernel(node, kFastCost, [](std::string_view text) {
    return util::Fingerprint64(text.data(), text.size());
  });
}

Kernel MakeStrong(const NodeInfo& node) {
  const auto& key = node.attr<std::vector<int64_t>>("key");
  Require(key.size() == 2, "the key must be 2 integers, got {}", key.size());
  using Word = highwayhash::HH_U64;
  return BucketKernel(node, kStrongCost,
                      [low = Word(key[0]), high = Word(key[1])](std::string_view text) {
                        // It copies from the pointer even for an empty string.
                        const char* bytes = text.empty() ? "" : text.data();
                        return highwayhash::SipHash({low, high}, bytes, text.size());
                      });
}

}  // namespace

void RegisterHashBuckets(Registry& registry) {
  registry.Add({
      .name = "StringToHashBucket",
      .summary = "Each string's MurmurHash64A, modulo `num_buckets`.",
      .inputs = "string_tensor: string",
      .outputs = "output: int64",
      .attrs = "num_buckets: int >= 1",
      .cost = kFastCost,
      .shape = SameShape,
      .rows = RowsOfFirstInput,
      .kernel = MakePlain,
  });
  registry.Add({
      .name = "StringToHashBucketFast",
      .summary = "Each string's FarmHash fingerprint, modulo `num_buckets`.",
      .inputs = "input: string",
      .outputs = "output: int64",
      .attrs = "num_buckets: int >= 1",
      .cost = kFastCost,
      .shape = SameShape,
      .rows = RowsOfFirstInput,
      .kernel = MakeFast,
  });
  registry.Add({
      .name = "StringToHashBucketStrong",
      .summary = "Each string's SipHash under a key of two integers, modulo `num_buckets`.",
      .inputs = "input: string",
      .outputs = "output: int64",
      .attrs = "num_buckets: int >= 1, key: ints",
      .cost = kStrongCost,
      .shape = SameShape,
      .rows = RowsOfFirstInput,
      .kernel = MakeStrong,
  });
}

}  // namespace coppice
