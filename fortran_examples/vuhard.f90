! Abaqus/Explicit, in either precision: flow stress for *PLASTIC, HARDENING=USER.
recursive subroutine vuhard(nblock, jElem, kIntPt, kLayer, kSecPt, lAnneal, stepTime, totalTime, &
    dt, cmname, nstatev, nfieldv, nprops, props, tempOld, tempNew, fieldOld, fieldNew, stateOld, &
    eqps, eqpsRate, yield, dyieldDtemp, dyieldDeqps, stateNew)
  !linked:
  use flowstress_host
  !end
  include 'vaba_param.inc'
  character(len=80) :: cmname
  dimension jElem(nblock), props(nprops), tempOld(nblock), tempNew(nblock), &
    fieldOld(nblock, nfieldv), fieldNew(nblock, nfieldv), stateOld(nblock, nstatev), eqps(nblock), &
    eqpsRate(nblock), yield(nblock), dyieldDtemp(nblock), dyieldDeqps(nblock, 2), &
    stateNew(nblock, nstatev)
  !linked:
  type(c_ptr) :: model
  integer(c_int32_t) :: status

  if (.not. flowstress_found(cmname, nprops, props, model)) call xplb_exit
  last = 1 + flowstress_history_for(model, kind(dt))
  if (last > 1) then
    if (flowstress_lacks_states(cmname, nstatev, last)) call xplb_exit
    stateNew(:, last + 1:) = stateOld(:, last + 1:)
    status = flowstress_harden_history(model, real(totalTime, c_double), int(nblock, c_size_t), &
      eqps, eqpsRate, tempNew, stateOld(:, 2:last), stateNew(:, 2:last), yield, dyieldDeqps(:, 1), &
      dyieldDeqps(:, 2), dyieldDtemp, stateNew(:, 1))
  else if (nstatev > 0) then
    if (nstatev > 1) stateNew(:, 2:) = stateOld(:, 2:)
    status = flowstress_harden_block(model, int(nblock, c_size_t), eqps, eqpsRate, tempNew, yield, &
      dyieldDeqps(:, 1), dyieldDeqps(:, 2), dyieldDtemp, flags=stateNew(:, 1))
  else
    status = flowstress_harden_block(model, int(nblock, c_size_t), eqps, eqpsRate, tempNew, yield, &
      dyieldDeqps(:, 1), dyieldDeqps(:, 2), dyieldDtemp)
  end if
  if (flowstress_failed(cmname, status)) call xplb_exit
  if (totalTime > 0) kflags = flowstress_watched(cmname, model, real(eqps(1), c_double), &
    real(eqpsRate(1), c_double), real(tempNew(1), c_double))
end subroutine
