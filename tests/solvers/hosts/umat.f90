! Abaqus/Standard. Its own result is the heat rate.
subroutine history(mat, n, increments, results)
  use job
  implicit none
  type(material) :: mat
  integer :: n, k, i, j
  real(dp) :: increments(n, 6), results(n, columns)
  real(dp) :: stress(components), statev(states), ddsdde(components, components), sse, spd, scd, &
    rpl, ddsddt(components), drplde(components), drpldt, dstran(6), pnewdt, unused(9)

  do k = 1, n
    dstran = increments(k, :) * [1, 1, 1, 2, 2, 2]
    stress = 0
    statev = 0
    ddsdde = 0
    spd = 0
    rpl = 0
    pnewdt = 1e36_dp
    do i = 1, steps
      call umat(stress, statev, ddsdde, sse, spd, scd, rpl, ddsddt, drplde, drpldt, (i - 1) * dstran, &
        moves(i) * dstran, [i - 1, i - 1] * dt, dt, temperature_after(i - 1), warming, unused, unused, mat%name, &
        merge(2, 3, components == 3), merge(3, 1, components == 6), components, states, &
        mat%constants, size(mat%constants), unused, unused, pnewdt, 1.0_dp, unused, unused, k, 1, 1, &
        1, [1, 1, 0, 0], i)
      if (pnewdt < 1) exit
    end do
    results(k, :components) = stress
    results(k, at_state + 1:at_state + 5) = statev(:5)
    do j = 1, components
      results(k, at_tangent + 6 * j - 5:at_tangent + 6 * j - 6 + components) = ddsdde(:, j)
    end do
    results(k, at_plastic_work:at_cut_back) = [spd, rpl, merge(pnewdt, 0.0_dp, pnewdt < 1)]
  end do
end subroutine
