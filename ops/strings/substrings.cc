#include <string>

#include "coppice/op.h"
#include "ops/common/broadcast.h"
#include "ops/common/indices.h"
#include "ops/common/parse_number.h"
#include "ops/common/rules.h"
#include "ops/strings/loops.h"
#include "ops/strings/utf8.h"

namespace coppice {
namespace {

constexpr double kSubstringCost = 4;

bool CountsBytes(const NodeInfo& node) { return node.attr<std::string>("unit") == "BYTE"; }

Kernel MakeLength(const NodeInfo& node) {
  return [in_bytes = CountsBytes(node)](Context& context) {
    MapStrings(context, kSubstringCost, [&](std::string_view text) {
      const int64_t continuations = in_bytes ? 0 : std::ranges::count_if(text, IsContinuation);
      return static_cast<int32_t>(std::ssize(text) - continuations);
    });
  };
}

void StringStrip(Context& context) {
  MapStrings(context, kSubstringCost, [](std::string_view text) { return Strip(text); });
}

[[noreturn]] void FailPosition(int64_t position, std::string_view text) {
  Fail("the position {} is outside {}", position, Quote(text));
}

std::string_view ByteRange(std::string_view text, int64_t position, int64_t length) {
  const int64_t start = position < 0 ? position + std::ssize(text) : position;
  if (start < 0 || start > std::ssize(text)) FailPosition(position, text);
  return text.substr(start, length < 0 ? std::string_view::npos : length);
}

/// Moves `offset` by `count` characters, and returns whether there were that many.
bool Advance(std::string_view text, int64_t count, size_t& offset) {
  for (; count > 0 && offset < text.size(); --count) {
    for (++offset; offset < text.size() && IsContinuation(text[offset]);) ++offset;
  }
  for (; count < 0 && offset > 0; ++count) {
    for (--offset; offset > 0 && IsContinuation(text[offset]);) --offset;
  }
  return count == 0;
}

/// Unlike for bytes, TensorFlow does not take a negative length to mean the rest.
std::string_view CharacterRange(std::string_view text, int64_t position, int64_t length) {
  Require(position >= 0 || length >= 0, "a negative position needs a length of 0 or more, got {}",
          length);
  size_t start = position < 0 ? text.size() : 0;
  if (!Advance(text, position, start)) FailPosition(position, text);
  size_t end = start;
  Advance(text, std::max<int64_t>(length, 0), end);
  return text.substr(start, end - start);
}

Kernel MakeSubstr(const NodeInfo& node) {
  return [range = CountsBytes(node) ? ByteRange : CharacterRange](Context& context) {
    const Shape& text_shape = context.input(0).shape();
    const Shape& range_shape = context.input(1).shape();
    Require(range_shape == context.input(2).shape(), "pos has the shape {}, but len {}",
            range_shape, context.input(2).shape());
    const Shape shape = BroadcastShapes(text_shape, range_shape);
    const auto results = context.Allocate<std::string_view>(0, shape);
    if (results.empty()) return;
    const auto texts = context.input(0).values<std::string_view>();
    const auto positions = Indices(context, context.input(1));
    const auto lengths = Indices(context, context.input(2));
    const Broadcast broadcast(shape, {&text_shape, &range_shape});
    const auto cut = [&](int64_t first, const Broadcast::Offsets& offsets, int64_t count) {
      for (int64_t i = 0; i < count; ++i) {
        const int64_t r = offsets[1] + (broadcast.advances(1) ? i : 0);
        results[first + i] =
            range(texts[offsets[0] + (broadcast.advances(0) ? i : 0)], positions[r], lengths[r]);
      }
    };
    context.ForEachBlock(std::ssize(results), Context::BlockSize(kSubstringCost),
                         [&](Block block) { broadcast.ForEachRun(block.begin, block.end, cut); });
  };
}

bool CutsEachRowAlike(const NodeInfo& node) {
  return RowsOfFirstInput(node) && RowsIfBroadcast(node);
}

}  // namespace

void RegisterSubstrings(Registry& registry) {
  registry.Add({
      .name = "StringLength",
      .summary = "The length of each string, in bytes or characters.",
      .inputs = "input: string",
      .outputs = "output: int32",
      .attrs = "unit: 'BYTE' | 'UTF8_CHAR' = 'BYTE'",
      .cost = kSubstringCost,
      .shape = SameShape,
      .rows = RowsOfFirstInput,
      .kernel = MakeLength,
  });
  registry.Add({
      .name = "StringStrip",
      .summary = "Removes ASCII white space from both ends of each string.",
      .inputs = "input: string",
      .outputs = "output: string",
      .cost = kSubstringCost,
      .shape = SameShape,
      .rows = RowsOfFirstInput,
      .run = StringStrip,
  });
  registry.Add({
      .name = "Substr",
      .summary =
          "Up to `len` bytes or characters from `pos`, which if negative counts from the end.",
      .inputs = "input: string, pos: T, len: T",
      .outputs = "output: string",
      .attrs = "T: index, unit: 'BYTE' | 'UTF8_CHAR' = 'BYTE'",
      .cost = kSubstringCost,
      .shape = BroadcastShape,
      .rows = CutsEachRowAlike,
      .kernel = MakeSubstr,
  });
}

}  // namespace coppice
