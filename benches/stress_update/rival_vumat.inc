    nblock, ndir, nshr, nstatev, nfieldv, nprops, lanneal, stepTime, totalTime, dt, cmname, &
    coordMp, charLength, props, density, de, relSpinInc, tempOld, stretchOld, defgradOld, fieldOld, &
    so, stateOld, enerInternOld, enerInelasOld, tempNew, stretchNew, defgradNew, fieldNew, sn, &
    stateNew, enerInternNew, enerInelasNew)
  ! Radial return for 3-D elements. Newton's method starts from the last rate, and a point whose
  ! correction is under 0.3 % is taken as converged, so most points evaluate the law once.
  use NAMED(laws)
  implicit real(wp) (a-h, o-z)
  character(len=80) :: cmname
  parameter (most = 136, floor = 1e-6_wp)
  dimension props(nprops), density(nblock), de(nblock, 6), so(nblock, 6), sn(nblock, 6), &
    stateOld(nblock, nstatev), stateNew(nblock, nstatev), tempNew(nblock), enerInternOld(nblock), &
    enerInelasOld(nblock), enerInternNew(nblock), enerInelasNew(nblock)
  dimension trial(most), rate(most), strain(most), warmth(most), stress(most), by_strain(most), &
    by_rate(most), change(most), list(most), some_rate(most), some_warmth(most)

  g2 = props(10) / (1 + props(11))
  alame = g2 * props(11) / (1 - 2 * props(11))
  relax = 1.5_wp * g2 * dt
  do k = 1, nblock
    swell = alame * (de(k, 1) + de(k, 2) + de(k, 3))
    sn(k, 1:3) = so(k, 1:3) + g2 * de(k, 1:3) + swell
    sn(k, 4:6) = so(k, 4:6) + g2 * de(k, 4:6)
    trial(k) = sqrt(0.5_wp * ((sn(k, 1) - sn(k, 2))**2 + (sn(k, 2) - sn(k, 3))**2 + &
      (sn(k, 3) - sn(k, 1))**2) + 3 * (sn(k, 4)**2 + sn(k, 5)**2 + sn(k, 6)**2))
    rate(k) = max(stateOld(k, 2), floor)
    strain(k) = stateOld(k, 1) + dt * rate(k)
  end do
  call THERMAL(nblock, tempNew, warmth)
  call LAW(nblock, strain, rate, warmth, stress, by_strain, by_rate)
  left = 0
  do k = 1, nblock
    better = max(rate(k) + (trial(k) - relax * rate(k) - stress(k)) / &
      (relax + dt * by_strain(k) + by_rate(k)), 0.1_wp * rate(k), floor)
    change(k) = abs(better - rate(k)) - 0.003_wp * better
    left = left + merge(1, 0, change(k) > 0)
    rate(k) = better
  end do

  do iteration = 1, 50
    if (left == 0) exit
    left = 0
    do k = 1, nblock
      list(left + 1) = k
      left = left + merge(1, 0, change(k) > 0)
    end do
    some_rate(:left) = rate(list(:left))
    some_warmth(:left) = warmth(list(:left))
    strain(:left) = stateOld(list(:left), 1) + dt * some_rate(:left)
    call LAW(left, strain, some_rate, some_warmth, stress, by_strain, by_rate)
    do i = 1, left
      k = list(i)
      better = max(rate(k) + (trial(k) - relax * rate(k) - stress(i)) / &
        (relax + dt * by_strain(i) + by_rate(i)), 0.1_wp * rate(k), floor)
      change(k) = abs(better - rate(k)) - 0.003_wp * better
      rate(k) = better
    end do
  end do

!GCC$ ivdep
  do k = 1, nblock
    r = merge(rate(k), 0.0_wp, rate(k) > floor)
    share = relax * r / max(trial(k), tiny(r))
    p = (sn(k, 1) + sn(k, 2) + sn(k, 3)) * (1 / 3.0_wp)
    sn(k, 1:3) = sn(k, 1:3) - share * (sn(k, 1:3) - p)
    sn(k, 4:6) = sn(k, 4:6) - share * sn(k, 4:6)
    work = 0.5_wp * sum((so(k, 1:3) + sn(k, 1:3)) * de(k, 1:3)) + &
      sum((so(k, 4:6) + sn(k, 4:6)) * de(k, 4:6))
    per_mass = 1 / density(k)
    enerInternNew(k) = enerInternOld(k) + work * per_mass
    enerInelasNew(k) = enerInelasOld(k) + (trial(k) - relax * r) * dt * r * per_mass
    stateNew(k, 1) = stateOld(k, 1) + dt * r
    stateNew(k, 2) = r
  end do
end subroutine
