#include "tools/review/drift.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "runtime/fail.h"

namespace coppice::review {
namespace {

/// Where each bin but the last ends: at the baseline's deciles, and on both sides of a value that
/// has a tenth of it. Otherwise a column that is mostly 1 would hide its zeros among the ones.
std::vector<float> BinEnds(const ColumnSurvey& baseline) {
  if (baseline.numbers.empty()) return {};
  std::set<float> ends;
  for (int percent = 10; percent < 100; percent += 10) ends.insert(Percentile(baseline, percent));
  const double tenth = (baseline.weight - baseline.missing - baseline.labelled) / 10;
  for (const WeightedNumber& number : baseline.numbers) {
    if (number.weight >= tenth)
      ends.insert({std::nextafter(number.value, -HUGE_VALF), number.value});
  }
  return {ends.begin(), ends.end()};
}

std::string NameOfRange(const std::vector<float>& ends, size_t bin) {
  const auto is_one_value = [&](size_t each) {
    return each > 0 && each < ends.size() &&
           std::nextafter(ends[each], -HUGE_VALF) == ends[each - 1];
  };
  if (ends.empty()) return "(numbers)";
  if (bin == ends.size()) return fmt::format("> {:.6g}", ends.back());
  if (is_one_value(bin)) return fmt::format("{:.6g}", ends[bin]);
  return is_one_value(bin + 1) ? fmt::format("< {:.6g}", ends[bin + 1])
                               : fmt::format("≤ {:.6g}", ends[bin]);
}

void AddNumberBins(ColumnDrift& drift) {
  const std::vector<float> ends = BinEnds(drift.before);
  std::vector<DriftBin> bins(ends.size() + 1);
  const auto bin_of = [&](const WeightedNumber& number) -> DriftBin& {
    // A score's last bits depend on the size of its batch, so one that is that near an end is on
    // it.
    const double slack =
        drift.before.is_score && std::isfinite(number.value) ? 1e-5 * std::abs(number.value) : 0;
    const auto above = std::ranges::upper_bound(ends, number.value + slack);
    const bool is_on_end = above != ends.begin() && above[-1] >= number.value - slack;
    return bins[above - ends.begin() - (is_on_end ? 1 : 0)];
  };
  for (const WeightedNumber& number : drift.before.numbers) bin_of(number).before += number.weight;
  for (const WeightedNumber& number : drift.after.numbers) bin_of(number).after += number.weight;
  for (size_t i = 0; i < bins.size(); ++i)
    drift.bins.push_back({NameOfRange(ends, i), bins[i].before, bins[i].after});
}

double WeightOfLabel(const ColumnSurvey& column, std::string_view label) {
  const auto found = column.labels.find(label);
  return found == column.labels.end() ? 0 : found->second;
}

/// What is left of a column's labels when `counted` are taken away, but for rounding.
double OtherLabels(const ColumnSurvey& column, double counted) {
  const double left = column.labelled - counted;
  return left > 1e-9 * column.labelled ? left : 0;
}

/// With a bin for each of many labels, chance alone would look like drift. So small ones share
/// bins, in the order of their names, and rare ones go with those that were never seen.
void AddLabelBins(ColumnDrift& drift) {
  constexpr size_t kFewLabels = 20;
  constexpr double kOwnShare = 0.02;
  constexpr double kPoolShare = 0.05;
  const ColumnSurvey& baseline = drift.before;
  const bool has_few = baseline.has_every_label && baseline.labels.size() <= kFewLabels;
  std::vector<DriftBin> pools;
  DriftBin counted;
  std::map<std::string_view, double> telling;
  for (const auto& [label, weight] : baseline.labels) {
    if (has_few || !IsRare(baseline, weight)) telling[label] = weight;
  }
  // Such as a filler that has taken the place of ids.
  const auto is_common_now = [&](double weight) {
    return weight >= kPoolShare * drift.after.weight && !IsRare(drift.after, weight);
  };
  for (const auto& [label, weight] : drift.after.labels) {
    if (!has_few && is_common_now(weight)) telling[label] = WeightOfLabel(baseline, label);
  }
  for (const auto& [label, weight] : telling) {
    const DriftBin own = {std::string(label), weight, WeightOfLabel(drift.after, label)};
    counted.before += own.before;
    counted.after += own.after;
    if (has_few || weight >= kOwnShare * baseline.weight || is_common_now(own.after)) {
      drift.bins.push_back(own);
      continue;
    }
    if (pools.empty() || pools.back().before >= kPoolShare * baseline.weight)
      pools.push_back({"(from " + own.name + ")"});
    pools.back().before += own.before;
    pools.back().after += own.after;
  }
  drift.bins.insert(drift.bins.end(), pools.begin(), pools.end());
  drift.bins.push_back({has_few ? "(unseen)" : "(rare or unseen)",
                        OtherLabels(baseline, counted.before),
                        OtherLabels(drift.after, counted.after)});
}

double UnseenShare(const ColumnSurvey& baseline, const ColumnSurvey& column) {
  if (!baseline.has_every_label || baseline.labelled + column.labelled == 0) return std::nan("");
  double known = 0;
  for (const auto& [label, weight] : baseline.labels) known += WeightOfLabel(column, label);
  return OtherLabels(column, known) / column.weight;
}

ColumnDrift CompareColumn(const ColumnSurvey& baseline, const ColumnSurvey& column) {
  // The logarithm needs a share above 0.
  constexpr double kLeastShare = 1e-4;
  Require(column.weight > 0, "every row has the weight 0");
  ColumnDrift drift = {
      .before = baseline, .after = column, .unseen = UnseenShare(baseline, column)};
  AddNumberBins(drift);
  AddLabelBins(drift);
  drift.bins.push_back({"(missing)", baseline.missing, column.missing});
  std::erase_if(drift.bins, [](const DriftBin& bin) { return bin.before + bin.after == 0; });
  for (DriftBin& bin : drift.bins) {
    bin.before /= baseline.weight;
    bin.after /= column.weight;
    const double before = std::max(bin.before, kLeastShare);
    const double after = std::max(bin.after, kLeastShare);
    drift.psi += (after - before) * std::log(after / before);
  }
  return drift;
}

}  // namespace

Drift MeasureDrift(const Survey& baseline, const Survey& survey) {
  const Survey before = AsBaseline(baseline);
  Require(survey.rows > 0, "there are no rows to compare with the baseline");
  std::map<std::pair<bool, std::string>, const ColumnSurvey*> unmatched;
  for (const ColumnSurvey& column : before.columns)
    unmatched[{column.is_score, column.name}] = &column;
  std::vector<ColumnDrift> columns;
  std::multimap<double, size_t> order;
  for (const ColumnSurvey& column : survey.columns) {
    const auto match = unmatched.extract({column.is_score, column.name});
    Require(!match.empty(), "the baseline has no column {}: it is of another signature or score",
            Quote(column.name));
    columns.push_back(CompareColumn(*match.mapped(), column));
    order.emplace(-columns.back().psi, columns.size() - 1);
  }
  if (!unmatched.empty())
    Fail("only the baseline has the column {}", Quote(unmatched.begin()->first.second));
  Drift drift = {before.rows, survey.rows};
  for (const auto& [rank, place] : order) drift.columns.push_back(std::move(columns[place]));
  return drift;
}

}  // namespace coppice::review
