// The CityHash64 of 2011, by which CatBoost knows a category. Libraries have only its successors,
// which give other values.

#include <bit>
#include <cstring>
#include <utility>

#include "coppice/op.h"
#include "ops/common/rules.h"
#include "ops/strings/loops.h"

namespace coppice {
namespace {

class CityHash {
 public:
  explicit CityHash(std::string_view text) : text_(text), n_(text.size()) {}

  uint64_t Value() const {
    return n_ <= 16 ? Short() : n_ <= 32 ? Medium() : n_ <= 64 ? Long() : Longest();
  }

 private:
  using Pair = std::pair<uint64_t, uint64_t>;

  static constexpr uint64_t kK0 = 0xC3A5C85C97CB3127;
  static constexpr uint64_t kK1 = 0xB492B66FBE98F273;
  static constexpr uint64_t kK2 = 0x9AE16A3B2F90404F;
  static constexpr uint64_t kK3 = 0xC949D7C7509E6557;

  static uint64_t Stir(uint64_t bits) { return bits ^ bits >> 47U; }
  static uint64_t Merge(uint64_t u, uint64_t v) {
    constexpr uint64_t kK4 = 0x9DDFEA08EB382D69;
    return Stir((v ^ Stir((u ^ v) * kK4)) * kK4) * kK4;
  }

  template <typename Word = uint64_t>
  uint64_t At(uint64_t offset) const {
    Word word = 0;
    std::memcpy(&word, text_.data() + offset, sizeof word);
    return word;
  }

  uint64_t Short() const {
    if (n_ > 8) return Merge(At(0), std::rotr(At(n_ - 8) + n_, static_cast<int>(n_))) ^ At(n_ - 8);
    if (n_ >= 4) return Merge(n_ + 8 * At<uint32_t>(0), At<uint32_t>(n_ - 4));
    if (n_ == 0) return kK2;
    const uint64_t start = At<uint8_t>(0) + 256 * At<uint8_t>(n_ / 2);
    return Stir(start * kK2 ^ (n_ + 4 * At<uint8_t>(n_ - 1)) * kK3) * kK2;
  }

  uint64_t Medium() const {
    const uint64_t a = At(0) * kK1;
    const uint64_t b = At(8);
    const uint64_t c = At(n_ - 8) * kK2;
    return Merge(std::rotr(a - b, 43) + std::rotr(c, 30) + At(n_ - 16) * kK0,
                 a + std::rotr(b ^ kK3, 20) - c + n_);
  }

  uint64_t Long() const {
    const auto half = [&](uint64_t a, uint64_t offset, uint64_t z) -> Pair {
      const uint64_t sum = a + At(offset) + At(offset + 8);
      return {sum + z, std::rotr(a + z, 52) + std::rotr(sum, 31) + std::rotr(a, 37) +
                           std::rotr(a + At(offset), 7)};
    };
    const Pair v = half(At(0) + (n_ + At(n_ - 16)) * kK0, 8, At(24));
    const Pair w = half(At(16) + At(n_ - 32), n_ - 24, At(n_ - 8));
    return Stir(Stir((v.first + w.second) * kK2 + (w.first + v.second) * kK0) * kK0 + v.second) *
           kK2;
  }

  /// Mixes 32 bytes with two seeds.
  Pair Absorb(uint64_t offset, uint64_t a, uint64_t b) const {
    const uint64_t first = a + At(offset);
    const uint64_t sum = first + At(offset + 8) + At(offset + 16);
    const uint64_t last = At(offset + 24);
    return {sum + last, std::rotr(b + first + last, 21) + std::rotr(sum, 44) + first};
  }

  uint64_t Longest() const {
    uint64_t y = At(n_ - 16) ^ kK1;
    Pair v = Absorb(n_ - 64, n_, y);
    Pair w = Absorb(n_ - 32, n_ * kK1, kK0);
    uint64_t z = (At(n_ - 56) ^ kK0) + Stir(v.second) * kK1;
    uint64_t x = std::rotr(z + At(0), 39) * kK1;
    y = std::rotr(y, 33) * kK1;
    for (uint64_t offset = 0; offset < n_ - 64; offset += 64) {
      x = std::rotr(x + y + v.first + At(offset + 16), 37) * kK1 ^ w.second;
      y = std::rotr(y + v.second + At(offset + 48), 42) * kK1 ^ v.first;
      z = std::rotr(z ^ w.first, 33);
      v = Absorb(offset, v.second * kK1, x + w.first);
      w = Absorb(offset + 32, z + w.second, y);
      std::swap(x, z);
    }
    return Merge(Merge(v.first, w.first) + Stir(y) * kK1 + z, Merge(v.second, w.second) + x);
  }

  std::string_view text_;
  uint64_t n_;
};

constexpr double kCityHashCost = 5;

void HashEachString(Context& context) {
  MapStrings(context, kCityHashCost,
             [](std::string_view text) { return static_cast<int32_t>(CityHash(text).Value()); });
}

}  // namespace

void RegisterCityHash(Registry& registry) {
  registry.Add({
      .name = "StringToCityHash",
      .summary = "The low 32 bits of each string's CityHash64, in its version of 2011.",
      .inputs = "input: string",
      .outputs = "output: int32",
      .cost = kCityHashCost,
      .shape = SameShape,
      .rows = RowsOfFirstInput,
      .run = HashEachString,
  });
}

}  // namespace coppice
