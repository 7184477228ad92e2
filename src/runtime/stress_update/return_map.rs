//! The return mapping: the plastic rate r >= 0 at which the overstress
//!
//! ```text
//! f(r) = trial - 3 G dt r - flow stress(strain + dt r, r, temperature)
//! ```
//!
//! vanishes, or 0 if f(0) <= 0. Within a cell f is quadratic, so one lookup near the last rate
//! nearly always gives the exact root.

use crate::runtime::volume::lanes::Vector;
use crate::runtime::volume::patch::{Keys, Patch};
use crate::runtime::volume::{Response, Volume};

/// Every other guess halves the bracket, so by then it has shrunk by 2^-100 at least.
const MAX_GUESSES: usize = 200;

/// Of the trial stress.
const ROUNDING: f64 = 1e-14;

/// The terms of f.
#[derive(Clone, Copy)]
pub(super) struct Overstress<V> {
    /// The trial von Mises stress; NaN for an unusable point.
    pub trial: V,
    /// 3 G dt: the stress that flow relaxes, per unit of rate.
    pub relaxation: V,
    pub strain: V,
    pub temperature: V,
    pub duration: V,
}

/// What the patch at one guess says.
#[derive(Clone, Copy)]
pub(super) struct Attempt<V> {
    /// The answer, or NaN if it is not on this patch.
    pub rate: V,
    /// The root of the patch's quadratic, on the patch or not.
    pub estimate: V,
    /// f at the guess.
    residual: V,
}

impl<V: Vector> Overstress<V> {
    /// The rate, or 0 if it is NaN, negative, or would relax more than all of the trial stress.
    #[inline(always)]
    pub fn feasible(&self, rate: V) -> V {
        let zero = rate.splat(0.0);
        let rate = rate.at_least(zero);
        (rate * self.relaxation).if_at_most(self.trial, rate, zero)
    }

    #[inline(always)]
    pub fn keys<'a>(&self, volume: &'a Volume, rate: V) -> Keys<'a, V> {
        volume.keys([self.strain + self.duration * rate, rate, self.temperature])
    }

    #[inline(always)]
    pub fn attempt(&self, guess: V, patch: &Patch<V>) -> Attempt<V> {
        // f(guess + d) = residual - a d - b d^2. Of its roots this is the one where f falls, which
        // is the stable one, in the form that does not cancel.
        let residual = self.trial - self.relaxation * guess - patch.stress;
        let a = self.relaxation + patch.by_strain * self.duration + patch.by_rate;
        let (b, twice) = (patch.twist * self.duration, residual + residual);
        // Hosts may trap invalid operations, so there are none even where f has no root.
        let (zero, discriminant) = (guess.splat(0.0), a * a + (b + b) * twice);
        let divisor = a + discriminant.at_least(zero).square_root();
        let change = twice / (divisor + guess.splat(1e-100).zero_unless_equal(divisor, zero));

        let ([strain_bounds, rate_bounds], estimate) = (&patch.bounds, guess + change);
        let root = zero.if_at_most(discriminant, estimate.at_least(zero), guess.splat(f64::NAN));
        let root = rate_bounds.admit(change, root);
        let root = strain_bounds.admit(change * self.duration, root);
        // Elastic where the guess is 0 and f(0) <= 0.
        Attempt { rate: guess.at_least(residual).if_at_most(zero, zero, root), estimate, residual }
    }
}

impl Overstress<f64> {
    /// Walks from cell to cell inside a shrinking bracket, so it ends whatever the law does.
    /// NaN for an unusable point.
    #[inline(never)]
    pub fn solve(&self, volume: &Volume) -> f64 {
        if self.trial.is_nan() {
            return f64::NAN;
        }
        // f(slow) > 0 >= f(fast). Until there is such a slow rate, the point may be elastic.
        let (mut slow, mut fast) = (None, self.trial / self.relaxation);
        let mut guess = fast;
        for count in 0..MAX_GUESSES {
            let Attempt { rate, estimate, residual } =
                self.attempt(guess, &self.keys(volume, guess).locate().patch());
            if !rate.is_nan() {
                return rate;
            }
            if residual > 0.0 {
                slow = Some(guess);
            } else {
                fast = guess;
            }
            let is_free = count % 2 == 0;
            guess = match slow {
                _ if is_free && slow.unwrap_or(0.0) < estimate && estimate < fast => estimate,
                Some(slow) => slow.midpoint(fast),
                None => 0.0,
            };
        }
        guess
    }

    /// The same for any flow stress of strain and rate, by Newton's method from a feasible `guess`
    /// inside a shrinking bracket.
    pub fn solve_for(&self, mut guess: f64, flow: impl Fn(f64, f64) -> Response) -> f64 {
        let (mut slow, mut fast) = (None, self.trial / self.relaxation);
        for count in 0..MAX_GUESSES {
            let at = flow(self.strain + self.duration * guess, guess);
            let residual = self.trial - self.relaxation * guess - at.stress;
            if residual.is_nan()
                || guess == 0.0 && residual <= 0.0
                || residual.abs() <= ROUNDING * self.trial
            {
                return guess + 0.0 * residual;
            }
            if residual > 0.0 {
                slow = Some(guess);
            } else {
                fast = guess;
            }
            let estimate =
                guess + residual / (self.relaxation + at.by_strain * self.duration + at.by_rate);
            // Newton's method crosses the cells of a concave law in few steps, if at all.
            let is_free = count < MAX_GUESSES / 4 || count % 2 == 0;
            guess = match slow {
                _ if is_free && slow.unwrap_or(0.0) < estimate && estimate < fast => estimate,
                Some(slow) => slow.midpoint(fast),
                None => 0.0,
            };
        }
        guess
    }
}
