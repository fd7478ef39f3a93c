/* Scores an Arrow stream from C: score_stream penguins.cpg
 *
 * A real host gets its stream from DuckDB, a Parquet reader or the like. This one makes its own, of
 * two batches with a penguin in each. */
#include <coppice.h>
#include <coppice/arrow_abi.h>
#include <stdio.h>
#include <string.h>

enum { kBatches = 2, kWords = 2, kColumns = 6 };

static const char* const kNames[kColumns] = {
    "island", "sex", "bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"};
static const char* const kTexts[kBatches][kWords] = {{"Dream", "female"}, {"Biscoe", "male"}};
static const double kNumbers[kBatches][kColumns - kWords] = {{46.5, 17.9, 192, 3500},
                                                             {50, 16.3, 230, 5700}};

/* All that the stream hands out lives here, so releasing a part frees nothing. */
static struct {
  struct ArrowSchema fields[kColumns], *field_list[kColumns];
  struct ArrowArray columns[kBatches][kColumns], *column_list[kBatches][kColumns];
  const void* buffers[kBatches][kColumns][3];
  int32_t offsets[kBatches][kWords][2];
  int next;
} table;

static void ReleaseSchema(struct ArrowSchema* schema) { schema->release = NULL; }
static void ReleaseArray(struct ArrowArray* array) { array->release = NULL; }
static void ReleaseStream(struct ArrowArrayStream* stream) { stream->release = NULL; }

static const char* LastError(struct ArrowArrayStream* stream) {
  (void)stream;
  return NULL;
}

static int GetSchema(struct ArrowArrayStream* stream, struct ArrowSchema* out) {
  (void)stream;
  for (int i = 0; i < kColumns; ++i) {
    table.fields[i] = (struct ArrowSchema){
        .format = i < kWords ? "u" : "g", .name = kNames[i], .release = ReleaseSchema};
    table.field_list[i] = &table.fields[i];
  }
  *out = (struct ArrowSchema){.format = "+s",
                              .n_children = kColumns,
                              .children = table.field_list,
                              .release = ReleaseSchema};
  return 0;
}

static int GetNext(struct ArrowArrayStream* stream, struct ArrowArray* out) {
  static const void* no_nulls[1] = {NULL};
  (void)stream;
  out->release = NULL;
  if (table.next == kBatches) return 0;
  const int batch = table.next++;
  for (int i = 0; i < kColumns; ++i) {
    const void** buffers = table.buffers[batch][i];
    if (i < kWords) {
      table.offsets[batch][i][1] = (int32_t)strlen(kTexts[batch][i]);
      buffers[1] = table.offsets[batch][i];
      buffers[2] = kTexts[batch][i];
    } else {
      buffers[1] = &kNumbers[batch][i - kWords];
    }
    table.columns[batch][i] = (struct ArrowArray){
        .length = 1, .n_buffers = i < kWords ? 3 : 2, .buffers = buffers, .release = ReleaseArray};
    table.column_list[batch][i] = &table.columns[batch][i];
  }
  *out = (struct ArrowArray){.length = 1,
                             .n_buffers = 1,
                             .buffers = no_nulls,
                             .n_children = kColumns,
                             .children = table.column_list[batch],
                             .release = ReleaseArray};
  return 0;
}

static int PrintWords(struct ArrowArrayStream* results) {
  struct ArrowArray batch;
  while (results->get_next(results, &batch) == 0) {
    if (batch.release == NULL) return 0;
    const int32_t* offsets = batch.children[0]->buffers[1];
    const char* bytes = batch.children[0]->buffers[2];
    for (int64_t row = 0; row < batch.length; ++row)
      printf("%.*s\n", offsets[row + 1] - offsets[row], bytes + offsets[row]);
    batch.release(&batch);
  }
  fprintf(stderr, "%s\n", results->get_last_error(results));
  return 1;
}

int main(int argc, char** argv) {
  struct ArrowArrayStream rows = {GetSchema, GetNext, LastError, ReleaseStream, NULL};
  struct ArrowArrayStream results;
  const char* wanted[] = {"classes"};
  coppice_error error;
  coppice_session* session = NULL;
  int failed =
      coppice_session_load(argc > 1 ? argv[1] : "penguins.cpg", NULL, 0, &session, &error) ||
      coppice_session_run_stream(session, "predict", wanted, 1, &rows, &results, &error);
  if (failed) {
    fprintf(stderr, "%s\n", error.message);
  } else {
    failed = PrintWords(&results);
    results.release(&results);
  }
  coppice_session_free(session);
  return failed;
}
