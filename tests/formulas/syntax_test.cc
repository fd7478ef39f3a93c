#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

#include "tests/formulas/scripts.h"

namespace coppice {
namespace {

std::string MistakeIn(const std::string& text) {
  try {
    GraphOfFormulas(text);
  } catch (const Error& error) {
    return error.what();
  }
  return "no mistake";
}

std::string InputsOfScript(const std::string& text, const ImportOptions& options = {}) {
  const Graph graph = GraphOfFormulas(text, options);
  std::string inputs;
  for (const SignatureInput& input : graph.FindSignature().inputs)
    inputs += input.name + ":" + std::string(ToString(input.type.dtype)) + " ";
  return inputs;
}

TEST(FormulaSyntax, HasPythonsPrecedence) {
  const std::vector<std::pair<std::string, double>> cases = {
      {"2 + 3 * 4", 14},       {"-2 ** 2", -4},
      {"2 ** -1", 0.5},        {"2 ** 3 ** 2", 512},
      {"8 - 3 - 2", 3},        {"7 // 2 * 2", 6},
      {"-7 % 3", 2},           {"1_000 / 8", 125},
      {".5 + 1e-1 + 2.", 2.6}, {"not 1 == 2", 1},
      {"3 > 2 > 1", 1},        {"1 < 3 < 2", 0},
      {"1 or 0 and 0", 1},     {"2 not in (1, 3,)", 1},
      {"True + True", 2},      {"1 if 0 else 2 if 1 else 3", 2}};
  for (const auto& [expression, value] : cases)
    EXPECT_EQ(ValueOfY("y = float(" + expression + ")"), Tensor::Scalar(value)) << expression;
}

TEST(FormulaSyntax, ReadsStringsAsPythonDoes) {
  EXPECT_EQ(ValueOfY(R"(y = 'a\'#' + "\t\u00e9\x41\d" + r"\n\"")"),
            Tensor::Scalar("a'#\téA\\d\\n\\\""));
}

TEST(FormulaSyntax, ReadsAFileAsWindowsSavesIt) {
  const Graph clean = GraphOfFormulas("y = max(`a b`, größe) + 1\nz = y\n");
  EXPECT_EQ(GraphOfFormulas(
                "\xEF\xBB\xBF# why\r\n\r\ny = max(`a b`,  # one\r\n\tgröße) \\\r\n + 1\r\nz = y"),
            clean);
  EXPECT_EQ(GraphOfFormulas("y =\xC2\xA0max(`a b`, größe) + 1\rz = y\r"), clean);
}

TEST(FormulaSyntax, ShowsTheLineAndPointsAtThePlace) {
  EXPECT_EQ(MistakeIn("a = 1\r\n`é` =\tlog(a) * lower(b)\r\n"),
            "line 2, column 16: expected a number, got text; float(x) reads one\n"
            "  `é` = log(a) * lower(b)\n"
            "                 ^");
  const std::string long_line = MistakeIn("y = " + std::string(500, 'a') + " \x1b");
  EXPECT_LT(long_line.size(), 300);
  EXPECT_EQ(long_line.find('\x1b'), std::string::npos);
}

TEST(FormulaSyntax, NamesTheCauseOfEachMistake) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"y = (a + 1", "column 5: this bracket is never closed"},
      {"y = log(a\nz = (b)", "line 1, column 8: this bracket is never closed"},
      {"y = 'a", "column 5: this quote is never closed"},
      {"y = a +", "column 8: expected a value, got the end of the line"},
      {"y = loan amount", "backquotes"},
      {"y = a ^ 2", "x ** y"},
      {"y = np.log(a)", "log(x)"},
      {"y = a == None", "isnull"},
      {"y = a == “b”", "straight quotes"},
      {"y = 'caf\xE9'", "UTF-8"},
      {"y = 2x", "'2x' is not a number"},
      {"y = a == 007", "cannot start with 0"},
      {"y = logg(a)", "column 5: there is no function 'logg'; there is 'log'"},
      {"y = log(a, 2)", "column 12: too many arguments for log(x)"},
      {"y = fillna(a)", "needs 'value'"},
      {"y = round(a, digits=2)", "no parameter 'digits'"},
      {"y = round(a, b)", "column 14: expected a constant"},
      {"y = a > 1 & b < 2", "needs brackets"},
      {"y = a < 'M'", "no order"},
      {"y = date(a) - date(b) > 30", "days(x)"},
      {"y = date(a) > '2021-02-29'", "column 15: '2021-02-29' is not a date"},
      {"y = date(a, 'MM/DD')", "column 13: the format 'MM/DD' has no year"},
      {"y = map(a, {1: 2, 1.0: 3})", "column 19: the dict has this key already"},
      {"y = map(a, {1: 2, 3: 'x'})", "expected a number, got text"},
      {"y = interp(a, [1, 0], [0, 1])", "must not fall"},
      {"y = contains(a, '(', regex=True)", "RE2"},
      {"y = bucketize(a, 1)", "num_buckets"},
      {"y = mean(3)", "expected a column"},
      {"y = [1]", "cannot be an output"},
      {"y = a\ny = b", "line 2, column 1: 'y' is defined again"},
      {"a: text\ny = a", "'text' is no type"},
      {"_y = a", "no output"}};
  for (const auto& [text, cause] : cases)
    EXPECT_NE(MistakeIn(text).find(cause), std::string::npos) << MistakeIn(text);
}

TEST(FormulaSyntax, LimitsNestingButNotLength) {
  for (const char* opener : {"(", "-", "not ", "abs(", "[", "2 ** ", "1 if a else ", "a["}) {
    std::string text = "y = ";
    for (int i = 0; i < 10'000; ++i) text += opener;
    EXPECT_TRUE(Fails([&] { GraphOfFormulas(text); }, "max_nesting", ErrorCode::kLimit)) << opener;
  }
  std::string sum = "y = a";
  for (int i = 1; i < 2000; ++i) sum += " + a";
  EXPECT_EQ(ValueOfY(sum, {{"a", Doubles({2})}}), Doubles({4000}));
}

TEST(FormulaInputs, HaveTheTypesOfTheirUses) {
  EXPECT_EQ(InputsOfScript("y = a + 1\nz = isnull(b)"), "a:float64 b:float64 ");
  EXPECT_EQ(InputsOfScript("y = isnull(a) or a == b\nz = lower(b)"), "a:string b:string ");
  EXPECT_EQ(InputsOfScript("_c = where(f, a, b)\ny = _c in ['x']"), "f:float64 a:string b:string ");
  EXPECT_EQ(InputsOfScript("y = map(a, {1: 'x'}, b)"), "a:float64 b:string ");
  EXPECT_EQ(InputsOfScript("y = days(a - b) + year(c)"), "a:string b:string c:string ");
  EXPECT_EQ(InputsOfScript("y = hash_strings(a, 9) + hash_strings(b, 9) + b"),
            "a:string b:float64 ");
  EXPECT_EQ(InputsOfScript("y = a & ~b"), "a:bool b:bool ");
  EXPECT_EQ(InputsOfScript("a: string\nn: int32\ny = a\nz = n"), "a:string n:int32 ");
}

TEST(FormulaInputs, FollowTheEarlierStages) {
  const ImportOptions options = {.offered = {{"p", {DType::kFloat32, {-1, 1}}},
                                             {"work", {DType::kString, {-1}}},
                                             {"classes", {DType::kFloat32, {-1, 3}}}}};
  EXPECT_EQ(InputsOfScript("y = p\nz = isnull(work)", options), "p:float64 work:string ");
  const Graph last = GraphOfFormulas("y = classes[-1] - classes[0]", options);
  EXPECT_EQ(RunBothWays(last, {{"classes", Doubles({1, 2, 7}).Reshaped({1, 3})}}).at("y").tensor,
            Doubles({6}));
  EXPECT_TRUE(Fails([&] { GraphOfFormulas("y = classes > 0.5", options); }, "x[0] is the first"));
}

TEST(FormulaInputs, MayBeRedefined) {
  const Graph graph = GraphOfFormulas("a = fillna(a, 0)\n_b = a + 1\ny = _b * 2\ny = y + a");
  const NamedValues expected = {{"a", Doubles({0, 3})}, {"y", Doubles({2, 11})}};
  EXPECT_EQ(RunBothWays(graph, {{"a", Doubles({kNan, 3})}}), expected);
}

}  // namespace
}  // namespace coppice
