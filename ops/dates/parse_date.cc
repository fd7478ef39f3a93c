#include <algorithm>
#include <limits>
#include <optional>
#include <string>

#include "coppice/op_rules.h"
#include "ops/dates/date_format.h"
#include "runtime/fail.h"

namespace coppice {
namespace {

constexpr double kParseDateCost = 60;

/// Such as "05/06/2020" or "05-Jan-20", whose parts could be in any order.
bool MayBeDate(std::string_view text) {
  const auto is_mark = [](char c) { return c == '/' || c == '-' || c == '.' || c == ' '; };
  return text.find_first_of("0123456789") != std::string_view::npos &&
         std::ranges::count_if(text, is_mark) >= 2;
}

class DateParser {
 public:
  explicit DateParser(const NodeInfo& node)
      : format_text_(node.attr<std::string>("format")), column_(node.attr<std::string>("column")) {
    if (!format_text_.empty()) format_.emplace(format_text_);
  }

  void operator()(Context& context) const {
    const auto texts = context.input(0).values<std::string_view>();
    const std::span<double> moments = context.Allocate<double>(0, context.input(0).shape());
    context.ForEachBlock(std::ssize(texts), Context::BlockSize(kParseDateCost), [&](Block block) {
      for (int64_t i = block.begin; i < block.end; ++i) moments[i] = Parse(texts[i]);
    });
  }

 private:
  std::optional<DateFields> Read(std::string_view text) const {
    if (!format_) return ReadPlainDate(text);
    if (const std::optional<DateFields> fields = format_->Read(text)) return fields;
    // A table's own dates come in ISO 8601, whatever format the same column has in a file.
    const bool is_iso = text.size() >= 10 && text[4] == '-' && text[7] == '-';
    return is_iso ? ReadPlainDate(text) : std::nullopt;
  }

  double Parse(std::string_view text) const {
    if (const std::optional<DateFields> fields = Read(text)) {
      if (const std::optional<int64_t> moment = fields->Moment())
        return static_cast<double>(*moment);
      Refuse(text, "is an impossible date");
    }
    if (IsMissingDate(text)) return std::numeric_limits<double>::quiet_NaN();
    if (format_) Refuse(text, "is not a date of the format " + Quote(format_text_));
    if (!MayBeDate(text)) Refuse(text, "is not a date");
    Refuse(text,
           fmt::format(R"(cannot be read as a date without a format, as in date({}, "%m/%d/%Y"))",
                       column_.empty() ? "x" : column_));
  }

  [[noreturn]] void Refuse(std::string_view text, std::string_view cause) const {
    Fail("{}{} {}", column_.empty() ? "" : "column " + Quote(column_) + ": ", Quote(text), cause);
  }

  std::string format_text_;
  std::optional<DateFormat> format_;
  std::string column_;
};

}  // namespace

void RegisterParseDate(Registry& registry) {
  registry.Add({
      .name = "ParseDate",
      .summary = "Reads dates as microseconds since 1970 in UTC, or NaN if missing. It takes ISO "
                 "8601, and strptime's `format` or else any spelling with the year first or a "
                 "month's name. Errors name `column`.",
      .inputs = "text: string",
      .outputs = "moments: float64",
      .attrs = "format: string = '', column: string = ''",
      .cost = kParseDateCost,
      .shape = SameShape,
      .rows = RowsOfFirstInput,
      .kernel = [](const NodeInfo& node) -> Kernel { return DateParser(node); },
  });
}

}  // namespace coppice
