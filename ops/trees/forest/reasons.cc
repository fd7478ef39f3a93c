#include <algorithm>
#include <cmath>
#include <utility>

#include "coppice/op.h"
#include "runtime/fail.h"
#include "runtime/values/elements.h"

namespace coppice {
namespace {

class ReasonFinder {
 public:
  explicit ReasonFinder(const NodeInfo& node)
      : count_(node.output_count() / 3),
        sign_(node.attr<bool>("down") ? -1 : 1),
        groups_(node.attr<std::vector<int64_t>>("groups")),
        names_(node.attr<std::vector<std::string>>("names")),
        sources_(names_.size()) {
    const auto& triples = node.attr<std::vector<int64_t>>("sources");
    const auto is_group = [&](int64_t group) { return 0 <= group && group < std::ssize(names_); };
    Require(std::ranges::all_of(groups_, is_group),
            "each of `groups` must be a position in `names`");
    Require(triples.size() % 3 == 0, "`sources` must hold triples");
    for (size_t i = 0; i < triples.size(); i += 3) {
      const Source source = {triples[i + 1], triples[i + 2]};
      Require(is_group(triples[i]) && 0 <= source.column &&
                  source.column < node.input_count() - kFirstColumn && source.element >= 0,
              "source {} names no group, column or element", i / 3);
      sources_[triples[i]].push_back(source);
    }
  }

  void operator()(Context& context) const {
    const Tensor& contributions = context.input(0);
    const Tensor& margins = context.input(1);
    Require(margins.rank() == 2 && margins.dim(1) > 0 &&
                contributions.shape() == margins.shape().Then({std::ssize(groups_) + 1}),
            "contributions {} do not fit margins {} and {} features", contributions.shape(),
            margins.shape(), groups_.size());
    const int64_t rows = margins.dim(0);
    const std::span<Reason> reasons = context.Scratch<Reason>(count_);
    for (int k = 0; k < count_; ++k) {
      reasons[k] = {context.Allocate<std::string_view>(k, {rows}).data(),
                    context.Allocate<std::string_view>(count_ + k, {rows}).data(),
                    context.Allocate<float>(2 * count_ + k, {rows}).data()};
    }
    const std::span<double> pushes = context.Scratch<double>(std::ssize(names_));
    for (int64_t row = 0; row < rows; ++row) {
      if (row % 1024 == 0) context.CheckInterrupt();
      std::ranges::fill(pushes, 0);
      const int64_t first = (row * margins.dim(1) + OutputOf(margins, row)) * contributions.dim(2);
      for (size_t f = 0; f < groups_.size(); ++f)
        pushes[groups_[f]] += sign_ * NumberAt(contributions, first + static_cast<int64_t>(f));
      for (const Reason& reason : reasons) TakeLargest(context, pushes, row, reason);
    }
  }

 private:
  static constexpr int kFirstColumn = 2;

  struct Source {
    int64_t column;
    int64_t element;
  };
  /// The three outputs of one rank.
  struct Reason {
    std::string_view* names;
    std::string_view* values;
    float* contributions;
  };

  /// Of two classes the second, whose probability is the score, and of more the likeliest.
  static int64_t OutputOf(const Tensor& margins, int64_t row) {
    const int64_t outputs = margins.dim(1);
    if (outputs <= 2) return outputs - 1;
    int64_t best = 0;
    for (int64_t k = 1; k < outputs; ++k) {
      if (NumberAt(margins, row * outputs + k) > NumberAt(margins, row * outputs + best)) best = k;
    }
    return best;
  }

  void TakeLargest(Context& context, std::span<double> pushes, int64_t row,
                   const Reason& reason) const {
    const auto largest = std::ranges::max_element(pushes);
    const bool is_reason = largest != pushes.end() && *largest > 0;
    const size_t group = largest - pushes.begin();
    reason.names[row] = is_reason ? context.CopyText(names_[group]) : "";
    reason.values[row] = is_reason ? context.CopyText(ValueOf(context, group, row)) : "";
    reason.contributions[row] =
        is_reason ? static_cast<float>(sign_ * std::exchange(*largest, 0)) : std::nanf("");
  }

  std::string ValueOf(const Context& context, size_t group, int64_t row) const {
    std::string text;
    for (const Source& source : sources_[group]) {
      const Tensor& column = context.input(kFirstColumn + static_cast<int>(source.column));
      const int64_t rows = context.input(1).dim(0);
      Require(column.rank() > 0 && column.dim(0) == rows && source.element < column.size() / rows,
              "the column {} of shape {} has no element {} for each of {} rows", source.column,
              column.shape(), source.element, rows);
      const int64_t position = row * (column.size() / rows) + source.element;
      if (&source != sources_[group].data()) text += ", ";
      if (!IsFloat(column.dtype()) || !std::isnan(NumberAt(column, position)))
        text += TextAt(column, position);
    }
    return text;
  }

  int count_;
  double sign_;
  std::vector<int64_t> groups_;
  std::vector<std::string> names_;
  std::vector<std::vector<Source>> sources_;
};

void ReasonsShape(const NodeInfo& node, std::span<ValueType> outputs) {
  for (int i = 0; i < node.input_count(); ++i)
    Require(node.input(i).dtype <= DType::kString, "a {} is no column", node.input(i).dtype);
  for (ValueType& output : outputs)
    output.shape = {node.input(1).shape.rank() > 0 ? node.input(1).shape[0] : Shape::kUnknown};
}

bool AllInputsAreByRow(const NodeInfo& node) {
  for (int i = 0; i < node.input_count(); ++i) {
    if (!node.by_row(i)) return false;
  }
  return true;
}

}  // namespace

void RegisterReasons(Registry& registry) {
  registry.Add({
      .name = "LargestContributions",
      .summary =
          "Gives each row's N named groups of features that pushed its margin up most, or down, "
          "with "
          "their values as text; `sources` lists a group, a column and an element for each value.",
      .inputs = "contributions: V, margins: V, columns: Tcolumns",
      .outputs = "reasons: N * string, values: N * string, sums: N * float32",
      .attrs = "V: float32 | float64, Tcolumns: types, N: int >= 1, groups: ints, names: strings, "
               "sources: ints, down: bool = false",
      .cost = 5,
      .shape = ReasonsShape,
      .rows = AllInputsAreByRow,
      .kernel = [](const NodeInfo& node) -> Kernel { return ReasonFinder(node); },
  });
}

}  // namespace coppice
