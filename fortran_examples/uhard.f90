! Abaqus/Standard: flow stress for *PLASTIC, HARDENING=USER.
recursive subroutine uhard(syield, hard, eqplas, eqplasrt, time, dtime, temp, dtemp, noel, npt, &
    layer, kspt, kstep, kinc, cmname, nstatv, statev, numfieldv, predef, dpred, numprops, props)
  !linked:
  use flowstress_host
  !end
  include 'aba_param.inc'
  character(len=80) :: cmname
  dimension hard(3), time(*), statev(nstatv), predef(numfieldv), dpred(*), props(numprops)
  !linked:
  type(c_ptr) :: model
  real(c_double) :: out(5)

  if (.not. flowstress_found(cmname, numprops, props, model)) call xit
  last = 1 + flowstress_history_for(model, c_double)
  if (last > 1) then
    if (flowstress_lacks_states(cmname, nstatv, last)) call xit
    if (flowstress_remembered(cmname, model, time(2) + dtime, eqplas, eqplasrt, temp + dtemp, &
      statev(2:last), out)) call xit
  else
    if (flowstress_failed(cmname, flowstress_eval(model, eqplas, eqplasrt, temp + dtemp, out))) call xit
    out(5) = flowstress_watched(cmname, model, eqplas, eqplasrt, temp + dtemp)
  end if
  syield = out(1)
  ! By strain, by rate, by temperature. Compare this order with your release's manual.
  hard = [out(2), out(3), out(4)]
  if (nstatv > 0) statev(1) = out(5)
end subroutine
