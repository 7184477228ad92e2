! DEFORM, for a model with kinetics: flow stress YS with its slopes YPS and FIP, and the update of the
! element's history. The user element variables hold a clock, and then that history.
! DEFORM's common blocks differ between 2-D, 3-D and releases. So copy /ELMCOM/, /USRCTL/ and /SSTU/
! from your own usr_upd.f into the file flowstress_deform.inc.
!export: recursive subroutine uflow{number}(ys, yps, fip, teps, efeps, temp)
recursive subroutine uflow1(ys, yps, fip, teps, efeps, temp)
  implicit real(8) (a-h, o-z)
  include 'flowstress_deform.inc'
  dimension out(5)
  ! The history is only read: the step is still being solved.
  !export: call flowstress_deform({number}, usre1, dtmaxc, teps, efeps, temp, out, .false., usre2)
  call flowstress_deform(1, usre1, dtmaxc, teps, efeps, temp, out, .false., usre2)
  ys = out(1)
  yps = out(2)
  fip = out(3)
end subroutine

! To be called from USRUPD.
!export: recursive subroutine flowstress_usrupd{number}
recursive subroutine flowstress_usrupd1
  implicit real(8) (a-h, o-z)
  include 'flowstress_deform.inc'
  dimension out(5)
  if (istatus /= 1) return
  ! A tetrahedron has four nodes, and a quadrilateral too; of a brick these are one face.
  temp = sum(tempe(:4)) / 4
  !export: call flowstress_deform({number}, usre1, dtmaxc, tepse, efepse, temp, out, .true., usre2)
  call flowstress_deform(1, usre1, dtmaxc, tepse, efepse, temp, out, .true., usre2)
end subroutine

recursive subroutine flowstress_deform(number, old, dt, strain, rate, temp, out, is_kept, new)
  use flowstress_host
  implicit none
  integer :: number, last
  real(c_double) :: old(*), dt, strain, rate, temp, out(5), new(*), history(64)
  logical :: is_kept
  character(len=16) :: name
  type(c_ptr) :: model

  ! The job's units of stress, temperature and time, and its time scale.
  !export: real(c_double), parameter :: units(4) = [{real_units}]
  real(c_double), parameter :: units(4) = [real(c_double) :: 1, 11, 21, 1]

  name = flowstress_numbered(number)
  if (.not. flowstress_found(name, size(units), units, model)) stop 1
  last = flowstress_history_for(model, c_double)
  history(:last) = old(2:last + 1)
  if (flowstress_remembered(name, model, old(1) + dt, strain, rate, temp, history(:last), out)) stop 1
  if (is_kept) new(:last + 1) = [old(1) + dt, history(:last)]
end subroutine
