! Abaqus/Explicit, in either precision: the whole material. Newer releases pass arrays for lanneal
! and dt whose first entries are these.
recursive subroutine vumat(nblock, ndir, nshr, nstatev, nfieldv, nprops, lanneal, stepTime, &
    totalTime, dt, cmname, coordMp, charLength, props, density, strainInc, relSpinInc, tempOld, &
    stretchOld, defgradOld, fieldOld, stressOld, stateOld, enerInternOld, enerInelasOld, tempNew, &
    stretchNew, defgradNew, fieldNew, stressNew, stateNew, enerInternNew, enerInelasNew)
  use flowstress_host
  include 'vaba_param.inc'
  character(len=80) :: cmname
  dimension coordMp(nblock, *), charLength(nblock), props(nprops), density(nblock), &
    strainInc(nblock, ndir + nshr), relSpinInc(nblock, nshr), tempOld(nblock), &
    stretchOld(nblock, *), defgradOld(nblock, *), fieldOld(nblock, nfieldv), &
    stressOld(nblock, ndir + nshr), stateOld(nblock, nstatev), enerInternOld(nblock), &
    enerInelasOld(nblock), tempNew(nblock), stretchNew(nblock, *), defgradNew(nblock, *), &
    fieldNew(nblock, nfieldv), stressNew(nblock, ndir + nshr), stateNew(nblock, nstatev), &
    enerInternNew(nblock), enerInelasNew(nblock)
  type(c_ptr) :: model
  type(flowstress_solid) :: solid
  type(flowstress_step) :: step
  logical :: isStartUp

  if (.not. flowstress_found(cmname, nprops, props, model, solid)) call xplb_exit
  nused = flowstress_states_for(model, kind(dt))
  if (flowstress_lacks_states(cmname, nstatev, nused)) call xplb_exit
  ! Plane stress arrives with the same counts as plane strain, so only the user can tell them apart.
  if (nshr < 3 .and. nint(props(7)) /= 1) then
    call flowstress_say(cmname, 'plane stress and shells are not supported; ' // &
      'if all elements are plane strain or axisymmetric, ' // 'set constant 7 to 1')
    call xplb_exit
  end if

  ! The start-up call measures the stiffness with made-up strains: it must be answered elastically.
  isStartUp = stepTime <= 0 .and. totalTime <= 0
  step = flowstress_step(dt, ndir + nshr, FLOWSTRESS_TENSOR_SHEAR)
  if (isStartUp) step%duration = 0
  if (flowstress_failed(cmname, flowstress_update_block(model, solid, step, int(nblock, c_size_t), &
    strainInc, tempNew, stressOld, stateOld, stressNew, stateNew, density, enerInternOld, &
    enerInelasOld, enerInternNew, enerInelasNew))) call xplb_exit

  if (isStartUp) then
    stateNew = stateOld
    enerInternNew = enerInternOld
  else
    stateNew(:, nused + 1:) = stateOld(:, nused + 1:)
    call flowstress_watch_state(cmname, model, real(stateNew(1, :4), c_double))
  end if
end subroutine
