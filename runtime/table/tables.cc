#include "runtime/table/tables.h"

#include <utility>

#include "runtime/fit/batch_dataset.h"
#include "runtime/run/session_parts.h"
#include "runtime/run/within_memory.h"
#include "runtime/table/batches.h"
#include "runtime/table/feed.h"
#include "runtime/table/refusals.h"
#include "runtime/table/variants.h"

namespace coppice {
namespace {

class TableDataset : public BatchDataset {
 public:
  TableDataset(Session session, std::string signature,
               std::function<std::vector<TypedTable>()> open)
      : session_(std::move(session)), signature_(std::move(signature)), open_(std::move(open)) {}

  void Rewind(std::span<const SignatureInput> wanted) override {
    feeds_.clear();
    next_ = 0;
    rows_ = 0;
    for (TypedTable& part : open_()) {
      part.next = [this, next = std::move(part.next)] {
        std::optional<ColumnBatch> batch = next();
        if (batch) rows_ += batch->rows.value_or(0);
        return batch;
      };
      feeds_.push_back(std::make_unique<Feed>(OpenTable(std::move(part))));
      feeds_.back()->Start(session_, session_.graph().FindSignature(signature_), wanted);
    }
  }

  RowReader::Loader NextBatch() override {
    for (; next_ < feeds_.size(); ++next_) {
      if (RowReader::Loader load = feeds_[next_]->Next()) return load;
    }
    // Such as a stream that was handed over again, already at its end.
    Require(rows_ == rows_of_a_pass_.value_or(rows_),
            "one pass over the table found {} rows, and a later one {}",
            rows_of_a_pass_.value_or(0), rows_);
    rows_of_a_pass_ = rows_;
    return nullptr;
  }

 private:
  Session session_;
  std::string signature_;
  std::function<std::vector<TypedTable>()> open_;
  std::vector<std::unique_ptr<Feed>> feeds_;
  size_t next_ = 0;
  int64_t rows_ = 0;
  std::optional<int64_t> rows_of_a_pass_;
};

NamedValues RunJoined(const Session& session, const Signature& signature, const Entry& entry,
                      const NamedValues& columns, const RunOptions& options) {
  try {
    return session.Run(signature.name, columns, entry.output_names, options);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kInvalid || HasMutableState(session)) throw;
    Runner runner(session, signature.name, entry.output_names);
    const auto run = [&](std::span<const Value> part) { runner.Run(part, options); };
    const std::vector<Value> inputs = OrderInputs(signature, entry.inputs, columns);
    FailedRun{error, entry.inputs, inputs, run}.Blame(RowsAfter(0));
  }
}

}  // namespace

std::vector<std::pair<std::string, Value>> RunTables(const Session& session,
                                                     std::string_view signature,
                                                     std::vector<TypedTable> parts,
                                                     const std::vector<std::string>& outputs,
                                                     const RunOptions& options) {
  Require(!parts.empty(), "there is no table to run");
  const Signature* chosen = &session.graph().FindSignature(signature);
  std::shared_ptr<const Entry> entry;
  std::vector<NamedValues> batches;
  for (TypedTable& part : parts) {
    Feed feed(OpenTable(std::move(part)));
    if (entry == nullptr) {
      chosen = &feed.ChooseSignature(session.graph(), *chosen);
      entry = EntryOf(session, *chosen, outputs.empty() ? DefaultOutputs(*chosen) : outputs);
    }
    feed.Start(session, *chosen, entry->inputs);
    while (const RowReader::Loader load = feed.Next()) batches.push_back(load().values);
  }
  const NamedValues results =
      RunJoined(session, *chosen, *entry, JoinBatches(std::move(batches)), options);
  std::vector<std::pair<std::string, Value>> ordered;
  for (const std::string& name : entry->output_names) ordered.emplace_back(name, results.at(name));
  return ordered;
}

std::unique_ptr<Dataset> DatasetOfTables(const Session& session, std::string signature,
                                         std::function<std::vector<TypedTable>()> open) {
  return std::make_unique<TableDataset>(session, std::move(signature), std::move(open));
}

NamedValues Session::Predict(const NamedValues& columns, std::string_view signature,
                             const RunOptions& options) const {
  return WithinMemory([&] {
    const auto results = RunTables(*this, signature, {TableOf(columns)}, {}, options);
    return NamedValues(results.begin(), results.end());
  });
}

}  // namespace coppice
