#include "ops/strings/regex.h"

#include <array>
#include <memory>
#include <string>

#include "coppice/op.h"
#include "ops/common/indices.h"
#include "ops/common/rules.h"
#include "ops/strings/loops.h"
#include "ops/strings/utf8.h"
#include "runtime/passes/rewriter.h"

namespace coppice {
namespace {

constexpr double kMatchCost = 80;
constexpr double kReplaceCost = 250;
/// For a pattern's programs and their caches of states. It is what TensorFlow allows.
constexpr int64_t kMostRegexBytes = int64_t{8} << 20;
/// RE2's parser is outside that budget.
constexpr size_t kLongestPattern = size_t{1} << 18U;

std::string_view ScalarText(const Tensor& scalar, std::string_view what) {
  RequireRank(scalar.shape(), 0, what);
  return scalar.item<std::string_view>();
}

std::shared_ptr<const RE2> Compile(const Tensor& scalar, const Limits& limits) {
  return CompileRegex(ScalarText(scalar, "the pattern"), limits);
}

/// A kernel that calls `run(context, regex)` with input 1, compiled once if it is a constant.
template <typename Run>
Kernel WithRegex(const NodeInfo& node, Run run) {
  if (const Tensor* pattern = node.constant(1)) {
    return [run, regex = Compile(*pattern, LimitsOf(node))](Context& context) {
      run(context, *regex);
    };
  }
  return [run](Context& context) { run(context, *Compile(context.input(1), context.limits())); };
}

Kernel MakeFullMatch(const NodeInfo& node) {
  return WithRegex(node, [](Context& context, const RE2& regex) {
    MapStrings(context, kMatchCost, [&](std::string_view text) {
      return regex.Match(text, 0, text.size(), RE2::ANCHOR_BOTH, nullptr, 0);
    });
  });
}

/// Does what `RE2::Replace` and `GlobalReplace` do, but in the run's memory and under its deadline.
class Replacer {
 public:
  Replacer(const Context& context, const RE2& regex, std::string_view rewrite, bool global)
      : context_(context),
        regex_(regex),
        rewrite_(rewrite),
        global_(global),
        group_count_(1 + RE2::MaxSubmatch(rewrite)),
        result_(context.scratch()) {}

  std::string_view Apply(std::string_view text) {
    if (text.empty()) text = "";  // RE2 marks a group that did not match by a null pointer.
    result_.clear();
    bool replaced = false;
    size_t copied = 0;
    for (size_t from = 0; from <= text.size() && Search(text, from);) {
      const size_t start = groups_[0].data() - text.data();
      if (replaced && groups_[0].empty() && start == copied) {
        // An empty match may not touch the previous match.
        from += FirstCharacterSize(text.substr(from));
        continue;
      }
      result_ += text.substr(copied, start - copied);
      if (!AppendRewrite() && !global_) return text;
      from = copied = start + groups_[0].size();
      replaced = true;
      if (!global_) break;
    }
    return replaced ? context_.CopyText(result_ += text.substr(copied)) : text;
  }

 private:
  static constexpr uint32_t kSearchesPerCheck = 64;

  bool Search(std::string_view text, size_t from) {
    if (++searches_ % kSearchesPerCheck == 0) context_.CheckInterrupt();
    return regex_.Match(text, from, text.size(), RE2::UNANCHORED, groups_.data(), group_count_);
  }

  /// Stops at an escape that means nothing, and then returns false.
  bool AppendRewrite() {
    for (std::string_view rest = rewrite_; !rest.empty(); rest.remove_prefix(1)) {
      if (rest[0] == '\\') {
        rest.remove_prefix(1);
        if (!rest.empty() && rest[0] >= '0' && rest[0] <= '9') {
          result_ += std::string_view(groups_[rest[0] - '0'].data(), groups_[rest[0] - '0'].size());
          continue;
        }
        if (!rest.starts_with('\\')) return false;
      }
      result_ += rest[0];
    }
    return true;
  }

  const Context& context_;
  const RE2& regex_;
  std::string_view rewrite_;
  bool global_;
  int group_count_;
  std::array<re2::StringPiece, 10> groups_;
  std::pmr::string result_;
  uint32_t searches_ = 0;
};

Kernel MakeReplace(const NodeInfo& node) {
  const bool global = node.attr<bool>("replace_global");
  return WithRegex(node, [global](Context& context, const RE2& regex) {
    Replacer replacer(context, regex, ScalarText(context.input(2), "the rewrite"), global);
    auto result = context.Allocate<std::string_view>(0, context.input(0).shape()).begin();
    for (const std::string_view text : context.input(0).values<std::string_view>())
      *result++ = replacer.Apply(text);
  });
}

Output AttrAsConstant(Rewriter& rewriter, const NodeInfo& node, std::string_view name) {
  return rewriter.Constant(Tensor::Scalar(node.attr<std::string>(name)));
}

Replacement ExpandStaticMatch(Rewriter& rewriter, const NodeInfo& node) {
  return {{rewriter.Add("RegexFullMatch",
                        {InputsOf(node)[0], AttrAsConstant(rewriter, node, "pattern")})}};
}

Replacement ExpandStaticReplace(Rewriter& rewriter, const NodeInfo& node) {
  return {{rewriter.Add("RegexReplace",
                        {InputsOf(node)[0], AttrAsConstant(rewriter, node, "pattern"),
                         AttrAsConstant(rewriter, node, "rewrite")},
                        {{"replace_global", node.attr("replace_global")}})}};
}

}  // namespace

std::shared_ptr<const RE2> CompileRegex(std::string_view pattern, const Limits& limits,
                                        Preferred preferred) {
  if (pattern.size() > kLongestPattern) {
    Fail(ErrorCode::kLimit, "a pattern may have {} bytes, got {}", kLongestPattern, pattern.size());
  }
  RE2::Options options(RE2::Quiet);
  options.set_max_mem(std::clamp<int64_t>(limits.max_run_bytes, 1, kMostRegexBytes));
  options.set_longest_match(preferred == Preferred::kLongest);
  auto regex = std::make_shared<const RE2>(pattern, options);
  if (!regex->ok()) Fail("the pattern {} is wrong: {}", Quote(pattern), Quote(regex->error()));
  return regex;
}

size_t FirstCharacterSize(std::string_view text) {
  std::string_view rest = text;
  return text.empty() || TakeCharacter(rest) == kMalformed ? 1 : text.size() - rest.size();
}

void RegisterRegexes(Registry& registry) {
  registry.Add({
      .name = "RegexFullMatch",
      .summary = "Whether the whole of each string matches a pattern in RE2's syntax.",
      .inputs = "input: string, pattern: string",
      .outputs = "output: bool",
      .cost = kMatchCost,
      .shape = SameShape,
      .rows = RowsOfFirstInput,
      .kernel = MakeFullMatch,
  });
  registry.Add({
      .name = "StaticRegexFullMatch",
      .summary = "RegexFullMatch, with the pattern as an attribute.",
      .inputs = "input: string",
      .outputs = "output: bool",
      .attrs = "pattern: string",
      .shape = SameShape,
      .expand = ExpandStaticMatch,
  });
  registry.Add({
      .name = "RegexReplace",
      .summary =
          "Replaces every match of a pattern, or the first; `\\1` to `\\9` stand for groups.",
      .inputs = "input: string, pattern: string, rewrite: string",
      .outputs = "output: string",
      .attrs = "replace_global: bool = true",
      .cost = kReplaceCost,
      .shape = SameShape,
      .rows = RowsOfFirstInput,
      .kernel = MakeReplace,
  });
  registry.Add({
      .name = "StaticRegexReplace",
      .summary = "RegexReplace, with the pattern and the rewrite as attributes.",
      .inputs = "input: string",
      .outputs = "output: string",
      .attrs = "pattern: string, rewrite: string, replace_global: bool = true",
      .shape = SameShape,
      .expand = ExpandStaticReplace,
  });
}

}  // namespace coppice
