! Ansys Mechanical APDL: the whole material, for TB,USER. Material 7 has the name MAT7.
recursive subroutine usermat(matId, elemId, kDomIntPt, kLayer, kSectPt, ldstep, isubst, keycut, &
    nDirect, nShear, ncomp, nStatev, nProp, Time, dTime, Temp, dTemp, stress, ustatev, dsdePl, &
    sedEl, sedPl, epseq, Strain, dStrain, epsPl, prop, coords, var0, defGrad_t, defGrad, tsstif, &
    epsZZ, cutFactor, pVolDer, hrmflg, var3, var4, var5, var6, var7)
  use flowstress_host
  implicit none
  ! On Linux, Ansys looks for the compiler's own name, usermat_.
!DEC$ IF DEFINED(_WIN32)
!DEC$ ATTRIBUTES DLLEXPORT, ALIAS:"USERMAT" :: usermat
!DEC$ ENDIF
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
  if (.not. flowstress_found(name, nProp, prop, model, solid)) stop 1
  if (flowstress_lacks_states(name, nStatev, flowstress_states_for(model, c_double))) stop 1
  ! Elements with reduced integration take their hourglass stiffness from this.
  tsstif = shear_modulus(Temp + dTemp + ustatev(5))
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

contains

  ! E and nu are linear between the rows of the elasticity, and constant beyond them.
  pure real(c_double) function shear_modulus(temperature)
    real(c_double), intent(in) :: temperature
    real(c_double) :: at(3), hot(3)
    integer :: row
    at = solid%elasticity(:, 1)
    do row = 2, int(solid%rows)
      hot = solid%elasticity(:, row)
      if (temperature < hot(1)) then
        at = at + max(temperature - at(1), 0.0_c_double) / (hot(1) - at(1)) * (hot - at)
        exit
      end if
      at = hot
    end do
    shear_modulus = at(2) / (2 * (1 + at(3)))
  end function

end subroutine
