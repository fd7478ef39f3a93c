#include <array>
#include <bit>

#include "coppice/op.h"
#include "ops/common/indices.h"
#include "ops/common/parse_number.h"

namespace coppice {
namespace {

constexpr double kSplitCost = 60;

/// Makes the outputs a sparse matrix, with a row for each string. `split(text, emit)` calls
/// `emit(piece)` for each piece.
template <typename Split>
void SplitRows(Context& context, const Split& split) {
  RequireRank(context.input(0).shape(), 1, "the input");
  const auto texts = context.input(0).values<std::string_view>();
  const int64_t rows = std::ssize(texts);
  const auto starts = context.Scratch<int64_t>(rows + 1);
  context.ForEachBlock(rows, Context::BlockSize(kSplitCost), [&](Block block) {
    for (int64_t row = block.begin; row < block.end; ++row) {
      int64_t count = 0;
      split(texts[row], [&](std::string_view /*piece*/) { ++count; });
      starts[row + 1] = count;
    }
  });
  int64_t widest = starts[0] = 0;
  for (int64_t row = 0; row < rows; ++row) {
    widest = std::max(widest, starts[row + 1]);
    starts[row + 1] += starts[row];
  }

  const auto indices = context.Allocate<int64_t>(0, {starts.back(), 2});
  const auto pieces = context.Allocate<std::string_view>(1, {starts.back()});
  std::ranges::copy(std::array{rows, widest}, context.Allocate<int64_t>(2, {2}).begin());
  context.ForEachBlock(rows, Context::BlockSize(kSplitCost), [&](Block block) {
    for (int64_t row = block.begin; row < block.end; ++row) {
      const int64_t first = starts[row];
      int64_t next = first;
      split(texts[row], [&](std::string_view piece) {
        indices[2 * next] = row;
        indices[2 * next + 1] = next - first;
        pieces[next++] = piece;
      });
    }
  });
}

std::string_view SeparatorOf(const Context& context) {
  RequireRank(context.input(1).shape(), 0, "the separator");
  return context.input(1).item<std::string_view>();
}

void SplitAtAnyOf(Context& context, std::string_view delimiters, bool skip_empty) {
  std::array<bool, 256> is_delimiter{};
  for (const uint8_t byte : delimiters) is_delimiter[byte] = true;
  SplitRows(context, [&](std::string_view text, const auto& emit) {
    if (text.empty()) return;
    size_t start = 0;
    const auto cut_at = [&](size_t end) {
      if (end > start || !skip_empty) emit({text.data() + start, end - start});
      start = end + 1;
    };
    // Marking delimiters as bits first spares a mispredicted branch at the end of each piece.
    for (size_t base = 0; base < text.size(); base += 64) {
      uint64_t marks = 0;
      for (size_t i = std::min(base + 64, text.size()); i-- > base;)
        marks = 2 * marks + is_delimiter[static_cast<uint8_t>(text[i])];
      for (; marks != 0; marks &= marks - 1) cut_at(base + std::countr_zero(marks));
    }
    cut_at(text.size());
  });
}

Kernel MakeSplit(const NodeInfo& node) {
  return [skip_empty = node.attr<bool>("skip_empty")](Context& context) {
    const std::string_view delimiters = SeparatorOf(context);
    if (!delimiters.empty()) return SplitAtAnyOf(context, delimiters, skip_empty);
    SplitRows(context, [](std::string_view text, const auto& emit) {
      for (const char& byte : text) emit({&byte, 1});
    });
  };
}

void SplitAtSpaces(Context& context, int64_t most_splits) {
  if (most_splits < 0) return SplitAtAnyOf(context, " \t\n\v\f\r", true);
  SplitRows(context, [&](std::string_view text, const auto& emit) {
    const auto skip_spaces = [&](auto from) {
      while (from != text.end() && IsSpace(*from)) ++from;
      return from;
    };
    auto start = skip_spaces(text.begin());
    for (int64_t splits = 1; start != text.end(); ++splits) {
      auto end = start;
      while (end != text.end() && !IsSpace(*end)) ++end;
      emit({start, end});
      start = skip_spaces(end);
      // Unlike Python, TensorFlow gives the rest even if it is empty.
      if (splits == most_splits) return emit({start, text.end()});
    }
  });
}

Kernel MakeSplitV2(const NodeInfo& node) {
  return [most_splits = node.attr<int64_t>("maxsplit")](Context& context) {
    const std::string_view separator = SeparatorOf(context);
    if (separator.empty() && most_splits != 0) return SplitAtSpaces(context, most_splits);
    SplitRows(context, [&](std::string_view text, const auto& emit) {
      for (int64_t splits = 0; splits != most_splits; ++splits) {
        const size_t end = separator.size() == 1 ? text.find(separator[0]) : text.find(separator);
        if (end == std::string_view::npos) break;
        emit(text.substr(0, end));
        text.remove_prefix(end + separator.size());
      }
      emit(text);
    });
  };
}

void SplitShape(const NodeInfo& node, std::span<ValueType> outputs) {
  RequireRank(node.input(0).shape, 1, "the input");
  outputs[0].shape = {Shape::kUnknown, 2};
  outputs[1].shape = {Shape::kUnknown};
  outputs[2].shape = {2};
}

}  // namespace

void RegisterSplits(Registry& registry) {
  registry.Add({
      .name = "StringSplit",
      .summary = "Splits strings at any of the delimiter's bytes, or into bytes if it is empty.",
      .inputs = "input: string, delimiter: string",
      .outputs = "indices: int64, values: string, shape: int64",
      .attrs = "skip_empty: bool = true",
      .cost = kSplitCost,
      .shape = SplitShape,
      .kernel = MakeSplit,
  });
  registry.Add({
      .name = "StringSplitV2",
      .summary = "Splits strings at a separator, or at runs of white space if it is empty.",
      .inputs = "input: string, sep: string",
      .outputs = "indices: int64, values: string, shape: int64",
      .attrs = "maxsplit: int = -1",
      .cost = kSplitCost,
      .shape = SplitShape,
      .kernel = MakeSplitV2,
  });
}

}  // namespace coppice
