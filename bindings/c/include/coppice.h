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

typedef struct coppice_session coppice_session;
typedef struct coppice_runner coppice_runner;

/* Loads a graph from a file or from bytes, neither of which is needed afterwards. */
coppice_status coppice_session_load(const char* path, const coppice_setting* settings,
                                    size_t setting_count, coppice_session** session,
                                    coppice_error* error);
coppice_status coppice_session_load_bytes(const void* bytes, size_t size,
                                          const coppice_setting* settings, size_t setting_count,
                                          coppice_session** session, coppice_error* error);
/* Its runners go on working. */
void coppice_session_free(coppice_session* session);

/* These last as long as the session. A key that the graph lacks gives null. */
const char* coppice_session_fingerprint(const coppice_session* session);
const char* coppice_session_metadata(const coppice_session* session, const char* key);

/* A null `signature` is the default one, and no `outputs` means all of its own. */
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

/* NOLINTEND(readability-identifier-naming) */
#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
