//! Exponentials on vectors. The C library's are the bulk of the cost of networks and of the kernel.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, u64x8};

/// e^x as a numerator and a denominator, to within about 1e-15, for x from -700 to 700.
///
/// With x = k ln 2 + r, e^r is the Padé quotient (even + odd) / (even - odd).
#[inline(always)]
pub fn exp_quotient<S: Simd>(x: f64x8<S>) -> (f64x8<S>, f64x8<S>) {
    /// Adding this leaves the nearest integer in the low bits.
    const ROUNDER: f64 = (3u64 << 51) as f64 + 1023.0;
    let shifted = x.mul_add(std::f64::consts::LOG2_E, ROUNDER);
    let r = (shifted - ROUNDER).mul_add(-std::f64::consts::LN_2, x);
    let square = r * r;
    let even = square.mul_add(30.0, 3360.0).mul_add(square, 30240.0);
    let odd = (square + 420.0).mul_add(square, 15120.0) * r;
    let power_of_two: f64x8<S> = (shifted.bitcast::<u64x8<S>>() << 52).bitcast();
    ((even + odd) * power_of_two, even - odd)
}

/// tanh x = (e^2x - 1) / (e^2x + 1) to within 1e-15, with one division in all.
#[inline(always)]
pub fn tanh<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    let (above, below) = exp_quotient(x.max(-20.0).min(20.0) * 2.0);
    (above - below) / (above + below)
}
