! OpenRadioss, double precision: the whole material for solids, as /MAT/USER01.
! The solver never tells a user law its material's number, so constant 7 does: 3 stands for MAT3.

! The Starter's part reads the eight leading constants, and then the rows of the elasticity.
subroutine lecmuser01(iin, iout, uparam, maxuparam, nuparam, nuvar, ifunc, maxfunc, nfunc, &
    stifint, userbuf)
  use law_user
  use flowstress_host
  implicit none
  integer :: iin, iout, maxuparam, nuparam, nuvar, maxfunc, nfunc, ifunc(maxfunc), status
  real(c_double) :: uparam(maxuparam), stifint
  type(ulawbuf) :: userbuf
  character(len=16) :: name
  type(c_ptr) :: model
  type(flowstress_solid) :: solid

  name = 'USER01'
  read (iin, *, iostat=status) uparam(:8)
  if (status == 0) then
    nuparam = 8 + 3 * max(0, min(nint(uparam(8)), int(FLOWSTRESS_MAX_ROWS)))
    read (iin, *, iostat=status) uparam(9:nuparam)
  end if
  if (status /= 0) then
    call flowstress_say(name, 'expected a line of eight constants, ' // &
      'then the rows of the elasticity')
    call arret(2)
  end if
  if (.not. (uparam(7) >= 1 .and. uparam(7) < 1d9 .and. mod(uparam(7), 1d0) <= 0)) then
    call flowstress_say(name, 'set constant 7 to the number of the ' // &
      'material, so that each gets its own model')
    call arret(2)
  end if
  name = flowstress_numbered(nint(uparam(7)))
  if (.not. flowstress_found(name, nuparam, uparam, model, solid)) call arret(2)
  stifint = flowstress_wave_modulus(solid)
  if (.not. stifint > 0) then
    call flowstress_say(name, flowstress_last_error())
    call arret(2)
  end if
  nuvar = flowstress_states_for(model, c_double)
  nfunc = 0
  write (iout, '(5x, 2a)') 'flowstress model: ', trim(flowstress_name(model))
end subroutine

! The Engine's part. The solver's own plastic strain counts, as it may be an initial condition.
recursive subroutine luser01(nel, nuparam, nuvar, nfunc, ifunc, npf, tf, time, timestep, uparam, &
    rho, volume, eint, ngl, soundsp, viscmax, uvar, off, sigy, pla, userbuf)
  use law_userso
  use flowstress_host
  implicit none
  integer :: nel, nuparam, nuvar, nfunc, ifunc(nfunc), npf(*), ngl(nel), k
  real(c_double) :: tf(*), time, timestep, uparam(nuparam), rho(nel), volume(nel), eint(nel), &
    soundsp(nel), viscmax(nel), uvar(nel, nuvar), off(nel), sigy(nel), pla(nel)
  type(ulawintbuf) :: userbuf
  real(c_double) :: eps(nel, 6), sig_old(nel, 6), sig(nel, 6), old(nel, nuvar)
  character(len=16) :: name
  type(c_ptr) :: model
  type(flowstress_solid) :: solid

  name = flowstress_numbered(nint(uparam(7)))
  if (.not. flowstress_found(name, nuparam, uparam, model, solid)) call arret(2)
  if (flowstress_lacks_states(name, nuvar, flowstress_states_for(model, c_double))) call arret(2)
  associate (b => userbuf)
    do k = 1, nel
      eps(k, :) = [b%depsxx(k), b%depsyy(k), b%depszz(k), b%depsxy(k), b%depsyz(k), b%depszx(k)]
      sig_old(k, :) = [b%sigoxx(k), b%sigoyy(k), b%sigozz(k), b%sigoxy(k), b%sigoyz(k), b%sigozx(k)]
    end do
    old = uvar
    old(:, 1) = pla
    if (flowstress_failed(name, flowstress_update_block(model, solid, &
      flowstress_engineering(timestep, 6), int(nel, c_size_t), eps, b%temp(:nel), sig_old, old, &
      sig, uvar))) call arret(2)
    ! With kinetics, the retained strain follows the usual state variables.
    k = merge(FLOWSTRESS_STATES + 1, 1, nuvar > FLOWSTRESS_STATES)
    if (flowstress_failed(name, flowstress_eval_batch(model, int(nel, c_size_t), uvar(:, k), &
      uvar(:, 2), uvar(:, 4), stress=sigy))) call arret(2)
    b%signxx(:nel) = sig(:, 1)
    b%signyy(:nel) = sig(:, 2)
    b%signzz(:nel) = sig(:, 3)
    b%signxy(:nel) = sig(:, 4)
    b%signyz(:nel) = sig(:, 5)
    b%signzx(:nel) = sig(:, 6)
    b%sigvxx(:nel) = 0
    b%sigvyy(:nel) = 0
    b%sigvzz(:nel) = 0
    b%sigvxy(:nel) = 0
    b%sigvyz(:nel) = 0
    b%sigvzx(:nel) = 0
    b%dpla(:nel) = uvar(:, 1) - pla
  end associate
  if (timestep > 0) call flowstress_watch_state(name, model, [uvar(1, :4)])
  pla = uvar(:, 1)
  soundsp = sqrt(flowstress_wave_modulus(solid) / rho)
  viscmax = 0
end subroutine
