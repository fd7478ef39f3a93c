#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "ops/common/radix_sort.h"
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
  const std::vector<double>& totals() const { return totals_; }
  /// Ends the counting, and hands over the totals.
  std::vector<double> Close() {
    terms_.Close();
    return std::move(totals_);
  }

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
    counts.reserve(sorted.numbers.size());
    for (const int32_t number : sorted.numbers) counts.push_back(totals()[number]);
    return {sorted.keys, TensorOf(counts, DType::kInt64, sorted.keys.shape())};
  }
};

/// Puts numbers of terms in ascending order of frequency, and equal ones in that of their text.
void Rank(std::vector<int32_t>& numbers, std::span<const double> frequencies,
          std::span<const std::string_view> texts) {
  struct Item {
    uint32_t key;
    int32_t number;
  };
  std::vector<Item> items(numbers.size());
  std::vector<Item> sorted(numbers.size());
  const auto sort_by = [&](const auto& key) {
    std::ranges::transform(numbers, items.begin(), [&](int32_t n) { return Item{key(n), n}; });
    RadixSort<Item>(items, sorted, [](Item item) { return item.key; });
    std::ranges::transform(sorted, numbers.begin(), &Item::number);
  };
  const auto first_bytes = [&](int32_t n) {
    uint32_t bytes = 0;
    for (size_t i = 0; i < sizeof(bytes); ++i)
      bytes = bytes << 8U | (i < texts[n].size() ? static_cast<uint8_t>(texts[n][i]) : 0U);
    return bytes;
  };
  const auto frequency = [&](int32_t n) { return SortableBits<uint64_t>(frequencies[n]); };

  // The least significant key comes first. Comparisons are left for terms that start alike.
  sort_by(first_bytes);
  for (auto run = sorted.begin(); run != sorted.end();) {
    const auto end =
        std::find_if(run, sorted.end(), [&](Item item) { return item.key != run->key; });
    std::sort(numbers.begin() + (run - sorted.begin()), numbers.begin() + (end - sorted.begin()),
              [&](int32_t a, int32_t b) { return texts[a] < texts[b]; });
    run = end;
  }
  sort_by([&](int32_t n) { return static_cast<uint32_t>(frequency(n)); });
  sort_by([&](int32_t n) { return static_cast<uint32_t>(frequency(n) >> 32U); });
}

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
    std::vector<double> frequencies = Close();
    const Tensor all = terms().Texts();
    const auto texts = all.values<std::string_view>();
    std::vector<int32_t> numbers;
    numbers.reserve(texts.size());
    for (int32_t n = 0; n < terms().size(); ++n) {
      if (std::isnan(frequencies[n])) frequencies[n] = kLowest;
      if (frequencies[n] >= threshold_ && IsOneLine(texts[n])) numbers.push_back(n);
    }
    if (numbers.empty()) return {Tensor::Of({placeholder_})};
    Rank(numbers, std::exchange(frequencies, {}), texts);
    std::vector<std::string_view> lines(std::min(std::ssize(numbers), top_k_));
    for (size_t i = 0; i < lines.size(); ++i) lines[i] = texts[numbers[numbers.size() - 1 - i]];
    return {Tensor::Borrow(DType::kString, {std::ssize(lines)}, lines.data()).Copy()};
  }

 private:
  static constexpr double kLowest = -std::numeric_limits<double>::infinity();

  static bool IsOneLine(std::string_view text) {
    return !text.empty() &&
           std::ranges::none_of(text, [](char byte) { return byte == '\n' || byte == '\r'; });
  }

  /// tf.Transform's term for a vocabulary that would be empty.
  std::string_view placeholder_;
  int64_t top_k_ = std::numeric_limits<int64_t>::max();
  double threshold_ = kLowest;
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
