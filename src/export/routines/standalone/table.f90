! Flow stress from the table below, linear in strain, rate and temperature, and constant beyond it.
! out: stress, then its derivatives by strain, rate and temperature.
! flags: 0 in the tested range, else the sum of 1 or 2 (strain below or above it), 4 or 8 (rate) and
! 16 or 32 (temperature). A NaN, or an infinite strain or temperature, gives 64 and NaN in out.
recursive subroutine flowstress_table{suffix}(strain, rate, temp, out, flags)
  implicit none
  integer, parameter :: dp = selected_real_kind(15), sp = selected_real_kind(6)
  integer, parameter :: ne = {strains}, nr = {rates}, nt = {temperatures}
  real(dp) :: strain, rate, temp, out(4)
  integer :: flags, i, j, k, n
  real(dp) :: w(3), slope(3), cold(2), warming(2), stress(2), hardening(2), softening(2)
  real(dp), save :: es(ne), rs(nr), ts(nt), tested(6)
  real(sp), save :: s(ne * nr * nt)
{data}
  if (.not. (abs(strain) <= huge(strain) .and. abs(rate) >= 0 .and. abs(temp) <= huge(temp))) then
    flags = 64
    out = (strain - strain) + (temp - temp) + (rate - rate)
    return
  end if
  flags = merge(1, 0, strain < tested(1)) + merge(2, 0, strain > tested(2)) + &
    merge(4, 0, rate < tested(3)) + merge(8, 0, rate > tested(4)) + &
    merge(16, 0, temp < tested(5)) + merge(32, 0, temp > tested(6))

  call place(strain, es, ne, i, w(1), slope(1))
  call place(rate, rs, nr, j, w(2), slope(2))
  call place(temp, ts, nt, k, w(3), slope(3))
  i = i + ne * (j - 1 + nr * (k - 1))
  do n = 1, 2
    cold = s(i:i + 1)
    warming = s(i + ne * nr:i + ne * nr + 1) - cold
    cold = cold + w(3) * warming
    hardening(n) = cold(2) - cold(1)
    stress(n) = cold(1) + w(1) * hardening(n)
    softening(n) = warming(1) + w(1) * (warming(2) - warming(1))
    i = i + ne
  end do
  out(1) = stress(1) + w(2) * (stress(2) - stress(1))
  out(2) = (hardening(1) + w(2) * (hardening(2) - hardening(1))) * slope(1)
  out(3) = (stress(2) - stress(1)) * slope(2)
  out(4) = (softening(1) + w(2) * (softening(2) - softening(1))) * slope(3)

contains

  ! The cell of x, its weight there, and 1 / width, which is 0 beyond the nodes.
  pure subroutine place(x, nodes, count, cell, weight, per_width)
    integer, intent(in) :: count
    real(dp), intent(in) :: x, nodes(count)
    integer, intent(out) :: cell
    real(dp), intent(out) :: weight, per_width
    integer :: left, half
    cell = 1
    left = count - 1
    do while (left > 1)
      half = left / 2
      cell = cell + merge(half, 0, x >= nodes(cell + half))
      left = left - half
    end do
    per_width = 1 / (nodes(cell + 1) - nodes(cell))
    weight = (min(max(x, nodes(1)), nodes(count)) - nodes(cell)) * per_width
    if (x < nodes(1) .or. x > nodes(count)) per_width = 0
  end subroutine

end subroutine
