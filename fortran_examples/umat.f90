! Abaqus/Standard: the whole material, with the terms of a coupled temperature-displacement step.
recursive subroutine umat(stress, statev, ddsdde, sse, spd, scd, rpl, ddsddt, drplde, drpldt, &
    stran, dstran, time, dtime, temp, dtemp, predef, dpred, cmname, ndi, nshr, ntens, nstatv, &
    props, nprops, coords, drot, pnewdt, celent, dfgrd0, dfgrd1, noel, npt, layer, kspt, kstep, kinc)
  use flowstress_host
  include 'aba_param.inc'
  character(len=80) :: cmname
  dimension stress(ntens), statev(nstatv), ddsdde(ntens, ntens), ddsddt(ntens), drplde(ntens), &
    stran(ntens), dstran(ntens), time(2), predef(*), dpred(*), props(nprops), coords(3), &
    drot(3, 3), dfgrd0(3, 3), dfgrd1(3, 3)
  type(c_ptr) :: model
  type(flowstress_solid) :: solid
  type(flowstress_tangent_terms) :: terms
  integer(c_int32_t) :: status

  if (.not. flowstress_found(cmname, nprops, props, model, solid)) call xit
  if (flowstress_lacks_states(cmname, nstatv, flowstress_states_for(model, c_double))) call xit
  status = flowstress_update(model, solid, flowstress_engineering(dtime, ntens), dstran, &
    temp + dtemp, stress, statev, terms)
  if (flowstress_failed(cmname, status)) then
    if (status /= FLOWSTRESS_ERROR_NOT_FINITE) call xit
    pnewdt = flowstress_cut_back
    return
  end if
  call flowstress_watch_state(cmname, model, statev)
  ddsdde = terms%stiffness(:ntens, :ntens)
  ddsddt = terms%stress_by_temperature(:ntens)
  rpl = terms%heat_rate
  drplde = terms%heat_by_strain(:ntens)
  drpldt = terms%heat_by_temperature
  sse = terms%elastic_energy
  spd = spd + terms%plastic_work
end subroutine
