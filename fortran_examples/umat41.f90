! LS-DYNA R11, in either precision: umat41, umat41v and their tangents. The argument lists change
! between releases; if yours differ, keep your own headers and move these bodies into them.
! cm(1:2) are the bulk and shear moduli for the time step, and the library's constants follow.
module flowstress_dyna
  use flowstress_host
  implicit none

contains

  recursive subroutine dyna_material(cm, etype, name, model, solid)
    real, intent(in) :: cm(*)
    character(len=*), intent(in) :: etype
    character(len=16), intent(out) :: name
    type(c_ptr), intent(out) :: model
    type(flowstress_solid), intent(out) :: solid
    integer :: rows

    name = flowstress_numbered(nint(cm(9)))
    select case (etype)
    case ('solid', 'sld2d', 'sldax', 'shl_t', 'tshel', 'sph')
    case default
      call flowstress_say(name, 'plane stress, shells and beams are not supported')
      call dyna_stop
    end select
    rows = max(0, min(nint(cm(10)), int(FLOWSTRESS_MAX_ROWS)))
    if (.not. flowstress_found(name, 8 + 3 * rows, cm(3:10 + 3 * rows), model, solid)) &
      call dyna_stop
  end subroutine

  ! LS-DYNA does not say how many history variables the deck declares, so this routine is told.
  recursive integer function dyna_states(cm, etype)
    real, intent(in) :: cm(*)
    character(len=*), intent(in) :: etype
    !export: integer, parameter :: declared = {states_single}
    integer, parameter :: declared = 15
    character(len=16) :: name
    type(c_ptr) :: model
    type(flowstress_solid) :: solid

    call dyna_material(cm, etype, name, model, solid)
    dyna_states = flowstress_states_for(model, kind(1.0))
    if (flowstress_states_for(model, c_float) <= declared) return
    call flowstress_say(name, 'this model has kinetics; ' // 'export the routine from it, and raise NHV')
    call dyna_stop
  end function

  recursive subroutine dyna_stop
    call cstop('E R R O R  T E R M I N A T I O N')
  end subroutine

  ! n points that share a time step. The solver's own plastic strain counts, as it may be mapped.
  recursive subroutine dyna_update(cm, etype, n, dt, eps, temps, sig, epsps, hsvs)
    integer, intent(in) :: n
    real, intent(in) :: cm(*), dt, eps(n, 6), temps(n)
    character(len=*), intent(in) :: etype
    real, intent(inout) :: sig(n, 6), epsps(n), hsvs(:, :)
    real :: sig_old(n, 6), old(n, size(hsvs, 2)), new(n, size(hsvs, 2))
    character(len=16) :: name
    type(c_ptr) :: model
    type(flowstress_solid) :: solid

    call dyna_material(cm, etype, name, model, solid)
    sig_old = sig
    old = hsvs
    old(:, 1) = epsps
    if (flowstress_failed(name, flowstress_update_block(model, solid, &
      flowstress_engineering(real(dt, c_double), 6), int(n, c_size_t), eps, temps, sig_old, old, &
      sig, new))) call dyna_stop
    if (dt > 0) call flowstress_watch_state(name, model, real(new(1, :4), c_double))
    hsvs = new
    epsps = new(:, 1)
  end subroutine

  recursive function dyna_tangent(cm, etype, dt, sig, hsv) result(es)
    real, intent(in) :: cm(*), dt, sig(6), hsv(:)
    character(len=*), intent(in) :: etype
    real :: es(6, 6)
    character(len=16) :: name
    type(c_ptr) :: model
    type(flowstress_solid) :: solid
    type(flowstress_tangent_terms) :: terms
    integer :: first, last

    call dyna_material(cm, etype, name, model, solid)
    ! The state in double precision: without the low parts that single precision keeps.
    first = merge(FLOWSTRESS_STATES_SINGLE, FLOWSTRESS_STATES, kind(1.0) == c_float)
    last = first + flowstress_states_for(model, c_double) - FLOWSTRESS_STATES
    if (flowstress_failed(name, flowstress_update_tangent(model, solid, &
      flowstress_engineering(real(dt, c_double), 6), real(sig, c_double), &
      real([hsv(:FLOWSTRESS_STATES), hsv(first + 1:last)], c_double), terms))) call dyna_stop
    es = real(terms%stiffness)
  end function

end module flowstress_dyna

recursive subroutine umat41(cm, eps, sig, epsp, hsv, dt1, capa, etype, tt, temper, failel, crv, &
    nnpcrv, cma, qmat, elsiz, idele, reject)
  use flowstress_dyna
  dimension cm(*), eps(6), sig(6), hsv(1, *), crv(*), nnpcrv(*), cma(*), qmat(3, 3), epsps(1)
  character(len=5) :: etype
  logical :: failel, reject
  integer(selected_int_kind(18)) :: idele

  epsps = epsp
  call dyna_update(cm, etype, 1, dt1, eps, [temper], sig, epsps, &
    hsv(:, :dyna_states(cm, etype)))
  epsp = epsps(1)
end subroutine

recursive subroutine umat41v(cm, d1, d2, d3, d4, d5, d6, sig1, sig2, sig3, sig4, sig5, sig6, &
    epsps, hsvs, lft, llt, dt1siz, capa, etype, tt, temps, failels, nlqa, crv, nnpcrv, cma, qmat, &
    elsizv, idelev, reject)
  use flowstress_dyna
  include 'nlqparm'
  dimension cm(*), d1(*), d2(*), d3(*), d4(*), d5(*), d6(*), sig1(*), sig2(*), sig3(*), sig4(*), &
    sig5(*), sig6(*), epsps(*), hsvs(nlq, *), dt1siz(*), temps(*), crv(*), nnpcrv(*), cma(*), &
    qmat(nlq, 3, 3), elsizv(*)
  character(len=5) :: etype
  logical :: failels(*), reject
  integer(selected_int_kind(18)) :: idelev(*)

  ! Each point has a time step of its own, though they seldom differ.
  i = lft
  do j = lft, llt
    if (j < llt) then
      if (abs(dt1siz(j + 1) - dt1siz(i)) <= 0) cycle
    end if
    call advance(i, j)
    i = j + 1
  end do

contains

  recursive subroutine advance(i, j)
    integer, intent(in) :: i, j
    real :: eps(i:j, 6), sig(i:j, 6)
    integer :: k
    do k = i, j
      eps(k, :) = [d1(k), d2(k), d3(k), d4(k), d5(k), d6(k)]
      sig(k, :) = [sig1(k), sig2(k), sig3(k), sig4(k), sig5(k), sig6(k)]
    end do
    call dyna_update(cm, etype, j - i + 1, dt1siz(i), eps, temps(i:j), sig, epsps(i:j), &
      hsvs(i:j, :dyna_states(cm, etype)))
    sig1(i:j) = sig(:, 1)
    sig2(i:j) = sig(:, 2)
    sig3(i:j) = sig(:, 3)
    sig4(i:j) = sig(:, 4)
    sig5(i:j) = sig(:, 5)
    sig6(i:j) = sig(:, 6)
  end subroutine

end subroutine

recursive subroutine utan41(cm, eps, sig, epsp, hsv, dt1, unsym, capa, etype, tt, temper, es, crv, &
    nnpcrv, failel, cma, qmat)
  use flowstress_dyna
  dimension cm(*), eps(6), sig(6), hsv(*), es(6, 6), crv(*), nnpcrv(*), cma(*), qmat(3, 3)
  character(len=5) :: etype
  logical :: unsym, failel

  es = dyna_tangent(cm, etype, dt1, sig, hsv(:dyna_states(cm, etype)))
end subroutine

recursive subroutine utan41v(cm, d1, d2, d3, d4, d5, d6, sig1, sig2, sig3, sig4, sig5, sig6, &
    epsps, hsvs, unsym, lft, llt, dt1siz, capa, etype, tt, temps, dsave, nlqa, crv, nnpcrv, &
    failels, cma, qmat)
  use flowstress_dyna
  include 'nlqparm'
  dimension cm(*), d1(*), d2(*), d3(*), d4(*), d5(*), d6(*), sig1(*), sig2(*), sig3(*), sig4(*), &
    sig5(*), sig6(*), epsps(*), hsvs(nlq, *), dt1siz(*), temps(*), dsave(nlq, 6, 6), crv(*), &
    nnpcrv(*), cma(*), qmat(nlq, 3, 3)
  character(len=5) :: etype
  logical :: unsym, failels(*)

  do k = lft, llt
    dsave(k, :, :) = dyna_tangent(cm, etype, dt1siz(k), &
      [sig1(k), sig2(k), sig3(k), sig4(k), sig5(k), sig6(k)], hsvs(k, :dyna_states(cm, etype)))
  end do
end subroutine
