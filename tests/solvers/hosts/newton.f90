! A host that only asks for flow stress, in shear 12. Each increment runs plain Newton from rate 0,
! with no safeguard. Its own result is the most iterations that one took; the tangent's first three
! places get the last derivatives by strain, rate and temperature.
subroutine history(mat, n, increments, results)
  use job
  implicit none
  type(material) :: mat
  real(dp), parameter :: three_g = 3 * 100000 / 2.6_dp
  integer :: n, i, iteration
  real(dp) :: increments(n, 6), results(n, columns), trial(n), flow(n), out(n, 5), residual(n)

  associate (mises => results(:, 1), strain => results(:, at_state + 1))
    do i = 1, steps
      now = i * dt
      state_old = state_new
      trial = mises + moves(i) * three_g * increments(:, 4) * 2 / sqrt(3.0_dp)
      flow = 0
      do iteration = 1, 100
        call hook(mat, n, strain + flow, flow / dt, temperature_after(i), out)
        residual = trial - three_g * flow - out(:, 1)
        where (flow <= 0) residual = max(residual, 0.0_dp)
        if (all(abs(residual) < 1e-6_dp * out(:, 1))) exit
        flow = flow + residual / (three_g + out(:, 2) + out(:, 3) / dt)
      end do
      mises = trial - three_g * flow
      strain = strain + flow
      results(:, at_own) = max(results(:, at_own), real(iteration, dp))
    end do
  end associate
  results(:, at_state + 2) = flow / dt
  results(:, at_state + 3) = out(:, 5)
  results(:, at_tangent + 1:at_tangent + 3) = out(:, 2:4)
end subroutine
