// Ops that turn texts into counts of words.

#include <algorithm>
#include <map>

#include "runtime/values/elements.h"
#include "tools/import/onnx/axes.h"
#include "tools/import/onnx/lookup.h"
#include "tools/import/onnx/translations.h"

namespace coppice::onnx {
namespace {

Output InCase(TypedScope& scope, const std::string& op, Output texts) {
  return scope.Add(op, {texts}, {{"encoding", "utf-8"}, {"letter_for_letter", true}});
}

/// The input is a vector or one row. If no word is left, the result is one empty string.
Output WithoutStopWords(TypedScope& scope, const OnnxCall& call, Output x) {
  const bool is_row = scope.Rank(x) == 2;
  const Output words =
      is_row ? scope.Add("Squeeze", {x}, {{"squeeze_dims", std::vector<int64_t>{0}}}) : x;
  const auto comparable = [&](Output texts) {
    return call.Flag("is_case_sensitive") ? texts : InCase(scope, "StringLower", texts);
  };
  const Output stop_words = comparable(scope.Constant(Tensor::Of(call.Strings("stopwords"))));
  const Output places = {scope.Add("ListDiff", {comparable(words), stop_words}).node, 1};
  const Output kept = scope.Add("GatherV2", {words, places, 0});
  const Output is_empty = scope.Add("Equal", {scope.Add("Shape", {kept}), 0});
  const Output filler = scope.Add("Fill", {scope.Cast(is_empty, DType::kInt32), ""});
  const Output result = scope.Add("ConcatV2", {kept, filler, 0});
  return is_row ? scope.Add("ExpandDims", {result, 0}) : result;
}

/// The n-grams of a vocabulary as a trie, whose edges are found by look-ups.
class NGramTrie {
 public:
  NGramTrie(const OnnxCall& call, const Tensor& pool) {
    std::map<std::string, int64_t> last_place;
    for (int64_t i = 0; i < pool.size(); ++i) last_place[TextAt(pool, i)] = i;
    word_count_ = pool.size() + 1;
    const std::vector<int64_t>& starts = call.Ints("ngram_counts");
    const std::vector<int64_t>& columns = call.Ints("ngram_indexes");
    auto column = columns.begin();
    for (int64_t length = 1; length <= std::ssize(starts); ++length) {
      const int64_t end = length < std::ssize(starts) ? starts[length] : pool.size();
      int64_t at = starts[length - 1];
      Require(0 <= at && at <= end && end <= pool.size() && (end - at) % length == 0,
              "ngram_counts does not fit the pool");
      const bool is_wanted =
          call.Int("min_gram_length") <= length && length <= call.Int("max_gram_length");
      for (; at < end; at += length, ++column) {
        Require(column != columns.end() && *column >= 0, "an n-gram has no place in ngram_indexes");
        if (!is_wanted) continue;
        int64_t state = kRoot;
        for (int64_t i = at; i < at + length; ++i) state = Step(state, last_place[TextAt(pool, i)]);
        columns_[state] = *column;
        longest_ = length;
      }
    }
  }

  int64_t longest() const { return longest_; }

  /// The states after one more word, given as its position in the pool or -1.
  Output Advanced(TypedScope& scope, Output states, Output words) const {
    const Output edges = scope.Add("AddV2", {scope.Add("Mul", {states, word_count_}), words});
    return LookUp(scope, edges, Tensor::Of(edges_),
                  Tensor::Of(Counting(kRoot + 1, kRoot + 1 + std::ssize(edges_))),
                  Tensor::Scalar(kLost));
  }

  /// The column that counts each state's n-gram, or `none`.
  Output Columns(TypedScope& scope, Output states, int64_t none) const {
    std::vector<int64_t> columns = columns_;
    std::ranges::replace(columns, kNoColumn, none);
    return scope.Add("GatherV2", {Tensor::Of(columns), states, 0});
  }

  static constexpr int64_t kRoot = 1;

 private:
  static constexpr int64_t kLost = 0;
  static constexpr int64_t kNoColumn = -1;

  int64_t Step(int64_t state, int64_t word) {
    const int64_t edge = state * word_count_ + word;
    const auto [next, is_new] = next_states_.try_emplace(edge, std::ssize(columns_));
    if (is_new) {
      edges_.push_back(edge);
      columns_.push_back(kNoColumn);
    }
    return next->second;
  }

  /// One more than there are, so that an unknown word lies on no edge.
  int64_t word_count_;
  int64_t longest_ = 1;
  std::map<int64_t, int64_t> next_states_;
  /// The edge into each state after the root.
  std::vector<int64_t> edges_;
  std::vector<int64_t> columns_ = {kNoColumn, kNoColumn};
};

/// Along the last axis, the column of every n-gram in a row, with words skipped or not.
Output ColumnsOfNGrams(TypedScope& scope, const OnnxCall& call, int64_t none) {
  const auto pool = call.FirstOf({"pool_strings", "pool_int64s"});
  if (!pool) Fail("its pool is empty");
  const NGramTrie trie(call, *pool);
  // Each way to skip words takes nodes of its own.
  constexpr int64_t kMostSkips = 255;
  const int64_t most_skipped = call.Int("max_skip_count");
  Require(most_skipped >= 0, "max_skip_count cannot be negative");
  if (most_skipped > kMostSkips)
    Fail(ErrorCode::kUnsupported, "max_skip_count may be {}, got {}", kMostSkips, most_skipped);
  const Output words = PositionAmong(scope, call.input(0), *pool);
  const Output first =
      trie.Advanced(scope, scope.Constant(Tensor::Scalar(NGramTrie::kRoot)), words);
  InputList all_states = {first};
  for (int64_t skip = 0; trie.longest() > 1 && skip <= most_skipped; ++skip) {
    Output states = first;
    for (int64_t taken = 1; taken < trie.longest(); ++taken) {
      const Output next_words = scope.LastSlice(words, taken * (skip + 1), std::nullopt);
      states = trie.Advanced(scope, scope.LastSlice(states, 0, -(skip + 1)), next_words);
      all_states.emplace_back(states);
    }
  }
  all_states.emplace_back(-1);
  return trie.Columns(scope, scope.Add("ConcatV2", all_states), none);
}

}  // namespace

Outputs TranslateStringNormalizer(TypedScope& scope, const OnnxCall& call) {
  const std::string locale = call.String("locale", "");
  if (locale.starts_with("tr") || locale.starts_with("az"))
    Fail(ErrorCode::kUnsupported, "the locale {} has letter cases of its own", Quote(locale));
  Output x = call.input(0);
  if (!call.Strings("stopwords").empty()) x = WithoutStopWords(scope, call, x);
  const size_t action = call.Choice("case_change_action", {"NONE", "LOWER", "UPPER"});
  return {action == 0 ? x : InCase(scope, action == 1 ? "StringLower" : "StringUpper", x)};
}

Outputs TranslateTokenizer(TypedScope& scope, const OnnxCall& call) {
  const auto& separators = call.Strings("separators");
  std::vector<std::string> patterns(separators.begin(), separators.end());
  bool splits = !patterns.empty();
  if (!splits) patterns = {call.String("tokenexp")};
  if (patterns == std::vector<std::string>{splits ? "" : "."}) {
    patterns = {"(?s)."};
    splits = false;
  }
  const bool marks = call.Flag("mark");
  return {scope.Add(
      "RegexTokenize", {call.input(0)},
      {{"patterns", patterns},
       {"split", splits},
       {"min_length", call.Int("mincharnum")},
       {"padding", call.String("pad_value")},
       {"marks", marks ? std::vector<std::string>{"\x02", "\x03"} : std::vector<std::string>()}})};
}

Outputs TranslateTfIdfVectorizer(TypedScope& scope, const OnnxCall& call) {
  enum Mode : uint8_t { kTf, kIdf, kTfIdf };
  const std::vector<int64_t>& indexes = call.Ints("ngram_indexes");
  Require(!indexes.empty() && std::in_range<int32_t>(std::ranges::max(indexes)),
          "ngram_indexes is empty or out of range");
  const int64_t width = std::ranges::max(indexes) + 1;
  const size_t mode = call.Choice("mode", {"TF", "IDF", "TFIDF"});
  const Output counts = scope.Add(
      "DenseBincount", {ColumnsOfNGrams(scope, call, width), width, Tensor(DType::kFloat32, {0})},
      {{"binary_output", mode == kIdf}});
  // ONNX Runtime takes the weights in the order of the columns, not of the pool.
  const std::vector<float>& weights = call.Floats("weights");
  if (mode == kTf || weights.empty()) return {counts};
  Require(std::ssize(weights) >= width, "it has {} weights for {} columns", weights.size(), width);
  return {scope.Add("Mul", {counts, Tensor::Of(std::span(weights).first(width))})};
}

}  // namespace coppice::onnx
