/* Prints stress and its derivatives at one point:  lookup MODEL STRAIN RATE TEMPERATURE */
#include <stdio.h>
#include <stdlib.h>

#include "flowstress.h"

int main(int argc, char **argv) {
  if (argc != 5) {
    fprintf(stderr, "usage: lookup MODEL STRAIN RATE TEMPERATURE\n");
    return 2;
  }
  FlowstressModel *model;
  double out[4];
  int32_t status = flowstress_open(argv[1], &model);
  if (!status) status = flowstress_eval(model, atof(argv[2]), atof(argv[3]), atof(argv[4]), out);
  flowstress_close(model);
  if (status) {
    fprintf(stderr, "%s\n", flowstress_last_error());
    return 1;
  }
  printf("stress (MPa), then by strain, by rate and by temperature\n");
  printf("%.17g %.17g %.17g %.17g\n", out[0], out[1], out[2], out[3]);
  return 0;
}
