! Checks the Fortran module from many threads, with floating-point traps on as solvers set them.
program contract
  use flowstress
  use, intrinsic :: ieee_arithmetic, only: ieee_positive_inf, ieee_value
  implicit none
  integer(c_size_t), parameter :: n = 139
  type(c_ptr) :: model, in_kelvin
  real(c_double) :: strain(n), rate(n), temperature(n), stress(n), by_rate(n), out(4), range(6)
  integer(c_int32_t) :: flags(n)
  character(len=80) :: padded = 'model.flow'
  type(flowstress_solid) :: solid
  type(flowstress_step) :: step
  real(c_double) :: increment(1, 6), point(6), state(5), none(1, 6), block(1, 6), states(1, 5)
  real(c_double) :: strided(2 * n)
  integer :: i, round

  if (flowstress_open('absent.flow', model) /= FLOWSTRESS_ERROR_UNREADABLE) error stop 1
  if (index(flowstress_last_error(), 'absent.flow') == 0) error stop 2
  if (flowstress_open(padded, model) /= FLOWSTRESS_OK) error stop 3
  if (flowstress_name(model) /= 'Invented steel') error stop 4

  strain = [(0.05d0*(i - 3), i=1, n)]
  rate = [(10d0**(mod(i, 15) - 8), i=1, n)]
  rate(1:2) = [0d0, ieee_value(1d0, ieee_positive_inf)]
  temperature = [(14d0*i, i=1, n)]
  !$omp parallel do num_threads(16) private(i, stress, by_rate, out)
  do round = 1, 320
    if (flowstress_eval_batch(model, n, strain, rate, temperature, stress, by_rate=by_rate) /= 0) error stop 5
    do i = 1, n
      if (flowstress_eval(model, strain(i), rate(i), temperature(i), out) /= 0) error stop 6
      if (abs(out(1) - stress(i)) + abs(out(3) - by_rate(i)) > 0) error stop 7
      if (abs(out(2) - flowstress_tangent(model, strain(i), rate(i), temperature(i))) > 0) error stop 8
    end do
  end do

  ! Optional arguments may be left out, named, or sections with a stride.
  if (flowstress_eval_batch(model, n, strain, rate, temperature, stress) /= 0) error stop 15
  if (flowstress_eval_batch(model, n, strain, rate, temperature, stress=strided(::2)) /= 0) error stop 16
  if (any(abs(strided(::2) - stress) > 0)) error stop 17
  solid = flowstress_solid(0.9d0, 0d0, 1, reshape([0d0, 1d5, 0.3d0], [3, 12], pad=[0d0]))
  step = flowstress_step(0.01d0, 6, FLOWSTRESS_TENSOR_SHEAR)
  increment(1, :) = [0d0, 0d0, 0d0, 0.01d0, 0d0, 0d0]
  point = 0
  state = 0
  none = 0
  if (flowstress_update(model, solid, step, increment, 1000d0, point, state) /= 0) error stop 18
  if (flowstress_update_block(model, solid, step, 1_c_size_t, increment, [1000d0], none, none, &
                              stress_new=block, state_new=states) /= 0) error stop 19
  if (state(1) <= 0 .or. any(abs(block(1, :) - point) > 0)) error stop 20

  if (flowstress_range_flags(model, n, strain, rate, temperature, flags) /= 0) error stop 9
  if (flags(1) /= FLOWSTRESS_STRAIN_BELOW + FLOWSTRESS_RATE_BELOW + FLOWSTRESS_TEMPERATURE_BELOW) error stop 10
  if (flowstress_open_with_units(padded, FLOWSTRESS_GPA, FLOWSTRESS_KELVIN, FLOWSTRESS_MILLISECOND, &
                                 1d0, in_kelvin) /= 0) error stop 11
  if (abs(1d3*flowstress_stress(in_kelvin, 0.3d0, 2d-3, 1273.15d0) &
          - flowstress_stress(model, 0.3d0, 2d0, 1000d0)) > 1d-9) error stop 12
  if (flowstress_tested_range(in_kelvin, range) /= 0) error stop 13
  if (abs(range(6) - 1473.15d0) > 1d-9) error stop 14
  call flowstress_close(in_kelvin)
  call flowstress_close(model)
  print '(a)', 'all held'
end program contract
