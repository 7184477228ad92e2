! What the solver routines share: finding a material, and telling the user what went wrong.
! Procedures are recursive so that their variables are private to each thread.
module flowstress_host
  use, intrinsic :: iso_c_binding, only: c_null_char
  use, intrinsic :: iso_fortran_env, only: error_unit, output_unit
  use flowstress
  implicit none
  private :: c_null_char, error_unit, output_unit, found_double, found_single, has_warned, &
    warn

  ! The model to use if no other is found for a material.
  !export: character(len=*), parameter :: flowstress_fallback = {model_path}
  character(len=*), parameter :: flowstress_fallback = ''

  ! The factor by which an implicit solver is asked to shorten a failed increment.
  real(c_double), parameter :: flowstress_cut_back = 0.25_c_double

  ! Of a rate, and of a temperature.
  logical, save :: has_warned(2:3) = .false.

  ! Whether a material's model was found and its constants were understood. If not, says why.
  ! The log gets each model's path once.
  interface flowstress_found
    module procedure found_double, found_single
  end interface

contains

  recursive logical function found_double(name, count, constants, model, solid)
    character(len=*), intent(in) :: name
    integer, intent(in) :: count
    real(c_double), intent(in) :: constants(count)
    type(c_ptr), intent(out) :: model
    type(flowstress_solid), intent(out), optional :: solid
    character(len=1024) :: path
    found_double = .not. flowstress_failed(name, flowstress_find_material(name, &
      len(name, c_size_t), flowstress_fallback // c_null_char, constants, &
      int(count, c_size_t), model, solid, path, len(path, c_size_t)))
    if (path(1:1) /= c_null_char) write (output_unit, '(4a)') 'flowstress: ', trim(name), &
      ': loaded ', path(:index(path, c_null_char) - 1)
  end function

  recursive logical function found_single(name, count, constants, model, solid)
    character(len=*), intent(in) :: name
    integer, intent(in) :: count
    real(c_float), intent(in) :: constants(count)
    type(c_ptr), intent(out) :: model
    type(flowstress_solid), intent(out), optional :: solid
    real(c_double) :: doubles(64)
    integer :: kept
    kept = min(count, size(doubles))
    doubles(:kept) = constants(:kept)
    found_single = found_double(name, kept, doubles, model, solid)
  end function

  ! Solvers differ in which of the two streams reaches their log.
  recursive subroutine flowstress_say(name, message)
    character(len=*), intent(in) :: name, message
    write (output_unit, '(4a)') 'flowstress: ', trim(name), ': ', trim(message)
    write (error_unit, '(4a)') 'flowstress: ', trim(name), ': ', trim(message)
    flush (output_unit)
    flush (error_unit)
  end subroutine

  ! Whether a status is an error. If so, says which.
  recursive logical function flowstress_failed(name, status)
    character(len=*), intent(in) :: name
    integer(c_int32_t), intent(in) :: status
    flowstress_failed = status /= FLOWSTRESS_OK
    if (flowstress_failed) call flowstress_say(name, flowstress_last_error())
  end function

  ! Whether the deck declares too few state variables. If so, says how many are needed.
  recursive logical function flowstress_lacks_states(name, declared, needed)
    character(len=*), intent(in) :: name
    integer, intent(in) :: declared, needed
    character(len=80) :: message
    flowstress_lacks_states = declared < needed
    if (.not. flowstress_lacks_states) return
    write (message, '(a, i0, a, i0)') 'the deck has ', declared, ' state variables; declare ', needed
    call flowstress_say(name, message)
  end function

  ! How many state variables a solver needs whose reals are of the given kind.
  recursive integer function flowstress_states_for(model, real_kind)
    type(c_ptr), intent(in) :: model
    integer, intent(in) :: real_kind
    flowstress_states_for = flowstress_state_count(model, &
      merge(4_c_int32_t, 8_c_int32_t, real_kind == c_float))
  end function

  ! The same for the history of a hardening routine. A model without kinetics has none.
  recursive integer function flowstress_history_for(model, real_kind)
    type(c_ptr), intent(in) :: model
    integer, intent(in) :: real_kind
    flowstress_history_for = flowstress_history_count(model, &
      merge(4_c_int32_t, 8_c_int32_t, real_kind == c_float))
  end function

  ! Stress and its derivatives by strain, rate and temperature, then the range flags, of one point
  ! with a history, which is advanced.
  recursive function flowstress_remembered(name, model, time, strain, rate, temperature, history, &
      out) result(has_failed)
    character(len=*), intent(in) :: name
    type(c_ptr), intent(in) :: model
    real(c_double), intent(in) :: time, strain, rate, temperature
    real(c_double), intent(inout) :: history(:)
    real(c_double), intent(out) :: out(5)
    real(c_double) :: old(1, size(history)), new(1, size(history))
    logical :: has_failed
    old(1, :) = history
    has_failed = flowstress_failed(name, flowstress_harden_history(model, time, 1_c_size_t, &
      [strain], [rate], [temperature], old, new, out(1:1), out(2:2), out(3:3), out(4:4), out(5:5)))
    if (has_failed) return
    history = new(1, :)
    call flowstress_watch(name, model, rate, temperature, int(out(5)))
  end function

  ! Warns once of a point whose flags suggest a missing temperature, a wrong unit or an undeclared
  ! time scale. Threads that race here only repeat the warning.
  recursive subroutine flowstress_watch(name, model, rate, temperature, flags)
    character(len=*), intent(in) :: name
    type(c_ptr), intent(in) :: model
    real(c_double), intent(in) :: rate, temperature
    integer, intent(in) :: flags
    integer, parameter :: too_fast = FLOWSTRESS_RATE_ABOVE, &
      off_temperature = FLOWSTRESS_TEMPERATURE_BELOW + FLOWSTRESS_TEMPERATURE_ABOVE
    if (iand(flags, too_fast) /= 0 .and. .not. has_warned(2)) call warn(name, model, 2, &
      'strain rate', rate, 'is the time scale declared?')
    if (iand(flags, off_temperature) /= 0 .and. .not. has_warned(3)) call warn(name, model, 3, &
      'temperature', temperature, 'is it set, and in the declared unit?')
  end subroutine

  ! The same for a point without flags. Returns them.
  recursive integer function flowstress_watched(name, model, strain, rate, temperature)
    character(len=*), intent(in) :: name
    type(c_ptr), intent(in) :: model
    real(c_double), intent(in) :: strain, rate, temperature
    integer(c_int32_t) :: flags(1), status
    status = flowstress_range_flags(model, 1_c_size_t, [strain], [rate], [temperature], flags)
    flowstress_watched = flags(1)
    call flowstress_watch(name, model, rate, temperature, flowstress_watched)
  end function

  ! The same for a point's state.
  recursive subroutine flowstress_watch_state(name, model, state)
    character(len=*), intent(in) :: name
    type(c_ptr), intent(in) :: model
    real(c_double), intent(in) :: state(4)
    call flowstress_watch(name, model, state(2), state(4), int(state(3)))
  end subroutine

  recursive subroutine warn(name, model, axis, quantity, value, question)
    character(len=*), intent(in) :: name, quantity, question
    type(c_ptr), intent(in) :: model
    integer, intent(in) :: axis
    real(c_double), intent(in) :: value
    real(c_double) :: range(6)
    character(len=200) :: message
    has_warned(axis) = .true.
    if (flowstress_failed(name, flowstress_tested_range(model, range))) return
    write (message, '(2a, 3(a, es10.3), 2a)') 'warning: a ', quantity, ' of', value, &
      ' is outside the tested', range(2 * axis - 1), ' to', range(2 * axis), '; ', question
    call flowstress_say(name, message)
  end subroutine

  ! MAT7 for 7: the name of a material in a solver that only numbers them.
  pure function flowstress_numbered(number) result(name)
    integer, intent(in) :: number
    character(len=16) :: name
    integer :: rest, last, i
    name = 'MAT'
    last = 4
    rest = abs(number) / 10
    do while (rest > 0 .and. last < len(name))
      last = last + 1
      rest = rest / 10
    end do
    rest = abs(number)
    do i = last, 4, -1
      name(i:i) = achar(iachar('0') + mod(rest, 10))
      rest = rest / 10
    end do
  end function

  ! The step of a solver whose shear strains are engineering ones.
  pure type(flowstress_step) function flowstress_engineering(duration, components)
    real(c_double), intent(in) :: duration
    integer, intent(in) :: components
    flowstress_engineering = flowstress_step(duration, int(components, c_int32_t), &
      FLOWSTRESS_ENGINEERING_SHEAR)
  end function

end module flowstress_host
