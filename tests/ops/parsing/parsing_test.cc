#include <protozero/pbf_writer.hpp>

#include <string>
#include <vector>

#include "coppice/scope.h"
#include "tests/support/testing.h"

namespace coppice {
namespace {

std::string Field(uint32_t tag, const std::string& payload) {
  std::string bytes;
  protozero::pbf_writer(bytes).add_bytes(tag, payload);
  return bytes;
}

std::string Entry(const std::string& key, const std::vector<int64_t>& values) {
  std::string list;
  protozero::pbf_writer(list).add_packed_int64(1, values.begin(), values.end());
  return Field(1, Field(1, key) + Field(2, Field(3, list)));
}

/// An Example with `id` as its fixed feature, and `id % 3` copies of it in each other kind.
std::string Record(int64_t id) {
  const std::vector<int64_t> copies(id % 3, id);
  return Field(1, Entry("padded", copies) + Entry("fixed", {id}) + Entry("unread", {1}) +
                      Entry("ragged", copies) + Entry("sparse", copies));
}

Graph ParsingGraph() {
  Graph graph;
  const Scope scope(graph);
  const Output records = {
      scope.WithName("records").AddNode("Placeholder", {}, {{"dtype", DType::kString}}), 0};
  const std::vector types = {DType::kInt64};
  const int node = scope.AddNode("ParseExampleV2",
                                 {{records, Tensor(DType::kString, {0}), Tensor::Of({"sparse"}),
                                   Tensor::Of({"fixed", "padded"}), Tensor::Of({"ragged"}),
                                   Tensor(DType::kInt64, {0}), int64_t{-1}}},
                                 {{"num_sparse", 1},
                                  {"sparse_types", types},
                                  {"ragged_value_types", types},
                                  {"ragged_split_types", types},
                                  {"dense_shapes", std::vector<Shape>{{}, {-1}}}});
  std::vector<SignatureOutput> outputs;
  for (const char* name : {"indices", "sparse", "shape", "fixed", "padded", "ragged", "splits"})
    outputs.push_back({name, {node, static_cast<int>(outputs.size())}});
  scope.AddSignature("parse", outputs);
  return graph;
}

TEST(ParseExample, ReadsABatchOfManyBlocks) {
  constexpr int64_t kRows = 3000;
  std::vector<std::string> records;
  std::vector<int64_t> ids, padded, values, indices, splits = {0};
  for (int64_t id = 0; id < kRows; ++id) {
    records.push_back(Record(id));
    ids.push_back(id);
    for (int64_t i = 0; i < 2; ++i) padded.push_back(i < id % 3 ? id : -1);
    for (int64_t i = 0; i < id % 3; ++i) indices.insert(indices.end(), {id, i});
    values.insert(values.end(), id % 3, id);
    splits.push_back(std::ssize(values));
  }
  const NamedValues want = {{"indices", Tensor::Of(indices, {std::ssize(values), 2})},
                            {"sparse", Tensor::Of(values)},
                            {"shape", Tensor::Of<int64_t>({kRows, 2})},
                            {"fixed", Tensor::Of(ids)},
                            {"padded", Tensor::Of(padded, {kRows, 2})},
                            {"ragged", Tensor::Of(values)},
                            {"splits", Tensor::Of(splits)}};
  EXPECT_EQ(RunBothWays(ParsingGraph(), {{"records", Tensor::Of(records)}}), want);
}

TEST(ParseExample, AllocatesNothingOnceWarm) {
  const Session session(ParsingGraph());
  Runner runner(session);
  const std::vector<Value> inputs = {Tensor::Of({Record(1), Record(2)})};
  runner.Run(inputs);
  EXPECT_EQ(CountAllocations([&] { runner.Run(inputs); }), 0);
}

TEST(ParseExample, NamesTheFeatureAtFault) {
  const auto parse = [](const std::string& entries) {
    RunBothWays(ParsingGraph(), {{"records", Tensor::Of({Field(1, entries)})}});
  };
  EXPECT_TRUE(Fails([&] { parse(""); }, "'fixed': it is missing"));
  EXPECT_TRUE(Fails([&] { parse(Entry("fixed", {1, 2})); }, "'fixed': expected 1 values, got 2"));
}

TEST(ParseExample, ADamagedRecordParsesOrIsInvalid) {
  const Session session(ParsingGraph());
  const std::string record = Record(200);
  const auto parse = [&](const std::string& bytes) {
    session.Run("", {{"records", Tensor::Of({bytes})}});
  };
  for (size_t at = 1; at < record.size(); ++at) {
    EXPECT_TRUE(Fails([&] { parse(record.substr(0, at)); }, "serialized Example"));
    for (int bit = 0; bit < 8; ++bit) {
      std::string damaged = record;
      damaged[at] = static_cast<char>(damaged[at] ^ 1 << bit);
      try {
        parse(damaged);
      } catch (const Error& error) {
        EXPECT_EQ(error.code(), ErrorCode::kInvalid) << error.what();
      }
    }
  }
}

TEST(DecodeCsv, UnescapesQuotesInABatchOfManyBlocks) {
  std::vector<std::string> records, texts;
  std::vector<int32_t> numbers;
  for (int i = 0; i < 5000; ++i) {
    const std::string number = std::to_string(i);
    records.push_back(i % 2 == 0 ? R"("a,"")" + number + "\"," : "plain," + number);
    texts.push_back(i % 2 == 0 ? "a,\"" + number : "plain");
    numbers.push_back(i % 2 == 0 ? -1 : i);
  }
  EXPECT_EQ(RunOp("DecodeCSV", {Tensor::Of(records), Tensor::Of({""}), Tensor::Of({-1})}),
            (std::vector{Tensor::Of(texts), Tensor::Of(numbers)}));
}

TEST(DecodeRaw, AnyByteButZeroIsTrue) {
  EXPECT_EQ(
      RunOp("DecodeRaw", {Tensor::Scalar(std::string("\2\0", 2))}, {{"out_type", DType::kBool}})[0],
      Tensor::Of({true, false}));
}

}  // namespace
}  // namespace coppice
