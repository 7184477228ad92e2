! What a user would compile instead. The VUMATs' loops run over the block, so that they can be
! vectorised.
module NAMED(laws)
  implicit none
  integer, parameter :: wp = KIND

  ! A network's cost does not depend on what it has learned, so the weights are arbitrary.
  real(wp) :: w1(15, 3), b1(15), w2(15, 15), b2(15), w3(15)

contains

  subroutine set_weights()
    integer :: i
    w1 = reshape([(0.5 * sin(1.0 * i), i = 1, 45)], shape(w1))
    w2 = reshape([(0.3 * sin(2.0 * i), i = 1, 225)], shape(w2))
    b1 = w2(:, 1)
    b2 = w2(:, 2)
    w3 = 0.05 * w2(:, 3)
  end subroutine

  ! (A + B e^n)(1 + C ln r)(1 - T*^m). The thermal factor is computed once per increment.
  pure subroutine johnson_cook_thermal(n, temperature, thermal)
    integer, intent(in) :: n
    real(wp), intent(in) :: temperature(n)
    real(wp), intent(out) :: thermal(n)
    thermal = 1 - exp(0.8_wp * log(min(max((temperature - 20) * (1 / 1640.0_wp), 1e-6_wp), 0.99_wp)))
  end subroutine

  pure subroutine johnson_cook(n, strain, rate, thermal, stress, by_strain, by_rate)
    integer, intent(in) :: n
    real(wp), intent(in) :: strain(n), rate(n), thermal(n)
    real(wp), intent(out) :: stress(n), by_strain(n), by_rate(n)
    real(wp) :: power, viscous
    integer :: k
    do k = 1, n
      power = 100 * exp(0.34_wp * log(strain(k)))
      viscous = (1 + 0.06_wp * log(rate(k))) * thermal(k)
      stress(k) = (250 + power) * viscous
      by_strain(k) = 0.34_wp * power / strain(k) * viscous
      by_rate(k) = (250 + power) * thermal(k) * 0.06_wp / rate(k)
    end do
  end subroutine

  pure subroutine network_thermal(n, temperature, thermal)
    integer, intent(in) :: n
    real(wp), intent(in) :: temperature(n)
    real(wp), intent(out) :: thermal(n)
    thermal = 1000 / (temperature + 273.15_wp)
  end subroutine

  ! 3-15-15-1 with tanh, and one backward pass for the derivatives.
  pure subroutine network(n, strain, rate, thermal, stress, by_strain, by_rate)
    integer, intent(in) :: n
    real(wp), intent(in) :: strain(n), rate(n), thermal(n)
    real(wp), intent(out) :: stress(n), by_strain(n), by_rate(n)
    real(wp) :: one(136, 15), two(136, 15), ln_rate(136)
    integer :: j, k
    ln_rate(:n) = log(rate)
    do j = 1, 15
      one(:n, j) = tanh(b1(j) + w1(j, 1) * strain + 0.3_wp * w1(j, 2) * ln_rate(:n) + w1(j, 3) * thermal)
    end do
    stress = 4.5_wp + 0.15_wp * ln_rate(:n)
    do j = 1, 15
      do k = 1, n
        two(k, j) = tanh(b2(j) + sum(w2(j, :) * one(k, :)))
        stress(k) = stress(k) + w3(j) * two(k, j)
        two(k, j) = w3(j) * (1 - two(k, j)**2)
      end do
    end do
    by_strain = 0
    by_rate = 0.15_wp
    do j = 1, 15
      do k = 1, n
        one(k, j) = sum(w2(:, j) * two(k, :)) * (1 - one(k, j)**2)
        by_strain(k) = by_strain(k) + w1(j, 1) * one(k, j)
        by_rate(k) = by_rate(k) + 0.3_wp * w1(j, 2) * one(k, j)
      end do
    end do
    stress = exp(stress)
    by_strain = stress * by_strain
    by_rate = stress * by_rate / rate
  end subroutine

end module

subroutine NAMED(set_weights)()
  use NAMED(laws)
  call set_weights()
end subroutine

#define LAW johnson_cook
#define THERMAL johnson_cook_thermal
subroutine NAMED(johnson_cook)( &
#include "rival_vumat.inc"
#undef LAW
#undef THERMAL

#define LAW network
#define THERMAL network_thermal
subroutine NAMED(network)( &
#include "rival_vumat.inc"

! A 3-15-7-1 sigmoid network, point by point as it is published, with its three derivatives.
subroutine NAMED(network_vuhard)(nblock, jElem, kIntPt, kLayer, kSecPt, lAnneal, stepTime, &
    totalTime, dt, cmname, nstatev, nfieldv, nprops, props, tempOld, tempNew, fieldOld, fieldNew, &
    stateOld, eqps, eqpsRate, yield, dyieldDtemp, dyieldDeqps, stateNew)
  use NAMED(laws)
  implicit real(wp) (a-h, o-z)
  character(len=80) :: cmname
  dimension tempNew(nblock), eqps(nblock), eqpsRate(nblock), yield(nblock), dyieldDtemp(nblock), &
    dyieldDeqps(nblock, 2), x(3), one(15), two(7), slope(3)
  do k = 1, nblock
    x = [eqps(k), 0.2_wp * log(eqpsRate(k)), 0.002_wp * (tempNew(k) - 750)]
    one = 1 / (1 + exp(-(b1 + matmul(w1, x))))
    two = 1 / (1 + exp(-(b2(:7) + matmul(w2(:7, :), one))))
    yield(k) = 100 + 300 * sum(w3(:7) * two)
    slope = 300 * matmul(matmul(w3(:7) * two * (1 - two), w2(:7, :)) * one * (1 - one), w1)
    dyieldDeqps(k, 1) = slope(1)
    dyieldDeqps(k, 2) = 0.2_wp * slope(2) / eqpsRate(k)
    dyieldDtemp(k) = 0.002_wp * slope(3)
  end do
end subroutine
