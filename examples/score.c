/* Scores one penguin from C: score penguins.cpg */
#include <coppice.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char** argv) {
  const int64_t one_row[] = {1};
  const float bill_depth = 17.9F, bill_length = 46.5F, mass = 3500, flipper_length = 192;
  const coppice_string island = {"Dream", 5}, sex = {"female", 6};
  /* In the order that coppice_runner_inputs gives, which `coppice inspect` shows too. */
  const coppice_tensor inputs[] = {
      {.dtype = COPPICE_FLOAT32, .rank = 1, .shape = one_row, .data = &bill_depth},
      {.dtype = COPPICE_FLOAT32, .rank = 1, .shape = one_row, .data = &bill_length},
      {.dtype = COPPICE_FLOAT32, .rank = 1, .shape = one_row, .data = &mass},
      {.dtype = COPPICE_FLOAT32, .rank = 1, .shape = one_row, .data = &flipper_length},
      {.dtype = COPPICE_STRING, .rank = 1, .shape = one_row, .data = &island},
      {.dtype = COPPICE_STRING, .rank = 1, .shape = one_row, .data = &sex},
  };

  coppice_error error;
  coppice_session* session = NULL;
  coppice_runner* runner = NULL;
  const coppice_tensor* outputs = NULL;
  const int failed =
      coppice_session_load(argc > 1 ? argv[1] : "penguins.cpg", NULL, 0, &session, &error) ||
      coppice_runner_create_predicting(session, "predict", NULL, 0, &runner, &error) ||
      coppice_runner_run(runner, inputs, 6, 0, &outputs, &error);
  if (failed) {
    fprintf(stderr, "%s\n", error.message);
  } else {
    size_t count = 0;
    const coppice_port* ports = coppice_runner_outputs(runner, &count);
    for (size_t i = 0; i < count; ++i) {
      const coppice_string* species = outputs[i].data;
      if (strcmp(ports[i].name, "classes") == 0)
        printf("%.*s\n", (int)species->size, species->data);
    }
  }
  coppice_runner_free(runner);
  coppice_session_free(session);
  return failed;
}
