
#include "bindings/c/calls.h"
#include "bindings/c/session.h"
#include "coppice/arrow.h"
#include "ops/trees/training/options.h"
#include "ops/trees/training/training_table.h"
#include "runtime/table/arrow/read_table.h"
#include "runtime/table/arrow/results.h"

using namespace coppice;

coppice_status coppice_session_run_stream(const coppice_session* session, const char* signature,
                                          const char* const* outputs, size_t output_count,
                                          ArrowArrayStream* rows, ArrowArrayStream* results,
                                          coppice_error* error) {
  return Guard(error, [&] {
    TypedTable table = ReadArrowStream(rows);
    Require(session != nullptr, "session is null");
    StreamResults(session->session, std::move(table), results,
                  {OrDefault(signature), NamesFrom(outputs, output_count)});
  });
}

coppice_status coppice_session_run_batch(const coppice_session* session, const char* signature,
                                         const char* const* outputs, size_t output_count,
                                         const ArrowSchema* schema, const ArrowArray* rows,
                                         int64_t timeout_microseconds, ArrowSchema* result_schema,
                                         ArrowArray* results, coppice_error* error) {
  return Guard(error, [&] {
    Require(session != nullptr && schema != nullptr && rows != nullptr,
            "session, schema or rows is null");
    RunBatch(session->session, *schema, *rows, result_schema, results,
             {OrDefault(signature), NamesFrom(outputs, output_count),
              RunOptionsFrom(timeout_microseconds)});
  });
}

coppice_status coppice_session_fit(const coppice_session* session, const char* signature,
                                   coppice_open_stream open, void* context,
                                   coppice_session** fitted, coppice_error* error) {
  return Guard(error, [&] {
    Require(session != nullptr && open != nullptr && fitted != nullptr,
            "session, open or fitted is null");
    const auto open_rows = [&](ArrowArrayStream* rows) {
      const int status = open(context, rows);
      Require(status == 0, "the rows could not be opened: the host's function returned {}", status);
    };
    const std::unique_ptr<Dataset> dataset =
        ArrowDataset(session->session, open_rows, OrDefault(signature));
    *fitted = new coppice_session(
        Fit(session->session.graph(), *dataset, {OrDefault(signature), session->options}),
        session->options);
  });
}

coppice_status coppice_train(ArrowArrayStream* rows, const coppice_option* options,
                             size_t option_count, coppice_session** trained, coppice_error* error) {
  return Guard(error, [&] {
    TypedTable table = ReadArrowStream(rows);
    Require(trained != nullptr, "trained is null");
    TrainOptions chosen;
    for (const coppice_option& option : Array(options, option_count, "options")) {
      Require(option.name != nullptr && option.value != nullptr,
              "an option's name or value is null");
      ApplyTrainOption(option.name, option.value, chosen);
    }
    *trained =
        new coppice_session(TrainOnTables({std::move(table)}, {}, chosen).graph, chosen.session);
  });
}
