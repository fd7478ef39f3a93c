#include <limits>
#include <string>
#include <vector>

#include "coppice/scope.h"
#include "tests/support/testing.h"

// The small answers here are those of TensorFlow 2.8.

namespace coppice {
namespace {

Tensor RunOne(const std::string& op, const std::vector<Tensor>& inputs,
              const Attributes& attrs = {}) {
  return RunOp(op, inputs, attrs)[0];
}

TEST(AsString, TakesFillAsAFlagOfPrintf) {
  const Tensor numbers = Tensor::Of({2.0, -1.5e-7, std::numeric_limits<double>::infinity()});
  EXPECT_EQ(RunOne("AsString", {numbers}, {{"fill", "#"}, {"shortest", true}, {"precision", 3}}),
            Tensor::Of({"2.00", "-1.50e-07", "inf"}));
  EXPECT_EQ(RunOne("AsString", {numbers}, {{"fill", "#"}, {"scientific", true}, {"precision", 0}}),
            Tensor::Of({"2.e+00", "-1.e-07", "inf"}));
  EXPECT_EQ(RunOne("AsString", {numbers}, {{"fill", "0"}, {"width", 5}, {"precision", 1}}),
            Tensor::Of({"002.0", "-00.0", "  inf"}));
}

TEST(AsString, HasRoomForTheLongestNumbers) {
  EXPECT_EQ(RunOne("AsString", {Tensor::Of({std::numeric_limits<int64_t>::min()})}),
            Tensor::Of({"-9223372036854775808"}));
  const Tensor lowest = RunOne("AsString", {Tensor::Scalar(std::numeric_limits<double>::lowest())});
  EXPECT_TRUE(lowest.item<std::string_view>().ends_with("858368.000000"));
}

TEST(StringToNumber, ReadsFloatsAsTensorFlowDoes) {
  EXPECT_EQ(RunOne("StringToNumber", {Tensor::Of({" +1.5\n", "-0x1A", "1e99", "1e-99", " "})}),
            Tensor::Of({1.5F, -26.F, std::numeric_limits<float>::infinity(), 0.F, 0.F}));
  for (const char* text : {"+-1", "1e", "infinity", "0x", "0x1.8p1", "1,5", "-"})
    EXPECT_TRUE(Fails([&] { RunOne("StringToNumber", {Tensor::Of({text})}); }, text));
}

TEST(LetterCase, FollowsUnicodeBeyondSingleLetters) {
  const Attributes utf8 = {{"encoding", "utf-8"}};
  EXPECT_EQ(RunOne("StringLower", {Tensor::Of({"ΟΔΟΣ Σ ΑΣΑ Α.Σ", "İ", "A\xE2\x82Z"})}, utf8),
            Tensor::Of({"οδος σ ασα α.ς", "i\u0307", "a\uFFFDz"}));
  EXPECT_EQ(RunOne("StringUpper", {Tensor::Of({"ßﬁ", "\u0390"})}, utf8),
            Tensor::Of({"SSFI", "\u0399\u0308\u0301"}));
}

TEST(RegexReplace, StepsOverEmptyMatchesByCharacter) {
  EXPECT_EQ(RunOne("RegexReplace",
                   {Tensor::Of({"aéb", ""}), Tensor::Scalar("b*"), Tensor::Scalar(R"(<\0>)")}),
            Tensor::Of({"<>a<>é<b>", "<>"}));
}

TEST(UnsortedSegmentJoin, JoinsRowsBySegment) {
  const auto join = [](int segments) {
    return RunOne("UnsortedSegmentJoin",
                  {Tensor::Of({"", "a", "x", "y", "b", "c"}, {3, 2}), Tensor::Of({2, 0, 2}),
                   Tensor::Scalar(segments)},
                  {{"separator", "-"}});
  };
  EXPECT_EQ(join(3), Tensor::Of({"x", "y", "", "", "b", "a-c"}, {3, 2}));
  EXPECT_TRUE(Fails([&] { join(2); }, "[0, 2), got 2"));
}

TEST(UnicodeDecode, TreatsMalformedBytesAsAsked) {
  const auto decode = [](const char* errors) {
    return RunOp("UnicodeDecode", {Tensor::Of({"é\xE2\x82", "\xED\xA0😀"})},
                 {{"input_encoding", "UTF-8"}, {"errors", errors}, {"replacement_char", 63}});
  };
  EXPECT_EQ(decode("replace"),
            (std::vector{Tensor::Of<int64_t>({0, 2, 5}), Tensor::Of({0xE9, 63, 63, 63, 0x1F600})}));
  EXPECT_EQ(decode("ignore")[1], Tensor::Of({0xE9, 0x1F600}));
  EXPECT_TRUE(Fails([&] { decode("strict"); }, "expected UTF-8"));
}

TEST(UnicodeEncode, ReplacesWhatIsNoCharacter) {
  const auto encode = [](const Tensor& splits) {
    return RunOne("UnicodeEncode", {Tensor::Of({0xE9, 0x1F600, -1, 0xD800}), splits},
                  {{"output_encoding", "UTF-8"}});
  };
  EXPECT_EQ(encode(Tensor::Of({0, 2, 2, 4})), Tensor::Of({"é😀", "", "\uFFFD\uFFFD"}));
  EXPECT_TRUE(Fails([&] { encode(Tensor::Of({0, 5, 4})); }, "from 0 to 4"));
}

TEST(StringNGrams, AHugeWidthMeetsTheLimit) {
  const Attributes attrs = {{"separator", " "}, {"ngram_widths", std::vector<int64_t>{1 << 30}},
                            {"left_pad", "<"},  {"right_pad", ">"},
                            {"pad_width", -1},  {"preserve_short_sequences", false}};
  EXPECT_TRUE(Fails([&] { RunOp("StringNGrams", {Tensor::Of({"a"}), Tensor::Of({0, 1})}, attrs); },
                    "max_run_bytes", ErrorCode::kLimit));
}

TEST(ReduceJoin, JoinsManyRowsOfAnyLengthsAndSplitUndoesIt) {
  constexpr int kRows = 9000;
  constexpr int kWidth = 3;
  std::vector<std::string> words;
  words.reserve(kRows * kWidth);
  for (int i = 0; i < kRows * kWidth; ++i) words.emplace_back(i * 7 % 41, 'a' + i % 26);
  const Tensor matrix = Tensor::Of(words, {kRows, kWidth});
  for (const std::string separator : {"", " ", ", "}) {
    std::vector<std::string> lines(kRows);
    for (int i = 0; i < kRows * kWidth; ++i)
      lines[i / kWidth].append(i % kWidth == 0 ? "" : separator).append(words[i]);
    const Tensor want = Tensor::Of(lines);
    ForEachSimdTarget([&] {
      EXPECT_EQ(RunOne("ReduceJoin", {matrix, Tensor::Of({1})}, {{"separator", separator}}), want);
    });
    if (separator.empty()) continue;
    EXPECT_EQ(RunOp("StringSplitV2", {want, Tensor::Scalar(separator)})[1], Tensor::Of(words));
  }
}

TEST(Strings, ATextPipelineAllocatesNothingOnceWarm) {
  Graph graph;
  const Scope scope(graph);
  Output text = {scope.AddNode("Placeholder", {}, {{"dtype", DType::kString}}), 0};
  const auto apply = [&](const std::string& op, const InputList& more, const Attributes& attrs) {
    text = {scope.AddNode(op, {{text}, more}, attrs), op == "StringSplitV2" ? 1 : 0};
  };
  apply("StringLower", {}, {{"encoding", "utf-8"}});
  apply("StaticRegexReplace", {}, {{"pattern", "[[:punct:]]"}, {"rewrite", ""}});
  apply("StringSplitV2", {""}, {});
  apply("StringToHashBucketFast", {}, {{"num_buckets", 1000}});
  apply("AsString", {}, {});
  apply("StringJoin", {"!"}, {});
  scope.AddSignature("run", {{"text", text}});

  const Session session(graph);
  Runner runner(session);
  const std::vector<Value> inputs = {Tensor::Of({"Été, and a sentence that is not short."})};
  EXPECT_EQ(runner.Run(inputs)[0].tensor.size(), 8);
  EXPECT_EQ(CountAllocations([&] { runner.Run(inputs); }), 0);
}

}  // namespace
}  // namespace coppice
