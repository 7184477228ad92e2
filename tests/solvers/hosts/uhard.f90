subroutine hook(mat, n, strain, rate, temperature, out)
  use job
  implicit none
  type(material) :: mat
  integer :: n, k
  real(dp) :: strain(n), rate(n), temperature, out(n, 5), syield, hard(3), statev(max(states, 1)), unused(1)
  do k = 1, n
    statev = state_old(:size(statev))
    call uhard(syield, hard, strain(k), rate(k), [dt, now - dt], dt, &
      temperature - 64, 64.0_dp, k, 1, 1, 1, &
      1, 1, mat%name, states, statev, 0, unused, unused, size(mat%constants), mat%constants)
    out(k, :) = [syield, hard, statev(1)]
    state_new(:size(statev)) = statev
  end do
end subroutine
