//! The few operations that the lookup and the stress update need, for one point or a vector of points.
//!
//! There is no fused multiply-add here, so every width on every processor gives the same bits.

use std::ops::{Add, Div, Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, f64x2, f64x4, f64x8};

/// 64-bit lanes, used as floats by the operators and as integers by the bit methods.
pub(crate) trait Lanes:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    const WIDTH: usize;

    /// `value` in every lane. The receiver only proves that the instruction set exists.
    fn splat(self, value: f64) -> Self;
    /// The greater of the two, or `bound` if either is NaN.
    fn at_least(self, bound: Self) -> Self;
    /// The lesser of the two, or `bound` if either is NaN.
    fn at_most(self, bound: Self) -> Self;
    fn zero_unless_equal(self, a: Self, b: Self) -> Self;
    /// `then` where the receiver is at most `bound`; `otherwise` elsewhere, and where either is NaN.
    fn if_at_most(self, bound: Self, then: Self, otherwise: Self) -> Self;
    fn square_root(self) -> Self;
    fn any_nan(self) -> bool;
    fn any_zero(self) -> bool;
    /// The receiver, or `other` where it is NaN. Unlike `if_at_most`, this trips no host's trap.
    fn unless_nan(self, other: Self) -> Self;
    fn shift_right(self, bits: u32) -> Self;
    fn add_integers(self, other: Self) -> Self;
    /// Whether, as unsigned integers, every lane is below `bound`.
    fn all_below(self, bound: u64) -> bool;

    /// The first `WIDTH` values of a slice.
    fn read(self, source: &[f64]) -> Self;
    fn read_single(self, source: &[f32]) -> Self;
    /// Fills the first `WIDTH` values of a slice.
    fn write(self, target: &mut [f64]);
    /// Returns what the rounding left out.
    fn write_single(self, target: &mut [f32]) -> Self;

    /// Reads `WIDTH` values.
    ///
    /// # Safety
    /// `source` must be readable for that many.
    unsafe fn load(self, source: *const f64) -> Self;

    /// Writes `WIDTH` values.
    ///
    /// # Safety
    /// `target` must be writable for that many.
    unsafe fn store(self, target: *mut f64);
}

/// Lanes that can fetch from tables.
pub(crate) trait Vector: Lanes {
    fn keep_bits(self, mask: u64) -> Self;

    /// For the integer i in each lane, the two words of `table[i]`.
    ///
    /// # Safety
    /// Those words must be readable.
    unsafe fn load_pairs(&self, table: *const [u64; 2]) -> [Self; 2];

    /// For the integer i in each lane, the four stresses in words i and i + 1 of each table.
    ///
    /// # Safety
    /// Those words must be readable.
    unsafe fn load_quads(&self, tables: [*const u64; 2]) -> [[Self; 4]; 2];
}

impl Lanes for f64 {
    const WIDTH: usize = 1;

    #[inline(always)]
    fn splat(self, value: f64) -> Self {
        value
    }
    #[inline(always)]
    fn at_least(self, bound: Self) -> Self {
        if self > bound { self } else { bound }
    }
    #[inline(always)]
    fn at_most(self, bound: Self) -> Self {
        if self < bound { self } else { bound }
    }
    #[inline(always)]
    fn zero_unless_equal(self, a: Self, b: Self) -> Self {
        if a == b { self } else { 0.0 }
    }
    #[inline(always)]
    fn if_at_most(self, bound: Self, then: Self, otherwise: Self) -> Self {
        if self <= bound { then } else { otherwise }
    }
    #[inline(always)]
    fn square_root(self) -> Self {
        self.sqrt()
    }
    #[inline(always)]
    fn any_nan(self) -> bool {
        self.is_nan()
    }
    #[inline(always)]
    fn any_zero(self) -> bool {
        self == 0.0
    }
    #[inline(always)]
    fn unless_nan(self, other: Self) -> Self {
        if self.is_nan() { other } else { self }
    }
    #[inline(always)]
    fn read(self, source: &[f64]) -> Self {
        source[0]
    }
    #[inline(always)]
    fn read_single(self, source: &[f32]) -> Self {
        source[0].into()
    }
    #[inline(always)]
    fn write(self, target: &mut [f64]) {
        target[0] = self;
    }
    #[inline(always)]
    fn write_single(self, target: &mut [f32]) -> Self {
        target[0] = self as f32;
        self - f64::from(target[0])
    }
    #[inline(always)]
    fn shift_right(self, bits: u32) -> Self {
        f64::from_bits(self.to_bits() >> bits)
    }
    #[inline(always)]
    fn add_integers(self, other: Self) -> Self {
        f64::from_bits(self.to_bits().wrapping_add(other.to_bits()))
    }
    #[inline(always)]
    fn all_below(self, bound: u64) -> bool {
        self.to_bits() < bound
    }
    #[inline(always)]
    unsafe fn load(self, source: *const f64) -> Self {
        // SAFETY: `source` is readable for one value.
        unsafe { source.read_unaligned() }
    }
    #[inline(always)]
    unsafe fn store(self, target: *mut f64) {
        // SAFETY: `target` is writable for one value.
        unsafe { target.write_unaligned(self) }
    }
}

impl Vector for f64 {
    #[inline(always)]
    fn keep_bits(self, mask: u64) -> Self {
        f64::from_bits(self.to_bits() & mask)
    }
    #[inline(always)]
    unsafe fn load_pairs(&self, table: *const [u64; 2]) -> [Self; 2] {
        // SAFETY: the entry that the lane numbers is readable.
        unsafe { *table.add(self.to_bits() as usize) }.map(f64::from_bits)
    }
    #[inline(always)]
    unsafe fn load_quads(&self, tables: [*const u64; 2]) -> [[Self; 4]; 2] {
        // SAFETY: both words are readable, and aligned more strictly than their halves.
        let halves = tables.map(|table| unsafe { *table.add(self.to_bits() as usize).cast() });
        halves.map(|quad: [u32; 4]| quad.map(|half| f64::from_bits(u64::from(half) << 32)))
    }
}

/// The integers in a vector's lanes, read from memory one by one. Left to itself the compiler
/// would shuffle them out of a register, which is slower.
#[inline(always)]
fn integers<const WIDTH: usize>(lanes: &[f64; WIDTH]) -> [usize; WIDTH] {
    // SAFETY: each is a live, aligned 64-bit word.
    std::array::from_fn(
        |lane| unsafe { (&raw const lanes[lane]).cast::<u64>().read_volatile() } as usize
    )
}

/// Each half of each lane, as the leading half of an f64.
#[inline(always)]
fn widen<S: Simd, V: SimdFloat<S, Element = f64>>(pairs: V) -> [V; 2] {
    [V::from_bits(pairs.to_bits() << 32), V::from_bits(pairs.to_bits() & (u64::MAX << 32))]
}

/// The two words at `table[index]` for each lane's index. Plain 16-byte loads and two shuffles
/// beat the gather instructions.
macro_rules! gather {
    (f64x4, $simd:expr, $table:expr, $indices:expr) => {
        gather!(@two $simd, $table, $indices, 0).deinterleave(gather!(@two $simd, $table, $indices, 2))
    };
    (f64x8, $simd:expr, $table:expr, $indices:expr) => {
        gather!(@four $simd, $table, $indices, 0).deinterleave(gather!(@four $simd, $table, $indices, 4))
    };
    (@four $simd:expr, $table:expr, $indices:expr, $lane:expr) => {
        gather!(@two $simd, $table, $indices, $lane).combine(gather!(@two $simd, $table, $indices, $lane + 2))
    };
    (@two $simd:expr, $table:expr, $indices:expr, $lane:expr) => {
        f64x2::load_array_ref($simd, &*$table.add($indices[$lane]).cast::<[f64; 2]>())
            .combine(f64x2::load_array_ref($simd, &*$table.add($indices[$lane + 1]).cast::<[f64; 2]>()))
    };
}

macro_rules! vector_lanes {
    ($vector:ident, $singles:ident, $width:literal) => {
        impl<S: Simd> Lanes for $vector<S> {
            const WIDTH: usize = $width;

            #[inline(always)]
            fn splat(self, value: f64) -> Self {
                <Self as SimdBase<S>>::splat(self.simd, value)
            }
            #[inline(always)]
            fn at_least(self, bound: Self) -> Self {
                self.simd_gt(bound).select(self, bound)
            }
            #[inline(always)]
            fn at_most(self, bound: Self) -> Self {
                self.simd_lt(bound).select(self, bound)
            }
            #[inline(always)]
            fn zero_unless_equal(self, a: Self, b: Self) -> Self {
                a.simd_eq(b).select(self, Lanes::splat(self, 0.0))
            }
            #[inline(always)]
            fn if_at_most(self, bound: Self, then: Self, otherwise: Self) -> Self {
                self.simd_le(bound).select(then, otherwise)
            }
            #[inline(always)]
            fn square_root(self) -> Self {
                self.sqrt()
            }
            #[inline(always)]
            fn any_nan(self) -> bool {
                self.is_nan().any_true()
            }
            #[inline(always)]
            fn any_zero(self) -> bool {
                self.simd_eq(0.0).any_true()
            }
            #[inline(always)]
            fn unless_nan(self, other: Self) -> Self {
                self.is_nan().select(other, self)
            }
            #[inline(always)]
            fn read(self, source: &[f64]) -> Self {
                Self::from_slice(self.simd, &source[..$width])
            }
            #[inline(always)]
            fn read_single(self, source: &[f32]) -> Self {
                let singles = $singles::from_slice(self.simd, &source[..$width]);
                singles.combine(singles).widen().0
            }
            #[inline(always)]
            fn write(self, target: &mut [f64]) {
                self.store_slice(&mut target[..$width]);
            }
            #[inline(always)]
            fn write_single(self, target: &mut [f32]) -> Self {
                let twice = self.narrow(self);
                twice.split().0.store_slice(&mut target[..$width]);
                self - twice.widen().0
            }
            #[inline(always)]
            fn shift_right(self, bits: u32) -> Self {
                Self::from_bits(self.to_bits() >> bits)
            }
            #[inline(always)]
            fn add_integers(self, other: Self) -> Self {
                Self::from_bits(self.to_bits() + other.to_bits())
            }
            #[inline(always)]
            fn all_below(self, bound: u64) -> bool {
                self.to_bits().simd_lt(bound).all_true()
            }
            #[inline(always)]
            unsafe fn load(self, source: *const f64) -> Self {
                // SAFETY: `source` is readable for `WIDTH` values.
                Self::load_array(self.simd, unsafe {
                    source.cast::<[f64; $width]>().read_unaligned()
                })
            }
            #[inline(always)]
            unsafe fn store(self, target: *mut f64) {
                // SAFETY: `target` is writable for `WIDTH` values.
                unsafe { target.cast::<[f64; $width]>().write_unaligned(self.to_array()) }
            }
        }

        impl<S: Simd> Vector for $vector<S> {
            #[inline(always)]
            fn keep_bits(self, mask: u64) -> Self {
                Self::from_bits(self.to_bits() & mask)
            }
            #[inline(always)]
            unsafe fn load_pairs(&self, table: *const [u64; 2]) -> [Self; 2] {
                let indices = integers(self.as_array());
                // SAFETY: each lane's entry is readable, and has the layout of two f64.
                unsafe { gather!($vector, self.simd, table, indices) }.into()
            }
            #[inline(always)]
            unsafe fn load_quads(&self, [first, second]: [*const u64; 2]) -> [[Self; 4]; 2] {
                let indices = integers(self.as_array());
                // SAFETY: each lane's two words are readable in both tables, and aligned as f64.
                let (first, second) = unsafe {
                    (
                        gather!($vector, self.simd, first, indices),
                        gather!($vector, self.simd, second, indices),
                    )
                };
                let ([a, b], [c, d]) = (widen(first.0), widen(first.1));
                let ([e, f], [g, h]) = (widen(second.0), widen(second.1));
                [[a, b, c, d], [e, f, g, h]]
            }
        }
    };
}

vector_lanes!(f64x4, f32x4, 4);
vector_lanes!(f64x8, f32x8, 8);
