#pragma once

#include <memory>
#include <vector>

#include "runtime/table/arrow/read_table.h"
#include "runtime/table/arrow/write_table.h"
#include "runtime/table/batches.h"

namespace coppice {

inline ArrowColumn RecordBatchOf(const NamedValues& columns) {
  ArrowColumn batch = {"", "+s", columns.begin()->second.Type().shape[0]};
  for (const auto& [name, value] : columns)
    batch.children.push_back(ToArrow(name, value, value.Type().shape));
  return batch;
}

/// An Arrow stream of these batches, which counts those that are taken from it in `*pulls`.
inline ArrowArrayStream StreamOf(const std::vector<NamedValues>& batches, int* pulls = nullptr) {
  struct State {
    std::vector<NamedValues> batches;
    int* pulls;
    size_t next = 0;
  };
  static constexpr auto kStateOf = [](ArrowArrayStream* self) {
    return static_cast<State*>(self->private_data);
  };
  return {.get_schema =
              [](ArrowArrayStream* self, ArrowSchema* out) {
                RecordBatchOf(kStateOf(self)->batches[0]).Export(out);
                return 0;
              },
          .get_next =
              [](ArrowArrayStream* self, ArrowArray* out) {
                State& state = *kStateOf(self);
                *out = {};
                if (state.next == state.batches.size()) return 0;
                RecordBatchOf(state.batches[state.next++]).Export(out);
                if (state.pulls != nullptr) ++*state.pulls;
                return 0;
              },
          .get_last_error = [](ArrowArrayStream* /*self*/) { return ""; },
          .release =
              [](ArrowArrayStream* self) {
                delete kStateOf(self);
                self->release = nullptr;
              },
          .private_data = new State{batches, pulls}};
}

/// All the rows of a stream, which it takes over.
inline NamedValues Drain(ArrowArrayStream& stream) {
  const TypedTable table = ReadArrowStream(&stream);
  std::vector<NamedValues> batches;
  while (const std::optional<ColumnBatch> batch = table.next()) {
    NamedValues& values = batches.emplace_back();
    for (size_t i = 0; i < table.header.names.size(); ++i)
      values[table.header.names[i]] = batch->column(i).value;
  }
  return JoinBatches(batches);
}

}  // namespace coppice
