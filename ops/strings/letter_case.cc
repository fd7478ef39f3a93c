#include <utf8proc.h>

#include <array>
#include <string>

#include "coppice/op.h"
#include "ops/common/copy.h"
#include "ops/common/rules.h"
#include "ops/common/text_blocks.h"
#include "ops/strings/utf8.h"
#include "runtime/fail.h"

namespace coppice {
namespace {

constexpr double kCaseCost = 5;
/// A change of case at most triples the bytes, as does the replacement of a malformed one.
constexpr size_t kMostGrowth = 3;

enum class Case : uint8_t { kLower, kUpper };

template <Case To>
char AsciiCase(char c) {
  const bool changes = static_cast<uint8_t>(c - (To == Case::kLower ? 'A' : 'a')) < 26;
  return static_cast<char>(changes ? c ^ 0x20 : c);
}

bool IsCased(int32_t code) {
  const utf8proc_category_t category = utf8proc_category(code);
  return category == UTF8PROC_CATEGORY_LU || category == UTF8PROC_CATEGORY_LL ||
         category == UTF8PROC_CATEGORY_LT || utf8proc_tolower(code) != utf8proc_toupper(code) ||
         code == U'\u00AA' || code == U'\u00BA';
}

/// Unicode's Case_Ignorable: marks, modifiers and the punctuation that occurs within words.
bool IsCaseIgnorable(int32_t code) {
  constexpr std::u32string_view kWithinWords =
      U"'.:\u00B7\u0387\u055F\u05F4\u2018\u2019\u2024\u2027\uFE13\uFE52\uFE55\uFF07\uFF0E\uFF1A";
  const utf8proc_category_t category = utf8proc_category(code);
  return category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_ME ||
         category == UTF8PROC_CATEGORY_CF || category == UTF8PROC_CATEGORY_LM ||
         category == UTF8PROC_CATEGORY_SK || kWithinWords.find(code) != std::u32string_view::npos;
}

int32_t TakeOrReplace(std::string_view& text) {
  const int32_t code = TakeCharacter(text);
  return code == kMalformed ? kReplacementCharacter : code;
}

bool StartsCased(std::string_view text) {
  while (!text.empty()) {
    const int32_t code = TakeOrReplace(text);
    if (!IsCaseIgnorable(code)) return IsCased(code);
  }
  return false;
}

char* AppendLower(char* out, std::string_view text) {
  constexpr int32_t kDottedCapitalI = 0x130;
  constexpr int32_t kCapitalSigma = 0x3A3;
  constexpr int32_t kFinalSigma = 0x3C2;
  for (bool in_word = false; !text.empty();) {
    const int32_t code = TakeOrReplace(text);
    if (code == kDottedCapitalI) {
      out = AppendText(out, "i\xCC\x87");
    } else {
      const bool is_final = code == kCapitalSigma && in_word && !StartsCased(text);
      out = AppendCharacter(out, is_final ? kFinalSigma : utf8proc_tolower(code));
    }
    if (!IsCaseIgnorable(code)) in_word = IsCased(code);
  }
  return out;
}

char* AppendUpper(char* out, std::string_view text) {
  while (!text.empty()) {
    const int32_t code = TakeOrReplace(text);
    // utf8proc knows the letters that become several, such as sharp s, only by their folded forms.
    std::array<int32_t, 4> letters{};
    int64_t count =
        utf8proc_decompose_char(code, letters.data(), letters.size(), UTF8PROC_CASEFOLD, nullptr);
    if (count < 2 || count > std::ssize(letters) ||
        utf8proc_category(code) == UTF8PROC_CATEGORY_LU) {
      letters[0] = code;
      count = 1;
    }
    for (int64_t i = 0; i < count; ++i) out = AppendCharacter(out, utf8proc_toupper(letters[i]));
  }
  return out;
}

/// As C's `towlower` and `towupper` do: no letter becomes several, or depends on its neighbours.
template <Case To>
char* AppendLetterForLetter(char* out, std::string_view text) {
  constexpr int32_t kSharpS = 0xDF;
  while (!text.empty()) {
    const int32_t code = TakeOrReplace(text);
    const int32_t changed = To == Case::kLower ? utf8proc_tolower(code) : utf8proc_toupper(code);
    out = AppendCharacter(out, code == kSharpS ? code : changed);
  }
  return out;
}

/// Changes the ASCII letters of all the strings in one loop, which vectorizes. Returns whether
/// there were only ASCII characters other than NUL.
template <Case To>
bool ChangeAscii(std::span<const std::string_view> texts, std::string_view* results, char* out) {
  char* end = out;
  for (const std::string_view text : texts) {
    *results++ = {end, text.size()};
    end = AppendText(end, text);
  }
  uint8_t bits = 0;
  for (; out != end; ++out) {
    bits |= static_cast<uint8_t>(*out | (*out - 1));
    *out = AsciiCase<To>(*out);
  }
  return bits < 0x80;
}

template <Case To>
void ChangeUtf8(std::span<const std::string_view> texts, std::string_view* results, char* out,
                bool letter_for_letter) {
  for (std::string_view text : texts) {
    if (letter_for_letter) {
      *results = {out, AppendLetterForLetter<To>(out, text)};
    } else if (!ChangeAscii<To>({&text, 1}, results, out)) {
      // TensorFlow hands ICU a C string.
      text = text.substr(0, text.find('\0'));
      *results = {out, To == Case::kLower ? AppendLower(out, text) : AppendUpper(out, text)};
    }
    out += results++->size();
  }
}

template <Case To>
Kernel MakeChangeCase(const NodeInfo& node) {
  return [is_utf8 = !node.attr<std::string>("encoding").empty(),
          letter_for_letter = node.attr<bool>("letter_for_letter")](Context& context) {
    const auto texts = context.input(0).values<std::string_view>();
    const auto results = context.Allocate<std::string_view>(0, context.input(0).shape());
    WriteBlocks(
        context, std::ssize(texts), kCaseCost,
        [&](Block block) {
          size_t size = 0;
          for (int64_t i = block.begin; i < block.end; ++i) size += texts[i].size();
          return size * (is_utf8 ? kMostGrowth : 1);
        },
        [&](Block block, char* out) {
          const auto some = texts.subspan(block.begin, block.end - block.begin);
          if (!ChangeAscii<To>(some, &results[block.begin], out) && is_utf8)
            ChangeUtf8<To>(some, &results[block.begin], out, letter_for_letter);
        });
  };
}

template <Case To>
Op ChangeCase(std::string_view name, std::string_view summary) {
  return {
      .name = name,
      .summary = summary,
      .inputs = "input: string",
      .outputs = "output: string",
      .attrs = "encoding: '' | 'utf-8' = '', letter_for_letter: bool = false",
      .cost = kCaseCost,
      .shape = SameShape,
      .rows = RowsOfFirstInput,
      .kernel = MakeChangeCase<To>,
  };
}

}  // namespace

void RegisterLetterCase(Registry& registry) {
  registry.Add(ChangeCase<Case::kLower>(
      "StringLower", "Puts ASCII letters in lower case, or all letters if the encoding is UTF-8."));
  registry.Add(ChangeCase<Case::kUpper>(
      "StringUpper", "Puts ASCII letters in upper case, or all letters if the encoding is UTF-8."));
}

}  // namespace coppice
