! DEFORM: flow stress YS, its slope by strain YPS, and its slope by strain rate FIP.
! For a second material, copy UFLOW1 as UFLOW2 and pass 2: its model is that of the name MAT2.
!export: recursive subroutine uflow{number}(ys, yps, fip, teps, efeps, temp)
recursive subroutine uflow1(ys, yps, fip, teps, efeps, temp)
  use flowstress_host
  implicit none
  real(c_double) :: ys, yps, fip, teps, efeps, temp
  !export: call flowstress_uflow({number}, ys, yps, fip, teps, efeps, temp)
  call flowstress_uflow(1, ys, yps, fip, teps, efeps, temp)
end subroutine

recursive subroutine flowstress_uflow(number, ys, yps, fip, teps, efeps, temp)
  use, intrinsic :: iso_c_binding, only: c_associated, c_null_ptr
  use flowstress_host
  implicit none
  integer :: number, flags
  real(c_double) :: ys, yps, fip, teps, efeps, temp, out(4)
  character(len=16) :: name
  type(c_ptr) :: model
  ! Threads that race to fill one of these all store the same word.
  type(c_ptr), save :: models(100) = c_null_ptr

  ! The job's units of stress, temperature and time, and its time scale.
  ! SI jobs have 1, 11, 21, 1 (MPa, C, s), and English ones 6, 13, 21, 1 (ksi, F, s).
  !export: real(c_double), parameter :: units(4) = [{real_units}]
  real(c_double), parameter :: units(4) = [real(c_double) :: 1, 11, 21, 1]

  name = flowstress_numbered(number)
  model = models(number)
  if (.not. c_associated(model)) then
    if (.not. flowstress_found(name, size(units), units, model)) stop 1
    if (flowstress_history_for(model, c_double) > 0) then
      call flowstress_say(name, 'this model has kinetics; export the routine from it')
      stop 1
    end if
    models(number) = model
  end if
  if (flowstress_failed(name, flowstress_eval(model, teps, efeps, temp, out))) stop 1
  flags = flowstress_watched(name, model, teps, efeps, temp)
  ys = out(1)
  yps = out(2)
  fip = out(3)
end subroutine
