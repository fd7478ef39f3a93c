#include "ops/trees/training/column_kinds.h"

#include <algorithm>
#include <cmath>

#include "ops/trees/model/model_graph.h"
#include "runtime/fail.h"
#include "runtime/table/cell.h"
#include "runtime/table/name_index.h"
#include "runtime/values/dates.h"
#include "runtime/values/text.h"

namespace coppice {

bool IsListed(const std::vector<std::string>& names, std::string_view column) {
  return std::ranges::any_of(names, [&](const std::string& name) {
    return NameKey(name, Likeness::kLoose) == NameKey(column, Likeness::kLoose);
  });
}

bool HoldsDates(std::string_view name, const Tensor& column, const TrainOptions& options) {
  constexpr int kSampled = 1000;
  if (column.dtype() != DType::kString || IsListed(options.categorical, name)) return false;
  int seen = 0;
  int dates = 0;
  for (const std::string_view cell : column.values<std::string_view>()) {
    const std::string_view text = TrimSpace(cell);
    if (IsMissingDate(text)) continue;
    dates += ReadPlainDate(text) && !LooksLikeNumber(text) ? 1 : 0;
    if (++seen == kSampled) break;
  }
  return 2 * dates > seen;
}

Tensor DaysOf(std::string_view name, const Tensor& dates) {
  std::vector<float> days;
  days.reserve(dates.size());
  for (const std::string_view cell : dates.values<std::string_view>()) {
    const std::string_view text = TrimSpace(cell);
    const std::optional<DateFields> fields = ReadPlainDate(text);
    const std::optional<int64_t> moment = fields ? fields->Moment() : std::nullopt;
    if (!moment && !IsMissingDate(text))
      Fail(
          "row {}, column {}: {} is not a date, as the column's other values are; name it with "
          "--na, or the column with --categorical",
          days.size() + 1, Quote(name), Quote(cell));
    days.push_back(moment ? static_cast<float>(static_cast<double>(*moment) / kMicrosPerDay)
                          : std::nanf(""));
  }
  return Tensor::Of(days);
}

Output AddDays(const Scope& scope, Output dates, const std::string& name) {
  const Output moments = AddOp(scope, "ParseDate", {dates}, {{"column", name}});
  return AddOp(scope, "Cast",
               {AddOp(scope, "RealDiv", {moments, static_cast<double>(kMicrosPerDay)})},
               {{"DstT", DType::kFloat32}});
}

}  // namespace coppice
