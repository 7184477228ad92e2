//! Walking over a host's arrays in vectors of any width.
//!
//! The work on a vector is a long chain of dependent steps. The processor overlaps few such chains, so
//! each step is taken for a strip of vectors before the next begins.

use fearless_simd::{Level, Simd, SimdBase, dispatch, f64x4, f64x8};

use super::real::Stored;
use crate::runtime::volume::lanes::{Lanes, Vector};

/// Vectors in a strip. What they pass from step to step stays in the L1 cache.
const STRIP: usize = 6;

/// Work on points that can be done at any vector width.
pub(super) trait Sweep {
    /// Returns the first unusable point. There are no points, or at least a vector of them.
    fn sweep<V: Vector, const VECTORS: usize>(&mut self, lanes: V) -> Option<usize>;
}

/// Runs `work` on the widest vectors, or one by one if the points do not fill one.
#[inline(always)]
pub(super) fn sweep_all(level: Level, points: usize, work: &mut impl Sweep) -> Option<usize> {
    if points >= 4
        && let Some(unusable) = dispatch!(level, simd => sweep_vectors(simd, points, work))
    {
        return unusable;
    }
    work.sweep::<f64, 1>(0.0)
}

#[inline(always)]
fn sweep_vectors<S: Simd>(simd: S, points: usize, work: &mut impl Sweep) -> Option<Option<usize>> {
    if <S::f64s as SimdBase<S>>::LEN < 8 {
        Some(work.sweep::<_, STRIP>(<f64x4<S> as SimdBase<S>>::splat(simd, 0.0)))
    } else if points >= 8 {
        Some(work.sweep::<_, STRIP>(<f64x8<S> as SimdBase<S>>::splat(simd, 0.0)))
    } else {
        None
    }
}

/// The first `count` columns of an array of the shape `[columns][points]`; the rest are empty. As all
/// have one length, the compiler checks a vector's bounds once for all of them.
#[inline(always)]
pub(super) fn columns<R, const N: usize>(array: &[R], count: usize, points: usize) -> [&[R]; N] {
    let mut columns = [&array[..0]; N];
    for (index, column) in columns.iter_mut().enumerate() {
        if index < count {
            *column = &array[index * points..][..points];
        }
    }
    columns
}

#[inline(always)]
pub(super) fn columns_mut<R, const N: usize>(
    mut array: &mut [R],
    count: usize,
    points: usize,
) -> [&mut [R]; N] {
    let mut columns: [&mut [R]; N] = std::array::from_fn(|_| Default::default());
    for (index, column) in columns.iter_mut().enumerate() {
        if index < count {
            (*column, array) = std::mem::take(&mut array).split_at_mut(points);
        }
    }
    columns
}

/// One vector's place among the points.
#[derive(Clone, Copy)]
pub(super) struct Cursor<V> {
    /// Any value: it proves that the instruction set exists.
    pub lanes: V,
    pub first: usize,
}

impl<V: Lanes> Cursor<V> {
    /// The last vector overlaps the one before it, whose points get the same results again.
    #[inline(always)]
    pub fn of_vector(lanes: V, vector: usize, points: usize) -> Self {
        Self { lanes, first: (vector * V::WIDTH).min(points - V::WIDTH) }
    }

    #[inline(always)]
    pub fn get<R: Stored>(self, column: &[R]) -> V {
        R::read(self.lanes, &column[self.first..])
    }

    /// Returns what the rounding left out.
    #[inline(always)]
    pub fn set<R: Stored>(self, column: &mut [R], value: V) -> V {
        R::write(value, &mut column[self.first..])
    }

    /// A sum that single precision keeps in two parts.
    #[inline(always)]
    pub fn get_sum<R: Stored>(self, high: &[R], low: &[R]) -> V {
        if R::IS_SINGLE { self.get(high) + self.get(low) } else { self.get(high) }
    }

    #[inline(always)]
    pub fn set_low<R: Stored>(self, low: &mut [R], left_out: V) {
        if R::IS_SINGLE {
            self.set(low, left_out);
        }
    }
}
