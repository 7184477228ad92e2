//! Flow stress, derivatives and range flags in a host's own precision, for hosts that do the
//! return mapping themselves.

use super::real::{Cursor, Real, Sweep, sweep_all};
use super::{UpdateError, unequal_lengths};
use crate::Model;
use crate::model::FLOWSTRESS_UNUSABLE;
use crate::units::Conversion;
use crate::volume::Volume;
use crate::volume::lanes::{Lanes, Vector};
use crate::volume::patch::Located;

/// Vectors that go through each stage together.
const STRIP: usize = 17;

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

/// [`Volume::eval`] and [`Model::range_flags`] for a block of points.
pub fn harden_block<R: Real>(model: &Model, arrays: Hardening<R>) -> Result<(), UpdateError> {
    let points = arrays.points[0].len();
    let outputs = arrays.results.iter().chain(&arrays.flags).map(|array| array.len());
    if arrays.points.iter().map(|array| array.len()).chain(outputs).any(|length| length != points) {
        return Err(unequal_lengths());
    }
    let mut pass =
        Pass { volume: &model.volume, flagger: Flagger::new(model), arrays, unusable: None };
    sweep_all(model.volume.level(), points, &mut pass);
    pass.unusable.map_or(Ok(()), |point| Err(UpdateError::UnusablePoint(point)))
}

struct Pass<'a, 'b, R> {
    volume: &'a Volume,
    flagger: Flagger,
    arrays: Hardening<'b, R>,
    unusable: Option<usize>,
}

impl<R: Real> Sweep for Pass<'_, '_, R> {
    #[inline(always)]
    fn sweep<V: Vector>(&mut self, at: Cursor<V>) -> usize {
        if V::WIDTH == 1 { self.strips::<V, 1>(at) } else { self.strips::<V, STRIP>(at) }
    }
}

impl<R: Real> Pass<'_, '_, R> {
    #[inline(always)]
    fn point<V: Lanes>(&self, at: Cursor<V>) -> [V; 3] {
        let [strain, rate, temperature] = self.arrays.points;
        [at.get(strain, 0), at.get(rate, 0), at.get(temperature, 0)]
    }

    #[inline(always)]
    fn strips<V: Vector, const VECTORS: usize>(&mut self, mut at: Cursor<V>) -> usize {
        let mut cells: [Option<Located<V>>; VECTORS] = [const { None }; VECTORS];
        while at.points - at.first >= V::WIDTH {
            let vectors = ((at.points - at.first) / V::WIDTH).min(VECTORS);
            for (vector, cell) in cells[..vectors].iter_mut().enumerate() {
                let at = Cursor { first: at.first + vector * V::WIDTH, ..at };
                *cell = Some(self.volume.locate(self.point(at)));
            }
            for cell in &cells[..vectors] {
                let Some(cell) = cell else { break };
                let results = cell.results();
                for (array, result) in self.arrays.results.iter_mut().zip(results) {
                    at.set(array, 0, result);
                }
                let mut flags = self.flagger.flags(self.point(at));
                if results[0].any_nan() {
                    flags = Flagger::mark_unusable(flags, results[0], at.first, &mut self.unusable);
                }
                if let Some(array) = &mut self.arrays.flags {
                    at.set(array, 0, flags);
                }
                at.first += V::WIDTH;
            }
        }
        at.first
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

    /// Replaces the flags where `result` is NaN, and notes the first such point of the call.
    #[inline(always)]
    pub fn mark_unusable<V: Lanes>(flags: V, result: V, at: usize, first: &mut Option<usize>) -> V {
        crate::volume::note_unusable(result, at, first);
        result.if_at_most(result, flags, flags.splat(FLOWSTRESS_UNUSABLE.into()))
    }
}

#[inline(always)]
fn side<V: Lanes>(x: V, [(least, below), (most, above)]: [(f64, i32); 2]) -> V {
    let unless_below = x.if_at_most(x.splat(most), x.splat(0.0), x.splat(above.into()));
    x.splat(least).if_at_most(x, unless_below, x.splat(below.into()))
}
