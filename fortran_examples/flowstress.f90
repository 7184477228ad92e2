! The Fortran interface to libflowstress. It mirrors include/flowstress.h, which documents each call.
!
! Strain is equivalent plastic strain. A status is 0 or a negative error, whose message
! flowstress_last_error() gives. A model is immutable and may be shared between threads.
!
! This is Fortran 2003, which has no optional arguments to C. So such calls have a wrapper below.
module flowstress
  use, intrinsic :: iso_c_binding, only: c_char, c_double, c_float, c_int32_t, c_loc, c_null_char, &
    c_null_ptr, c_ptr, c_size_t
  implicit none
  private :: c_char, c_loc, c_null_char, c_null_ptr, doubles_at, floats_at

  integer(c_int32_t), parameter :: FLOWSTRESS_OK = 0, FLOWSTRESS_ERROR_NULL = -1, &
    FLOWSTRESS_ERROR_ARGUMENT = -2, FLOWSTRESS_ERROR_UNREADABLE = -3, &
    FLOWSTRESS_ERROR_FOREIGN = -4, FLOWSTRESS_ERROR_NEWER = -5, FLOWSTRESS_ERROR_DAMAGED = -6, &
    FLOWSTRESS_ERROR_NOT_FINITE = -7, FLOWSTRESS_ERROR_INTERNAL = -8

  integer(c_int32_t), parameter :: FLOWSTRESS_MPA = 1, FLOWSTRESS_PA = 2, FLOWSTRESS_KPA = 3, &
    FLOWSTRESS_GPA = 4, FLOWSTRESS_PSI = 5, FLOWSTRESS_KSI = 6, FLOWSTRESS_MBAR = 7, &
    FLOWSTRESS_CELSIUS = 11, FLOWSTRESS_KELVIN = 12, FLOWSTRESS_FAHRENHEIT = 13, &
    FLOWSTRESS_RANKINE = 14, &
    FLOWSTRESS_SECOND = 21, FLOWSTRESS_MILLISECOND = 22, FLOWSTRESS_MICROSECOND = 23

  integer(c_int32_t), parameter :: FLOWSTRESS_STRAIN_BELOW = 1, FLOWSTRESS_STRAIN_ABOVE = 2, &
    FLOWSTRESS_RATE_BELOW = 4, FLOWSTRESS_RATE_ABOVE = 8, FLOWSTRESS_TEMPERATURE_BELOW = 16, &
    FLOWSTRESS_TEMPERATURE_ABOVE = 32, FLOWSTRESS_UNUSABLE = 64

  integer(c_int32_t), parameter :: FLOWSTRESS_STATES = 5, FLOWSTRESS_STATES_SINGLE = 15, &
    FLOWSTRESS_MAX_ROWS = 12, FLOWSTRESS_TENSOR_SHEAR = 31, FLOWSTRESS_ENGINEERING_SHEAR = 32

  type, bind(C) :: flowstress_solid
    real(c_double) :: heat_fraction, heat_capacity
    integer(c_size_t) :: rows
    real(c_double) :: elasticity(3, FLOWSTRESS_MAX_ROWS)
  end type

  type, bind(C) :: flowstress_step
    real(c_double) :: duration
    integer(c_int32_t) :: components, shear
  end type

  ! FlowstressTangent in the header. A Fortran type cannot share the name of a function.
  type, bind(C) :: flowstress_tangent_terms
    real(c_double) :: stiffness(6, 6), stress_by_temperature(6), heat_rate, heat_by_strain(6), &
      heat_by_temperature, plastic_strain(6), plastic_work, elastic_energy
  end type

  ! These three take arrays of either precision.
  interface flowstress_update_block
    module procedure flowstress_update_block_double, flowstress_update_block_single
  end interface

  interface flowstress_harden_block
    module procedure flowstress_harden_block_double, flowstress_harden_block_single
  end interface

  interface flowstress_harden_history
    integer(c_int32_t) function flowstress_harden_history_double(model, time, n, strain, rate, &
        temperature, history_old, history_new, stress, by_strain, by_rate, by_temperature, flags) &
        bind(C, name='flowstress_harden_history')
      import
      type(c_ptr), value :: model
      real(c_double), value :: time
      integer(c_size_t), value :: n
      real(c_double), intent(in) :: strain(n), rate(n), temperature(n), history_old(n, *)
      real(c_double), intent(out) :: history_new(n, *), stress(n), by_strain(n), by_rate(n), &
        by_temperature(n), flags(n)
    end function

    integer(c_int32_t) function flowstress_harden_history_single(model, time, n, strain, rate, &
        temperature, history_old, history_new, stress, by_strain, by_rate, by_temperature, flags) &
        bind(C, name='flowstress_harden_history_single')
      import
      type(c_ptr), value :: model
      real(c_double), value :: time
      integer(c_size_t), value :: n
      real(c_float), intent(in) :: strain(n), rate(n), temperature(n), history_old(n, *)
      real(c_float), intent(out) :: history_new(n, *), stress(n), by_strain(n), by_rate(n), &
        by_temperature(n), flags(n)
    end function
  end interface

  interface
    integer(c_int32_t) function flowstress_state_count(model, real_bytes) &
        bind(C, name='flowstress_state_count')
      import
      type(c_ptr), value :: model
      integer(c_int32_t), value :: real_bytes
    end function

    integer(c_int32_t) function flowstress_history_count(model, real_bytes) &
        bind(C, name='flowstress_history_count')
      import
      type(c_ptr), value :: model
      integer(c_int32_t), value :: real_bytes
    end function

    integer(c_int32_t) function flowstress_update_block_c(model, solid, step, n, strain_increment, &
        temperature, stress_old, state_old, stress_new, state_new, density, internal_old, &
        plastic_old, internal_new, plastic_new) bind(C, name='flowstress_update_block')
      import
      type(c_ptr), value :: model, density, internal_old, plastic_old, internal_new, plastic_new
      type(flowstress_solid), intent(in) :: solid
      type(flowstress_step), intent(in) :: step
      integer(c_size_t), value :: n
      real(c_double), intent(in) :: strain_increment(*), temperature(*), stress_old(*), state_old(*)
      real(c_double), intent(inout) :: stress_new(*), state_new(*)
    end function

    integer(c_int32_t) function flowstress_update_block_single_c(model, solid, step, n, &
        strain_increment, temperature, stress_old, state_old, stress_new, state_new, density, &
        internal_old, plastic_old, internal_new, plastic_new) &
        bind(C, name='flowstress_update_block_single')
      import
      type(c_ptr), value :: model, density, internal_old, plastic_old, internal_new, plastic_new
      type(flowstress_solid), intent(in) :: solid
      type(flowstress_step), intent(in) :: step
      integer(c_size_t), value :: n
      real(c_float), intent(in) :: strain_increment(*), temperature(*), stress_old(*), state_old(*)
      real(c_float), intent(inout) :: stress_new(*), state_new(*)
    end function

    integer(c_int32_t) function flowstress_harden_block_c(model, n, strain, rate, temperature, &
        stress, by_strain, by_rate, by_temperature, flags) bind(C, name='flowstress_harden_block')
      import
      type(c_ptr), value :: model, flags
      integer(c_size_t), value :: n
      real(c_double), intent(in) :: strain(n), rate(n), temperature(n)
      real(c_double), intent(out) :: stress(n), by_strain(n), by_rate(n), by_temperature(n)
    end function

    integer(c_int32_t) function flowstress_harden_block_single_c(model, n, strain, rate, &
        temperature, stress, by_strain, by_rate, by_temperature, flags) &
        bind(C, name='flowstress_harden_block_single')
      import
      type(c_ptr), value :: model, flags
      integer(c_size_t), value :: n
      real(c_float), intent(in) :: strain(n), rate(n), temperature(n)
      real(c_float), intent(out) :: stress(n), by_strain(n), by_rate(n), by_temperature(n)
    end function

    integer(c_int32_t) function flowstress_update_c(model, solid, step, strain_increment, &
        temperature, stress, state, tangent) bind(C, name='flowstress_update')
      import
      type(c_ptr), value :: model, tangent
      type(flowstress_solid), intent(in) :: solid
      type(flowstress_step), intent(in) :: step
      real(c_double), intent(in) :: strain_increment(*)
      real(c_double), value :: temperature
      real(c_double), intent(inout) :: stress(*), state(*)
    end function

    integer(c_int32_t) function flowstress_update_tangent(model, solid, step, stress, state, &
        tangent) bind(C, name='flowstress_update_tangent')
      import
      type(c_ptr), value :: model
      type(flowstress_solid), intent(in) :: solid
      type(flowstress_step), intent(in) :: step
      real(c_double), intent(in) :: stress(*), state(*)
      type(flowstress_tangent_terms), intent(out) :: tangent
    end function

    real(c_double) function flowstress_wave_modulus(solid) bind(C, name='flowstress_wave_modulus')
      import
      type(flowstress_solid), intent(in) :: solid
    end function

    integer(c_int32_t) function flowstress_find_material_c(name, name_length, fallback, constants, &
        count, model, solid, path, capacity) bind(C, name='flowstress_find_material')
      import
      character(kind=c_char), intent(in) :: name(*), fallback(*)
      integer(c_size_t), value :: name_length, count, capacity
      real(c_double), intent(in) :: constants(*)
      type(c_ptr), intent(out) :: model
      type(c_ptr), value :: solid
      character(kind=c_char), intent(out) :: path(*)
    end function

    subroutine flowstress_close(model) bind(C, name='flowstress_close')
      import
      type(c_ptr), value :: model
    end subroutine

    real(c_double) function flowstress_stress(model, strain, rate, temperature) &
        bind(C, name='flowstress_stress')
      import
      type(c_ptr), value :: model
      real(c_double), value :: strain, rate, temperature
    end function

    real(c_double) function flowstress_tangent(model, strain, rate, temperature) &
        bind(C, name='flowstress_tangent')
      import
      type(c_ptr), value :: model
      real(c_double), value :: strain, rate, temperature
    end function

    ! out: stress, then its derivatives by strain, rate and temperature
    integer(c_int32_t) function flowstress_eval(model, strain, rate, temperature, out) &
        bind(C, name='flowstress_eval')
      import
      type(c_ptr), value :: model
      real(c_double), value :: strain, rate, temperature
      real(c_double), intent(out) :: out(4)
    end function

    integer(c_int32_t) function flowstress_eval_batch_c(model, n, strain, rate, temperature, &
        stress, by_strain, by_rate, by_temperature) bind(C, name='flowstress_eval_batch')
      import
      type(c_ptr), value :: model, stress, by_strain, by_rate, by_temperature
      integer(c_size_t), value :: n
      real(c_double), intent(in) :: strain(*), rate(*), temperature(*)
    end function

    integer(c_int32_t) function flowstress_range_flags(model, n, strain, rate, temperature, flags) &
        bind(C, name='flowstress_range_flags')
      import
      type(c_ptr), value :: model
      integer(c_size_t), value :: n
      real(c_double), intent(in) :: strain(*), rate(*), temperature(*)
      integer(c_int32_t), intent(out) :: flags(*)
    end function

    ! range: least and greatest strain, then rate, then temperature
    integer(c_int32_t) function flowstress_tested_range(model, range) &
        bind(C, name='flowstress_tested_range')
      import
      type(c_ptr), value :: model
      real(c_double), intent(out) :: range(6)
    end function

    integer(c_int32_t) function flowstress_open_c(path, stress_unit, temperature_unit, time_unit, &
        time_scale, model) bind(C, name='flowstress_open_with_units')
      import
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int32_t), value :: stress_unit, temperature_unit, time_unit
      real(c_double), value :: time_scale
      type(c_ptr), intent(out) :: model
    end function

    integer(c_size_t) function flowstress_copy_last_error_c(buffer, capacity) &
        bind(C, name='flowstress_copy_last_error')
      import
      character(kind=c_char), intent(out) :: buffer(*)
      integer(c_size_t), value :: capacity
    end function

    integer(c_size_t) function flowstress_copy_name_c(model, buffer, capacity) &
        bind(C, name='flowstress_copy_name')
      import
      type(c_ptr), value :: model
      character(kind=c_char), intent(out) :: buffer(*)
      integer(c_size_t), value :: capacity
    end function
  end interface

contains

  ! Opens a model to serve MPa, C and 1/s. The path is a Fortran string; trailing blanks are dropped.
  integer(c_int32_t) function flowstress_open(path, model)
    character(len=*), intent(in) :: path
    type(c_ptr), intent(out) :: model
    flowstress_open = flowstress_open_with_units(path, FLOWSTRESS_MPA, FLOWSTRESS_CELSIUS, &
      FLOWSTRESS_SECOND, 1.0_c_double, model)
  end function

  ! time_scale is how many times faster than reality the job runs.
  integer(c_int32_t) function flowstress_open_with_units(path, stress_unit, temperature_unit, &
      time_unit, time_scale, model)
    character(len=*), intent(in) :: path
    integer(c_int32_t), intent(in) :: stress_unit, temperature_unit, time_unit
    real(c_double), intent(in) :: time_scale
    type(c_ptr), intent(out) :: model
    flowstress_open_with_units = flowstress_open_c(trim(path) // c_null_char, stress_unit, &
      temperature_unit, time_unit, time_scale, model)
  end function

  ! The message of this thread's last failure, padded with blanks. The length is fixed because
  ! gfortran keeps that of an allocatable result in a variable that threads share.
  recursive function flowstress_last_error() result(message)
    character(len=1024) :: message
    integer(c_size_t) :: length
    length = flowstress_copy_last_error_c(message, len(message, c_size_t))
    message(index(message, c_null_char):) = ' '
  end function

  ! The material's name, padded with blanks.
  recursive function flowstress_name(model) result(name)
    type(c_ptr), intent(in) :: model
    character(len=256) :: name
    integer(c_size_t) :: length
    length = flowstress_copy_name_c(model, name, len(name, c_size_t))
    name(index(name, c_null_char):) = ' '
  end function

  recursive integer(c_int32_t) function flowstress_eval_batch(model, n, strain, rate, temperature, &
      stress, by_strain, by_rate, by_temperature) result(status)
    type(c_ptr), intent(in) :: model
    integer(c_size_t), intent(in) :: n
    real(c_double), intent(in) :: strain(*), rate(*), temperature(*)
    real(c_double), intent(out), optional, target :: stress(*), by_strain(*), by_rate(*), &
      by_temperature(*)
    status = flowstress_eval_batch_c(model, n, strain, rate, temperature, doubles_at(stress), &
      doubles_at(by_strain), doubles_at(by_rate), doubles_at(by_temperature))
  end function

  recursive integer(c_int32_t) function flowstress_harden_block_double(model, n, strain, rate, &
      temperature, stress, by_strain, by_rate, by_temperature, flags) result(status)
    type(c_ptr), intent(in) :: model
    integer(c_size_t), intent(in) :: n
    real(c_double), intent(in) :: strain(n), rate(n), temperature(n)
    real(c_double), intent(out) :: stress(n), by_strain(n), by_rate(n), by_temperature(n)
    real(c_double), intent(out), optional, target :: flags(n)
    status = flowstress_harden_block_c(model, n, strain, rate, temperature, stress, by_strain, &
      by_rate, by_temperature, doubles_at(flags))
  end function

  recursive integer(c_int32_t) function flowstress_harden_block_single(model, n, strain, rate, &
      temperature, stress, by_strain, by_rate, by_temperature, flags) result(status)
    type(c_ptr), intent(in) :: model
    integer(c_size_t), intent(in) :: n
    real(c_float), intent(in) :: strain(n), rate(n), temperature(n)
    real(c_float), intent(out) :: stress(n), by_strain(n), by_rate(n), by_temperature(n)
    real(c_float), intent(out), optional, target :: flags(n)
    status = flowstress_harden_block_single_c(model, n, strain, rate, temperature, stress, &
      by_strain, by_rate, by_temperature, floats_at(flags))
  end function

  recursive integer(c_int32_t) function flowstress_update(model, solid, step, strain_increment, &
      temperature, stress, state, tangent) result(status)
    type(c_ptr), intent(in) :: model
    type(flowstress_solid), intent(in) :: solid
    type(flowstress_step), intent(in) :: step
    real(c_double), intent(in) :: strain_increment(*), temperature
    real(c_double), intent(inout) :: stress(*), state(*)
    type(flowstress_tangent_terms), intent(out), optional, target :: tangent
    type(c_ptr) :: tangent_at
    tangent_at = c_null_ptr
    if (present(tangent)) tangent_at = c_loc(tangent)
    status = flowstress_update_c(model, solid, step, strain_increment, temperature, stress, state, &
      tangent_at)
  end function

  recursive integer(c_int32_t) function flowstress_update_block_double(model, solid, step, n, &
      strain_increment, temperature, stress_old, state_old, stress_new, state_new, density, &
      internal_old, plastic_old, internal_new, plastic_new) result(status)
    type(c_ptr), intent(in) :: model
    type(flowstress_solid), intent(in) :: solid
    type(flowstress_step), intent(in) :: step
    integer(c_size_t), intent(in) :: n
    real(c_double), intent(in) :: strain_increment(n, *), temperature(n), stress_old(n, *), &
      state_old(n, *)
    real(c_double), intent(inout) :: stress_new(n, *), state_new(n, *)
    real(c_double), intent(in), optional, target :: density(n), internal_old(n), plastic_old(n)
    real(c_double), intent(out), optional, target :: internal_new(n), plastic_new(n)
    status = flowstress_update_block_c(model, solid, step, n, strain_increment, temperature, &
      stress_old, state_old, stress_new, state_new, doubles_at(density), doubles_at(internal_old), &
      doubles_at(plastic_old), doubles_at(internal_new), doubles_at(plastic_new))
  end function

  recursive integer(c_int32_t) function flowstress_update_block_single(model, solid, step, n, &
      strain_increment, temperature, stress_old, state_old, stress_new, state_new, density, &
      internal_old, plastic_old, internal_new, plastic_new) result(status)
    type(c_ptr), intent(in) :: model
    type(flowstress_solid), intent(in) :: solid
    type(flowstress_step), intent(in) :: step
    integer(c_size_t), intent(in) :: n
    real(c_float), intent(in) :: strain_increment(n, *), temperature(n), stress_old(n, *), &
      state_old(n, *)
    real(c_float), intent(inout) :: stress_new(n, *), state_new(n, *)
    real(c_float), intent(in), optional, target :: density(n), internal_old(n), plastic_old(n)
    real(c_float), intent(out), optional, target :: internal_new(n), plastic_new(n)
    status = flowstress_update_block_single_c(model, solid, step, n, strain_increment, &
      temperature, stress_old, state_old, stress_new, state_new, floats_at(density), &
      floats_at(internal_old), floats_at(plastic_old), floats_at(internal_new), &
      floats_at(plastic_new))
  end function

  ! fallback and path end with a null character.
  recursive integer(c_int32_t) function flowstress_find_material(name, name_length, fallback, &
      constants, count, model, solid, path, capacity) result(status)
    character(kind=c_char), intent(in) :: name(*), fallback(*)
    integer(c_size_t), intent(in) :: name_length, count, capacity
    real(c_double), intent(in) :: constants(*)
    type(c_ptr), intent(out) :: model
    type(flowstress_solid), intent(out), optional, target :: solid
    character(kind=c_char), intent(out) :: path(*)
    type(c_ptr) :: solid_at
    solid_at = c_null_ptr
    if (present(solid)) solid_at = c_loc(solid)
    status = flowstress_find_material_c(name, name_length, fallback, constants, count, model, &
      solid_at, path, capacity)
  end function

  ! An array's address, or null if it is absent.
  recursive type(c_ptr) function doubles_at(array)
    real(c_double), optional, target :: array(*)
    doubles_at = c_null_ptr
    if (present(array)) doubles_at = c_loc(array)
  end function

  recursive type(c_ptr) function floats_at(array)
    real(c_float), optional, target :: array(*)
    floats_at = c_null_ptr
    if (present(array)) floats_at = c_loc(array)
  end function

end module flowstress
