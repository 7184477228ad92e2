! LS-DYNA. A block of one point goes to the scalar routines, and any other to the vector ones.
subroutine history(mat, n, increments, results)
  use job, only: dp, material, components, states, steps, dt, temperature_after, moves, at_state, &
    at_tangent, columns
  include 'nlqparm'
  type(material) :: mat
  real(dp) :: increments(n, 6), results(n, columns)
  integer, parameter :: order(6) = [1, 2, 3, 4, 6, 5], lft = 2
  dimension cm(48), d(nlq, 6), sig(nlq, 6), epsps(nlq), hsvs(nlq, states), dt1siz(nlq), temps(nlq), &
    dsave(nlq, 6, 6), unused(nlq, 9), nnpcrv(1), one_sig(6), hsv(states), es(6, 6)
  character(len=5) :: etype
  logical :: failels(nlq), reject, unsym
  integer(8) :: idelev(nlq)

  etype = merge('shell', merge('sldax', 'solid', components == 4), components == 3)
  llt = lft + n - 1
  cm = 0
  cm(3:size(mat%constants) + 2) = mat%constants
  d = 0
  do i = 1, 6
    d(lft:llt, i) = increments(:, order(i)) * merge(1, 2, i <= 3)
  end do
  sig = 0
  hsvs = 0
  epsps = 0
  do i = 0, steps
    ! The first call initialises, and takes no time.
    dt1siz = merge(0.0_dp, dt, i == 0)
    temps = temperature_after(i)
    tt = i * dt
    associate (e => d * min(i, 1) * moves(i), s => sig)
      if (n == 1) then
        one_sig = sig(lft, :)
        hsv = hsvs(lft, :)
        call umat41(cm, [e(lft, :)], one_sig, epsps(lft), hsv, dt1siz(lft), 1.0, etype, tt, &
          temps(lft), failels(1), unused, nnpcrv, unused, unused, 1.0, idelev(1), reject)
        call utan41(cm, [e(lft, :)], one_sig, epsps(lft), hsv, dt1siz(lft), unsym, 1.0, etype, tt, &
          temps(lft), es, unused, nnpcrv, failels(1), unused, unused)
        sig(lft, :) = one_sig
        hsvs(lft, :) = hsv
        dsave(lft, :, :) = es
      else
        call umat41v(cm, e(:, 1), e(:, 2), e(:, 3), e(:, 4), e(:, 5), e(:, 6), s(:, 1), s(:, 2), &
          s(:, 3), s(:, 4), s(:, 5), s(:, 6), epsps, hsvs, lft, llt, dt1siz, 1.0, etype, tt, temps, &
          failels, nlq, unused, nnpcrv, unused, unused, unused, idelev, reject)
        if (i == steps) call utan41v(cm, e(:, 1), e(:, 2), e(:, 3), e(:, 4), e(:, 5), e(:, 6), &
          s(:, 1), s(:, 2), s(:, 3), s(:, 4), s(:, 5), s(:, 6), epsps, hsvs, unsym, lft, llt, dt1siz, &
          1.0, etype, tt, temps, dsave, nlq, unused, nnpcrv, failels, unused, unused)
      end if
    end associate
  end do
  if (any(abs(hsvs([lft - 1, llt + 1], :)) > 0)) error stop 'a point outside lft:llt was changed'
  results(:, order) = sig(lft:llt, :)
  results(:, at_state + 1) = epsps(lft:llt)
  results(:, at_state + 2:at_state + 5) = hsvs(lft:llt, 2:5)
  do j = 1, 6
    results(:, at_tangent + 6 * (order(j) - 1) + order) = dsave(lft:llt, :, j)
  end do
end subroutine
