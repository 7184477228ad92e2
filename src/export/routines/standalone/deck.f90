! Whether the deck fits this file, which holds one material in fixed units. If not, says why.
recursive logical function flowstress_fits(cmname, units)
  implicit none
  integer, parameter :: dp = selected_real_kind(15), word = selected_int_kind(9)
  character(len=80) :: cmname
  real(dp) :: units(4)
  real(dp), parameter :: own(4) = (/ {real_units} /)
  ! A digest of the first name is kept, as threads can store one word at once, but not a name.
  integer(word), save :: first = 0
  integer(word) :: words(20), digest
  integer :: i
  words = transfer(cmname, words)
  digest = 0
  do i = 1, 20
    digest = ieor(ior(ishft(digest, 5), ishft(digest, -27)), words(i))
  end do
  if (first == 0) first = digest
  flowstress_fits = .false.
  if (first /= digest) then
    write (*, '(4a)') 'flowstress: ', trim(cmname), ' is a second material; ', &
      'export without --standalone to serve several'
  else if (any(abs(units - own) > 1e-6_dp * own)) then
    write (*, '(2a, 4g13.6)') 'flowstress: the deck and this file differ in units; ', &
      'export again, or give the constants', own
  else
    flowstress_fits = .true.
  end if
end function
