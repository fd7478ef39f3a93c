/* Coppice for C, and for any language that can call it. Link with -lcoppice_c.
 *
 * Any number of threads may share a session; a runner serves one thread at a time. A function that
 * fails returns a status other than COPPICE_OK and, unless `error` is null, puts the reason there.
 */
#ifndef COPPICE_H
#define COPPICE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)
/* NOLINTBEGIN(readability-identifier-naming): names as C has them */

typedef enum coppice_status {
  COPPICE_OK,
  COPPICE_INVALID,     /* The graph or the input is wrong. */
  COPPICE_UNSUPPORTED, /* It is valid, but asks for something that Coppice does not do. */
  COPPICE_LIMIT,       /* It is past a limit, or memory ran out. */
  COPPICE_CANCELLED,   /* The run was cancelled, or its time ran out. */
  COPPICE_FILE         /* A file could not be read. */
} coppice_status;

enum coppice_dtype {
  COPPICE_BOOL = 1, /* One byte, 0 or 1. */
  COPPICE_INT8,
  COPPICE_INT16,
  COPPICE_INT32,
  COPPICE_INT64,
  COPPICE_UINT8,
  COPPICE_UINT16,
  COPPICE_UINT32,
  COPPICE_UINT64,
  COPPICE_FLOAT16,
  COPPICE_FLOAT32,
  COPPICE_FLOAT64,
  COPPICE_STRING /* A coppice_string. */
};

enum coppice_layout { COPPICE_DENSE, COPPICE_SPARSE, COPPICE_RAGGED };

typedef struct coppice_error {
  char message[1024];
} coppice_error;

/* Bytes that need not end in a zero. */
typedef struct coppice_string {
  const char* data;
  size_t size;
} coppice_string;

/* Row-major elements, aligned for their type. For a sparse or ragged value they are the stored
 * values, and `structure` has int64 tensors: indices and dense shape, or row splits from the
 * outermost in. A dense value leaves the last three fields zero. */
typedef struct coppice_tensor {
  int32_t dtype;
  int32_t rank;
  const int64_t* shape;
  const void* data;
  int32_t layout;
  int32_t structure_count;
  const struct coppice_tensor* structure;
} coppice_tensor;

/* An input or an output. A rank or a size that only a run can tell is -1. */
typedef struct coppice_port {
  const char* name;
  int32_t dtype;
  int32_t rank;
  const int64_t* shape;
  int32_t layout;
} coppice_port;

/* "threads", or a limit such as "max_run_bytes". */
typedef struct coppice_setting {
  const char* name;
  int64_t value;
} coppice_setting;

/* A way to call a graph. A variant repeats another signature with inputs of another form. */
typedef struct coppice_signature {
  const char* name;
  const char* variant_of; /* Null unless it is a variant. */
  const coppice_port* inputs;
  size_t input_count;
  const char* const* outputs;
  size_t output_count;
} coppice_signature;

/* Only a categorical feature has labels. In a matrix of features, a label is its position here. */
typedef struct coppice_feature {
  const char* name;
  const coppice_string* labels;
  size_t label_count;
} coppice_feature;

/* An option of training, such as {"label", "species"} or {"learning_rate", "0.3"}. */
typedef struct coppice_option {
  const char* name;
  const char* value;
} coppice_option;

typedef struct coppice_session coppice_session;
typedef struct coppice_runner coppice_runner;

/* The library's, such as "0.1.0". */
const char* coppice_version(void);

/* Loads a graph from a file or from bytes, neither of which is needed afterwards. */
coppice_status coppice_session_load(const char* path, const coppice_setting* settings,
                                    size_t setting_count, coppice_session** session,
                                    coppice_error* error);
coppice_status coppice_session_load_bytes(const void* bytes, size_t size,
                                          const coppice_setting* settings, size_t setting_count,
                                          coppice_session** session, coppice_error* error);
/* Writes its graph's file whole, or leaves `path` as it was. */
coppice_status coppice_session_save(const coppice_session* session, const char* path,
                                    coppice_error* error);
/* Its runners and streams go on working. */
void coppice_session_free(coppice_session* session);

/* Runs the rows that are stored in the graph, which also warms the session. It fails if there are
 * none, or if an answer has changed. */
coppice_status coppice_session_verify(const coppice_session* session, coppice_error* error);
int coppice_session_has_sample(const coppice_session* session);

/* These last as long as the session. A key that the graph lacks gives null. */
const char* coppice_session_fingerprint(const coppice_session* session);
const char* coppice_session_metadata(const coppice_session* session, const char* key);
const char* const* coppice_session_metadata_keys(const coppice_session* session, size_t* count);
const coppice_signature* coppice_session_signatures(const coppice_session* session, size_t* count);
/* A model's features in order, or for any other graph the inputs of its default signature. */
const coppice_feature* coppice_session_features(const coppice_session* session, size_t* count);
const coppice_string* coppice_session_class_labels(const coppice_session* session, size_t* count);

/* A runner for what `coppice run` gives: a model's `prediction` and `label`, without the costly
 * outputs that explain them. A null `signature` is the default one. If `like` has the names and
 * dtypes of the inputs at hand, the runner is of the variant that suits them. */
coppice_status coppice_runner_create_predicting(const coppice_session* session,
                                                const char* signature, const coppice_port* like,
                                                size_t like_count, coppice_runner** runner,
                                                coppice_error* error);
/* A runner for the named outputs, or with none for all of the signature's. */
coppice_status coppice_runner_create(const coppice_session* session, const char* signature,
                                     const char* const* outputs, size_t output_count,
                                     coppice_runner** runner, coppice_error* error);
void coppice_runner_free(coppice_runner* runner);

/* The inputs and outputs in the order that a run has them. They last as long as the runner. */
const coppice_port* coppice_runner_inputs(const coppice_runner* runner, size_t* count);
const coppice_port* coppice_runner_outputs(const coppice_runner* runner, size_t* count);

/* Runs on a tensor for each input, without copying their elements. The outputs last until the next
 * run, and may point into the inputs. A timeout of 0 means none. */
coppice_status coppice_runner_run(coppice_runner* runner, const coppice_tensor* inputs,
                                  size_t input_count, int64_t timeout_microseconds,
                                  const coppice_tensor** outputs, coppice_error* error);
/* Any thread may call it to end the run that is under way. */
void coppice_runner_cancel(coppice_runner* runner);

/* Tables, through Arrow's C interfaces: the structures are in <coppice/arrow_abi.h>, or in a header
 * of Arrow's own. Columns are matched and converted as a file's are. No `outputs` means what
 * `coppice run` gives. A function that is given a stream takes it over, even if it fails. */
struct ArrowArray;
struct ArrowArrayStream;
struct ArrowSchema;

/* Makes `results` a stream with a row for each of `rows`. The first batch runs now, and each other
 * when it is asked for. */
coppice_status coppice_session_run_stream(const coppice_session* session, const char* signature,
                                          const char* const* outputs, size_t output_count,
                                          struct ArrowArrayStream* rows,
                                          struct ArrowArrayStream* results, coppice_error* error);
/* The same for one record batch, which it only borrows. The caller releases the results. */
coppice_status coppice_session_run_batch(const coppice_session* session, const char* signature,
                                         const char* const* outputs, size_t output_count,
                                         const struct ArrowSchema* schema,
                                         const struct ArrowArray* rows,
                                         int64_t timeout_microseconds,
                                         struct ArrowSchema* result_schema,
                                         struct ArrowArray* results, coppice_error* error);

/* Makes a new stream of the same rows for each pass of a fit, and returns 0 if it could. */
typedef int (*coppice_open_stream)(void* context, struct ArrowArrayStream* rows);
/* Makes a session of the graph with its analyzers replaced by what they learn. */
coppice_status coppice_session_fit(const coppice_session* session, const char* signature,
                                   coppice_open_stream open, void* context,
                                   coppice_session** fitted, coppice_error* error);
/* Trains boosted trees. The options are the flags of `coppice train`, with '_' for '-', and the
 * settings. */
coppice_status coppice_train(struct ArrowArrayStream* rows, const coppice_option* options,
                             size_t option_count, coppice_session** trained, coppice_error* error);

/* NOLINTEND(readability-identifier-naming) */
#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
