! Ansys. Its own result is the plastic shear strain 12.
subroutine history(mat, n, increments, results)
  use job
  implicit none
  type(material) :: mat
  integer, parameter :: order(6) = [1, 2, 3, 4, 6, 5]
  integer :: n, k, i, j, keycut
  real(dp) :: increments(n, 6), results(n, columns)
  real(dp) :: stress(components), ustatev(states), dsdePl(components, components), sedEl, sedPl, &
    epseq, dStrain(6), epsPl(6), cutFactor, tsstif(2), unused(9), var(8)

  do k = 1, n
    dStrain = increments(k, order) * [1, 1, 1, 2, 2, 2]
    stress = 0
    ustatev = 0
    dsdePl = 0
    sedPl = 0
    epsPl = 0
    epseq = 0
    do i = 1, steps
      tsstif = -1
      call usermat(mat%number, k, 1, 1, 1, 1, i, keycut, merge(2, 3, components == 3), &
        merge(3, 1, components == 6), components, states, size(mat%constants), (i - 1) * dt, dt, &
        temperature_after(i - 1), warming, stress, ustatev, dsdePl, sedEl, sedPl, epseq, &
        (i - 1) * dStrain, moves(i) * dStrain, epsPl, mat%constants, unused, var(1), unused, unused, tsstif, &
        var(2), cutFactor, unused, var(3), var(4), var(5), var(6), var(7), var(8))
      if (keycut /= 0) exit
    end do
    results(k, order(:components)) = stress
    results(k, at_state + 1:at_state + 5) = [epseq, ustatev(2:5)]
    do j = 1, components
      results(k, at_tangent + 6 * (order(j) - 1) + order(:components)) = dsdePl(:, j)
    end do
    results(k, at_plastic_work:at_cut_back) = [sedPl, epsPl(4), merge(cutFactor, 0.0_dp, keycut /= 0)]
    results(k, at_shear_stiffness:) = tsstif
  end do
end subroutine
