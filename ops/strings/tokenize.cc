#include <algorithm>
#include <string>
#include <vector>

#include "coppice/op.h"
#include "ops/strings/regex.h"
#include "ops/strings/utf8.h"
#include "runtime/fail.h"
#include "runtime/passes/program.h"

namespace coppice {
namespace {

using Tokens = std::pmr::vector<std::string_view>;

class RegexTokenizer {
 public:
  explicit RegexTokenizer(const NodeInfo& node)
      : splits_(node.attr<bool>("split")),
        min_length_(node.attr<int64_t>("min_length")),
        padding_(node.attr<std::string>("padding")),
        marks_(node.attr<std::vector<std::string>>("marks")) {
    constexpr size_t kMostPatterns = 256;
    const auto& patterns = node.attr<std::vector<std::string>>("patterns");
    Require(patterns.size() <= kMostPatterns, "there may be {} patterns, got {}", kMostPatterns,
            patterns.size());
    Require(marks_.empty() || marks_.size() == 2, "marks must be empty, or a start and an end");
    for (const std::string& pattern : patterns)
      patterns_.push_back(CompileRegex(pattern, LimitsOf(node), Preferred::kLongest));
  }

  void operator()(Context& context) const {
    const auto texts = context.input(0).values<std::string_view>();
    Tokens tokens(context.scratch());
    const auto ends = context.Scratch<int64_t>(std::ssize(texts));
    int64_t most = 0;
    for (size_t i = 0; i < texts.size(); ++i) {
      const int64_t first = std::ssize(tokens);
      AppendTokens(context, texts[i], tokens);
      ends[i] = std::ssize(tokens);
      most = std::max(most, ends[i] - first);
    }
    const int64_t width = most == 0 ? 0 : most + std::ssize(marks_);
    auto out =
        context.Allocate<std::string_view>(0, context.input(0).shape().Then({width})).begin();
    if (width == 0) return;
    int64_t first = 0;
    for (const int64_t end : ends) {
      const auto row_end = out + width;
      if (!marks_.empty()) *out++ = marks_[0];
      out = std::copy(tokens.begin() + std::exchange(first, end), tokens.begin() + end, out);
      if (!marks_.empty()) *out++ = marks_[1];
      out = std::fill_n(out, row_end - out, padding_);
    }
  }

 private:
  /// Each pattern works on the tokens that the one before it left.
  void AppendTokens(const Context& context, std::string_view text, Tokens& tokens) const {
    for (std::string_view rest = text; !rest.empty();) {
      if (TakeCharacter(rest) == kMalformed) Fail("{} is not UTF-8", Quote(text));
    }
    const int64_t first = std::ssize(tokens);
    tokens.push_back(text.empty() ? "" : text);
    for (const auto& pattern : patterns_) {
      const int64_t end = std::ssize(tokens);
      for (int64_t i = first; i < end; ++i) Cut(context, *pattern, tokens[i], tokens);
      tokens.erase(tokens.begin() + first, tokens.begin() + end);
    }
  }

  void Cut(const Context& context, const RE2& pattern, std::string_view text,
           Tokens& tokens) const {
    const auto keep = [&](std::string_view token) {
      const bool is_long_enough =
          std::ssize(token) - std::ranges::count_if(token, IsContinuation) >= min_length_;
      if (is_long_enough) tokens.push_back(token);
      return is_long_enough;
    };
    size_t from = 0;
    re2::StringPiece match;
    while (from < text.size() &&
           pattern.Match(text, from, text.size(), RE2::UNANCHORED, &match, 1)) {
      context.CheckInterrupt();
      const size_t start = match.data() - text.data();
      if (splits_) keep(text.substr(from, start - from));
      const bool is_taken = splits_ ? !match.empty() : keep(text.substr(start, match.size()));
      from = start + (is_taken ? match.size() : FirstCharacterSize(text.substr(start)));
    }
    if (splits_ && from < text.size()) keep(text.substr(from));
  }

  std::vector<std::shared_ptr<const RE2>> patterns_;
  bool splits_;
  int64_t min_length_;
  std::string padding_;
  std::vector<std::string> marks_;
};

}  // namespace

void RegisterTokenize(Registry& registry) {
  registry.Add({
      .name = "RegexTokenize",
      .summary = "The longest matches of each pattern in turn, or with `split` what lies between "
                 "them, along a new last axis; `marks` may open and close each string's tokens.",
      .inputs = "input: string",
      .outputs = "tokens: string",
      .attrs = "patterns: strings, split: bool = false, min_length: int >= 1 = 1, padding: string "
               "= '', marks: strings = []",
      .cost = 500,
      .shape =
          [](const NodeInfo& node, std::span<ValueType> outputs) {
            outputs[0].shape = node.input(0).shape.Then({Shape::kUnknown});
          },
      .kernel = [](const NodeInfo& node) -> Kernel { return RegexTokenizer(node); },
  });
}

}  // namespace coppice
