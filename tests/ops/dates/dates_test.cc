#include "coppice/ops/dates.h"

#include <gtest/gtest.h>

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "coppice/ops/graph.h"
#include "tests/support/testing.h"

namespace coppice {
namespace {

Tensor Parsed(const std::string& text, const std::string& format = "") {
  return RunOp("ParseDate", {Tensor::Of(std::vector{text})},
               {{"format", format}, {"column", "opened"}})[0];
}

std::string AsIso(const std::string& text, const std::string& format = "") {
  return std::string(RunOp("FormatDate", {Parsed(text, format)})[0].values<std::string_view>()[0]);
}

TEST(ParseDate, CountsMicrosecondsFrom1970) {
  EXPECT_EQ(Parsed("2001-09-09T01:46:40.000001Z"), Tensor::Of({1e15 + 1}));
  EXPECT_EQ(Parsed("1969-12-31 23:59:59"), Tensor::Of({-1e6}));
}

TEST(ParseDate, TakesSpellingsThatCannotBeMisread) {
  for (const char* text : {"2020-05-06", " 2020/5/6 ", "2020.05.06", "20200506", "2020-May-06",
                           "6 May 2020", "06-MAY-2020", "06may2020", "May 6, 2020", "May 6th 2020",
                           "Wednesday, May 6, 2020", "2020-05-06 12:00 AM"})
    EXPECT_EQ(AsIso(text), "2020-05-06") << text;
  for (const char* text :
       {"2020-05-06T17:08:09", "2020-05-06 17:08:09Z", "2020-05-06 19:08:09+02:00",
        "2020-05-07 02:38:09 +0930", "2020-05-06 12:08:09-05", "20200506T170809Z",
        "Wed, 06 May 2020 17:08:09 GMT", "May 6, 2020, 5:08:09 pm", "06MAY2020:17:08:09"})
    EXPECT_EQ(AsIso(text), "2020-05-06T17:08:09") << text;
  for (const char* text : {"2015-09", "Sep-2015", "Sept. 2015", "September 2015"})
    EXPECT_EQ(AsIso(text), "2015-09-01") << text;
  EXPECT_EQ(AsIso("2020-05-06 00:00:00.123456789"), "2020-05-06T00:00:00.123456");
  EXPECT_EQ(AsIso("9999-12-31 23:59:59"), "9999-12-31T23:59:59");
  EXPECT_EQ(AsIso("0001-01-01"), "0001-01-01");
}

TEST(ParseDate, FollowsAFormat) {
  EXPECT_EQ(AsIso("05/06/2020", "%m/%d/%Y"), "2020-05-06");
  EXPECT_EQ(AsIso("5/6/2020", "%d/%m/%Y"), "2020-06-05");
  EXPECT_EQ(AsIso("05-jan-69", "%d-%b-%y"), "1969-01-05");
  EXPECT_EQ(AsIso("010268", "%d%m%y"), "2068-02-01");
  EXPECT_EQ(AsIso("06/2020", "%m/%Y"), "2020-06-01");
  EXPECT_EQ(AsIso("2020", "%Y"), "2020-01-01");
  EXPECT_EQ(AsIso("5/6/2020 12:30 AM", "%m/%d/%Y %I:%M %p"), "2020-05-06T00:30:00");
  EXPECT_EQ(AsIso("6.5.2020 01:02:03.5 +01:00", "%d.%m.%Y %H:%M:%S.%f %z"),
            "2020-05-06T00:02:03.500000");
  // As an Arrow column gives it.
  EXPECT_EQ(AsIso("2020-05-06", "%d/%m/%Y"), "2020-05-06");
}

TEST(ParseDate, LeavesGapsMissing) {
  for (const char* text : {"", "  ", "NA", "NaT"}) {
    EXPECT_TRUE(std::isnan(Parsed(text).values<double>()[0]));
    EXPECT_EQ(AsIso(text, "%m/%d/%Y"), "");
  }
}

TEST(ParseDate, NamesTheColumnAndTheValueThatItRefuses) {
  for (const std::string text : {"2021-02-29", "1900-02-29", "2020-13-01", "2020-04-31",
                                 "0000-01-01", "2020-01-01 24:00", "2020-01-01 10:60"})
    EXPECT_TRUE(Fails([&] { Parsed(text); }, "column 'opened': '" + text + "' is an impossible"));
  for (const char* text : {"05/06/2020", "13/06/2020", "20-05-06", "05-Jan-20", "2020-05-06 x"})
    EXPECT_TRUE(Fails([&] { Parsed(text); }, "without a format")) << text;
  for (const char* text : {"soon", "2020", "2020.5", "43957", "Mayhem 2020"})
    EXPECT_TRUE(Fails([&] { Parsed(text); }, "is not a date")) << text;
  for (const char* text : {"02/30/2020", "13/01/2020", "00/10/2020", "05/06/20", "05/06/2020 x",
                           "05/06/20201", "05/06", "-5/06/2020"})
    EXPECT_TRUE(Fails([&] { Parsed(text, "%m/%d/%Y"); }, "column 'opened'")) << text;
  for (const char* text : {"2021 25:00:00", "2021 01:61:00", "2021 01:00:61", "2021 01:00:.."})
    EXPECT_TRUE(Fails([&] { Parsed(text, "%Y %H:%M:%S"); }, "column 'opened'")) << text;
}

TEST(ParseDate, RefusesFormatsThatGiveNoDate) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"MM/DD/YYYY", "has no year"}, {"%M/%d/%Y", "no month"},
      {"%Y %Z", "has '%Z'"},         {"%Y%", "has '%'"},
      {"%F %I:%M", "%I and %p"},     {"%Y-%d-%m", "ISO 8601"}};
  for (const auto& each : cases) EXPECT_TRUE(Fails([&] { Parsed("", each.first); }, each.second));
}

TEST(DatePart, CountsAsPandasDoes) {
  const Tensor moments =
      RunOp("ParseDate", {Tensor::Of({"2020-12-31 23:59:59", "1969-12-28 05:00", ""})})[0];
  const auto gives = [&](const char* part, double first, double second) {
    return Near(RunOp("DatePart", {moments}, {{"part", part}})[0],
                Tensor::Of({first, second, std::nan("")}), 0, 0);
  };
  EXPECT_TRUE(gives("year", 2020, 1969));
  EXPECT_TRUE(gives("month", 12, 12));
  EXPECT_TRUE(gives("day", 31, 28));
  EXPECT_TRUE(gives("dayofweek", 3, 6));
  EXPECT_TRUE(gives("dayofyear", 366, 362));
  EXPECT_TRUE(gives("hour", 23, 5));
  EXPECT_TRUE(Fails([] { RunOp("DatePart", {Tensor::Of({1e300})}, {{"part", "day"}}); }, "9999"));
}

TEST(DatePart, HasATypedBuilder) {
  Graph graph;
  const Scope scope(graph);
  const auto text = ops::Placeholder(scope.WithName("opened"), DType::kString);
  const auto opened = ops::ParseDate(scope, text, ops::ParseDate::Attrs().Format("%d/%m/%Y"));
  scope.AddSignature("predict", {{"month", ops::DatePart(scope, opened, "month")}});
  EXPECT_EQ(RunBothWays(graph, {{"opened", Tensor::Of({"05/06/2020"})}}).at("month").tensor,
            Tensor::Of({6.0}));
}

}  // namespace
}  // namespace coppice
