#include "ops/strings/join_rows.h"

#include "ops/common/copy.h"
#include "ops/common/simd_dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/strings/join_rows.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace coppice::HWY_NAMESPACE {
namespace {

/// Writes a word and a byte after it, and returns the word's end.
HWY_INLINE char* AppendWord(char* out, std::string_view word, char after) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  if (word.size() < sizeof(__m256i)) [[likely]] {
    // The mask keeps the load within the word, and the lanes beyond it supply the separator.
    const __mmask32 mask = (1U << word.size()) - 1;
    _mm256_storeu_epi8(out, _mm256_mask_loadu_epi8(_mm256_set1_epi8(after), mask, word.data()));
    return out + word.size();
  }
#endif
  out = AppendText(out, word);
  *out = after;
  return out;
}

template <bool LongSeparator>
HWY_INLINE void Join(std::span<const std::string_view> words, int64_t width,
                     std::string_view separator, std::string_view* lines, char* out) {
  const char first = separator.empty() ? '\0' : separator[0];
  for (auto word = words.begin(); word != words.end();) {
    const char* start = out;
    for (const auto row_end = word + width; word != row_end; ++word) {
      // The block after this one is measured next, and finds its words in the cache.
      __builtin_prefetch(&*word + words.size(), 0, 2);
      out = AppendWord(out, *word, first);
      out = LongSeparator ? AppendText(out, separator) : out + separator.size();
    }
    out -= separator.size();
    *lines++ = {start, out};
  }
}

}  // namespace

void JoinRows(std::span<const std::string_view> words, int64_t width, std::string_view separator,
              std::string_view* lines, char* out) {
  if (separator.size() > 1) return Join<true>(words, width, separator, lines, out);
  Join<false>(words, width, separator, lines, out);
}

size_t TotalSize(std::span<const std::string_view> words) {
  size_t size = 0;
  for (const std::string_view& word : words) size += word.size();
  return size;
}

}  // namespace coppice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

namespace coppice {

COPPICE_SIMD_EXPORT(JoinRows)
COPPICE_SIMD_EXPORT(TotalSize)

#if HWY_ONCE
size_t JoinedBound(std::span<const std::string_view> words, std::string_view separator) {
  constexpr size_t kWholeVector = 32;
  return COPPICE_SIMD_DISPATCH(TotalSize)(words) + words.size() * separator.size() + kWholeVector;
}

void JoinRows(std::span<const std::string_view> words, int64_t width, std::string_view separator,
              std::string_view* lines, char* out) {
  COPPICE_SIMD_DISPATCH(JoinRows)(words, width, separator, lines, out);
}
#endif

}  // namespace coppice
