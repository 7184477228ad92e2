! Whether the table has a stress for a point with these flags. Warns once if they suggest a missing
! temperature, a wrong unit or an undeclared time scale.
recursive logical function flowstress_known{suffix}(rate, temp, flags)
  implicit none
  real(selected_real_kind(15)) :: rate, temp
  integer :: flags
  logical, save :: has_warned(2) = .false.
  flowstress_known{suffix} = flags /= 64
  if (flags == 64) write (*, '(2a)') 'flowstress: the strain, rate or ', &
    'temperature is a NaN or an infinity'
  if (iand(flags, 8) /= 0 .and. .not. has_warned(1)) then
    has_warned(1) = .true.
    write (*, '(a, es10.3, 2a)') 'flowstress: warning: a strain rate of', rate, &
      ' is outside the tested range; ', 'is the time scale declared?'
  end if
  if (iand(flags, 48) /= 0 .and. .not. has_warned(2)) then
    has_warned(2) = .true.
    write (*, '(a, es10.3, 2a)') 'flowstress: warning: a temperature of', temp, &
      ' is outside the tested range; ', 'is it set, and in the declared unit?'
  end if
end function
