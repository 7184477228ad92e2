! DEFORM with user element variables. The common blocks are laid out as in DEFORM-2D 12.
subroutine hook(mat, n, strain, rate, temperature, out)
  use job, only: dp, material, dt, state_old, state_new
  implicit real(8) (a-h, o-z)
  include 'flowstress_deform.inc'
  type(material) :: mat
  real(dp) :: strain(n), rate(n), temperature, out(n, 5)
  out = 0
  usre1(:64) = state_old
  dtmaxc = dt
  call uflow1(out(1, 1), out(1, 2), out(1, 3), strain(1), rate(1), temperature)
  istatus = 1
  tepse = strain(1)
  efepse = rate(1)
  tempe = temperature
  call flowstress_usrupd1
  state_new = usre2(:64)
end subroutine
