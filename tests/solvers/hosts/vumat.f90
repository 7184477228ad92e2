! Abaqus/Explicit, with the newer header's arrays. Its own result is the internal energy.
subroutine history(mat, n, increments, results)
  use job, only: dp, material, components, states, steps, step_time => dt, temperature_after, moves, &
    at_state, at_tangent, at_plastic_work, at_own, columns
  include 'vaba_param.inc'
  type(material) :: mat
  real(dp) :: increments(n, 6), results(n, columns)
  integer, parameter :: order(6) = [1, 2, 3, 4, 6, 5]
  dimension props(size(mat%constants)), strain(n, components), stress(n, components, 0:1), &
    state(n, states, 0:1), energy(n, 2, 0:1), density(n), temperature(n, 0:1), dtArray(2 * n + 1), &
    unused(n, 9), jInfoArray(6)

  props = mat%constants
  jInfoArray = 0
  density = 7.8e-9_dp
  dtArray = step_time
  time = 0
  stress = 0
  state = 0
  energy = 0
  state(:, :, 1) = -1
  temperature = temperature_after(0)

  ! The packager's made-up strain is far past yield.
  strain = 0
  strain(:, 4) = 0.5
  call advance(0, 1)
  results(:, at_tangent + 22) = stress(:, 4, 1)
  if (any(abs(state(:, :, 1)) > 0)) error stop 'the start-up call changed the state'

  do i = 1, steps
    strain = moves(i) * increments(:, order(:components))
    time = i * step_time
    temperature(:, 0) = temperature_after(i - 1)
    temperature(:, 1) = temperature_after(i)
    state(:, :, mod(i, 2)) = -1
    call advance(1 - mod(i, 2), mod(i, 2))
  end do
  new = mod(steps, 2)
  if (any(state(:, states:, new) <= -1)) error stop 'a state variable was not written'
  results(:, order(:components)) = stress(:, :, new)
  results(:, at_state + 1:at_state + 5) = state(:, :5, new)
  results(:, at_own) = energy(:, 1, new) * density
  results(:, at_plastic_work) = energy(:, 2, new) * density

contains

  subroutine advance(old, new)
    integer :: old, new
    call vumat(n, 3, components - 3, states, 0, size(props), jInfoArray, time, time, dtArray, &
      mat%name, unused, unused, props, density, strain, unused, temperature(:, 0), unused, unused, &
      unused, stress(:, :, old), state(:, :, old), energy(:, 1, old), energy(:, 2, old), &
      temperature(:, 1), unused, unused, unused, stress(:, :, new), state(:, :, new), &
      energy(:, 1, new), energy(:, 2, new))
  end subroutine

end subroutine
