! Stand-ins for the two modules of OpenRadioss's kit, with the members that the routine uses.
module law_user
  type ulawbuf
    integer :: id
    character(len=100) :: name
  end type
end module

module law_userso
  type ulawintbuf
    real(8), dimension(129) :: depsxx, depsyy, depszz, depsxy, depsyz, depszx, sigoxx, sigoyy, &
      sigozz, sigoxy, sigoyz, sigozx, signxx, signyy, signzz, signxy, signyz, signzx, sigvxx, sigvyy, &
      sigvzz, sigvxy, sigvyz, sigvzx, temp, dpla
  end type
end module
