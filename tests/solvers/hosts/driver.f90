! Runs a job from standard input through one mock host, and prints each point's results.
! Every block of every material is a task of its own, so the threads' first calls collide.
! Here components run 11 22 33 12 13 23 with tensor shear, and tangents are by engineering shear.
module job
  use, intrinsic :: iso_fortran_env, only: dp => real64
  implicit none

  ! Where a point's results go.
  integer, parameter :: at_state = 6, at_tangent = 11, at_plastic_work = 48, at_own = 49, &
    at_cut_back = 50, at_shear_stiffness = 51, columns = 52

  type material
    character(len=80) :: name
    integer :: number
    real(dp), allocatable :: constants(:)
  end type

  integer :: components, states, steps
  real(dp) :: dt, first_temperature, warming
  ! The first and the last step of a pause.
  integer :: pause(2)

  ! For a hook of one point with a history: the time at the end of the increment, and its state at
  ! the start and after the last call.
  real(dp) :: now = 0, state_old(64) = 0, state_new(64) = 0
  !$omp threadprivate(now, state_old, state_new)

contains

  integer function moves(step)
    integer, intent(in) :: step
    moves = merge(0, 1, step >= pause(1) .and. step <= pause(2))
  end function

  real(dp) function temperature_after(step)
    integer, intent(in) :: step
    temperature_after = first_temperature + step * warming
  end function

end module

program driver
  use, intrinsic :: ieee_arithmetic
  use job
  implicit none
  type(material), allocatable :: materials(:)
  real(dp), allocatable :: increments(:, :), results(:, :, :)
  logical(4) :: is_trapping
  integer :: count, constants, points, block, m, first, last, k

  read (*, *) count, points, block, components, states, steps, dt, first_temperature, warming, pause
  allocate (materials(count), increments(points, 6), results(points, columns, count))
  do m = 1, count
    read (*, *) materials(m)%name, materials(m)%number, constants
    allocate (materials(m)%constants(constants))
    if (constants > 0) read (*, *) materials(m)%constants
  end do
  read (*, *) (increments(k, :), k = 1, points)

  ! Some solvers trap these, so sound input must raise none.
  call ieee_set_halting_mode(ieee_usual, all(ieee_is_finite([increments, first_temperature])))
  results = 0
  !$omp parallel do collapse(2) schedule(static, 1) private(last)
  do first = 1, points, block
    do m = 1, count
      last = min(first + block - 1, points)
      call history(materials(m), last - first + 1, increments(first:last, :), results(first:last, :, m))
    end do
  end do
  call ieee_get_halting_mode(ieee_invalid, is_trapping)
  if (is_trapping .neqv. all(ieee_is_finite([increments, first_temperature]))) error stop 'traps changed'
  do m = 1, count
    do k = 1, points
      print '(a, *(es25.16e3))', 'result', results(k, :, m)
    end do
  end do
end program

! The solvers' own ways to end a job.
subroutine xit
  call end_job(3)
end subroutine

subroutine xplb_exit
  call end_job(3)
end subroutine

subroutine cstop(message)
  character(len=*) :: message
  print '(a)', message
  call end_job(3)
end subroutine

subroutine arret(code)
  integer :: code
  call end_job(1 + code)
end subroutine

! Several threads may fail at once, and only one may run the exit handlers.
subroutine end_job(status)
  integer :: status
  !$omp critical (ending)
  call exit(status)
  !$omp end critical (ending)
end subroutine
