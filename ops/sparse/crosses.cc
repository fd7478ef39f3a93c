#include "ops/sparse/crosses.h"

#include <farmhash.h>
#include <highwayhash/sip_hash.h>

#include <algorithm>
#include <charconv>
#include <limits>

#include "ops/common/copy.h"
#include "ops/common/indices.h"
#include "ops/sparse/coordinates.h"

namespace coppice {
namespace {

constexpr int64_t kMostCrosses = std::numeric_limits<int64_t>::max();

/// TensorFlow's FingerprintCat64.
uint64_t CombineHashes(uint64_t first, uint64_t second) {
  constexpr uint64_t kMultiplier = 0xc6a4a7935bd1e995;
  const auto mix = [](uint64_t bits) { return bits ^ (bits >> 47U); };
  const uint64_t joined = first ^ kMultiplier ^ (mix(second * kMultiplier) * kMultiplier);
  return mix(mix(joined * kMultiplier) * kMultiplier);
}

uint64_t HashBytes(std::string_view bytes, const CrossHashing& hashing) {
  if (!hashing.key) return util::Fingerprint64(bytes.data(), bytes.size());
  const highwayhash::SipHashState::Key key = {(*hashing.key)[0], (*hashing.key)[1]};
  return highwayhash::SipHash(key, bytes.data(), bytes.size());
}

const uint64_t* FeatureHashes(const RunContext& context, const Tensor& features, bool is_sparse,
                              const CrossHashing& hashing) {
  const bool is_text = features.dtype() == DType::kString;
  const bool hashes_numbers = !hashing.seed && (is_sparse || hashing.key);
  if (!is_text && !hashes_numbers) return reinterpret_cast<const uint64_t*>(features.data());
  const auto hashes = context.Scratch<uint64_t>(features.size());
  for (int64_t i = 0; i < features.size(); ++i) {
    // TensorFlow hashes only the low four bytes of a number.
    const std::string_view bytes =
        is_text
            ? features.values<std::string_view>()[i]
            : std::string_view(reinterpret_cast<const char*>(&features.values<int64_t>()[i]), 4);
    hashes[i] = HashBytes(bytes, hashing);
  }
  return hashes.data();
}

std::span<const std::string_view> FeatureTexts(const RunContext& context, const Tensor& features) {
  if (features.dtype() == DType::kString) return features.values<std::string_view>();
  constexpr int64_t kLongestNumber = 20;
  const auto texts = context.Scratch<std::string_view>(features.size());
  char* next = context.Scratch<char>(features.size() * kLongestNumber).data();
  auto text = texts.begin();
  for (const int64_t number : features.values<int64_t>()) {
    char* end = std::to_chars(next, next + kLongestNumber, number).ptr;
    *text++ = {next, end};
    next = end;
  }
  return texts;
}

/// Splits that start at 0, with the rest left to fill.
std::span<int64_t> NewSplits(const RunContext& context, int64_t rows) {
  const auto splits = context.Scratch<int64_t>(std::min(rows, kMostCrosses - 1) + 1);
  splits[0] = 0;
  return splits;
}

}  // namespace

void Crosses::AddDense(const Tensor& matrix) {
  RequireRank(matrix.shape(), 2, "a dense input");
  const auto splits = NewSplits(context_, matrix.dim(0));
  for (int64_t row = 1; row < std::ssize(splits); ++row) splits[row] = row * matrix.dim(1);
  columns_.push_back({&matrix, splits});
}

void Crosses::AddSparse(const Tensor& indices, const Tensor& values, const Tensor& dense_shape) {
  const Coordinates given = CoordinatesOf(context_, indices, values, dense_shape);
  RequireRank(given.shape, 2, "a sparse input");
  const auto splits = NewSplits(context_, given.shape[0]);
  // As in TensorFlow, an entry that is out of order ends the column.
  for (int64_t row = 0, entry = 0; row < RowCount(splits); ++row) {
    while (entry < given.count && given[entry][0] == row) ++entry;
    splits[row + 1] = entry;
  }
  columns_.push_back({&values, splits, true});
}

void Crosses::AddRagged(const Tensor& values, const Tensor& splits) {
  RequireRank(values.shape(), 1, "the values of a ragged input");
  columns_.push_back({&values, CheckedSplits(context_, splits, values.size())});
}

RowSplits Crosses::Count() {
  const int64_t rows = columns_.empty() ? 0 : RowCount(columns_[0].splits);
  for (const Column& column : columns_) {
    const DType dtype = column.features->dtype();
    Require(dtype == DType::kInt64 || dtype == DType::kString,
            "features must be int64 or string, got {}", dtype);
    Require(RowCount(column.splits) == rows, "the inputs must have as many rows, got {} and {}",
            rows, RowCount(column.splits));
  }
  const auto splits = NewSplits(context_, rows);
  for (int64_t row = 0; row < rows; ++row) {
    // Counts saturate, and are then too many to allocate, unless a later column is empty.
    int64_t count = 1;
    for (const Column& column : columns_) {
      if (__builtin_mul_overflow(count, column.splits[row + 1] - column.splits[row], &count))
        count = kMostCrosses;
    }
    splits[row + 1] = splits[row] + std::min(count, kMostCrosses - splits[row]);
  }
  return splits_ = splits;
}

template <typename Visit>
void Crosses::ForEach(const Visit& visit) const {
  constexpr int64_t kCrossesPerCheck = 4096;
  const auto chosen = context_.Scratch<int64_t>(std::ssize(columns_));
  for (int64_t row = 0; row < RowCount(splits_); ++row) {
    for (size_t c = 0; c < chosen.size(); ++c) chosen[c] = columns_[c].splits[row];
    for (int64_t cross = splits_[row]; cross < splits_[row + 1]; ++cross) {
      if ((cross + 1) % kCrossesPerCheck == 0) context_.CheckInterrupt();
      visit(cross, chosen);
      for (size_t c = chosen.size(); c-- > 0;) {
        if (++chosen[c] < columns_[c].splits[row + 1]) break;
        chosen[c] = columns_[c].splits[row];
      }
    }
  }
}

void Crosses::Join(int output, std::string_view separator) const {
  const auto joined = context_.Allocate<std::string_view>(output, {splits_.back()});
  const auto texts = context_.Scratch<std::span<const std::string_view>>(std::ssize(columns_));
  for (size_t c = 0; c < texts.size(); ++c)
    texts[c] = FeatureTexts(context_, *columns_[c].features);
  ForEach([&](int64_t cross, std::span<const int64_t> chosen) {
    size_t size = separator.size() * (texts.size() - 1);
    for (size_t c = 0; c < texts.size(); ++c) size += texts[c][chosen[c]].size();
    char* out = context_.AllocateText(static_cast<int64_t>(size));
    joined[cross] = {out, size};
    out = AppendText(out, texts[0][chosen[0]]);
    for (size_t c = 1; c < texts.size(); ++c)
      out = AppendText(AppendText(out, separator), texts[c][chosen[c]]);
  });
}

void Crosses::Hash(int output, const CrossHashing& hashing) const {
  const auto buckets = context_.Allocate<int64_t>(output, {splits_.back()});
  const auto hashes = context_.Scratch<const uint64_t*>(std::ssize(columns_));
  for (size_t c = 0; c < hashes.size(); ++c)
    hashes[c] = FeatureHashes(context_, *columns_[c].features, columns_[c].is_sparse, hashing);
  const uint64_t modulus =
      hashing.buckets > 0 ? hashing.buckets : std::numeric_limits<int64_t>::max();
  ForEach([&](int64_t cross, std::span<const int64_t> chosen) {
    uint64_t hash = hashes[0][chosen[0]];
    if (hashing.seed) hash = CombineHashes(*hashing.seed, hash);
    for (size_t c = 1; c < hashes.size(); ++c) hash = CombineHashes(hash, hashes[c][chosen[c]]);
    buckets[cross] = static_cast<int64_t>(hash % modulus);
  });
}

}  // namespace coppice
