  integer, parameter :: idp = selected_real_kind(15)
  real(idp) :: units(4), point(3), out(4)
  logical, external :: flowstress_fits, flowstress_known

  units = 0
  units(:min(nprops, 4)) = props(:min(nprops, 4))
  if (.not. flowstress_fits(cmname, units)) call xplb_exit
  stateNew = stateOld
  do k = 1, nblock
    point = (/ eqps(k), eqpsRate(k), tempNew(k) /)
    call flowstress_table(point(1), point(2), point(3), out, kflags)
    if (.not. flowstress_known(point(2), point(3), kflags)) call xplb_exit
    yield(k) = real(out(1), kind(yield))
    dyieldDeqps(k, :) = real(out(2:3), kind(yield))
    dyieldDtemp(k) = real(out(4), kind(yield))
    if (nstatev > 0) stateNew(k, 1) = real(kflags, kind(yield))
  end do
end subroutine
