/* Every call gives the same answer with floating-point traps on as with them off, and leaves them
   as it found them:  traps MODEL */
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <xmmintrin.h>

#include "flowstress.h"

/* A vector of points and a remainder. */
enum { N = 9 };

/* Each is replaced in turn by an extreme. */
typedef struct {
  double strain, rate, temperature, increment, stress, state, density, duration, constants[14];
} Inputs;

typedef struct {
  int32_t statuses[12], flags[N];
  double values[3], out[4], range[6], batch[4][N], hardening[5][N], stress[6], state[5];
  double stresses[6][N], states[FLOWSTRESS_STATES][N], energies[2][N];
  float hardening_single[5][N], stresses_single[6][N], states_single[FLOWSTRESS_STATES_SINGLE][N],
      energies_single[2][N];
  FlowstressTangent tangents[2];
} Results;

/* One value for every point and column of an array, in both precisions. */
typedef struct {
  double d[FLOWSTRESS_STATES_SINGLE * N];
  float f[FLOWSTRESS_STATES_SINGLE * N];
} Filled;

static Filled filled(double value) {
  Filled array;
  for (int i = 0; i < FLOWSTRESS_STATES_SINGLE * N; i++)
    array.d[i] = value, array.f[i] = isnan(value) ? __builtin_nansf("") : (float)value;
  return array;
}

static void call_all(const char *path, const FlowstressModel *model, const Inputs *in,
                     unsigned masks, Results *out) {
  const Filled e = filled(in->strain), r = filled(in->rate), t = filled(in->temperature),
               increment = filled(in->increment), stress = filled(in->stress),
               state = filled(in->state), density = filled(in->density);
  const FlowstressStep step = {in->duration, 6, FLOWSTRESS_TENSOR_SHEAR};
  FlowstressSolid solid = {in->constants[4], in->constants[5], 2, {{0}}}, read;
  memcpy(solid.elasticity, &in->constants[8], 6 * sizeof(double));
  memset(out, 0, sizeof *out);
  memcpy(out->stress, stress.d, sizeof out->stress);
  memcpy(out->state, state.d, sizeof out->state);
  FlowstressModel *opened;
  const FlowstressModel *found;
  int32_t *status = out->statuses;
  double(*b)[N] = out->batch, (*h)[N] = out->hardening;
  float(*s)[N] = out->hardening_single;

  _MM_SET_EXCEPTION_MASK(masks);
  *status++ = flowstress_open_with_units(path, FLOWSTRESS_PA, FLOWSTRESS_FAHRENHEIT,
                                         FLOWSTRESS_MICROSECOND, in->constants[3], &opened);
  *status++ = flowstress_tested_range(opened, out->range);
  flowstress_close(opened);
  *status++ = flowstress_find_material("A", 1, path, in->constants, 14, &found, &read, NULL, 0);
  out->values[0] = flowstress_stress(model, in->strain, in->rate, in->temperature);
  out->values[1] = flowstress_tangent(model, in->strain, in->rate, in->temperature);
  out->values[2] = flowstress_wave_modulus(&solid);
  *status++ = flowstress_eval(model, in->strain, in->rate, in->temperature, out->out);
  *status++ = flowstress_eval_batch(model, N, e.d, r.d, t.d, b[0], b[1], b[2], b[3]);
  *status++ = flowstress_range_flags(model, N, e.d, r.d, t.d, out->flags);
  *status++ = flowstress_harden_block(model, N, e.d, r.d, t.d, h[0], h[1], h[2], h[3], h[4]);
  *status++ = flowstress_harden_block_single(model, N, e.f, r.f, t.f, s[0], s[1], s[2], s[3], s[4]);
  *status++ = flowstress_update(model, &solid, &step, increment.d, in->temperature, out->stress,
                                out->state, &out->tangents[0]);
  *status++ = flowstress_update_tangent(model, &solid, &step, stress.d, state.d, &out->tangents[1]);
  *status++ = flowstress_update_block(model, &solid, &step, N, increment.d, t.d, stress.d, state.d,
                                      *out->stresses, *out->states, density.d, state.d, state.d,
                                      out->energies[0], out->energies[1]);
  *status++ = flowstress_update_block_single(
      model, &solid, &step, N, increment.f, t.f, stress.f, state.f, *out->stresses_single,
      *out->states_single, density.f, state.f, state.f, out->energies_single[0],
      out->energies_single[1]);
  assert(_MM_GET_EXCEPTION_MASK() == masks);
  _MM_SET_EXCEPTION_MASK(_MM_MASK_MASK);
}

int main(int argc, char **argv) {
  assert(argc == 2);
  const Inputs sound = {0.3, 1e-3, 1000, 1e-3, 10, 0.1, 8e-9, 1,
                        {1, 11, 22, 1, 0.9, 4, 0, 2, 20, 2e5, 0.3, 1200, 1e5, 0.35}};
  const double extremes[] = {__builtin_nans(""), NAN,   INFINITY, -INFINITY, 1e308,  -1e308, 1e153,
                             1e-153,             3e-308, 5e-324,  -5e-324,   0,      -0.0};
  const double time_scales[] = {1, 1e-12, 1e12};
  for (int scale = 0; scale < 3; scale++) {
    FlowstressModel *model;
    assert(!flowstress_open_with_units(argv[1], FLOWSTRESS_MPA, FLOWSTRESS_FAHRENHEIT,
                                       FLOWSTRESS_MILLISECOND, time_scales[scale], &model));
    Results untrapped, trapped;
    call_all(argv[1], model, &sound, _MM_MASK_MASK, &untrapped);
    for (int call = 0; call < 12; call++) assert(!untrapped.statuses[call]);
    for (size_t place = 0; place < sizeof sound; place += sizeof(double)) {
      for (size_t extreme = 0; extreme < sizeof extremes / sizeof *extremes; extreme++) {
        Inputs inputs = sound;
        memcpy((char *)&inputs + place, &extremes[extreme], sizeof(double));
        call_all(argv[1], model, &inputs, _MM_MASK_MASK, &untrapped);
        call_all(argv[1], model, &inputs, _MM_MASK_INEXACT, &trapped);
        assert(!memcmp(&untrapped, &trapped, sizeof trapped));
      }
    }
    flowstress_close(model);
  }
  puts("all held");
}
