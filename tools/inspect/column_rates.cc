#include "tools/inspect/column_rates.h"

#include <algorithm>
#include <cmath>

#include "runtime/fail.h"
#include "runtime/run/session_parts.h"
#include "runtime/values/elements.h"
#include "runtime/values/text.h"
#include "tools/rows/row_writer.h"
#include "tools/text/json_writer.h"

namespace coppice {
namespace {

bool IsMissing(const Tensor& tensor, int64_t position) {
  return tensor.dtype() == DType::kString ? tensor.values<std::string_view>()[position].empty()
                                          : std::isnan(NumberAt(tensor, position));
}

/// A label that is a number is looked up by its bits, and one of CatBoost's by its hash.
bool Disguises(const Node& node) {
  return node.op == "Bitcast" || node.op == "CombineHashes" || node.op == "StringToCityHash";
}

/// Of CatBoost's tables, only that of a column's own counter has all that training saw.
bool KnowsAllCategories(const std::vector<Node>& nodes, const Node& lookup) {
  const Node& keys = nodes[lookup.inputs[0].node];
  return keys.op == "CombineHashes" ? keys.inputs.size() == 1 : keys.op != "StringToCityHash";
}

std::string Share(int64_t count, int64_t total) {
  return fmt::format("{:5.1f}% ({})",
                     total == 0 ? 0 : 100 * static_cast<double>(count) / static_cast<double>(total),
                     count);
}

}  // namespace

ColumnRates::ColumnRates(const Session& session, const Lineage& lineage) {
  const std::vector<Node>& nodes = session.graph().nodes;
  std::map<Output, int> lookups;
  for (int i = 0; i < std::ssize(nodes); ++i) {
    if (!lineage.Reaches(i) ||
        (nodes[i].op != "LookupTableFindV2" && nodes[i].op != "StaticLookup"))
      continue;
    if (!KnowsAllCategories(nodes, nodes[i])) continue;
    if (const auto column = lineage.ColumnOf({i, 0})) lookups.try_emplace(*column, i);
  }
  // As in a run, the file may lack the inputs that no output needs.
  const Signature& signature = lineage.signature();
  const std::vector<SignatureInput> needed = EntryOf(session, signature)->inputs;
  const auto is_unneeded = [&](const std::string& name) {
    return std::ranges::count(signature.inputs, name, &SignatureInput::name) >
           std::ranges::count(needed, name, &SignatureInput::name);
  };
  for (const auto& [tensor, name] : lineage.columns()) {
    if (nodes[tensor.node].op == "SparseTensor" || is_unneeded(name)) continue;
    Counts& counts = columns_.emplace_back(Counts{name, fetches_.size()});
    fetches_.push_back(lineage.Reference(tensor));
    if (!lookups.contains(tensor)) continue;
    const Node& lookup = nodes[lookups[tensor]];
    Output keys = lookup.inputs[lookup.op == "StaticLookup" ? 0 : 1];
    while (Disguises(nodes[keys.node])) keys = nodes[keys.node].inputs[0];
    counts.lookup = fetches_.size();
    for (const Output each : {keys, Output{lookups[tensor], 0}, lookup.inputs.back()})
      fetches_.push_back(lineage.Reference(each));
  }
  Require(!needed.empty(), "the signature needs no inputs");
  rows_from_ = fetches_.size();
  fetches_.push_back(lineage.Reference(needed[0].tensor));
}

void ColumnRates::CountUnknown(std::span<const Value> lookup, Counts& counts) {
  const Tensor& keys = lookup[0].tensor;
  if (lookup[1].tensor.size() != keys.size() || lookup[2].tensor.size() != 1) return;
  const Tensor results = lookup[1].tensor.Reshaped({keys.size()});
  const Tensor fallback = lookup[2].tensor.Reshaped({1});
  for (int64_t i = 0; i < keys.size(); ++i) {
    ++counts.looked_up;
    if (IsMissing(keys, i) || results.Rows(i, i + 1) != fallback) continue;
    if (counts.unknown++ == 0) counts.example = TextAt(keys, i);
  }
}

void ColumnRates::Add(std::span<const Value> fetched) {
  const Shape shape = fetched[rows_from_].Type().shape;
  const int64_t rows = shape.rank() == 0 ? 1 : shape[0];
  rows_ += rows;
  for (Counts& counts : columns_) {
    const Tensor& values = fetched[counts.values].tensor;
    const size_t width = values.rank() == 2 && values.dim(0) == rows ? values.dim(1) : 1;
    counts.present.resize(std::max(counts.present.size(), width));
    for (int64_t i = 0; i < values.size(); ++i)
      counts.present[i % width] += IsMissing(values, i) ? 0 : 1;
    if (counts.lookup) CountUnknown(fetched.subspan(*counts.lookup, 3), counts);
  }
}

std::string ColumnRates::NameOf(const Counts& counts, size_t place) {
  return counts.present.size() == 1 ? counts.name : fmt::format("{}_{}", counts.name, place);
}

std::string ColumnRates::Json() const {
  std::vector<std::string> columns;
  for (const Counts& counts : columns_) {
    for (size_t place = 0; place < counts.present.size(); ++place) {
      const bool has_vocabulary = counts.lookup && place == 0;
      columns.push_back(fmt::format(
          R"({{"name": {}, "missing": {}, "unknown": {}, "unknown_example": {}}})",
          JsonString(NameOf(counts, place)), std::max<int64_t>(0, rows_ - counts.present[place]),
          has_vocabulary ? std::to_string(counts.unknown) : "null",
          has_vocabulary && counts.unknown > 0 ? JsonString(counts.example) : "null"));
    }
  }
  return fmt::format("{{\n  \"rows\": {},\n  \"columns\": [\n    {}]\n}}\n", rows_,
                     Join(columns, ",\n    ", std::identity()));
}

std::string ColumnRates::Report() const {
  std::vector<std::vector<std::string>> lines = {{"column", "missing", "out of vocabulary"}};
  for (const Counts& counts : columns_) {
    for (size_t place = 0; place < counts.present.size(); ++place) {
      lines.push_back({Printable(NameOf(counts, place)),
                       Share(std::max<int64_t>(0, rows_ - counts.present[place]), rows_)});
      if (!counts.lookup || place > 0) continue;
      lines.back().push_back(
          Share(counts.unknown, counts.looked_up) +
          (counts.unknown > 0 ? ", such as " + Printable(Quote(counts.example)) : ""));
    }
  }
  return fmt::format("{} rows\n{}", rows_, AlignColumns(lines));
}

}  // namespace coppice
