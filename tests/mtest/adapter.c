/* Presents the exported UMAT to mtest, which wants a description and leaves many arguments null. */
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

const char *flow_mfront_ept = "flow", *flow_mfront_interface = "Abaqus", *flow_tfel_version = "5.1.0",
           *flow_unit_system = "", *flow_src = "", *flow_build_id = "", *flow_author = "",
           *flow_date = "", *flow_description = "", *flow_validator = "";
unsigned short flow_mfront_mkt = 1, flow_nMainVariables = 1, flow_BehaviourType = 1,
               flow_BehaviourKinematic = 1, flow_TemperatureRemovedFromExternalStateVariables = 1,
               flow_UsableInPurelyImplicitResolution = 1, flow_SymmetryType = 0,
               flow_ElasticSymmetryType = 0, flow_requiresStiffnessTensor = 0,
               flow_requiresThermalExpansionCoefficientTensor = 0, flow_ComputesInternalEnergy = 0,
               flow_ComputesDissipatedEnergy = 0;

#define NAMES(list, count, ...) \
  unsigned short flow_n##list = count; \
  const char *flow_##list[] = {__VA_ARGS__}
NAMES(ModellingHypotheses, 1, "Tridimensional");
NAMES(MaterialProperties, 0, NULL);
NAMES(TangentOperatorBlocks, 2, "Stress", "Strain");
NAMES(Gradients, 1, "Strain");
NAMES(ThermodynamicForces, 1, "Stress");
NAMES(InternalStateVariables, 5, "PlasticStrain", "Rate", "Flags", "UsedTemperature", "Rise");
NAMES(ExternalStateVariables, 0, NULL);
NAMES(Parameters, 0, NULL);
int flow_GradientsTypes[] = {1}, flow_ThermodynamicForcesTypes[] = {1},
    flow_InternalStateVariablesTypes[5], flow_ExternalStateVariablesTypes[1], flow_ParametersTypes[1];

void umat_();

void xit_(void) { exit(3); }

/* mtest passes all 37 arguments; those after pnewdt are not read. */
void flow_3D(double *stress, double *statev, double *ddsdde, void *sse, void *spd, void *scd, void *rpl,
             void *ddsddt, void *drplde, void *drpldt, double *stran, double *dstran, void *time,
             double *dtime, double *temp, double *dtemp, void *predef, void *dpred, void *cmname,
             void *ndi, void *nshr, int *ntens, int *nstatv, void *props, void *nprops, void *coords,
             double *drot, double *pnewdt) {
  double constants[] = {1, 11, 21, 1, 0.9, 0, 0, 1, 0, 100000, 0.3}, spare[12][9] = {{0}};
  int count = 11, three = 3, one = 1;
  char name[80];
  memset(name, ' ', sizeof name);
  name[0] = 'M';
  umat_(stress, statev, ddsdde, spare[0], spare[1], spare[2], spare[3], spare[4], spare[5], spare[6],
        stran, dstran, spare[7], dtime, temp, dtemp, spare[8], spare[8], name, &three, &three, ntens,
        nstatv, constants, &count, spare[9], drot, pnewdt, spare[10], spare[11], spare[11], &one, &one,
        &one, &one, &one, &one, sizeof name);
  /* Shows that the comparison of tangents can fail. */
  if (getenv("SPOIL_TANGENT")) ddsdde[0] *= 1.01;
}
