  dimension units(4), out(4)
  logical, external :: flowstress_fits, flowstress_known

  units = 0
  units(:min(numprops, 4)) = props(:min(numprops, 4))
  if (.not. flowstress_fits(cmname, units)) call xit
  call flowstress_table(eqplas, eqplasrt, temp + dtemp, out, kflags)
  if (.not. flowstress_known(eqplasrt, temp + dtemp, kflags)) call xit
  syield = out(1)
  ! By strain, by rate, by temperature. Compare this order with your release's manual.
  hard = (/ out(2), out(3), out(4) /)
  if (nstatv > 0) statev(1) = kflags
end subroutine
