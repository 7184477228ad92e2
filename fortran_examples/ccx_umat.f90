! CalculiX: the whole material, for a library that a material named @ABAQUSNL_FLOW_UMAT@NAME loads.
! Unless energies are printed, explicit steps of CalculiX 2.20 pass a stale stress, and the job
! diverges. So stress and strain are kept here, after the library's state variables.
recursive subroutine ccx_umat(stress, statev, ddsdde, sse, spd, scd, rpl, ddsddt, drplde, drpldt, &
    stran, dstran, time, dtime, temp, dtemp, predef, dpred, cmname, ndi, nshr, ntens, nstatv, &
    props, nprops, coords, drot, pnewdt, celent, dfgrd0, dfgrd1, noel, npt, layer, kspt, kstep, &
    kinc) bind(C, name='UMAT')
  use, intrinsic :: iso_c_binding, only: c_char
  use flowstress_host
  implicit none
  integer(c_int32_t) :: ndi, nshr, ntens, nstatv, nprops, noel, npt, layer, kspt, kstep, kinc
  real(c_double) :: stress(6), statev(nstatv), ddsdde(6, 6), sse, spd, scd, rpl, ddsddt(6), &
    drplde(6), drpldt, stran(6), dstran(6), time(2), dtime, temp, dtemp, predef, dpred, &
    props(nprops), coords(3), drot(3, 3), pnewdt, celent, dfgrd0(3, 3), dfgrd1(3, 3)
  character(kind=c_char) :: cmname(80)
  integer :: kept
  character(len=80) :: name
  type(c_ptr) :: model
  type(flowstress_solid) :: solid
  type(flowstress_step) :: step
  type(flowstress_tangent_terms) :: terms
  integer(c_int32_t) :: status
  real(c_double) :: increment(6)

  name = transfer(cmname, name)
  ! CalculiX overruns an array of its own if there are more.
  if (nprops > 21) then
    call flowstress_say(name, 'CalculiX holds 21 constants; ' // 'give at most 4 elasticity rows')
    stop 201
  end if
  if (.not. flowstress_found(name, int(nprops), props, model, solid)) stop 201
  kept = flowstress_states_for(model, c_double)
  if (flowstress_lacks_states(name, nstatv, kept + 12)) stop 201
  ! Before the first increment of an explicit step, the wave speed is taken from the tangent.
  step = flowstress_engineering(merge(dtime, 0.0_c_double, kinc > 0), 6)

  ! A fresh state has nothing kept yet, and takes the deck's initial stress.
  increment = dstran
  if (any(abs(statev(:kept)) > 0)) then
    stress = statev(kept + 1:kept + 6)
    increment = (stran + dstran) - statev(kept + 7:kept + 12)
  end if
  status = flowstress_update(model, solid, step, increment, temp + dtemp, stress, statev, terms)
  ! An explicit step would ignore a cut-back, and go on with a frozen stress.
  if (flowstress_failed(name, status)) stop 201
  if (kinc > 0) call flowstress_watch_state(name, model, statev)
  statev(kept + 1:kept + 6) = stress
  statev(kept + 7:kept + 12) = stran + dstran
  ddsdde = terms%stiffness
end subroutine
