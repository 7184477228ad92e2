! Calls UFLOW1 as DEFORM would, with the arguments and the output of the lookup example.
program call_uflow
  implicit none
  double precision :: point(3), stress, by_strain, by_rate
  character(len=64) :: word
  integer :: axis
  do axis = 1, 3
    call get_command_argument(axis + 1, word)
    read (word, *) point(axis)
  end do
  call uflow1(stress, by_strain, by_rate, point(1), point(2), point(3))
  print '(a, /, es25.16e3)', 'stress', stress
end program
