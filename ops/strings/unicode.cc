#include <string>

#include "coppice/op.h"
#include "ops/common/offsets.h"
#include "ops/common/rules.h"
#include "ops/strings/loops.h"
#include "ops/strings/utf8.h"

namespace coppice {
namespace {

constexpr double kUnicodeCost = 20;

/// What to do about a character that is not valid.
struct ErrorPolicy {
  explicit ErrorPolicy(const NodeInfo& node)
      : strict(node.attr<std::string>("errors") == "strict"),
        ignore(node.attr<std::string>("errors") == "ignore") {
    const int64_t code = node.attr<int64_t>("replacement_char");
    Require(0 <= code && code <= kLastCodePoint, "replacement_char must be a code point, got {}",
            code);
    replacement = static_cast<int32_t>(code);
  }

  bool strict;
  bool ignore;
  int32_t replacement;
};

void RequireUtf8(const std::string& encoding) {
  for (const std::string_view spelling : {"UTF-8", "utf-8", "UTF8", "utf8"}) {
    if (encoding == spelling) return;
  }
  Fail(ErrorCode::kUnsupported, "the only encoding is UTF-8, got {}", Quote(encoding));
}

Kernel MakeDecode(const NodeInfo& node) {
  RequireUtf8(node.attr<std::string>("input_encoding"));
  const int32_t first_kept = node.attr<bool>("replace_control_characters") ? ' ' : 0;
  return [first_kept, policy = ErrorPolicy(node)](Context& context) {
    const auto texts = context.input(0).values<std::string_view>();
    int64_t bytes = 0;
    for (const std::string_view text : texts) bytes += std::ssize(text);
    const auto codes = context.Scratch<int32_t>(bytes);
    const auto starts = context.Scratch<int64_t>(std::ssize(texts) + 1);
    int64_t count = starts[0] = 0;
    for (size_t row = 0; row < texts.size(); ++row) {
      for (std::string_view rest = texts[row]; !rest.empty();) {
        const int32_t code = TakeCharacter(rest);
        if (code == kMalformed && policy.strict) Fail("expected UTF-8, got {}", Quote(texts[row]));
        if (code >= first_kept || !policy.ignore)
          codes[count++] = code >= first_kept ? code : policy.replacement;
      }
      starts[row + 1] = count;
    }
    OutputOffsets(context, 0, starts);
    std::ranges::copy(codes.first(count), context.Allocate<int32_t>(1, {count}).begin());
  };
}

char* AppendChecked(char* out, int32_t code, const ErrorPolicy& policy) {
  const auto is_surrogate = [&] { return 0xD800 <= code && code <= 0xDFFF; };
  const bool in_range = 0 <= code && code <= kLastCodePoint;
  const bool is_noncharacter = (0xFDD0 <= code && code <= 0xFDEF) || (code & 0xFFFE) == 0xFFFE;
  if (!in_range || is_surrogate() || is_noncharacter) {
    Require(!policy.strict, "{} is not a Unicode character", code);
    // TensorFlow ignores only what is out of range.
    if (policy.ignore && !in_range) return out;
    if (!policy.ignore) code = policy.replacement;
  }
  return AppendCharacter(out, is_surrogate() ? kReplacementCharacter : code);
}

Kernel MakeEncode(const NodeInfo& node) {
  RequireUtf8(node.attr<std::string>("output_encoding"));
  return [policy = ErrorPolicy(node)](Context& context) {
    RequireRank(context.input(0).shape(), 1, "the code points");
    const auto codes = context.input(0).values<int32_t>();
    const auto splits = CheckedOffsets(context, context.input(1), std::ssize(codes));
    Require(!splits.empty(), "expected at least one row split, got none");
    WriteStrings(
        context, context.Allocate<std::string_view>(0, {std::ssize(splits) - 1}), kUnicodeCost,
        [&](int64_t row) { return (splits[row + 1] - splits[row]) * kLongestCharacter; },
        [&](int64_t row, char* out) {
          for (int64_t i = splits[row]; i < splits[row + 1]; ++i)
            out = AppendChecked(out, codes[i], policy);
          return out;
        });
  };
}

}  // namespace

void RegisterUnicode(Registry& registry) {
  registry.Add({
      .name = "UnicodeDecode",
      .summary = "The code points of UTF-8 strings, as a ragged list.",
      .inputs = "input: string",
      .outputs = "row_splits: Tsplits, char_values: int32",
      .attrs = "input_encoding: string, errors: 'strict' | 'replace' | 'ignore' = 'replace', "
               "replacement_char: int = 65533, replace_control_characters: bool = false, "
               "Tsplits: index = int64",
      .cost = kUnicodeCost,
      .shape = VectorShapes,
      .kernel = MakeDecode,
  });
  registry.Add({
      .name = "UnicodeEncode",
      .summary = "A UTF-8 string for each row of a ragged list of code points.",
      .inputs = "input_values: int32, input_splits: Tsplits",
      .outputs = "output: string",
      .attrs = "errors: 'strict' | 'replace' | 'ignore' = 'replace', "
               "output_encoding: 'UTF-8' | 'UTF-16-BE' | 'UTF-32-BE', "
               "replacement_char: int = 65533, Tsplits: index = int64",
      .cost = 3,
      .shape = VectorShapes,
      .kernel = MakeEncode,
  });
}

}  // namespace coppice
