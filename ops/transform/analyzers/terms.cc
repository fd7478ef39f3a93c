#include <algorithm>
#include <limits>
#include <vector>

#include "ops/transform/analyzers/key_table.h"
#include "ops/transform/analyzers/numbers.h"
#include "ops/transform/analyzers/state.h"

namespace coppice::transform {
namespace {

/// Adds up the weight of each distinct term. Without an input of weights, each value has 1.
class TermCounter : public Accumulator {
 public:
  explicit TermCounter(const NodeInfo& node)
      : terms_(node.input(0).dtype), is_weighted_(node.input_count() > 1) {}

  void Add(std::span<const Value> inputs, RunContext& context) final {
    if (is_weighted_) return AddWeighted(inputs[0].tensor, inputs[1].tensor, context);
    for (const int32_t number : Insert(inputs[0].tensor, context)) ++totals_[number];
  }

  std::vector<Tensor> Save() const final { return {terms_.Keys(), Tensor::Of(totals_)}; }

  void Merge(std::span<const Tensor> saved, RunContext& context) final {
    RequireIntact(saved.size() == 2 &&
                  (is_weighted_ || std::ranges::all_of(saved[1].values<double>(), IsCount)));
    AddWeighted(saved[0], saved[1], context);
  }

 protected:
  const KeyTable& terms() const { return terms_; }
  double total(int32_t number) const { return totals_[number]; }

 private:
  std::span<const int32_t> Insert(const Tensor& terms, RunContext& context) {
    const auto numbers = terms_.Insert(terms, context);
    totals_.resize(terms_.size());
    return numbers;
  }

  void AddWeighted(const Tensor& terms, const Tensor& weights, RunContext& context) {
    Require(weights.size() == terms.size(), "expected weights of the shape {}, got {}",
            terms.shape(), weights.shape());
    const auto amounts = context.Scratch<double>(weights.size());
    ReadNumbers(weights, 0, 1, amounts);
    const auto numbers = Insert(terms, context);
    for (size_t i = 0; i < numbers.size(); ++i) totals_[numbers[i]] += amounts[i];
  }

  KeyTable terms_;
  bool is_weighted_;
  std::vector<double> totals_;
};

class CountPerKey final : public TermCounter {
 public:
  using TermCounter::TermCounter;

  std::vector<Tensor> Finish(RunContext& /*context*/) override {
    const KeyTable::Sorted sorted = terms().Sort();
    std::vector<double> counts;
    for (const int32_t number : sorted.numbers) counts.push_back(total(number));
    return {sorted.keys, TensorOf(counts, DType::kInt64, sorted.keys.shape())};
  }
};

/// A term as it is sorted. Its first bytes, as a number, settle most ties without a look at it.
struct RankedTerm {
  RankedTerm(double weight, std::string_view text)
      : frequency(std::isnan(weight) ? -std::numeric_limits<double>::infinity() : weight),
        text(text) {
    for (size_t i = 0; i < sizeof(prefix); ++i)
      prefix = prefix << 8U | (i < text.size() ? static_cast<uint8_t>(text[i]) : 0U);
  }

  bool operator>(const RankedTerm& other) const {
    if (frequency != other.frequency) return frequency > other.frequency;
    return prefix != other.prefix ? prefix > other.prefix : text > other.text;
  }

  double frequency;
  uint64_t prefix = 0;
  std::string_view text;
};

class Vocabulary final : public TermCounter {
 public:
  explicit Vocabulary(const NodeInfo& node)
      : TermCounter(node),
        placeholder_(IsInteger(node.input(0).dtype) ? "-1"
                                                    : "49d0cd50-04bb-48c0-bc6f-5b575dce351a") {
    if (const Attribute* top_k = node.find_attr("top_k")) top_k_ = top_k->as<int64_t>();
    if (const Attribute* least = node.find_attr("frequency_threshold"))
      threshold_ = least->as<double>();
  }

  std::vector<Tensor> Finish(RunContext& /*context*/) override {
    const Tensor texts = terms().Texts();
    std::vector<RankedTerm> ranked;
    ranked.reserve(terms().size());
    for (int32_t number = 0; number < terms().size(); ++number) {
      const RankedTerm term(total(number), texts.values<std::string_view>()[number]);
      if (term.frequency >= threshold_ && IsOneLine(term.text)) ranked.push_back(term);
    }
    if (std::ssize(ranked) > top_k_) {
      std::nth_element(ranked.begin(), ranked.begin() + top_k_, ranked.end(), std::greater());
      ranked.erase(ranked.begin() + top_k_, ranked.end());
    }
    std::sort(ranked.begin(), ranked.end(), std::greater());
    std::vector<std::string_view> lines(std::max<size_t>(ranked.size(), 1), placeholder_);
    std::ranges::transform(ranked, lines.begin(), &RankedTerm::text);
    return {Tensor::Of(lines)};
  }

 private:
  static bool IsOneLine(std::string_view text) {
    return !text.empty() &&
           std::ranges::none_of(text, [](char byte) { return byte == '\n' || byte == '\r'; });
  }

  /// tf.Transform's term for a vocabulary that would be empty.
  std::string_view placeholder_;
  int64_t top_k_ = std::numeric_limits<int64_t>::max();
  double threshold_ = -std::numeric_limits<double>::infinity();
};

void TermShapes(const NodeInfo& node, std::span<ValueType> outputs) {
  if (node.input_count() > 1) {
    const ValueType& x = node.input(0);
    const ValueType& weights = node.input(1);
    Require(weights.layout == x.layout ? weights.shape.IsCompatibleWith(x.shape)
                                       : weights.layout == Layout::kDense,
            "expected a weight for each value of {}, got {}", x, weights);
  }
  for (ValueType& output : outputs) output.shape = {Shape::kUnknown};
}

}  // namespace

void RegisterTerms(Registry& registry) {
  registry.Add({
      .name = "tft.count_per_key",
      .summary = "The dataset's keys in ascending order of their text, and how often each occurs.",
      .inputs = "key: T",
      .outputs = "keys: T, counts: int64",
      .attrs = "T: string | integer",
      .traits = kAnyLayout,
      .shape = TermShapes,
      .accumulator = Make<CountPerKey>,
  });
  registry.Add({
      .name = "tft.vocabulary",
      .summary = "The dataset's distinct terms, the most frequent first.",
      .inputs = "x: T, weights: W?",
      .outputs = "terms: string",
      .attrs = "T: string | integer, W: numeric?, top_k: int >= 1?, frequency_threshold: float?",
      .traits = kAnyLayout,
      .shape = TermShapes,
      .accumulator = Make<Vocabulary>,
  });
}

}  // namespace coppice::transform
