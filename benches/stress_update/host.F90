! Times each routine on the same history. They take turns, and each one's best time counts.
! Arguments: the least and greatest tested strain, rate and temperature.
program host
  use omp_lib
  implicit none
  integer, parameter :: wp = KIND, n = 136, blocks = 8, steps = 60, rounds = 40
  ! The library's state variables, and the rivals' two.
  integer, parameter :: own_states = merge(15, 5, wp == 4)
  real(wp), parameter :: props(11) = [real(wp) :: 1, 11, 21, 1, 0.9, 0, 0, 1, 0, 80000, 0.33]
  real(wp), parameter :: direction(6) = [-0.9, 0.5, 0.4, 0.2, -0.15, 0.28]
  character(len=80), parameter :: name = 'BILLET'
  external :: vumat, johnson_cook_plain, johnson_cook_vector, network_plain, network_vector, vuhard, &
    network_vuhard_plain, network_vuhard_vector
  real(wp), dimension(n, blocks) :: strains, rates, temperatures
  real(wp) :: range(6), wobble(n, 6)
  real(8) :: best(5)
  character(len=32) :: argument
  integer :: i, b, round, history

  do i = 1, 6
    call get_command_argument(i, argument)
    read (argument, *) range(i)
  end do
  ! Smooth fields that sweep the tested range, as over a mesh.
  do b = 1, blocks
    do i = 1, n
      strains(i, b) = range(1) + (range(2) - range(1)) * 0.8 * wave(0.031 * i + 1.3 * b)
      rates(i, b) = range(3) * (range(4) / range(3))**wave(0.017 * i - 0.9 * b)
      temperatures(i, b) = range(5) + (range(6) - range(5)) * wave(0.011 * i + 2.1 * b)
    end do
  end do
  wobble = reshape([(sin(1.7 * i * i), i = 1, size(wobble))], shape(wobble))
  call set_weights_plain()
  call set_weights_vector()

  do history = 0, 1
    best = huge(best)
    do round = 1, rounds
      best(1) = min(best(1), material(vumat, own_states))
      best(2) = min(best(2), material(johnson_cook_plain, 2))
      best(3) = min(best(3), material(johnson_cook_vector, 2))
      if (round > 5) cycle
      best(4) = min(best(4), material(network_plain, 2))
      best(5) = min(best(5), material(network_vector, 2))
    end do
    call heading(merge('VUMAT, steady rates ', 'VUMAT, noisy rates  ', history == 0))
    call line('Johnson-Cook, scalar maths', 2)
    call line('Johnson-Cook, vector maths', 3)
    call line('3-15-15-1, scalar maths', 4)
    call line('3-15-15-1, vector maths', 5)
  end do

  best = huge(best)
  do round = 1, rounds
    best(1) = min(best(1), hardening(vuhard))
    if (round > 10) cycle
    best(2) = min(best(2), hardening(network_vuhard_plain), hardening(network_vuhard_vector))
  end do
  call heading('VUHARD')
  call line('3-15-7-1 network', 2)

#if KIND == 8
  best = huge(best)
  do round = 1, rounds / 4
    do i = 1, 5
      best(i) = min(best(i), one_by_one(i))
    end do
  end do
  call heading('UHARD, one point a call')
  call line('flowstress UFLOW', 2)
  call line('flowstress standalone UFLOW', 3)
  call line('3-15-7-1 network', 4)
  call line('flowstress UMAT', 5)
#endif

  history = 0
  best = huge(best)
  do round = 1, 5 * rounds
    do i = 1, 2
      best(i) = min(best(i), team(i))
    end do
  end do
  print '(a, f5.2, a)', 'VUMAT on two threads:', 2 * best(1) / best(2), ' times one'

contains

  ! Processor time, which other programs disturb least, unless the threads are being compared.
  real(8) function clock()
    call cpu_time(clock)
    if (omp_get_level() > 0) clock = omp_get_wtime()
  end function

  real(wp) function wave(phase)
    real, intent(in) :: phase
    wave = 0.5 + 0.5 * sin(phase)
  end function

  subroutine heading(title)
    character(len=*), intent(in) :: title
    print '(a, t32, a)', title, 'ns/point  x flowstress'
    call line('flowstress', 1)
  end subroutine

  subroutine line(title, contender)
    character(len=*), intent(in) :: title
    integer, intent(in) :: contender
    print '(2x, a, t32, f8.2, f14.1)', title, 1e9 * best(contender) / (n * blocks * steps), &
      best(contender) / best(1)
  end subroutine

  ! The wall time for one history on each thread.
  real(8) function team(threads)
    integer, intent(in) :: threads
    real(8) :: seconds
    seconds = 0
    !$omp parallel num_threads(threads) reduction(max: seconds)
    seconds = material(vumat, own_states)
    !$omp end parallel
    team = seconds
  end function

  ! Long untimed steps bring every point to steady flow. In the timed ones the fastest point takes
  ! strain increments of 1e-5; with noise, each increment is off by up to half of itself.
  real(8) function material(routine, states)
    external :: routine
    integer, intent(in) :: states
    integer, parameter :: warm_up = 12
    real(wp) :: stress(n, 6, blocks, 0:1), state(n, states, blocks, 0:1), energy(n, 2, blocks, 0:1), &
      increments(n, 6, blocks, 0:1), density(n), dt, unused(n, 9)
    integer :: step, old, new, b, c
    stress = 0
    state = 0
    energy = 0
    density = 4.4e-9
    state(:, 1, :, 0) = strains
    material = 0
    do step = 1 - warm_up, steps
      old = modulo(step + 1, 2)
      new = 1 - old
      if (step == 1) then
        dt = 1e-5 / range(4)
        do b = 1, blocks
          do c = 1, 6
            increments(:, c, b, 0) = direction(c) * rates(:, b) * dt * (1 + 0.5 * history * wobble(:, c))
            increments(:, c, b, 1) = direction(c) * rates(:, b) * dt * (1 - 0.5 * history * wobble(:, c))
          end do
        end do
        !$omp barrier
        material = clock()
      end if
      do b = 1, blocks
        if (step < 1) then
          call settle(routine, states, b, stress(:, :, b, old), state(:, :, b, old), &
            stress(:, :, b, new), state(:, :, b, new))
          cycle
        end if
        call routine(n, 3, 3, states, 0, 11, 0, dt, dt, dt, name, unused, unused, props, density, &
          increments(:, :, b, modulo(step / 4, 2)), unused, temperatures(:, b), unused, unused, unused, &
          stress(:, :, b, old), state(:, :, b, old), energy(:, 1, b, old), energy(:, 2, b, old), &
          temperatures(:, b), unused, unused, unused, stress(:, :, b, new), state(:, :, b, new), &
          energy(:, 1, b, new), energy(:, 2, b, new))
      end do
    end do
    !$omp barrier
    material = clock() - material
    if (.not. all(state(:, 2, :, new) > 0.2 * rates .and. state(:, 2, :, new) < 5 * rates)) &
      error stop 'a point is not flowing at its rate'
  end function

  ! One long step of each point, on its own time scale.
  subroutine settle(routine, states, b, stress_old, state_old, stress_new, state_new)
    external :: routine
    integer, intent(in) :: states, b
    real(wp) :: stress_old(n, 6), state_old(n, states), stress_new(n, 6), state_new(n, states)
    real(wp) :: stress(6), state(states), dt, unused(9), one(1), energy(2)
    integer :: k
    one = 1
    do k = 1, n
      dt = 2e-3 / rates(k, b)
      call routine(1, 3, 3, states, 0, 11, 0, dt, dt, dt, name, unused, unused, props, one, &
        2e-3_wp * direction, unused, temperatures(k:k, b), unused, unused, unused, [stress_old(k, :)], &
        [state_old(k, :)], one, one, temperatures(k:k, b), unused, unused, unused, stress, state, &
        energy(1:1), energy(2:2))
      stress_new(k, :) = stress
      state_new(k, :) = state
    end do
  end subroutine

  real(8) function hardening(routine)
    external :: routine
    real(wp) :: out(n, 4), state(n, 2), one
    integer :: step, b, elements(n)
    one = 1
    hardening = clock()
    do step = 1, steps
      do b = 1, blocks
        call routine(n, elements, 1, 1, 1, 0, one, one, one, name, 1, 0, 4, props, temperatures(:, b), &
          temperatures(:, b), state, state, state(:, 1), strains(:, b), rates(:, b), out(:, 1), &
          out(:, 2), out(:, 3:4), state(:, 2))
      end do
    end do
    hardening = clock() - hardening
    if (.not. all(out(:, 1) > 0)) error stop 'no stress'
  end function

#if KIND == 8
  real(8) function one_by_one(which)
    integer, intent(in) :: which
    real(wp) :: out(4), stress(6, n, blocks), state(5, n, blocks), ddsdde(36), spare(9, 8), dt, one
    integer :: step, b, k, elements(1)
    one = 1
    out = 1
    spare = 0
    stress = 0
    state = 0
    state(1, :, :) = strains
    one_by_one = clock()
    do step = 1, steps
      do b = 1, blocks
        do k = 1, n
          associate (e => strains(k, b), r => rates(k, b), t => temperatures(k, b))
            select case (which)
            case (1)
              call uhard(out(1), out(2:), e, r, spare, one, t, 0.0_wp, 1, 1, 1, 1, 1, 1, name, 1, &
                state(:, k, b), 0, spare, spare, 4, props)
            case (2)
              call uflow1(out(1), out(2), out(3), e, r, t)
            case (3)
              call uflow2(out(1), out(2), out(3), e, r, t)
            case (4)
              call network_vuhard_plain(1, elements, 1, 1, 1, 0, one, one, one, name, 1, 0, 4, props, &
                t, t, spare, spare, spare, e, r, out(1), out(2), out(3:), spare)
            case (5)
              dt = 2e-3 / r
              call umat(stress(:, k, b), state(:, k, b), ddsdde, spare(1, 1), spare(2, 1), spare(3, 1), &
                spare(4, 1), spare(:, 2), spare(:, 3), spare(5, 1), spare, 2e-3_wp * direction, spare, &
                dt, t, 0.0_wp, spare, spare, name, 3, 3, 6, 5, props, 11, spare, spare, spare(6, 1), &
                one, spare, spare, 1, 1, 1, 1, 1, 1)
            end select
          end associate
        end do
      end do
    end do
    one_by_one = clock() - one_by_one
    if (.not. out(1) > 0) error stop 'no stress'
  end function
#endif

end program

subroutine xit
  error stop
end subroutine

subroutine xplb_exit
  error stop
end subroutine
