! DEFORM: flow stress YS, its slope by strain YPS, and its slope by strain rate FIP.
recursive subroutine uflow{suffix}(ys, yps, fip, teps, efeps, temp)
  implicit none
  real(selected_real_kind(15)) :: ys, yps, fip, teps, efeps, temp, out(4)
  integer :: flags
  logical, external :: flowstress_known{suffix}
  call flowstress_table{suffix}(teps, efeps, temp, out, flags)
  if (.not. flowstress_known{suffix}(efeps, temp, flags)) stop 1
  ys = out(1)
  yps = out(2)
  fip = out(3)
end subroutine
