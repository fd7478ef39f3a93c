#include <gtest/gtest.h>

#include <cctype>
#include <string>
#include <vector>

#include "runtime/file/files.h"
#include "tests/formulas/scripts.h"

// tests/python/test_formulas.py compares many more cases with NumPy and pandas themselves.

namespace coppice {
namespace {

testing::AssertionResult Gives(const std::string& expression, const Tensor& expected) {
  const NamedValues columns = {
      {"x", Doubles({-7, -0.0, 1, kNan})},
      {"word", Tensor::Of({" Été ", "a.b", "", "ab"})},
      {"from", Tensor::Of({"2020-03-01", "2020-02-28 12:00", "", "2021-01-01"})},
      {"to", Tensor::Of({"2020-02-28 12:00", "2020-03-01", "2020-01-01", "2021-01-01"})}};
  return Near(ValueOfY("y = " + expression, columns), expected, 1e-15, 0);
}

TEST(FormulaFunctions, DivideAsNumPyDoes) {
  EXPECT_TRUE(Gives("x // 2", Doubles({-4, 0, 0, kNan})));
  EXPECT_TRUE(Gives("x // 0.1", Doubles({-70, 0, 9, kNan})));
  EXPECT_TRUE(Gives("x // 0", Doubles({-kInf, kNan, kInf, kNan})));
  EXPECT_TRUE(Gives("x % -3", Doubles({-1, 0, -2, kNan})));
  EXPECT_TRUE(Gives("floor(log10(x * 1000))", Doubles({kNan, -kInf, 3, kNan})));
}

TEST(FormulaFunctions, KeepIntegersExact) {
  const NamedValues columns = {{"id", Tensor::Of({int64_t{9'007'199'254'740'993}})}};
  EXPECT_EQ(ValueOfY("id: int64\ny = id % 10", columns), Tensor::Of({int64_t{3}}));
  EXPECT_EQ(ValueOfY("id: int64\ny = id in [9007199254740992]", columns), Tensor::Of({false}));
  EXPECT_EQ(ValueOfY("id: int64\ny = id // (id - id)", columns), Doubles({kInf}));
}

TEST(FormulaFunctions, TreatGapsAsPandasDoes) {
  EXPECT_TRUE(Gives("x <= 0", Tensor::Of({true, true, false, false})));
  EXPECT_TRUE(Gives("x != 1", Tensor::Of({true, true, false, true})));
  EXPECT_TRUE(Gives("x in [0, None, 0]", Tensor::Of({false, true, false, true})));
  EXPECT_TRUE(Gives("clip(x, upper=0.5)", Doubles({-7, 0, 0.5, kNan})));
  EXPECT_TRUE(Gives("map(x, {0: 5, -7: 6})", Doubles({6, 5, kNan, kNan})));
  EXPECT_TRUE(Gives("map(x, {0: 5}, x)", Doubles({-7, 5, 1, kNan})));
  EXPECT_TRUE(Gives("interp(x, [-1, 1 / 2], [3, 6])", Doubles({3, 5, 6, kNan})));
  EXPECT_TRUE(Gives("fillna(word, '?')", Tensor::Of({" Été ", "a.b", "?", "ab"})));
  EXPECT_TRUE(Gives("str(x * 1e5 + 0.5)", Tensor::Of({"-699999.5", "0.5", "100000.5", ""})));
}

TEST(FormulaFunctions, LearnWithoutTheGaps) {
  EXPECT_TRUE(Gives("fillna(x, mean(x))", Doubles({-7, 0, 1, -2})));
  EXPECT_TRUE(Gives("sum(x) + 10 * min(x) + 100 * max(x)", Doubles({24, 24, 24, 24})));
  EXPECT_TRUE(Gives("var(x, ddof=1)", Doubles({19, 19, 19, 19})));
  EXPECT_TRUE(Gives("fillna(mean(x * nan), 5) + fillna(var(x, 3), 1)", Doubles({6, 6, 6, 6})));
  EXPECT_TRUE(Gives("scale_to_0_1(x)", Doubles({0, 0.875, 1, kNan})));
  EXPECT_TRUE(Gives("float(scale_to_0_1_per_key(x, x < -9))", Doubles({0, 0.875, 1, kNan})));
  EXPECT_TRUE(Gives("bucketize(x, 2)", Doubles({0, 1, 1, kNan})));
  EXPECT_TRUE(Gives("apply_buckets(x, quantiles(x, 2))", Doubles({0, 1, 1, kNan})));
}

TEST(FormulaFunctions, WorkOnCharacters) {
  EXPECT_TRUE(Gives("upper(strip(word))[:2] + word[-1]", Tensor::Of({"ÉT ", "A.b", "", "ABb"})));
  EXPECT_TRUE(Gives("word[3:1] + word[9:]", Tensor::Of({"", "", "", ""})));
  EXPECT_TRUE(Gives("'.' in word", Tensor::Of({false, true, false, false})));
  EXPECT_TRUE(Gives(R"(replace(word, '.', r'\1'))", Tensor::Of({" Été ", "a\\1b", "", "ab"})));
}

TEST(FormulaFunctions, CountBetweenDates) {
  EXPECT_TRUE(Gives("days(date(to) - date(from))", Doubles({-2, 1, kNan, 0})));
  EXPECT_TRUE(Gives("seconds(to - from)", Doubles({-129'600, 129'600, kNan, 0})));
  EXPECT_TRUE(Gives("from >= '2020-03-01'", Tensor::Of({true, false, false, true})));
  EXPECT_TRUE(Gives("days(max(date(from)) - fillna(date(from), to))", Doubles({306, 307, 366, 0})));
  EXPECT_TRUE(Gives("clip(date(from), upper='1 March 2020')",
                    Tensor::Of({"2020-03-01", "2020-02-28T12:00:00", "", "2020-03-01"})));
}

TEST(FormulaFunctions, AreAllInTheManual) {
  const SharedBytes page = ReadFile(SourcePath("docs/formulas.md"), Limits().max_file_bytes);
  for (const std::string& name : ListFormulaFunctions()) {
    const auto has = [&](const char* end) {
      return page.view().find("`" + name + end) != std::string_view::npos;
    };
    EXPECT_TRUE(std::isalpha(name[0]) == 0 || has("(") || has("`")) << name;
  }
}

}  // namespace
}  // namespace coppice
