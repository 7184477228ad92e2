//! One graded axis of the volume, and the table that finds its cells without search or logarithm.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::VolumeError;
use super::lanes::{Lanes, Vector};
use crate::runtime::units::Conversion;

const MANTISSA_BITS: u32 = 52;

/// Keeps the cell table of one axis within 1 MB.
const MAX_BUCKETS: u64 = 1 << 16;

/// Leaves the low half of every lattice point's key zero.
const MAX_BITS: u32 = 20;

/// Within these no width, weight or slope overflows or underflows, in any host's units.
const KEYS: Range<f64> = 1e-100..1e100;

/// The half of a table word that holds an index. A lattice point's key has zeros there.
const INDEX_MASK: u64 = u32::MAX as u64;

/// The places where an axis may have nodes: every x whose *key*, x + `offset`, is
/// 2^k (1 + j / 2^`bits`).
///
/// The leading bits of a key then number the bucket between two such places. The lattice is even
/// where |x| is small beside the offset, and geometric where it is large.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lattice {
    /// Added to a coordinate to make its key, which must be positive.
    pub offset: f64,
    /// Each doubling of the key has 2^`bits` buckets. At most 20.
    pub bits: u32,
}

impl Lattice {
    fn shift(self) -> u32 {
        MANTISSA_BITS - self.bits
    }

    /// The number of the last lattice point at or below `x`.
    pub fn at_or_below(self, x: f64) -> u64 {
        (x + self.offset).to_bits() >> self.shift()
    }

    /// The number of the first lattice point at or above `x`.
    pub fn at_or_above(self, x: f64) -> u64 {
        (x + self.offset).to_bits().div_ceil(1 << self.shift())
    }

    /// The coordinate of a lattice point.
    pub fn point(self, number: u64) -> f64 {
        f64::from_bits(number << self.shift()) - self.offset
    }

    /// Whether the key of `x` is exactly a lattice point's, and gives `x` back.
    fn has_point(self, x: f64) -> bool {
        let key = x + self.offset;
        KEYS.contains(&key)
            && key.to_bits().trailing_zeros() >= self.shift()
            && key - self.offset == x
    }
}

/// Ascending nodes on a [`Lattice`].
// The unchecked reads of the lookup rest on what `new` checks: each node opens a bucket of its own,
// so each cell has a bucket at least, and its lower key leaves `INDEX_MASK` free.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    lattice: Lattice,
    nodes: Vec<f64>,
}

impl Axis {
    /// Checks that there are two nodes or more, ascending, all on the lattice.
    pub fn new(lattice: Lattice, nodes: Vec<f64>) -> Result<Self, VolumeError> {
        let offset_fits = lattice.offset == 0.0 || KEYS.contains(&lattice.offset.abs());
        if lattice.bits > MAX_BITS || !offset_fits || !nodes.iter().all(|&x| lattice.has_point(x)) {
            return Err(VolumeError::OffLattice);
        }
        if nodes.len() < 2 || !nodes.is_sorted_by(|a, b| a < b) {
            return Err(VolumeError::NotAscending);
        }
        let buckets = lattice.at_or_below(nodes[nodes.len() - 1]) - lattice.at_or_below(nodes[0]);
        if buckets >= MAX_BUCKETS {
            return Err(VolumeError::TooManyBuckets { buckets, limit: MAX_BUCKETS });
        }
        Ok(Self { lattice, nodes })
    }

    /// The lattice that the nodes lie on.
    pub fn lattice(&self) -> Lattice {
        self.lattice
    }

    /// The nodes, in the library's units.
    pub fn nodes(&self) -> &[f64] {
        &self.nodes
    }
}

/// Finds the cell of a host's coordinate on one axis.
#[derive(Clone, Debug)]
pub(crate) struct Locator {
    /// key = host value × `scale` + `shift`.
    scale: f64,
    shift: f64,
    lowest_key: f64,
    highest_key: f64,
    bucket_shift: u32,
    first_bucket: u64,
    /// Counted from the first.
    last_bucket: u64,
    slope_scale: f64,
    /// The cell of each bucket, from the first node's to the last node's.
    spans: Vec<Span>,
    /// The same in the 16 bytes that a vector loads per lane: 1 / width, then the lower key with
    /// the index in its low half.
    packed_spans: Vec<[u64; 2]>,
}

/// One cell of an axis.
#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
struct Span {
    lower_key: f64,
    inverse_width: f64,
    slope: f64,
    index: u64,
}

/// Where points lie on one axis.
#[derive(Clone, Copy)]
pub(crate) struct Place<V> {
    /// The cell's number times the axis' stride, as an integer in each lane.
    pub index: V,
    /// 0 at the cell's lower node, 1 at its upper.
    pub weight: V,
    /// Turns a difference across the cell, in MPa, into a derivative in the host's units.
    pub slope: V,
}

impl Locator {
    pub(super) fn new(
        axis: &Axis,
        stride: usize,
        conversion: Conversion,
        stress_scale: f64,
    ) -> Self {
        let Axis { lattice, nodes } = axis;
        let slope_scale = conversion.scale * stress_scale;
        let mut spans = Vec::new();
        for (cell, ends) in nodes.windows(2).enumerate() {
            // Keys differ without rounding, so no weight exceeds 1.
            let lower_key = ends[0] + lattice.offset;
            let inverse_width = 1.0 / (ends[1] + lattice.offset - lower_key);
            let span = Span {
                lower_key,
                inverse_width,
                slope: inverse_width * slope_scale,
                index: (cell * stride) as u64,
            };
            spans
                .extend((lattice.at_or_below(ends[0])..lattice.at_or_below(ends[1])).map(|_| span));
        }
        // The last node opens a bucket of its own, and belongs to the last cell.
        spans.extend_from_within(spans.len() - 1..);
        let pack =
            |span: &Span| [span.inverse_width.to_bits(), span.lower_key.to_bits() | span.index];
        Self {
            scale: conversion.scale,
            shift: conversion.shift + lattice.offset,
            lowest_key: nodes[0] + lattice.offset,
            highest_key: nodes[nodes.len() - 1] + lattice.offset,
            bucket_shift: lattice.shift(),
            first_bucket: lattice.at_or_below(nodes[0]),
            last_bucket: spans.len() as u64 - 1,
            slope_scale,
            packed_spans: spans.iter().map(pack).collect(),
            spans,
        }
    }

    /// Keys per host unit.
    pub(super) fn scale(&self) -> f64 {
        self.scale
    }

    #[inline(always)]
    pub(crate) fn key<V: Lanes>(&self, x: V) -> V {
        self.unscaled_key(x * x.splat(self.scale))
    }

    /// [`key`](Self::key) on an axis that has no unit.
    #[inline(always)]
    pub(crate) fn unscaled_key<V: Lanes>(&self, x: V) -> V {
        x + x.splat(self.shift)
    }

    /// The nearest key on the axis. NaN gives the lowest.
    #[inline(always)]
    pub(crate) fn clamp<V: Lanes>(&self, key: V) -> V {
        key.at_least(key.splat(self.lowest_key)).at_most(key.splat(self.highest_key))
    }

    /// The key's bucket, counted from the axis' first, as an integer in each lane.
    #[inline(always)]
    pub(crate) fn bucket<V: Lanes>(&self, key: V) -> V {
        let first = key.splat(f64::from_bits(self.first_bucket.wrapping_neg()));
        key.shift_right(self.bucket_shift).add_integers(first)
    }

    /// Whether all the buckets are on the axis, below its last node. One integer comparison also rules
    /// out negative keys, infinities and NaN.
    #[inline(always)]
    pub(crate) fn holds<V: Lanes>(&self, bucket: V) -> bool {
        bucket.all_below(self.last_bucket)
    }

    /// # Safety
    /// `bucket` is that of a clamped key, or one that the axis [`holds`](Self::holds).
    #[inline(always)]
    pub(crate) unsafe fn place<V: Vector>(&self, key: V, bucket: &V) -> Place<V> {
        // SAFETY: such a bucket is at most `last_bucket`, the table's last index.
        let [inverse_width, packed] = unsafe { bucket.load_pairs(self.packed_spans.as_ptr()) };
        Place {
            index: packed.keep_bits(INDEX_MASK),
            weight: (key - packed.keep_bits(!INDEX_MASK)) * inverse_width,
            slope: inverse_width * key.splat(self.slope_scale),
        }
    }

    /// [`place`](Self::place) for one point, with nothing to unpack.
    ///
    /// # Safety
    /// `bucket` is that of a clamped key, or one that the axis [`holds`](Self::holds).
    #[inline(always)]
    pub(crate) unsafe fn place_one(&self, key: f64, bucket: f64) -> Place<f64> {
        // SAFETY: such a bucket is at most `last_bucket`, the table's last index.
        let span = unsafe { self.spans.get_unchecked(bucket.to_bits() as usize) };
        let weight = (key - span.lower_key) * span.inverse_width;
        Place { index: f64::from_bits(span.index), weight, slope: span.slope }
    }
}
