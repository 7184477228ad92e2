/* The stress update's calls agree with each other, and refuse what they cannot serve:  update MODEL */
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "flowstress.h"

enum { N = 11 };

static void refused(int32_t status, int32_t expected, const char *phrase) {
  assert(status == expected && strstr(flowstress_last_error(), phrase));
}

int main(int argc, char **argv) {
  assert(argc == 2);
  const double constants[] = {1, 11, 21, 1, 0.9, 0, 0, 1, 0, 100000, 0.25};
  const FlowstressModel *model, *again;
  FlowstressSolid solid;
  char path[4096];
  assert(!flowstress_find_material("A  ", 3, argv[1], constants, 11, &model, &solid, path, sizeof path));
  assert(strstr(path, argv[1]));
  assert(!flowstress_find_material("A  ", 3, NULL, constants, 4, &again, NULL, path, sizeof path));
  assert(again == model && !*path);
  refused(flowstress_find_material("B", 1, NULL, constants, 4, &again, NULL, NULL, 0),
          FLOWSTRESS_ERROR_UNREADABLE, "B.flow");
  assert(!again && fabs(flowstress_wave_modulus(&solid) - 120000) < 1e-6);

  FlowstressStep step = {1e-3, 4, FLOWSTRESS_TENSOR_SHEAR};
  static double increments[4][N], temperatures[N], zeros[FLOWSTRESS_STATES][N], stresses[4][N],
      states[FLOWSTRESS_STATES][N];
  for (int k = 0; k < N; k++) increments[0][k] = -1e-3 * k, increments[3][k] = 1e-3, temperatures[k] = 990 + k;
#define BLOCK(n, increments, stresses) \
  flowstress_update_block(model, &solid, &step, n, increments, temperatures, *zeros, *zeros, stresses, \
                          *states, NULL, NULL, NULL, NULL, NULL)
  assert(!BLOCK(N, *increments, *stresses));
  double increment[4] = {-1e-3 * 7, 0, 0, 1e-3}, stress[4] = {0}, state[FLOWSTRESS_STATES] = {0};
  FlowstressTangent now, later;
  assert(!flowstress_update(model, &solid, &step, increment, 997, stress, state, &now));
  assert(!flowstress_update_tangent(model, &solid, &step, stress, state, &later));
  assert(!memcmp(&now, &later, sizeof now) && now.plastic_work > 0);
  for (int i = 0; i < 4; i++) assert(stress[i] == stresses[i][7] && state[i] == states[i][7]);

  assert(!BLOCK(0, NULL, NULL));
  refused(BLOCK(N, NULL, *stresses), FLOWSTRESS_ERROR_NULL, "strain_increment");
  refused(BLOCK(N, *increments, *zeros), FLOWSTRESS_ERROR_ARGUMENT, "in place");
#define POINT(model, solid, step, temperature) \
  flowstress_update(model, solid, step, increment, temperature, stress, state, NULL)
  refused(POINT(NULL, &solid, &step, 997), FLOWSTRESS_ERROR_NULL, "model");
  refused(POINT(model, NULL, &step, 997), FLOWSTRESS_ERROR_NULL, "solid");
  refused(POINT(model, &solid, NULL, 997), FLOWSTRESS_ERROR_NULL, "step");
  refused(POINT(model, &solid, &step, NAN), FLOWSTRESS_ERROR_NOT_FINITE, "NaN");
  step.shear = 0;
  refused(POINT(model, &solid, &step, 997), FLOWSTRESS_ERROR_ARGUMENT, "shear convention");
  step.components = 3;
  refused(POINT(model, &solid, &step, 997), FLOWSTRESS_ERROR_ARGUMENT, "plane stress");
  solid.rows = 13;
  refused(POINT(model, &solid, &step, 997), FLOWSTRESS_ERROR_ARGUMENT, "13 rows");
  assert(isnan(flowstress_wave_modulus(&solid)) && stress[0] == stresses[0][7]);
  puts("all held");
}
