/* Checks the C ABI's promises from C:  contract MODEL NOT_A_MODEL THREADS */
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "flowstress.h"

#define CHECK(condition)                                                                  \
  do {                                                                                    \
    if (!(condition)) {                                                                   \
      fprintf(stderr, "line %d: %s [%s]\n", __LINE__, #condition, flowstress_last_error()); \
      exit(1);                                                                            \
    }                                                                                     \
  } while (0)

enum { POINTS = 139, MAX_THREADS = 64 };
static FlowstressModel *model;
static double strain[POINTS], rate[POINTS], temperature[POINTS], expected[4][POINTS];

static void check_opening(const char *path, const char *foreign) {
  FlowstressModel *other = model;
  CHECK(flowstress_open("absent.flow", &other) == FLOWSTRESS_ERROR_UNREADABLE && !other);
  CHECK(strstr(flowstress_last_error(), "/absent.flow"));
  char cut[8];
  CHECK(flowstress_copy_last_error(cut, sizeof cut) == strlen(flowstress_last_error()));
  CHECK(!strcmp(cut, "cannot "));
  CHECK(flowstress_open(foreign, &other) == FLOWSTRESS_ERROR_FOREIGN);
  CHECK(flowstress_open(NULL, &other) == FLOWSTRESS_ERROR_NULL);
  CHECK(flowstress_open(path, NULL) == FLOWSTRESS_ERROR_NULL);
  CHECK(flowstress_open_with_units(path, FLOWSTRESS_KELVIN, FLOWSTRESS_PA, FLOWSTRESS_SECOND, 1,
                                   &other) == FLOWSTRESS_ERROR_ARGUMENT);
  CHECK(flowstress_open_with_units(path, FLOWSTRESS_PA, FLOWSTRESS_KELVIN, FLOWSTRESS_SECOND, 0,
                                   &other) == FLOWSTRESS_ERROR_ARGUMENT);

  CHECK(!flowstress_open_with_units(path, FLOWSTRESS_PA, FLOWSTRESS_KELVIN, FLOWSTRESS_SECOND, 100,
                                    &other));
  double range[6], mpa = flowstress_stress(model, 0.3, 2, 1000);
  CHECK(fabs(flowstress_stress(other, 0.3, 200, 1273.15) / mpa - 1e6) < 1e-4);
  CHECK(!flowstress_tested_range(other, range));
  CHECK(fabs(range[3] - 1000) < 1e-9 && fabs(range[4] - 1173.15) < 1e-9);
  char name[32];
  CHECK(flowstress_copy_name(other, name, sizeof name) == 14 && !strcmp(name, "Invented steel"));
  flowstress_close(other);
  flowstress_close(NULL);
}

static void check_failures(void) {
  double out[4], stress[2] = {1, 1}, two[2] = {NAN, 0.3};
  CHECK(flowstress_eval(model, 0.3, NAN, 1000, out) == FLOWSTRESS_ERROR_NOT_FINITE);
  CHECK(isnan(out[0]) && isnan(out[1]) && isnan(out[2]) && isnan(out[3]));
  CHECK(flowstress_eval(model, 0.3, 1, 1000, NULL) == FLOWSTRESS_ERROR_NULL);
  CHECK(isnan(flowstress_stress(NULL, 0.3, 1, 1000)));
  CHECK(isnan(flowstress_tangent(model, 0.3, 1, INFINITY)));
  CHECK(flowstress_stress(model, 0, INFINITY, -273.15) > 0);
  CHECK(flowstress_eval_batch(NULL, 2, strain, rate, temperature, stress, NULL, NULL, NULL) < 0);
  CHECK(isnan(stress[0]) && isnan(stress[1]));
  CHECK(flowstress_eval_batch(model, 2, two, rate, temperature, stress, NULL, NULL, NULL) < 0);
  CHECK(isnan(stress[0]) && stress[1] == flowstress_stress(model, 0.3, rate[1], temperature[1]));
  CHECK(!flowstress_eval_batch(model, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL));

  int32_t flags[3];
  CHECK(!flowstress_range_flags(model, 3, (double[]){0.3, 0, 2}, (double[]){1, 1e3, 0},
                                (double[]){1000, 20, 1300}, flags));
  CHECK(flags[0] == 0);
  CHECK(flags[1] == (FLOWSTRESS_STRAIN_BELOW | FLOWSTRESS_RATE_ABOVE | FLOWSTRESS_TEMPERATURE_BELOW));
  CHECK(flags[2] == (FLOWSTRESS_STRAIN_ABOVE | FLOWSTRESS_RATE_BELOW | FLOWSTRESS_TEMPERATURE_ABOVE));
  CHECK(flowstress_range_flags(model, 2, two, rate, temperature, flags) < 0);
  CHECK(flags[0] == FLOWSTRESS_UNUSABLE);
}

/* Batches equal the single calls, also in place; and each thread keeps its own message. */
static void *check_thread(void *argument) {
  int own = *(int *)argument;
  char mark[32];
  snprintf(mark, sizeof mark, "temperature %d:", own);
  CHECK(!*flowstress_last_error());
  CHECK(isnan(flowstress_stress(model, NAN, 1, own)));
  /* On the heap, where valgrind sees any access past the end. */
  double *found[4];
  for (int k = 0; k < 4; k++) CHECK((found[k] = malloc(sizeof strain)));
  for (int round = 0; round < 200; round++) {
    memcpy(found[0], strain, sizeof strain);
    CHECK(!flowstress_eval_batch(model, POINTS, found[0], rate, temperature, found[0], found[1],
                                 found[2], found[3]));
    for (int k = 0; k < 4; k++) CHECK(!memcmp(found[k], expected[k], sizeof strain));
  }
  for (int k = 0; k < 4; k++) free(found[k]);
  CHECK(strstr(flowstress_last_error(), mark));
  return NULL;
}

int main(int argc, char **argv) {
  CHECK(argc == 4 && !flowstress_open(argv[1], &model));
  for (int i = 0; i < POINTS; i++) {
    double out[4];
    strain[i] = 0.05 * (i - 3), rate[i] = pow(10, i % 15 - 8), temperature[i] = 14.0 * i;
    CHECK(!flowstress_eval(model, strain[i], rate[i], temperature[i], out));
    CHECK(out[0] == flowstress_stress(model, strain[i], rate[i], temperature[i]));
    CHECK(out[1] == flowstress_tangent(model, strain[i], rate[i], temperature[i]));
    for (int k = 0; k < 4; k++) expected[k][i] = out[k];
  }
  check_opening(argv[1], argv[2]);
  check_failures();

  int count = atoi(argv[3]), numbers[MAX_THREADS];
  pthread_t threads[MAX_THREADS];
  CHECK(count <= MAX_THREADS);
  for (int i = 0; i < count; i++) {
    numbers[i] = i;
    CHECK(!pthread_create(&threads[i], NULL, check_thread, &numbers[i]));
  }
  for (int i = 0; i < count; i++) CHECK(!pthread_join(threads[i], NULL));
  flowstress_close(model);
  printf("flowstress %s\n", flowstress_version());
  return 0;
}
