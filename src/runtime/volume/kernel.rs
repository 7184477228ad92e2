//! Trilinear lookup, written once for single points and for vectors of them.
//!
//! A lookup is one long chain of dependent steps: key, cell, corners, blend. The processor overlaps
//! few such chains, so a batch takes each step for many points before it starts the next.

use std::mem::MaybeUninit;
use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x2, f64x4, f64x8, u32x4};

use super::Volume;
use super::axis::Place;
use super::lanes::{Lanes, Vector};

/// Vectors that go through each step together. Their intermediate values stay in the L1 cache.
const STRIP: usize = 17;

/// The arrays of one batch. Pointers, not slices, because C callers may compute in place.
#[derive(Clone, Copy)]
pub(crate) struct Columns {
    pub count: usize,
    /// Strain, rate and temperature.
    pub inputs: [*const f64; 3],
    /// Stress and its three derivatives; null where not wanted.
    pub outputs: [*mut f64; 4],
}

/// Where points lie in the volume.
#[derive(Clone, Copy)]
pub(super) struct Cell<V> {
    /// Of the lowest corner in `rate_pairs`, as an integer in each lane.
    pub index: V,
    pub weights: [V; 3],
    pub slopes: [V; 3],
}

impl<V: Lanes> Cell<V> {
    #[inline(always)]
    fn at([e, r, t]: [Place<V>; 3]) -> Self {
        Self {
            index: e.index.add_integers(r.index).add_integers(t.index),
            weights: [e.weight, r.weight, t.weight],
            slopes: [e.slope, r.slope, t.slope],
        }
    }
}

/// Points as keys on the three axes.
#[derive(Clone, Copy)]
pub(super) struct Keyed<V> {
    pub keys: [V; 3],
    buckets: [V; 3],
}

/// What moving points onto the volume does to their results.
#[derive(Clone, Copy)]
pub(super) struct Edges<V> {
    /// 1 where the axis was not left, else 0.
    inside: [V; 3],
    /// -0, or NaN for an unusable point.
    poison: V,
}

/// Spells out a step for the three axes. Closures passed to `map` would not be inlined into the
/// vector instruction set.
macro_rules! each_axis {
    (|$axis:ident| $step:expr) => {
        [
            {
                let $axis = 0;
                $step
            },
            {
                let $axis = 1;
                $step
            },
            {
                let $axis = 2;
                $step
            },
        ]
    };
}

impl Volume {
    /// Stress, then its derivatives by strain, rate and temperature; all NaN for an unusable point.
    #[inline(always)]
    pub(crate) fn lookup(&self, point: [f64; 3]) -> [f64; 4] {
        self.lookup_within(point)
            .unwrap_or_else(|| self.lookup_anywhere(point[0], point[1], point[2]))
    }

    /// The short way, for a point that needs no clamping: nearly every one.
    #[inline(always)]
    pub(crate) fn lookup_within(&self, point: [f64; 3]) -> Option<[f64; 4]> {
        let keyed = self.keyed(point);
        // SAFETY: `holds` has just found each bucket on its axis.
        if self.holds(&keyed) { Some(unsafe { self.blend_one(&keyed) }) } else { None }
    }

    #[inline(never)]
    fn lookup_anywhere(&self, strain: f64, rate: f64, temperature: f64) -> [f64; 4] {
        let (keyed, edges) = self.clamped([strain, rate, temperature]);
        // SAFETY: the keys were clamped, which takes NaN to the first node.
        edges.apply(unsafe { self.blend_one(&keyed) })
    }

    #[inline(always)]
    pub(super) fn keyed<V: Lanes>(&self, point: [V; 3]) -> Keyed<V> {
        let [strain, rate, temperature] = &self.locators;
        self.with_buckets([
            strain.unscaled_key(point[0]),
            rate.key(point[1]),
            temperature.key(point[2]),
        ])
    }

    #[inline(always)]
    fn with_buckets<V: Lanes>(&self, keys: [V; 3]) -> Keyed<V> {
        Keyed { keys, buckets: each_axis!(|axis| self.locators[axis].bucket(keys[axis])) }
    }

    #[inline(always)]
    pub(super) fn holds<V: Lanes>(&self, Keyed { buckets, .. }: &Keyed<V>) -> bool {
        let [strain, rate, temperature] = &self.locators;
        strain.holds(buckets[0]) && rate.holds(buckets[1]) && temperature.holds(buckets[2])
    }

    #[inline(always)]
    pub(super) fn clamped<V: Lanes>(&self, point: [V; 3]) -> (Keyed<V>, Edges<V>) {
        let [strain, rate, temperature] = point;
        let (zero, one) = (strain.splat(0.0), strain.splat(1.0));
        let asked = self.keyed(point).keys;
        let keys = each_axis!(|axis| self.locators[axis].clamp(asked[axis]));
        // x × 0 is NaN exactly when x is NaN or infinite. An infinite rate is usable, so it is
        // bounded first, in the order that keeps NaN. Adding -0 leaves every other value as it is.
        let bounded_rate = zero.at_least(one.at_most(rate));
        let nothing = strain * zero + temperature * zero + bounded_rate * zero + zero;
        let edges = Edges {
            inside: each_axis!(|axis| one.zero_unless_equal(asked[axis], keys[axis])),
            poison: nothing * strain.splat(-1.0),
        };
        (self.with_buckets(keys), edges)
    }

    /// # Safety
    /// The keys came from this volume's `clamped`, or passed its `holds`.
    #[inline(always)]
    pub(super) unsafe fn cell<V: Vector>(&self, Keyed { keys, buckets }: &Keyed<V>) -> Cell<V> {
        // SAFETY: each bucket is on its own locator's axis.
        Cell::at(each_axis!(|axis| unsafe {
            self.locators[axis].place(keys[axis], &buckets[axis])
        }))
    }

    /// The corner words of the cell's colder temperature, and of its hotter one.
    #[inline(always)]
    pub(super) fn planes(&self) -> [*const u64; 2] {
        [self.rate_pairs.as_ptr(), self.rate_pairs.as_ptr().wrapping_add(self.plane)]
    }

    /// A vector of points, one rate's face after the other.
    ///
    /// # Safety
    /// `cell` is one of this volume's, so its neighbours in strain and temperature exist.
    #[inline(always)]
    pub(super) unsafe fn blend<V: Vector>(&self, cell: &Cell<V>) -> [V; 4] {
        // SAFETY: a cell's index is at most that of the last strain but one, in the last pair of
        // rates, at the last temperature but one. So that word and the next are in both planes.
        let [cold, hot] = unsafe { cell.index.load_quads(self.planes()) };
        let [e, _, t] = cell.weights;
        let slow = rate_face([cold[0], cold[2]], [hot[0], hot[2]], e, t);
        let fast = rate_face([cold[1], cold[3]], [hot[1], hot[3]], e, t);
        self.across_rate(slow, fast, cell)
    }

    /// One point, both rates' faces at once in the two lanes that every processor has.
    ///
    /// # Safety
    /// The keys came from this volume's `clamped`, or passed its `holds`.
    #[inline(always)]
    unsafe fn blend_one(&self, Keyed { keys, buckets }: &Keyed<f64>) -> [f64; 4] {
        // SAFETY: each bucket is on its own locator's axis.
        let cell = &Cell::at(each_axis!(|axis| unsafe {
            self.locators[axis].place_one(keys[axis], buckets[axis])
        }));
        dispatch!(const { Level::baseline() }, simd => {
            let widened = |plane: *const u64| -> [f64x2<_>; 2] {
                // SAFETY: the cell is this volume's, so the word and the next are in both planes.
                let corners = unsafe { &*plane.add(cell.index.to_bits() as usize).cast::<[u32; 4]>() };
                let zeros: u32x4<_> = 0.simd_into(simd);
                let (first, second) = zeros.interleave(u32x4::load_array_ref(simd, corners));
                [first.bitcast(), second.bitcast()]
            };
            let ([cold, hot], [e, _, t]) = (self.planes(), cell.weights);
            let [a, b, c] = rate_face(widened(cold), widened(hot), e.simd_into(simd), t.simd_into(simd));
            self.across_rate([a[0], b[0], c[0]], [a[1], b[1], c[1]], cell)
        })
    }

    #[inline(always)]
    fn across_rate<V: Lanes>(&self, slow: [V; 3], fast: [V; 3], cell: &Cell<V>) -> [V; 4] {
        let (weight, rise) = (cell.weights[1], fast[0] - slow[0]);
        [
            (slow[0] + weight * rise) * weight.splat(self.stress_scale),
            (slow[1] + weight * (fast[1] - slow[1])) * cell.slopes[0],
            rise * cell.slopes[1],
            (slow[2] + weight * (fast[2] - slow[2])) * cell.slopes[2],
        ]
    }

    /// Fills the outputs and returns the first unusable point, if any.
    ///
    /// # Safety
    /// Each input, and each output that is not null, must be valid for `count` values. An output
    /// may be an input's very array, but must not otherwise overlap one.
    pub(crate) unsafe fn lookup_columns(&self, columns: Columns) -> Option<usize> {
        // SAFETY: `lookup_with` asks the same of `columns` as this function.
        dispatch!(self.level, simd => unsafe { self.lookup_with(simd, columns) })
    }

    /// # Safety
    /// As for [`lookup_columns`](Self::lookup_columns).
    #[inline(always)]
    unsafe fn lookup_with<S: Simd>(&self, simd: S, columns: Columns) -> Option<usize> {
        let (mut done, mut unusable) = (0, None);
        // SAFETY: `columns` is valid for `count` points, and `at` stays below that.
        unsafe {
            if S::f64s::LEN >= 8 {
                let lanes = <f64x8<S> as SimdBase<S>>::splat(simd, 0.0);
                self.lookup_strips(lanes, columns, &mut done, &mut unusable);
            } else {
                let lanes = <f64x4<S> as SimdBase<S>>::splat(simd, 0.0);
                self.lookup_strips(lanes, columns, &mut done, &mut unusable);
            }
            for at in done..columns.count {
                let results = self.lookup(columns.load(0.0, at));
                note_unusable(results[0], at, &mut unusable);
                columns.store(results, at);
            }
        }
        unusable
    }

    /// Advances `done` by as many whole vectors as fit.
    ///
    /// # Safety
    /// As for [`lookup_columns`](Self::lookup_columns), and `done` is at most `count`.
    #[inline(always)]
    unsafe fn lookup_strips<V: Vector>(
        &self,
        lanes: V,
        columns: Columns,
        done: &mut usize,
        unusable: &mut Option<usize>,
    ) {
        let mut keyed = [const { MaybeUninit::<Keyed<V>>::uninit() }; STRIP];
        let mut edges = [const { MaybeUninit::<Option<Edges<V>>>::uninit() }; STRIP];
        let mut cells = [const { MaybeUninit::<Cell<V>>::uninit() }; STRIP];
        while columns.count - *done >= V::WIDTH {
            let vectors = ((columns.count - *done) / V::WIDTH).min(STRIP);
            // SAFETY: the vectors end within `count`. Each step reads only the slots that the last
            // one wrote, whose keys either passed `holds` or were clamped.
            unsafe {
                for vector in 0..vectors {
                    let points = columns.load(lanes, *done + vector * V::WIDTH);
                    if self.holds(keyed[vector].write(self.keyed(points))) {
                        edges[vector].write(None);
                    } else {
                        let clamped = self.clamped(points);
                        keyed[vector].write(clamped.0);
                        edges[vector].write(Some(clamped.1));
                    }
                }
                for vector in 0..vectors {
                    cells[vector].write(self.cell(keyed[vector].assume_init_ref()));
                }
                for vector in 0..vectors {
                    let mut results = self.blend(cells[vector].assume_init_ref());
                    if let Some(edges) = edges[vector].assume_init_ref() {
                        results = edges.apply(results);
                        note_unusable(results[0], *done, unusable);
                    }
                    columns.store(results, *done);
                    *done += V::WIDTH;
                }
            }
        }
    }
}

/// On one rate's face of a cell, whose corners come in pairs along strain: the stress, and its
/// differences across the cell in strain and in temperature.
#[inline(always)]
pub(super) fn rate_face<V: Copy + Add<Output = V> + Sub<Output = V> + Mul<Output = V>>(
    cold: [V; 2],
    hot: [V; 2],
    strain_weight: V,
    temperature_weight: V,
) -> [V; 3] {
    let warming = [hot[0] - cold[0], hot[1] - cold[1]];
    let stress =
        [cold[0] + temperature_weight * warming[0], cold[1] + temperature_weight * warming[1]];
    let hardening = stress[1] - stress[0];
    [
        stress[0] + strain_weight * hardening,
        hardening,
        warming[0] + strain_weight * (warming[1] - warming[0]),
    ]
}

impl<V: Lanes> Edges<V> {
    /// Zeroes the derivatives along axes that were left, and makes unusable points NaN.
    #[inline(always)]
    pub(super) fn apply(&self, results: [V; 4]) -> [V; 4] {
        let one = self.poison.splat(1.0);
        let [by_strain, by_rate, by_temperature] = each_axis!(|axis| results[axis + 1]
            .zero_unless_equal(self.inside[axis], one)
            + self.poison);
        [results[0] + self.poison, by_strain, by_rate, by_temperature]
    }
}

#[inline(always)]
pub(crate) fn note_unusable<V: Lanes>(stress: V, at: usize, first: &mut Option<usize>) {
    if stress.any_nan() && first.is_none() {
        let mut stresses = [0.0; 8];
        // SAFETY: no vector has more than eight lanes.
        unsafe { stress.store(stresses.as_mut_ptr()) };
        *first = stresses.iter().position(|stress| stress.is_nan()).map(|lane| at + lane);
    }
}

impl Columns {
    /// # Safety
    /// The columns are valid, and `at + V::WIDTH` is at most `count`.
    #[inline(always)]
    unsafe fn load<V: Lanes>(&self, lanes: V, at: usize) -> [V; 3] {
        // SAFETY: each input is readable for `count` values, and the vector ends within them.
        each_axis!(|axis| unsafe { lanes.load(self.inputs[axis].add(at)) })
    }

    /// # Safety
    /// The columns are valid, and `at + V::WIDTH` is at most `count`.
    #[inline(always)]
    unsafe fn store<V: Lanes>(&self, results: [V; 4], at: usize) {
        for (result, output) in results.into_iter().zip(self.outputs) {
            if !output.is_null() {
                // SAFETY: the output is writable for `count` values, and the vector ends within them.
                unsafe { result.store(output.add(at)) };
            }
        }
    }
}
