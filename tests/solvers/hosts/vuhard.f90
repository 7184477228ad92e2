! out: stress, its derivatives by strain, rate and temperature, and the range flags.
subroutine hook(mat, n, strain, rate, temperature, out)
  use job, only: dp, material, states, now, state_old, state_new
  include 'vaba_param.inc'
  type(material) :: mat
  real(dp) :: strain(n), rate(n), temperature, out(n, 5)
  dimension props(size(mat%constants)), eqps(n), eqpsRate(n), tempOld(n), tempNew(n), yield(n), &
    dyieldDtemp(n), dyieldDeqps(n, 2), stateOld(n, states), stateNew(n, states), field(n), jElem(n)
  props = mat%constants
  eqps = strain
  eqpsRate = rate
  tempOld = 20
  tempNew = temperature
  stateOld = spread(state_old(:states), 1, n)
  time = now
  call vuhard(n, jElem, 1, 1, 1, 0, time, time, time, mat%name, states, 0, size(props), props, &
    tempOld, tempNew, field, field, stateOld, eqps, eqpsRate, yield, dyieldDtemp, dyieldDeqps, stateNew)
  state_new(:states) = stateNew(1, :)
  out = 0
  out(:, :4) = reshape([yield, dyieldDeqps, dyieldDtemp], [n, 4])
  if (states > 0) out(:, 5) = stateNew(:, 1)
end subroutine
