#include <string>
#include <vector>

#include "coppice/op.h"
#include "ops/common/copy.h"
#include "ops/common/offsets.h"
#include "ops/strings/loops.h"

namespace coppice {
namespace {

constexpr double kWordCost = 5;

using Words = std::span<const std::string_view>;

/// A window on a row that has pads at both ends.
struct Window {
  Words words;
  int64_t left_pads;
  int64_t right_pads;
};

class NGrams {
 public:
  explicit NGrams(const NodeInfo& node)
      : separator_(node.attr<std::string>("separator")),
        left_pad_(node.attr<std::string>("left_pad")),
        right_pad_(node.attr<std::string>("right_pad")),
        widths_(node.attr<std::vector<int64_t>>("ngram_widths")),
        pad_width_(node.attr<int64_t>("pad_width")),
        keeps_short_rows_(node.attr<bool>("preserve_short_sequences")) {
    Require(std::in_range<int32_t>(pad_width_), "pad_width must fit an int32, got {}", pad_width_);
    for (const int64_t width : widths_) {
      Require(width > 0 && std::in_range<int32_t>(width),
              "an n-gram's width must be a positive int32, got {}", width);
      widest_ = std::max(widest_, width);
    }
    if (widths_.empty() && keeps_short_rows_) {
      Require(pad_width_ >= 0, "without widths, pad_width cannot be negative, got {}", pad_width_);
      widest_ += 2 * pad_width_;
    }
  }

  void operator()(Context& context) const {
    RequireRank(context.input(0).shape(), 1, "the data");
    const Words words = context.input(0).values<std::string_view>();
    const auto splits = CheckedOffsets(context, context.input(1), std::ssize(words));
    // With no words at all, TensorFlow gives no n-grams of pads either.
    const int64_t rows = words.empty() || splits.empty() ? 0 : std::ssize(splits) - 1;
    const auto for_each_row = [&](const auto& visit) {
      const double cost = kWordCost * static_cast<double>(widths_.size() + 1);
      context.ForEachBlock(rows, Context::BlockSize(cost), [&](Block block) {
        for (int64_t row = block.begin; row < block.end; ++row)
          visit(row, words.subspan(splits[row], splits[row + 1] - splits[row]));
      });
    };

    const auto starts = context.Scratch<int64_t>(std::ssize(splits));
    std::ranges::fill(starts, 0);
    for_each_row([&](int64_t row, Words in_row) {
      ForEachWidth(in_row, [&](int64_t, int64_t, int64_t count) { starts[row + 1] += count; });
    });
    for (int64_t row = 0; row < rows; ++row) {
      Require(!__builtin_add_overflow(starts[row], starts[row + 1], &starts[row + 1]),
              "there are too many n-grams");
    }
    OutputOffsets(context, 1, starts);

    const auto windows = context.Scratch<Window>(starts.empty() ? 0 : starts.back());
    for_each_row(
        [&](int64_t row, Words in_row) { FindWindows(in_row, windows.data() + starts[row]); });
    WriteStrings(
        context, context.Allocate<std::string_view>(0, {std::ssize(windows)}),
        kWordCost * static_cast<double>(widest_), [&](int64_t i) { return Bound(windows[i]); },
        [&](int64_t i, char* out) { return Write(windows[i], out); });
  }

 private:
  /// Calls `visit(width, pads, count)` for each kind of n-gram that a row has.
  template <typename Visit>
  void ForEachWidth(Words row, const Visit& visit) const {
    bool is_short = true;
    for (const int64_t width : widths_) {
      const int64_t pads = pad_width_ < 0 ? width - 1 : std::min(pad_width_, width - 1);
      const int64_t count = std::ssize(row) + 2 * pads - width + 1;
      if (count <= 0) continue;
      visit(width, pads, count);
      is_short = false;
    }
    if (is_short && keeps_short_rows_ && !row.empty())
      visit(std::ssize(row) + 2 * pad_width_, pad_width_, 1);
  }

  void FindWindows(Words row, Window* out) const {
    ForEachWidth(row, [&](int64_t width, int64_t pads, int64_t count) {
      for (int64_t start = -pads; start < count - pads; ++start) {
        const int64_t first = std::max<int64_t>(start, 0);
        const int64_t end = std::min(start + width, std::ssize(row));
        *out++ = {row.subspan(first, end - first), first - start, start + width - end};
      }
    });
  }

  size_t Bound(const Window& window) const {
    size_t size = window.left_pads * (left_pad_.size() + separator_.size()) +
                  window.right_pads * (right_pad_.size() + separator_.size());
    for (const std::string_view word : window.words) size += word.size() + separator_.size();
    return size;
  }

  char* Write(const Window& window, char* out) const {
    const auto append = [&](std::string_view text) {
      out = AppendText(AppendText(out, text), separator_);
    };
    for (int64_t i = 0; i < window.left_pads; ++i) append(left_pad_);
    for (const std::string_view word : window.words) append(word);
    for (int64_t i = 0; i < window.right_pads; ++i) append(right_pad_);
    return out - separator_.size();
  }

  std::string separator_;
  std::string left_pad_;
  std::string right_pad_;
  std::vector<int64_t> widths_;
  int64_t widest_ = 1;
  int64_t pad_width_;
  bool keeps_short_rows_;
};

void NGramsShape(const NodeInfo& node, std::span<ValueType> outputs) {
  RequireRank(node.input(1).shape, 1, "the row splits");
  outputs[0].shape = {Shape::kUnknown};
  outputs[1].shape = {node.input(1).shape[0]};
}

}  // namespace

void RegisterNGrams(Registry& registry) {
  registry.Add({
      .name = "StringNGrams",
      .summary = "Joins each run of the given widths in each row of a ragged list of words.",
      .inputs = "data: string, data_splits: Tsplits",
      .outputs = "ngrams: string, ngrams_splits: Tsplits",
      .attrs = "separator: string, ngram_widths: ints, left_pad: string, right_pad: string, "
               "pad_width: int, preserve_short_sequences: bool, Tsplits: index = int64",
      .cost = 4 * kWordCost,
      .shape = NGramsShape,
      .kernel = [](const NodeInfo& node) -> Kernel { return NGrams(node); },
  });
}

}  // namespace coppice
