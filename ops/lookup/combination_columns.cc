#include "ops/lookup/combination_columns.h"

#include <algorithm>
#include <array>
#include <utility>

#include "ops/common/indices.h"
#include "ops/lookup/combine_hashes.h"
#include "runtime/values/dispatch.h"

namespace coppice {
namespace {

/// The rows whose places are worked out at a time.
constexpr int64_t kStripRows = 512;
constexpr size_t kMostOutcomes = 8;

/// The number whose product with an odd one is 1. Each of Newton's steps doubles the right bits.
uint64_t InverseOfOdd(uint64_t number) {
  uint64_t inverse = number;
  while (number * inverse != 1) inverse *= 2 - number * inverse;
  return inverse;
}

void CopyPicked(const float* __restrict values, const int32_t* __restrict places, int64_t count,
                float* __restrict column) {
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; ++i) column[i] = values[places[i]];
}

/// Whether a node is `op` of float32 values and one constant.
bool ComparesWithBorder(const NodeInfo& node, std::string_view op) {
  return node.op() == op && node.input(0).dtype == DType::kFloat32 && node.constant(1) != nullptr &&
         node.constant(1)->rank() == 0;
}

/// The row that a look-up gives for each key and last for any other, unless a run could fail.
std::optional<std::vector<int64_t>> RowsOfKeys(const NodeInfo& lookup, int64_t table_rows) {
  const Tensor* keys = lookup.constant(1);
  const Tensor* values = lookup.constant(2);
  const Tensor* other = lookup.constant(3);
  if (keys == nullptr || values == nullptr || other == nullptr || other->rank() != 0 ||
      keys->shape() != values->shape())
    return std::nullopt;
  std::vector<int64_t> rows(keys->values<int64_t>().begin(), keys->values<int64_t>().end());
  std::ranges::sort(rows);
  if (std::ranges::adjacent_find(rows) != rows.end()) return std::nullopt;
  for (int64_t i = 0; i < values->size(); ++i) rows[i] = IndexAt(*values, i);
  rows.push_back(IndexAt(*other, 0));
  const auto [least, most] = std::ranges::minmax(rows);
  return least >= 0 && most < table_rows ? std::optional(std::move(rows)) : std::nullopt;
}

}  // namespace

bool CombinationColumns::Add(const Program& program, Output ids, const Tensor& table) {
  const NodeInfo lookup = ProducerOf(program, ids);
  if (lookup.op() != "StaticLookup" || table.dtype() != DType::kFloat32) return false;
  const NodeInfo combined = ProducerOf(program, InputsOf(lookup)[0]);
  if (combined.op() != "CombineHashes") return false;
  for (int i = 0; i < combined.input_count(); ++i) {
    if (combined.input(i).shape != Shape{Shape::kUnknown}) return false;
  }
  std::optional<std::vector<int64_t>> rows = RowsOfKeys(lookup, table.dim(0));
  // Each key gets a copy of its row.
  if (!rows || std::ssize(*rows) > 2 * table.dim(0)) return false;

  std::vector<Term> hashes;
  std::vector<Term> outcomes;
  uint64_t factor = kHashMultiplier;
  for (int i = combined.input_count(); i-- > 0;) {
    Term term = TermOf(program, InputsOf(combined)[i]);
    term.factor = factor *= kHashMultiplier;
    (term.kind == Term::kHash ? hashes : outcomes).push_back(term);
  }
  hashes.insert(hashes.end(), outcomes.begin(), outcomes.end());
  combinations_.push_back({std::move(hashes), *lookup.constant(1), *std::move(rows), table});
  count_ += table.dim(1);
  return true;
}

CombinationColumns::Term CombinationColumns::TermOf(const Program& program, Output part) {
  const NodeInfo cast = ProducerOf(program, part);
  if (cast.op() != "Cast" || cast.input(0).dtype != DType::kBool)
    return {Term::kHash, InputNumber(part)};
  const NodeInfo test = ProducerOf(program, InputsOf(cast)[0]);
  const bool is_negated = test.op() == "LogicalNot";
  const NodeInfo comparison = is_negated ? ProducerOf(program, InputsOf(test)[0]) : test;
  if (!ComparesWithBorder(comparison, is_negated ? "LessEqual" : "Greater"))
    return {Term::kFlag, InputNumber(InputsOf(cast)[0])};
  return {is_negated ? Term::kNotAtMost : Term::kAbove, InputNumber(InputsOf(comparison)[0]),
          comparison.constant(1)->item<float>()};
}

int CombinationColumns::InputNumber(Output tensor) {
  const auto [entry, is_new] = input_numbers_.try_emplace(tensor, inputs_.size());
  if (is_new) inputs_.push_back(tensor);
  return entry->second;
}

std::vector<CombinationColumns::Solution> CombinationColumns::Solve(
    const Combination& combination) {
  const uint64_t inverse = InverseOfOdd(combination.terms[0].factor);
  // What each pattern adds to a key. The first outcome is the highest bit.
  std::vector<uint64_t> sums = {0};
  for (size_t i = combination.terms.size(); i-- > 1;) {
    for (size_t k = 0, known = sums.size(); k < known; ++k)
      sums.push_back(sums[k] + combination.terms[i].factor);
  }
  std::vector<Solution> solutions;
  const auto keys = combination.keys.values<int64_t>();
  for (size_t key = 0; key < keys.size(); ++key) {
    for (uint32_t pattern = 0; pattern < sums.size(); ++pattern) {
      const auto hash = static_cast<int64_t>((keys[key] - sums[pattern]) * inverse);
      if (std::in_range<int32_t>(hash))
        solutions.push_back({static_cast<int32_t>(hash), pattern, key});
    }
  }
  return solutions;
}

void CombinationColumns::LayOut() {
  std::vector<std::vector<Solution>> solutions(combinations_.size());
  for (size_t i = 0; i < combinations_.size(); ++i) {
    const std::vector<Term>& terms = combinations_[i].terms;
    if (std::ranges::count(terms, Term::kHash, &Term::kind) != 1 ||
        terms.size() > 1 + kMostOutcomes)
      continue;
    const size_t number =
        std::ranges::find(categories_, terms[0].input, &Category::input) - categories_.begin();
    if (number == categories_.size()) categories_.push_back({terms[0].input});
    combinations_[i].category = number;
    solutions[i] = Solve(combinations_[i]);
    for (const Solution& solution : solutions[i]) categories_[number].known.Insert(solution.hash);
  }
  for (size_t i = 0; i < combinations_.size(); ++i) LayOut(combinations_[i], solutions[i]);
}

void CombinationColumns::LayOut(Combination& combination,
                                std::span<const Solution> solutions) const {
  const auto keys = combination.keys.values<int64_t>();
  const size_t outcomes = combination.terms.size() - 1;
  std::vector<int64_t> rows;
  // An array that would be nearly empty is not worth its memory.
  const size_t most_places =
      std::min<size_t>(8 * keys.size() + 16'384 / combination.table.dim(1), 1U << 30U);
  const IntegerIndex* known =
      combination.category ? &categories_[*combination.category].known : nullptr;
  if (known != nullptr && (known->size() + size_t{1}) << outcomes <= most_places) {
    rows.assign((known->size() + size_t{1}) << outcomes, combination.key_rows.back());
    for (const auto& [hash, pattern, key] : solutions)
      rows[(known->Find(hash) + 1) << outcomes | pattern] = combination.key_rows[key];
  } else {
    combination.category.reset();
    IntegerIndex& index = combination.by_key.emplace(std::pmr::new_delete_resource());
    // With room to spare, as a collision costs a mispredicted branch.
    index.Reserve(std::max(keys.size(), std::min<size_t>(2 * keys.size(), 16'000)));
    for (const int64_t key : keys) index.Insert(key);
    rows = combination.key_rows;
    std::ranges::rotate(rows, rows.end() - 1);
  }
  combination.width = combination.table.dim(1);
  combination.values.reserve(rows.size() * combination.width);
  for (int64_t column = 0; column < combination.width; ++column) {
    for (const int64_t row : rows)
      combination.values.push_back(
          combination.table.values<float>()[row * combination.width + column]);
  }
  combination.place_count = std::ssize(rows);
}

void CombinationColumns::AddOutcomes(const Context& context, const Term& term, Block strip,
                                     const int32_t* from, int32_t* to) {
  const auto add = [&, count = strip.end - strip.begin](const auto* values, const auto& holds) {
    for (int64_t i = 0; i < count; ++i)
      to[i] = 2 * from[i] + (holds(values[strip.begin + i]) ? 1 : 0);
  };
  const Tensor& input = context.input(term.input);
  const float border = term.border;
  if (term.kind == Term::kAbove) {
    add(ElementsAs<float>(input), [=](float x) { return x > border; });
  } else if (term.kind == Term::kNotAtMost) {
    add(ElementsAs<float>(input), [=](float x) { return !(x <= border); });
  } else {
    add(ElementsAs<uint8_t>(input), [](uint8_t flag) { return flag != 0; });
  }
}

void CombinationColumns::FindPlaces(const Context& context, const Combination& combination,
                                    Block strip, int32_t* places) {
  const int64_t count = strip.end - strip.begin;
  std::array<int64_t, kStripRows> keys;
  std::fill_n(keys.begin(), count, 0);
  for (const Term& term : combination.terms) {
    const int32_t* parts = places;
    if (term.kind == Term::kHash) {
      parts = ElementsAs<int32_t>(context.input(term.input)) + strip.begin;
    } else {
      std::fill_n(places, count, 0);
      AddOutcomes(context, term, strip, places, places);
    }
    for (int64_t i = 0; i < count; ++i)
      keys[i] = static_cast<int64_t>(keys[i] + term.factor * int64_t{parts[i]});
  }
  combination.by_key->FindAll(std::span<const int64_t>(keys.data(), count), places);
  for (int64_t i = 0; i < count; ++i) ++places[i];
}

void CombinationColumns::Fill(const Context& context, int64_t rows, float* columns) const {
  int32_t* const numbers = context.Scratch<int32_t>(rows * std::ssize(categories_)).data();
  context.ForEachBlock(rows, kStripRows, [&](Block strip) {
    const int64_t count = strip.end - strip.begin;
    for (size_t c = 0; c < categories_.size(); ++c) {
      int32_t* own = numbers + c * rows + strip.begin;
      const auto hashes = context.input(categories_[c].input).values<int32_t>();
      categories_[c].known.FindAll(hashes.subspan(strip.begin, count), own);
      for (int64_t i = 0; i < count; ++i) ++own[i];
    }
    std::array<int32_t, kStripRows> worked_out;
    float* column = columns + strip.begin;
    for (const Combination& combination : combinations_) {
      const int32_t* places = worked_out.data();
      if (combination.category) {
        places = numbers + *combination.category * rows + strip.begin;
        for (const Term& term : std::span(combination.terms).subspan(1))
          AddOutcomes(context, term, strip, std::exchange(places, worked_out.data()),
                      worked_out.data());
      } else {
        FindPlaces(context, combination, strip, worked_out.data());
      }
      const float* values = combination.values.data();
      for (int64_t k = 0; k < combination.width; ++k, column += rows)
        CopyPicked(values + k * combination.place_count, places, count, column);
    }
  });
}

}  // namespace coppice
