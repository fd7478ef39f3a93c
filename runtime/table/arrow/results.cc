#include "runtime/table/arrow/results.h"

#include <cerrno>
#include <utility>

#include "runtime/run/within_memory.h"
#include "runtime/table/arrow/read_table.h"
#include "runtime/table/arrow/write_table.h"
#include "runtime/table/batches.h"
#include "runtime/table/feed.h"
#include "runtime/table/refusals.h"
#include "runtime/table/row_dependence.h"
#include "runtime/table/tables.h"
#include "runtime/table/variants.h"

namespace coppice {
namespace {

/// A table's batches through a signature, each to a record batch of results.
class TableScorer {
 public:
  TableScorer(const Session& session, TypedTable table, const TableOptions& options)
      : feed_(OpenTable(std::move(table))),
        signature_(feed_.ChooseSignature(session.graph(),
                                         session.graph().FindSignature(options.signature))),
        entry_(EntryOf(session, signature_,
                       options.outputs.empty() ? DefaultOutputs(signature_) : options.outputs)),
        runner_(session, signature_.name, entry_->output_names),
        options_(options.run),
        changes_state_(HasMutableState(session)),
        needs_trial_(NeedsRowTrial(session, *entry_)) {
    feed_.Start(session, signature_, entry_->inputs);
  }

  std::optional<ArrowColumn> Next() {
    const RowReader::Loader load = feed_.Next();
    if (load == nullptr) return std::nullopt;
    const Batch batch = load();
    const std::vector<Value> inputs = OrderInputs(signature_, entry_->inputs, batch.values);
    const int64_t rows = batch.rows ? *batch.rows : CountRows(inputs);
    if (needs_trial_) TryIndependence(inputs, rows);
    const std::span<const Value> outputs = Run(inputs, batch);
    ArrowColumn results = {"", "+s", rows};
    for (size_t i = 0; i < outputs.size(); ++i)
      results.children.push_back(At("the output " + Quote(entry_->output_names[i]),
                                    [&] { return ResultColumn(i, outputs[i], rows); }));
    return results;
  }

 private:
  static int64_t CountRows(std::span<const Value> inputs) {
    return inputs.empty() || inputs[0].Type().shape.rank() == 0 ? 1 : inputs[0].Type().shape[0];
  }

  std::span<const Value> Run(std::span<const Value> inputs, const Batch& batch) {
    try {
      return runner_.Run(inputs, options_);
    } catch (const Error& error) {
      if (changes_state_) throw;
      const auto run = [&](std::span<const Value> part) { runner_.Run(part, options_); };
      FailedRun{error, entry_->inputs, inputs, run}.Blame(batch.place_of);
    }
  }

  /// Rows that depend on each other matter only from the second batch on.
  void TryIndependence(const std::vector<Value>& inputs, int64_t rows) {
    if (rows > trial_rows_) trial_inputs_ = inputs;
    const bool is_first = std::exchange(trial_rows_, std::max(rows, trial_rows_)) < 0;
    if (is_first || trial_rows_ < kLeastTrialRows) return;
    const auto run = [&](std::span<const Value> part) { return runner_.Run(part, options_); };
    if (const auto output = FindDependentOutput(trial_inputs_, trial_rows_, run))
      Fail("a row's {} depends on other rows, so the table cannot go in batches",
           Quote(entry_->output_names[*output]));
    needs_trial_ = false;
    trial_inputs_.clear();
  }

  ArrowColumn ResultColumn(size_t output, const Value& value, int64_t rows) const {
    const std::string& name = entry_->output_names[output];
    if (entry_->IsConstant(output)) return RepeatedToArrow(name, value.tensor, rows);
    const ValueType type = value.Type();
    Require(type.shape.rank() > 0 && type.shape[0] == rows,
            "{} does not have a row for each of the table's {}", type, rows);
    return ToArrow(name, value, entry_->output_types[output].shape);
  }

  Feed feed_;
  const Signature& signature_;
  std::shared_ptr<const Entry> entry_;
  /// It keeps the session alive.
  Runner runner_;
  RunOptions options_;
  bool changes_state_;
  bool needs_trial_;
  std::vector<Value> trial_inputs_;
  int64_t trial_rows_ = -1;
};

/// What stands behind a stream of results. Its first batch gives the schema.
class ResultStream {
 public:
  ResultStream(const Session& session, TypedTable table, const TableOptions& options)
      : scorer_(session, std::move(table), options), first_(scorer_.Next().value()) {}

  static void Export(std::unique_ptr<ResultStream> stream, ArrowArrayStream* out) {
    *out = {
        .get_schema =
            [](ArrowArrayStream* self, ArrowSchema* schema) {
              return Of(self).Try([&] { Of(self).first_.Export(schema); });
            },
        .get_next = [](ArrowArrayStream* self,
                       ArrowArray* array) { return Of(self).Try([&] { Of(self).Next(array); }); },
        .get_last_error = [](ArrowArrayStream* self) -> const char* {
          return Of(self).message_.c_str();
        },
        .release =
            [](ArrowArrayStream* self) {
              delete &Of(self);
              self->release = nullptr;
            },
        .private_data = stream.release()};
  }

 private:
  static ResultStream& Of(ArrowArrayStream* self) {
    return *static_cast<ResultStream*>(self->private_data);
  }

  void Next(ArrowArray* out) {
    *out = {};
    const std::optional<ArrowColumn> results =
        std::exchange(started_, true) ? scorer_.Next() : first_;
    if (!results) return;
    Require(results->HasTypeOf(first_), "the outputs' shapes change from batch to batch");
    results->Export(out);
  }

  /// A stream that has failed stays so, or a host that went on would lose a batch unawares.
  int Try(FunctionRef<void()> work) {
    if (status_ != 0) return status_;
    try {
      work();
    } catch (const Error& error) {
      status_ = error.code() == ErrorCode::kCancelled ? ECANCELED
                : error.code() == ErrorCode::kLimit   ? ENOMEM
                                                      : EINVAL;
      message_ = error.what();
    } catch (const std::bad_alloc&) {
      status_ = ENOMEM;
      message_ = "out of memory";
    } catch (const std::exception& error) {
      status_ = EIO;
      message_ = error.what();
    }
    return status_;
  }

  TableScorer scorer_;
  ArrowColumn first_;
  bool started_ = false;
  int status_ = 0;
  std::string message_;
};

}  // namespace

void StreamResults(const Session& session, TypedTable table, ArrowArrayStream* results,
                   const TableOptions& options) {
  Require(results != nullptr, "the stream for the results is null");
  WithinMemory([&] {
    ResultStream::Export(std::make_unique<ResultStream>(session, std::move(table), options),
                         results);
  });
}

void RunStream(const Session& session, ArrowArrayStream* rows, ArrowArrayStream* results,
               const TableOptions& options) {
  StreamResults(session, ReadArrowStream(rows), results, options);
}

void RunBatch(const Session& session, const ArrowSchema& schema, const ArrowArray& rows,
              ArrowSchema* result_schema, ArrowArray* results, const TableOptions& options) {
  Require(result_schema != nullptr && results != nullptr,
          "the schema or the array for the results is null");
  WithinMemory([&] {
    const ArrowColumn column =
        TableScorer(session, ReadArrowBatch(schema, rows), options).Next().value();
    column.Export(result_schema);
    column.Export(results);
  });
}

std::unique_ptr<Dataset> ArrowDataset(const Session& session,
                                      std::function<void(ArrowArrayStream*)> open,
                                      std::string signature) {
  return DatasetOfTables(session, std::move(signature), [open = std::move(open)] {
    ArrowArrayStream stream = {};
    open(&stream);
    return std::vector{ReadArrowStream(&stream)};
  });
}

}  // namespace coppice
