#include <algorithm>
#include <cmath>
#include <limits>

#include "runtime/fail.h"
#include "runtime/table/cell.h"
#include "runtime/values/elements.h"
#include "runtime/values/text.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/cli/scoring.h"
#include "tools/rows/row_writer.h"

namespace coppice::cli {
namespace {

constexpr size_t kRowsShown = 10;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// The signature's outputs that hold its scores, if their names say so, and otherwise all.
std::vector<std::string> ScoreOutputs(const Signature& signature) {
  for (const char* usual : {"prediction", "probabilities", "predictions", "scores"}) {
    if (std::ranges::count(signature.outputs, usual, &SignatureOutput::name) > 0) return {usual};
  }
  std::vector<std::string> all(signature.outputs.size());
  std::ranges::transform(signature.outputs, all.begin(), &SignatureOutput::name);
  return all;
}

/// Compares two sides' values for one output, batch after batch.
class Comparison {
 public:
  Comparison(std::string name, double tolerance) : name_(std::move(name)), tolerance_(tolerance) {}

  void Add(const Value& first, const Value& second) {
    const Tensor& a = first.tensor;
    const Tensor& b = second.tensor;
    const int64_t rows = first.layout != Layout::kDense || a.rank() == 0 ? a.size() : a.dim(0);
    // A binary classifier may give both probabilities, or only that of class 1.
    const int64_t width_a = rows == 0 ? 0 : a.size() / rows;
    const int64_t width_b = rows == 0 ? 0 : b.size() / rows;
    const int64_t width = std::min(width_a, width_b);
    const bool fits = b.size() == rows * width_b && (width_a == width_b || width_a * width_b == 2);
    if (!fits || first.structure != second.structure ||
        (a.dtype() == DType::kString) != (b.dtype() == DType::kString)) {
      Fail("{} is {} on one side and {} on the other", Quote(name_), first.Type(), second.Type());
    }
    has_classes_ = has_classes_ && IsFloat(a.dtype());
    for (int64_t row = 0; row < rows; ++row)
      AddRow(a, (row + 1) * width_a - width, b, (row + 1) * width_b - width, width);
  }

  bool is_empty() const { return rows_ == 0; }
  bool passes() const { return rows_over_ == 0; }

  std::string Report() const {
    std::vector<std::vector<std::string>> lines = {
        {"largest gap",
         largest_ > 0 ? fmt::format("{:.3g}, in row {}: {}", largest_, largest_row_, largest_pair_)
                      : "0"},
        {"rows over the tolerance", std::to_string(rows_over_)}};
    if (has_classes_) {
      const std::string listed =
          Join(changed_rows_, ", ", [](int64_t row) { return std::to_string(row); });
      lines.push_back({"rows that changed class",
                       changed_ == 0
                           ? "0"
                           : fmt::format("{}: {}{}", changed_, listed,
                                         changed_ > std::ssize(changed_rows_) ? ", ..." : "")});
    }
    return fmt::format("{}, over {} rows\n{}", Printable(name_), rows_, AlignColumns(lines, "  "));
  }

 private:
  static double Gap(const Tensor& a, int64_t i, const Tensor& b, int64_t j) {
    if (!IsFloat(a.dtype()) && !IsFloat(b.dtype()))
      return TextAt(a, i) == TextAt(b, j) ? 0 : kInfinity;
    const double x = NumberAt(a, i);
    const double y = NumberAt(b, j);
    if (x == y || (std::isnan(x) && std::isnan(y))) return 0;
    return std::isfinite(x - y) ? std::abs(x - y) : kInfinity;
  }

  /// Scores are taken for those of classes as long as they all lie from 0 to 1.
  int64_t ClassOf(const Tensor& scores, int64_t first, int64_t width) {
    int64_t best = 0;
    for (int64_t k = 0; k < width; ++k) {
      const double score = NumberAt(scores, first + k);
      has_classes_ = has_classes_ && score >= 0 && score <= 1;
      if (score > NumberAt(scores, first + best)) best = k;
    }
    return width == 1 ? static_cast<int64_t>(NumberAt(scores, first) > 0.5) : best;
  }

  void AddRow(const Tensor& a, int64_t i, const Tensor& b, int64_t j, int64_t width) {
    ++rows_;
    bool is_over = false;
    for (int64_t k = 0; k < width; ++k) {
      const double gap = Gap(a, i + k, b, j + k);
      is_over =
          is_over || (gap > 0 && (gap == kInfinity ||
                                  gap > tolerance_ * std::max(1.0, std::abs(NumberAt(b, j + k)))));
      if (gap <= largest_) continue;
      largest_ = gap;
      largest_row_ = rows_;
      largest_pair_ = Printable(TextAt(a, i + k) + " against " + TextAt(b, j + k));
    }
    rows_over_ += is_over ? 1 : 0;
    if (has_classes_ && ClassOf(a, i, width) != ClassOf(b, j, width) &&
        ++changed_ <= static_cast<int64_t>(kRowsShown))
      changed_rows_.push_back(rows_);
  }

  std::string name_;
  double tolerance_;
  int64_t rows_ = 0;
  int64_t rows_over_ = 0;
  double largest_ = 0;
  int64_t largest_row_ = 0;
  std::string largest_pair_;
  bool has_classes_ = true;
  int64_t changed_ = 0;
  std::vector<int64_t> changed_rows_;
};

/// The columns of expected values, which a batch carries as text, side by side.
Tensor ExpectedValues(const Batch& batch, const Flags& flags, bool are_strings,
                      int64_t rows_before) {
  const int64_t width = std::ssize(flags.expected);
  const int64_t rows = batch.kept.back().size();
  Tensor values(are_strings ? DType::kString : DType::kFloat64, {rows, width});
  std::vector<std::string> cells(rows * width);
  for (int64_t i = 0; i < rows * width; ++i) {
    cells[i] = TextAt(batch.kept[i % width], i / width);
    const CellFormat format{
        UseOfMark(cells[i], ',') == MarkUse::kNone || flags.read.decimal == '.' ? '.' : ',', false,
        flags.read.missing};
    if (!ParseCell(cells[i], format, values, i)) {
      Fail("row {}, column {}: {}", rows_before + i / width + 1, Quote(flags.expected[i % width]),
           ExplainBadCell(cells[i], format, values.dtype()));
    }
  }
  return values.Copy();
}

/// One graph over the file, a batch at a time.
struct Side {
  Side(const Flags& flags, size_t which, const ReadOptions& read)
      : session(OpenGraph(flags, which), flags.session),
        scoring(session, flags.signature,
                flags.fetch.empty() ? ScoreOutputs(session.graph().FindSignature(flags.signature))
                                    : flags.fetch,
                false, flags.inputs[0], read),
        runner(session, scoring.signature().name, scoring.entry().output_names) {}

  bool Next() {
    const RowReader::Loader load = scoring.file().Next();
    if (load == nullptr) return false;
    batch = load();
    outputs = runner.Run(OrderInputs(scoring.signature(), runner.inputs(), batch.values));
    return true;
  }

  /// A lone output matches whatever the other side calls its own.
  const Value& Find(const std::string& name, bool is_alone) const {
    const auto names = runner.output_names();
    const auto found = std::ranges::find(names, name);
    if (found != names.end()) return outputs[found - names.begin()];
    if (!is_alone || names.size() != 1)
      Fail("the second graph has no output {}, but {}; choose one with --fetch", Quote(name),
           QuoteNames(names));
    return outputs[0];
  }

  Session session;
  Scoring scoring;
  Runner runner;
  Batch batch;
  std::span<const Value> outputs;
};

}  // namespace

int Diff(const Flags& flags) {
  const bool has_second = flags.graphs.size() == 2;
  if (has_second == !flags.expected.empty())
    throw UsageError("diff needs either a second graph or --expected");
  if (has_second && flags.inputs[0] == "-")
    throw UsageError("each graph reads the input, so it must be a file");
  ReadOptions read = flags.read;
  read.keep.insert(read.keep.begin(), flags.expected.begin(), flags.expected.end());
  // Both sides must see the same rows, whichever columns they take.
  read.skip_empty_rows = read.skip_empty_rows || has_second;
  Side first(flags, 0, read);
  std::optional<Side> second;
  if (has_second) second.emplace(flags, 1, read);
  const auto names = first.runner.output_names();
  if (!has_second && names.size() != 1)
    throw UsageError("choose the output to compare with --fetch: one of " + QuoteNames(names));

  std::vector<Comparison> comparisons;
  for (const std::string& name : names) comparisons.emplace_back(name, flags.tolerance);
  ProgressBar bar;
  for (int64_t rows = 0; first.Next(); rows += first.batch.rows.value_or(0)) {
    bar.ShowRows(first.scoring.file().reader().progress(), "", rows);
    Require(!has_second || second->Next(), "{} changed while it was being read", flags.inputs[0]);
    for (size_t i = 0; i < names.size(); ++i) {
      const bool are_strings = first.outputs[i].tensor.dtype() == DType::kString;
      comparisons[i].Add(first.outputs[i],
                         has_second ? second->Find(names[i], names.size() == 1)
                                    : Value(ExpectedValues(first.batch, flags, are_strings, rows)));
    }
  }
  // A gate must not pass for want of evidence.
  if (std::ranges::all_of(comparisons, &Comparison::is_empty))
    Fail("{} has no rows to compare", flags.inputs[0]);
  Print(Join(comparisons, "", [](const Comparison& each) { return each.Report(); }));
  if (std::ranges::all_of(comparisons, &Comparison::passes)) return 0;
  Fail("they differ by more than the tolerance of {}", flags.tolerance);
}

}  // namespace coppice::cli
