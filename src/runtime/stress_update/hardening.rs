//! Flow stress, derivatives and range flags in a host's own precision, for hosts that do the
//! return mapping themselves.

use arrayvec::ArrayVec;

use super::real::Real;
use super::sweep::{Cursor, Sweep, sweep_all};
use super::{UpdateError, outcome, unequal_lengths};
use crate::runtime::model::{FLOWSTRESS_UNUSABLE, Model};
use crate::runtime::units::Conversion;
use crate::runtime::volume::lanes::{Lanes, Vector};
use crate::runtime::volume::note_unusable;

/// The arrays of a hardening call, all of one length.
#[derive(Debug)]
pub struct Hardening<'a, R> {
    /// Strain, rate and temperature.
    pub points: [&'a [R]; 3],
    /// Stress, then its derivatives by strain, rate and temperature.
    pub results: [&'a mut [R]; 4],
    /// The sum of the range flags, as a real for a state variable.
    pub flags: Option<&'a mut [R]>,
}

/// [`Volume::eval`](crate::runtime::volume::Volume::eval) and [`Model::range_flags`] for a block of points.
pub fn harden_block<R: Real>(model: &Model, arrays: Hardening<R>) -> Result<(), UpdateError> {
    let points = arrays.points[0].len();
    let outputs = arrays.results.iter().chain(&arrays.flags).map(|array| array.len());
    if arrays.points.iter().map(|array| array.len()).chain(outputs).any(|length| length != points) {
        return Err(unequal_lengths());
    }
    outcome(sweep_all(model.volume.level(), points, &mut (model, arrays)))
}

impl<R: Real> Sweep for (&Model, Hardening<'_, R>) {
    #[inline(always)]
    fn sweep<V: Vector, const VECTORS: usize>(&mut self, lanes: V) -> Option<usize> {
        let (model, Hardening { points: [e, r, t], results: [a, b, c, d], flags }) = self;
        let (volume, flagger, points, mut unusable) =
            (&model.volume, Flagger::new(model), e.len(), None);
        let (e, r, t) = (&e[..points], &r[..points], &t[..points]);
        let mut outputs = [&mut a[..points], &mut b[..points], &mut c[..points], &mut d[..points]];
        let vectors = points.div_ceil(V::WIDTH);
        for start in (0..vectors).step_by(VECTORS) {
            let strip = start..vectors.min(start + VECTORS);
            let mut keys = ArrayVec::<_, VECTORS>::new();
            for vector in strip.clone() {
                let at = Cursor::of_vector(lanes, vector, points);
                let point = [at.get(e), at.get(r), at.get(t)];
                keys.push(volume.keys(point));
                if let Some(flags) = flags {
                    at.set(flags, flagger.flags(point));
                }
            }
            let mut cells = ArrayVec::<_, VECTORS>::new();
            for keys in &keys {
                cells.push(keys.locate());
            }
            for (vector, cell) in strip.zip(&cells) {
                let (at, results) = (Cursor::of_vector(lanes, vector, points), cell.results());
                for (output, result) in outputs.iter_mut().zip(results) {
                    at.set(output, result);
                }
                if results[0].any_nan() {
                    note_unusable(results[0], at.first, &mut unusable);
                    if let Some(flags) = flags {
                        at.set(flags, Flagger::or_unusable(at.get(flags), results[0]));
                    }
                }
            }
        }
        unusable
    }
}

/// [`Model::range_flags`] on vectors.
pub(super) struct Flagger {
    conversions: [Conversion; 3],
    limits: [[(f64, i32); 2]; 3],
}

impl Flagger {
    #[inline(always)]
    pub fn new(model: &Model) -> Self {
        Self { conversions: model.volume.units().conversions(), limits: model.tested.limits() }
    }

    #[inline(always)]
    pub fn flags<V: Lanes>(&self, [strain, rate, temperature]: [V; 3]) -> V {
        let [_, to_rate, to_celsius] = self.conversions;
        let rate = rate * rate.splat(to_rate.scale);
        let celsius = temperature * rate.splat(to_celsius.scale) + rate.splat(to_celsius.shift);
        let [strains, rates, temperatures] = self.limits;
        side(strain, strains) + side(rate, rates) + side(celsius, temperatures)
    }

    /// Replaces the flags where `result` is NaN.
    #[inline(always)]
    pub fn or_unusable<V: Lanes>(flags: V, result: V) -> V {
        result.if_at_most(result, flags, flags.splat(FLOWSTRESS_UNUSABLE.into()))
    }
}

#[inline(always)]
fn side<V: Lanes>(x: V, [(least, below), (most, above)]: [(f64, i32); 2]) -> V {
    let unless_below = x.if_at_most(x.splat(most), x.splat(0.0), x.splat(above.into()));
    x.splat(least).if_at_most(x, unless_below, x.splat(below.into()))
}
