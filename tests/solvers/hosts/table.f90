! Prints the standalone table's answer for each point on standard input.
program table
  implicit none
  double precision :: point(3), out(4)
  integer :: flags, status
  do
    read (*, *, iostat=status) point
    if (status /= 0) exit
    call flowstress_table(point(1), point(2), point(3), out, flags)
    print '(a, 4es25.16e3, i4)', 'result', out, flags
  end do
end program
