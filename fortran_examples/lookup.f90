! Prints stress and its derivatives at one point:  lookup MODEL STRAIN RATE TEMPERATURE
program lookup
  use flowstress
  use, intrinsic :: iso_fortran_env, only: error_unit
  implicit none
  type(c_ptr) :: model
  character(len=1024) :: path, argument
  real(c_double) :: point(3), out(4)
  integer :: i

  if (command_argument_count() /= 4) call fail('usage: lookup MODEL STRAIN RATE TEMPERATURE')
  call get_command_argument(1, path)
  do i = 1, 3
    call get_command_argument(i + 1, argument)
    read (argument, *) point(i)
  end do

  call require(flowstress_open(path, model))
  call require(flowstress_eval(model, point(1), point(2), point(3), out))
  print '(a)', 'stress (MPa), then by strain, by rate and by temperature'
  print '(4es25.16e3)', out
  call flowstress_close(model)

contains

  subroutine require(status)
    integer(c_int32_t), intent(in) :: status
    if (status /= FLOWSTRESS_OK) call fail(flowstress_last_error())
  end subroutine

  subroutine fail(message)
    character(len=*), intent(in) :: message
    write (error_unit, '(a)') trim(message)
    stop 1
  end subroutine

end program lookup
