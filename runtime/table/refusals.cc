#include "runtime/table/refusals.h"

#include <array>
#include <optional>

#include "runtime/fail.h"
#include "runtime/table/batches.h"

namespace coppice {
namespace {

constexpr std::string_view kAboutColumn = "column '";

/// An op that names the column has said more than its node's name would.
std::string WithoutNode(std::string_view message) {
  const size_t end = message.find("): ");
  const std::string_view cause = end == std::string_view::npos ? message : message.substr(end + 3);
  return std::string(cause.starts_with(kAboutColumn) ? cause : message);
}

/// 0 unless the inputs can be cut into the same rows.
int64_t RowsToCut(const FailedRun& failed) {
  int64_t rows = 0;
  for (size_t i = 0; i < failed.inputs.size(); ++i) {
    const Shape& declared = failed.declared[i].type.shape;
    const Shape given = failed.inputs[i].Type().shape;
    if (declared.rank() == 0 || (declared.has_rank() && declared[0] != Shape::kUnknown) ||
        given.rank() == 0 || (i > 0 && given[0] != rows))
      return 0;
    rows = given[0];
  }
  return rows;
}

/// Why a run of these rows is refused, if it is. Limits and deadlines are no row's fault.
std::optional<std::string> RefusalOf(const FailedRun& failed, std::span<const int64_t> rows) {
  try {
    failed.run(SelectRows(failed.inputs, rows));
    return std::nullopt;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kInvalid) throw;
    return error.what();
  }
}

void Halve(const FailedRun& failed, std::span<const int64_t> rows, size_t most,
           std::map<int64_t, std::string>& refused) {
  if (refused.size() == most) return;
  const std::optional<std::string> reason = RefusalOf(failed, rows);
  if (!reason) return;
  if (rows.size() > 1) {
    Halve(failed, rows.first(rows.size() / 2), most, refused);
    Halve(failed, rows.subspan(rows.size() / 2), most, refused);
  } else if (RefusalOf(failed, std::array{rows[0], rows[0]})) {
    // It is tried twice over, as a graph may squeeze away a lone row that is not at fault.
    refused[rows[0]] = WithoutNode(*reason);
  }
}

}  // namespace

std::map<int64_t, std::string> FailedRun::FindRefusedRows(size_t most) const {
  std::map<int64_t, std::string> refused;
  const int64_t rows = error.code() == ErrorCode::kInvalid ? RowsToCut(*this) : 0;
  // A fault of the graph's own shows with no rows at all.
  if (rows > 0 && RefusalOf(*this, {}) != error.what())
    Halve(*this, RowRange(0, rows), most, refused);
  return refused;
}

void FailedRun::Blame(const PlaceOfRow& place_of) const {
  if (place_of != nullptr) {
    for (const auto& [row, reason] : FindRefusedRows(1))
      Fail("{}{} {}", place_of(row), reason.starts_with(kAboutColumn) ? ',' : ':', reason);
  }
  Fail(error.code(), "{}", error.what());
}

}  // namespace coppice
