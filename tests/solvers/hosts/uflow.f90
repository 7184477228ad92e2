subroutine hook(mat, n, strain, rate, temperature, out)
  use job
  implicit none
  type(material) :: mat
  integer :: n, k
  real(dp) :: strain(n), rate(n), temperature, out(n, 5)
  out = 0
  do k = 1, n
    call uflow1(out(k, 1), out(k, 2), out(k, 3), strain(k), rate(k), temperature)
  end do
end subroutine
