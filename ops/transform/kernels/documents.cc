#include <algorithm>
#include <memory_resource>
#include <numeric>
#include <string>
#include <utility>

#include "coppice/op.h"
#include "ops/common/copy.h"
#include "ops/common/string_index.h"
#include "runtime/fail.h"

namespace coppice::transform {
namespace {

/// A row that is not empty, and where its items are in a list of all rows' items.
struct Document {
  int64_t row;
  int64_t begin;
  int64_t end;
};
using Documents = std::pmr::vector<Document>;

/// Reads the sparse matrix that is a kernel's inputs: fills `tokens`, and returns its rows.
template <typename T>
Documents ReadDocuments(const Context& context, std::span<T> tokens) {
  const int64_t count = std::ssize(tokens);
  Require(context.input(0).shape() == Shape{count, 2} && context.input(1).rank() == 1 &&
              context.input(2).shape() == Shape{2},
          "expected a sparse matrix, got indices {}, values {} and a dense shape of {} sizes",
          context.input(0).shape(), context.input(1).shape(), context.input(2).size());
  const auto indices = context.input(0).values<int64_t>();
  const auto place = [&](int64_t i) { return std::pair(indices[2 * i], indices[2 * i + 1]); };
  const auto order = context.Scratch<int64_t>(count);
  std::iota(order.begin(), order.end(), 0);
  if (!std::ranges::is_sorted(order, {}, place)) std::ranges::sort(order, {}, place);

  const auto values = context.input(1).values<T>();
  const int64_t rows = context.input(2).values<int64_t>()[0];
  Documents documents(context.scratch());
  for (int64_t i = 0; i < count; ++i) {
    const int64_t row = indices[2 * order[i]];
    Require(0 <= row && row < rows, "there is no row {} among {}", row, rows);
    if (documents.empty() || documents.back().row != row) documents.push_back({row, i, i});
    ++documents.back().end;
    tokens[i] = values[order[i]];
  }
  return documents;
}

/// Writes the first and last outputs: the indices and shape of rows that start at column 0.
void WriteStructure(Context& context, const Documents& documents, int64_t count) {
  auto index = context.Allocate<int64_t>(0, {count, 2}).begin();
  int64_t width = 0;
  for (const auto& [row, begin, end] : documents) {
    width = std::max(width, end - begin);
    for (int64_t column = 0; column < end - begin; ++column) {
      *index++ = row;
      *index++ = column;
    }
  }
  const auto shape = context.Allocate<int64_t>(context.output_count() - 1, {2});
  shape[0] = context.input(2).values<int64_t>()[0];
  shape[1] = width;
}

void SparseMatrixShapes(const NodeInfo& /*node*/, std::span<ValueType> outputs) {
  for (ValueType& output : outputs) output.shape = {Shape::kUnknown};
  outputs.front().shape = {Shape::kUnknown, 2};
  outputs.back().shape = {2};
}

/// Moves the tokens into one text with separators between them, of which each n-gram is a part.
void JoinInPlace(const Context& context, std::span<std::string_view> tokens,
                 std::string_view separator) {
  size_t size = tokens.size() * separator.size();
  for (const std::string_view token : tokens) size += token.size();
  char* out = context.AllocateText(static_cast<int64_t>(size));
  for (std::string_view& token : tokens) {
    const char* start = out;
    out = AppendText(AppendText(out, token), separator);
    token = {start, token.size()};
  }
}

/// Keeps the first of each document's equal items, and returns how many are left.
int64_t DropRepeats(const Context& context, Documents& documents,
                    std::span<std::string_view> items) {
  StringIndex index(context.scratch());
  const auto last_row = context.Scratch<int64_t>(std::ssize(items));
  std::ranges::fill(last_row, -1);
  int64_t kept = 0;
  for (auto& [row, begin, end] : documents) {
    for (int64_t i = std::exchange(begin, kept); i < end; ++i) {
      if (i % 1024 == 1023) context.CheckInterrupt();
      if (std::exchange(last_row[index.Insert(items[i])], row) != row) items[kept++] = items[i];
    }
    end = kept;
  }
  return kept;
}

struct NGrams {
  explicit NGrams(const NodeInfo& node)
      : separator(node.attr<std::string>("separator")), distinct(node.attr<bool>("distinct")) {
    const auto& range = node.attr<std::vector<int64_t>>("ngram_range");
    Require(range.size() == 2 && 1 <= range[0] && range[0] <= range[1],
            "ngram_range must be [low, high], with 1 <= low <= high");
    shortest = range[0];
    longest = range[1];
  }

  /// How many n-grams start at a token that has `rest` tokens from it to the end of its row.
  int64_t CountFrom(int64_t rest) const {
    return std::max<int64_t>(std::min(longest, rest) - shortest + 1, 0);
  }

  void operator()(Context& context) const {
    const auto tokens = context.Scratch<std::string_view>(context.input(1).size());
    Documents documents = ReadDocuments(context, tokens);
    JoinInPlace(context, tokens, separator);
    int64_t count = 0;
    for (const auto& [row, begin, end] : documents) {
      for (int64_t first = begin; first < end; ++first) count += CountFrom(end - first);
    }
    const auto grams = context.Scratch<std::string_view>(count);
    int64_t next = 0;
    for (auto& [row, begin, end] : documents) {
      for (int64_t first = std::exchange(begin, next); first < end; ++first) {
        for (int64_t extra = 0; extra < CountFrom(end - first); ++extra)
          grams[next++] = {tokens[first].begin(), tokens[first + shortest - 1 + extra].end()};
      }
      end = next;
    }
    if (distinct) count = DropRepeats(context, documents, grams);
    std::copy_n(grams.begin(), count, context.Allocate<std::string_view>(1, {count}).begin());
    WriteStructure(context, documents, count);
  }

  std::string separator;
  bool distinct;
  int64_t shortest = 0;
  int64_t longest = 0;
};

Kernel MakeNGrams(const NodeInfo& node) { return NGrams(node); }

void NGramShapes(const NodeInfo& node, std::span<ValueType> outputs) {
  [[maybe_unused]] const NGrams checked(node);
  SparseMatrixShapes(node, outputs);
}

Kernel MakeTermFrequencies(const NodeInfo& node) {
  return [modulus = node.attr<int64_t>("vocab_size")](Context& context) {
    const auto ids = context.Scratch<int64_t>(context.input(1).size());
    const auto shares = context.Scratch<float>(std::ssize(ids));
    Documents documents = ReadDocuments(context, ids);
    for (int64_t& id : ids) {
      if (id < 0 || id >= modulus) id = id % modulus + (id % modulus < 0 ? modulus : 0);
    }
    int64_t count = 0;
    for (auto& [row, begin, end] : documents) {
      std::sort(ids.begin() + begin, ids.begin() + end);
      const auto length = static_cast<double>(end - begin);
      for (int64_t i = std::exchange(begin, count); i < end; ++count) {
        const int64_t first = i;
        while (i < end && ids[i] == ids[first]) ++i;
        ids[count] = ids[first];
        shares[count] = static_cast<float>(static_cast<double>(i - first) / length);
      }
      end = count;
    }
    std::copy_n(ids.begin(), count, context.Allocate<int64_t>(1, {count}).begin());
    std::copy_n(shares.begin(), count, context.Allocate<float>(2, {count}).begin());
    WriteStructure(context, documents, count);
  };
}

}  // namespace

void RegisterDocumentKernels(Registry& registry) {
  registry.Add({
      .name = "SparseNGrams",
      .summary = "The n-grams of each row of a sparse matrix of tokens, all or only distinct ones.",
      .inputs = "indices: int64, tokens: string, dense_shape: int64",
      .outputs = "output_indices: int64, ngrams: string, output_shape: int64",
      .attrs = "ngram_range: ints, separator: string, distinct: bool = false",
      .cost = 10,
      .shape = NGramShapes,
      .kernel = MakeNGrams,
  });
  registry.Add({
      .name = "TermFrequencies",
      .summary = "The distinct ids of each row of a sparse matrix, modulo `vocab_size` and in "
                 "ascending order, with the share of the row that each makes up.",
      .inputs = "indices: int64, ids: int64, dense_shape: int64",
      .outputs = "output_indices: int64, terms: int64, shares: float32, output_shape: int64",
      .attrs = "vocab_size: int >= 1",
      .cost = 10,
      .shape = SparseMatrixShapes,
      .kernel = MakeTermFrequencies,
  });
}

}  // namespace coppice::transform
