! OpenRadioss's Starter, then its Engine. Its own result is density times sound speed squared.
subroutine history(mat, n, increments, results)
  use job
  use law_user
  use law_userso
  implicit none
  type(material) :: mat
  integer :: n, i, deck, listing, nuparam, nuvar, nfunc, ifunc(1), ngl(n)
  real(dp) :: increments(n, 6), results(n, columns), uparam(100), parmat(3), rho(n), soundsp(n), &
    viscmax(n), sigy(n), pla(n), unused(n)
  real(dp), allocatable :: uvar(:, :)
  type(ulawbuf) :: starter
  type(ulawintbuf) :: b

  open (newunit=deck, status='scratch')
  open (newunit=listing, status='scratch')
  write (deck, '(*(g0, :, ", "))') mat%constants(:8)
  write (deck, '(g0, ", ", g0, ", ", g0)') mat%constants(9:)
  rewind (deck)
  ! The bridge to the library drops the Starter's buffer, and the kit passes one that nothing fills.
  starter = ulawbuf(0, '')
  call lecmuser01(deck, listing, uparam, 100, nuparam, nuvar, ifunc, 1, nfunc, parmat, starter)
  close (deck)
  close (listing)

  allocate (uvar(n, nuvar), source=0.0_dp)
  rho = 7.8e-9_dp
  pla = 0
  associate (e => increments, s => results)
    do i = 1, steps
      b%depsxx(:n) = moves(i) * e(:, 1); b%depsxy(:n) = moves(i) * 2 * e(:, 4)
      b%depsyy(:n) = moves(i) * e(:, 2); b%depszx(:n) = moves(i) * 2 * e(:, 5)
      b%depszz(:n) = moves(i) * e(:, 3); b%depsyz(:n) = moves(i) * 2 * e(:, 6)
      b%sigoxx(:n) = s(:, 1); b%sigoyy(:n) = s(:, 2); b%sigozz(:n) = s(:, 3)
      b%sigoxy(:n) = s(:, 4); b%sigozx(:n) = s(:, 5); b%sigoyz(:n) = s(:, 6)
      b%temp = temperature_after(i)
      call luser01(n, nuparam, nuvar, nfunc, ifunc, ifunc, unused, i * dt, dt, uparam, rho, unused, &
        unused, ngl, soundsp, viscmax, uvar, unused, sigy, pla, b)
      s(:, 1) = b%signxx(:n); s(:, 2) = b%signyy(:n); s(:, 3) = b%signzz(:n)
      s(:, 4) = b%signxy(:n); s(:, 5) = b%signzx(:n); s(:, 6) = b%signyz(:n)
      s(:, at_plastic_work) = s(:, at_plastic_work) + sigy * b%dpla(:n)
    end do
  end associate
  results(:, at_state + 1) = pla
  results(:, at_state + 2:at_state + 5) = uvar(:, 2:5)
  results(:, at_own) = rho * soundsp**2
end subroutine
