! Ansys Mechanical APDL: the whole material, for TB,USER. Material 7 has the name MAT7.
recursive subroutine usermat(matId, elemId, kDomIntPt, kLayer, kSectPt, ldstep, isubst, keycut, &
    nDirect, nShear, ncomp, nStatev, nProp, Time, dTime, Temp, dTemp, stress, ustatev, dsdePl, &
    sedEl, sedPl, epseq, Strain, dStrain, epsPl, prop, coords, var0, defGrad_t, defGrad, tsstif, &
    epsZZ, cutFactor, pVolDer, hrmflg, var3, var4, var5, var6, var7)
  use flowstress_host
  implicit none
!DEC$ ATTRIBUTES DLLEXPORT, ALIAS:"USERMAT" :: usermat
  integer :: matId, elemId, kDomIntPt, kLayer, kSectPt, ldstep, isubst, keycut, nDirect, nShear, &
    ncomp, nStatev, nProp
  real(c_double) :: Time, dTime, Temp, dTemp, stress(ncomp), ustatev(nStatev), &
    dsdePl(ncomp, ncomp), sedEl, sedPl, epseq, Strain(ncomp), dStrain(ncomp), epsPl(ncomp), &
    prop(nProp), coords(3), var0, defGrad_t(3, 3), defGrad(3, 3), tsstif(2), epsZZ, cutFactor, &
    pVolDer(3), hrmflg, var3, var4, var5, var6, var7
  character(len=16) :: name
  type(c_ptr) :: model
  type(flowstress_solid) :: solid
  type(flowstress_tangent_terms) :: terms
  integer(c_int32_t) :: status

  keycut = 0
  name = flowstress_numbered(matId)
  if (.not. flowstress_found(name, prop, model, solid)) stop 1
  if (flowstress_lacks_states(name, nStatev, int(FLOWSTRESS_STATES))) stop 1
  status = flowstress_update(model, solid, flowstress_engineering(dTime, ncomp), dStrain, &
    Temp + dTemp, stress, ustatev, terms)
  if (flowstress_failed(name, status)) then
    if (status /= FLOWSTRESS_ERROR_NOT_FINITE) stop 1
    keycut = 1
    cutFactor = flowstress_cut_back
    return
  end if
  call flowstress_watch_state(name, model, ustatev)
  dsdePl = terms%stiffness(:ncomp, :ncomp)
  epsPl = epsPl + terms%plastic_strain(:ncomp)
  epseq = ustatev(1)
  sedEl = terms%elastic_energy
  sedPl = sedPl + terms%plastic_work
end subroutine
