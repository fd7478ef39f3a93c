#include "ops/common/indices.h"
#include "ops/transform/mappers/expansion.h"

namespace coppice::transform {
namespace {

Replacement LookUp(Rewriter& rewriter, const NodeInfo& node, Output vocabulary) {
  const Expansion add(rewriter, node);
  Output terms = add.Values(0);
  if (IsInteger(node.input(0).dtype)) terms = add("AsString", {terms});
  const auto find = [&](Output missing) { return add.Find(terms, vocabulary, 0, missing); };
  const int64_t buckets = node.attr<int64_t>("num_oov_buckets");
  if (buckets == 0) return add.LikeInput(find(add.Int(node.attr<int64_t>("default_value"))));
  const Output size = add.Size(vocabulary);
  if (buckets == 1) return add.LikeInput(find(size));
  const Output found = find(add.Int(-1));
  const Output hash = add("StringToHashBucketFast", {terms}, {{"num_buckets", buckets}});
  return add.LikeInput(
      add("SelectV2", {add("Less", {found, add.Int(0)}), add("AddV2", {hash, size}), found}));
}

Replacement ApplyVocabulary(Rewriter& rewriter, const NodeInfo& node) {
  RequireRank(node.input(1).shape, 1, "vocabulary");
  return LookUp(rewriter, node, InputsOf(node)[1]);
}

Replacement ComputeAndApplyVocabulary(Rewriter& rewriter, const NodeInfo& node) {
  const Expansion add(rewriter, node);
  return LookUp(rewriter, node,
                add("tft.vocabulary", InputsOf(node), add.Attrs({"top_k", "frequency_threshold"})));
}

Replacement HashStrings(Rewriter& rewriter, const NodeInfo& node) {
  const Expansion add(rewriter, node);
  Attributes attrs = add.Attrs({"key"});
  const char* op = attrs.empty() ? "StringToHashBucketFast" : "StringToHashBucketStrong";
  attrs.emplace("num_buckets", node.attr("hash_buckets"));
  return add.LikeInput(add(op, {add.Values(0)}, attrs));
}

Output SparseMatrix(Rewriter& rewriter, const NodeInfo& node, Output indices, Output values,
                    Output dense_shape) {
  return rewriter.Add("SparseTensor", {indices, values, dense_shape},
                      {{"shape", Shape{node.input(0).shape[0], Shape::kUnknown}}});
}

template <bool Distinct>
Replacement NGrams(Rewriter& rewriter, const NodeInfo& node) {
  Attributes attrs = AttrsOf(node);
  attrs.emplace("distinct", Distinct);
  const auto parts = rewriter.AddAll("SparseNGrams", SparseMatrixParts(rewriter, node), attrs);
  return std::vector{SparseMatrix(rewriter, node, parts[0], parts[1], parts[2])};
}

Replacement TfIdf(Rewriter& rewriter, const NodeInfo& node) {
  const Expansion add(rewriter, node);
  const auto parts = rewriter.AddAll("TermFrequencies", SparseMatrixParts(rewriter, node),
                                     add.Attrs({"vocab_size"}));
  const Output indices = parts[0];
  const Output terms = parts[1];
  const Output dense_shape = parts[3];
  const Output documents = add("tft.sum", {add.Gather(dense_shape, add.Int(0))});
  // A row lists a term once, so the term's count is that of the documents that hold it.
  const auto holders = rewriter.AddAll("tft.count_per_key", {terms});

  const auto smoothed = [&](Output count) {
    const Output real = add.Cast(count, DType::kFloat64);
    return node.attr<bool>("smooth") ? add("AddV2", {real, add.Scalar(1, DType::kFloat64)}) : real;
  };
  const Output all = smoothed(documents);
  const auto inverse_frequency = [&](Output count) {
    const Output logarithm = add("Log", {add("RealDiv", {all, smoothed(count)})});
    return add.Cast(add("AddV2", {logarithm, add.Scalar(1, DType::kFloat64)}), DType::kFloat32);
  };
  const Output factors = add("StaticLookup", {terms, holders[0], inverse_frequency(holders[1]),
                                              inverse_frequency(add.Int(0))});
  const Output weights = add("Mul", {parts[2], factors});
  return std::vector{SparseMatrix(rewriter, node, indices, terms, dense_shape),
                     SparseMatrix(rewriter, node, indices, weights, dense_shape)};
}

}  // namespace

void RegisterTermMappers(Registry& registry) {
  registry.Add({
      .name = "tft.apply_vocabulary",
      .summary = "Each term's position in a vocabulary; others get a default or a hashed bucket.",
      .inputs = "x: T, vocabulary: string",
      .outputs = "y: int64",
      .attrs = "T: string | integer, num_oov_buckets: int >= 0 = 0, default_value: int = -1",
      .traits = kMapperTraits,
      .expand = ApplyVocabulary,
  });
  registry.Add({
      .name = "tft.compute_and_apply_vocabulary",
      .summary = "Each term's position in the dataset's vocabulary; others get a default or a "
                 "hashed bucket.",
      .inputs = "x: T, weights: W?",
      .outputs = "y: int64",
      .attrs = "T: string | integer, W: numeric?, top_k: int >= 1?, frequency_threshold: float?, "
               "num_oov_buckets: int >= 0 = 0, default_value: int = -1",
      .traits = kMapperTraits,
      .expand = ComputeAndApplyVocabulary,
  });
  registry.Add({
      .name = "tft.hash_strings",
      .summary = "Hashes strings into buckets, with SipHash if there is a key.",
      .inputs = "strings: string",
      .outputs = "y: int64",
      .attrs = "hash_buckets: int >= 1, key: ints?",
      .traits = kMapperTraits,
      .expand = HashStrings,
  });
  registry.Add({
      .name = "tft.ngrams",
      .summary = "The n-grams of each row of sparse tokens, by starting token and then by length.",
      .inputs = "tokens: string",
      .outputs = "y: string",
      .attrs = "ngram_range: ints, separator: string",
      .traits = kMapperTraits,
      .expand = NGrams<false>,
  });
  registry.Add({
      .name = "tft.bag_of_words",
      .summary = "The distinct n-grams of each row of sparse tokens, in order of appearance.",
      .inputs = "tokens: string",
      .outputs = "y: string",
      .attrs = "ngram_range: ints, separator: string",
      .traits = kMapperTraits,
      .expand = NGrams<true>,
  });
  registry.Add({
      .name = "tft.tfidf",
      .summary =
          "The distinct ids of each sparse row, weighted by their share of the row and their "
          "rarity in the dataset.",
      .inputs = "x: int64",
      .outputs = "terms: int64, weights: float32",
      .attrs = "vocab_size: int >= 1, smooth: bool = true",
      .traits = kMapperTraits,
      .expand = TfIdf,
  });
}

}  // namespace coppice::transform
