/* Shears one point to an equivalent strain of 0.5:  stress_update MODEL RATE TEMPERATURE */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "flowstress.h"

int main(int argc, char **argv) {
  if (argc != 4) {
    fprintf(stderr, "usage: stress_update MODEL RATE TEMPERATURE\n");
    return 2;
  }
  const FlowstressSolid solid = {.heat_fraction = 0.9, .rows = 1, .elasticity = {{0, 100000, 0.3}}};
  const FlowstressStep step = {0.01 / atof(argv[2]), 6, FLOWSTRESS_ENGINEERING_SHEAR};
  const double increment[6] = {0, 0, 0, 0.01 * sqrt(3), 0, 0};
  double stress[6] = {0}, state[FLOWSTRESS_STATES] = {0};
  FlowstressTangent tangent;

  FlowstressModel *model;
  int32_t status = flowstress_open(argv[1], &model);
  if (!status) printf("plastic strain, von Mises stress (MPa), shear stiffness (MPa), heat (MPa/s)\n");
  for (int i = 0; i < 50 && !status; i++) {
    status = flowstress_update(model, &solid, &step, increment, atof(argv[3]), stress, state, &tangent);
    if (!status)
      printf("%.9g %.9g %.9g %.9g\n", state[0], sqrt(3) * stress[3], tangent.stiffness[3][3],
             tangent.heat_rate);
  }
  flowstress_close(model);
  if (status) fprintf(stderr, "%s\n", flowstress_last_error());
  return status ? 1 : 0;
}
