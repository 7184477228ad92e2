//! A host's reals, and its arrays of the shape `[columns][points]`. Arithmetic is always f64.

use super::state;
use crate::volume::lanes::Lanes;

/// The type of a host's reals: `f64` or `f32`.
#[allow(private_bounds, reason = "no other type can be one")]
pub trait Real: Stored {
    /// How many state variables a point has.
    const STATES: usize = if Self::IS_SINGLE { state::COUNT_SINGLE } else { state::COUNT };
}

impl Real for f64 {}
impl Real for f32 {}

pub(super) trait Stored: Copy + Default {
    const IS_SINGLE: bool;

    fn read<V: Lanes>(lanes: V, source: &[Self]) -> V;
    /// Returns what the rounding left out.
    fn write<V: Lanes>(value: V, target: &mut [Self]) -> V;
}

impl Stored for f64 {
    const IS_SINGLE: bool = false;

    #[inline(always)]
    fn read<V: Lanes>(lanes: V, source: &[Self]) -> V {
        lanes.read(source)
    }
    #[inline(always)]
    fn write<V: Lanes>(value: V, target: &mut [Self]) -> V {
        value.write(target);
        value.splat(0.0)
    }
}

impl Stored for f32 {
    const IS_SINGLE: bool = true;

    #[inline(always)]
    fn read<V: Lanes>(lanes: V, source: &[Self]) -> V {
        lanes.read_single(source)
    }
    #[inline(always)]
    fn write<V: Lanes>(value: V, target: &mut [Self]) -> V {
        value.write_single(target)
    }
}

/// One vector's place in the arrays of a block.
#[derive(Clone, Copy)]
pub(super) struct Cursor<V> {
    /// Any value: it proves that the instruction set exists.
    pub lanes: V,
    pub points: usize,
    pub first: usize,
}

impl<V: Lanes> Cursor<V> {
    #[inline(always)]
    fn range(self, column: usize) -> std::ops::Range<usize> {
        let start = column * self.points + self.first;
        start..start + V::WIDTH
    }

    #[inline(always)]
    pub fn get<R: Stored>(self, array: &[R], column: usize) -> V {
        R::read(self.lanes, &array[self.range(column)])
    }

    /// Returns what the rounding left out.
    #[inline(always)]
    pub fn set<R: Stored>(self, array: &mut [R], column: usize, value: V) -> V {
        R::write(value, &mut array[self.range(column)])
    }

    /// A sum that single precision keeps in two parts, the second in column `low` of the state.
    #[inline(always)]
    pub fn get_sum<R: Stored>(self, array: &[R], column: usize, state: &[R], low: usize) -> V {
        let high = self.get(array, column);
        if R::IS_SINGLE { high + self.get(state, low) } else { high }
    }

    #[inline(always)]
    pub fn set_low<R: Stored>(self, state: &mut [R], low: usize, left_out: V) {
        if R::IS_SINGLE {
            self.set(state, low, left_out);
        }
    }
}

/// Work on a range of points that can be done at any vector width.
pub(super) trait Sweep {
    /// Covers as many whole vectors as fit from `at.first` on, and returns the first point left.
    fn sweep<V: crate::volume::lanes::Vector>(&mut self, at: Cursor<V>) -> usize;
}

/// Runs `work` over all points: on the widest vectors, and then on the rest one by one.
#[inline(always)]
pub(super) fn sweep_all(level: fearless_simd::Level, points: usize, work: &mut impl Sweep) {
    let mut first = 0;
    if points >= 4 {
        first = fearless_simd::dispatch!(level, simd => sweep_vectors(simd, points, work));
    }
    if first < points {
        work.sweep(Cursor { lanes: 0.0, points, first });
    }
}

#[inline(always)]
fn sweep_vectors<S: fearless_simd::Simd>(simd: S, points: usize, work: &mut impl Sweep) -> usize {
    use fearless_simd::{SimdBase, f64x4, f64x8};
    if <S::f64s as SimdBase<S>>::LEN >= 8 {
        work.sweep(Cursor { lanes: <f64x8<S> as SimdBase<S>>::splat(simd, 0.0), points, first: 0 })
    } else {
        work.sweep(Cursor { lanes: <f64x4<S> as SimdBase<S>>::splat(simd, 0.0), points, first: 0 })
    }
}
