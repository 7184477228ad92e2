//! The volume around a point at a fixed temperature. Within a cell it is exactly bilinear in strain
//! and rate, which lets the stress update solve for the rate in closed form.

use super::Volume;
use super::kernel::{Cell, Edges, Keyed, rate_face};
use super::lanes::{Lanes, Vector};

/// A point on a cell's face belongs to both cells. This share of a width absorbs rounding.
const OVERLAP: f64 = 1e-9;

/// Points on the volume's axes, whose cells have not yet been found.
pub(crate) struct Keys<'a, V> {
    volume: &'a Volume,
    keyed: Keyed<V>,
    /// If any point had to be moved onto the volume: how far in strain and rate, as signed keys.
    beyond: Option<([V; 2], Edges<V>)>,
}

/// Points whose cells have been found, but not yet read.
pub(crate) struct Located<'a, V> {
    keys: &'a Keys<'a, V>,
    cell: Cell<V>,
}

/// stress + `by_strain` de + `by_rate` dr + `twist` de dr, for changes de and dr within `bounds`.
#[derive(Clone, Copy)]
pub(crate) struct Patch<V> {
    pub stress: V,
    pub by_strain: V,
    pub by_rate: V,
    pub twist: V,
    /// Along strain and rate.
    pub bounds: [CellBounds<V>; 2],
}

/// The changes d of one coordinate that stay on a patch: `least` <= `scale` d <= `most`.
#[derive(Clone, Copy)]
pub(crate) struct CellBounds<V> {
    scale: V,
    least: V,
    most: V,
}

impl<V: Lanes> CellBounds<V> {
    /// `value` where the change stays on the patch, and NaN elsewhere.
    #[inline(always)]
    pub(crate) fn admit(&self, change: V, value: V) -> V {
        let (moved, nan) = (change * self.scale, change.splat(f64::NAN));
        moved.if_at_most(self.most, self.least.if_at_most(moved, value, nan), nan)
    }

    /// Beyond its edge the volume is one flat patch, which reaches back to that edge.
    #[inline(always)]
    fn or_beyond(self, beyond: V, keys_per_unit: f64) -> Self {
        let (zero, endless) = (beyond.splat(0.0), beyond.splat(f64::INFINITY));
        let (back, keys) = (zero - beyond, beyond.splat(keys_per_unit));
        Self {
            scale: by_sign(beyond, [keys, self.scale, keys]),
            least: by_sign(beyond, [zero - endless, self.least, back]),
            most: by_sign(beyond, [back, self.most, endless]),
        }
    }
}

#[inline(always)]
fn by_sign<V: Lanes>(x: V, [negative, zero, positive]: [V; 3]) -> V {
    let origin = x.splat(0.0);
    x.if_at_most(origin, origin.if_at_most(x, zero, negative), positive)
}

impl Volume {
    /// Takes any strains, rates and temperatures. NaN leads to the first cell.
    #[inline(always)]
    pub(crate) fn keys<V: Vector>(&self, point: [V; 3]) -> Keys<'_, V> {
        let asked = self.keyed(point);
        if self.holds(&asked) {
            return Keys { volume: self, keyed: asked, beyond: None };
        }
        let (keyed, edges) = self.clamped(point);
        let moved = [asked.keys[0] - keyed.keys[0], asked.keys[1] - keyed.keys[1]];
        Keys { volume: self, keyed, beyond: Some((moved, edges)) }
    }
}

impl<V: Vector> Keys<'_, V> {
    #[inline(always)]
    pub(crate) fn locate(&self) -> Located<'_, V> {
        // SAFETY: only `Volume::keys` makes `Keys`, which passed its `holds` or were clamped.
        Located { keys: self, cell: unsafe { self.volume.cell(&self.keyed) } }
    }
}

impl<V: Vector> Located<'_, V> {
    /// As [`Volume::eval`], bit for bit.
    #[inline(always)]
    pub(crate) fn results(&self) -> [V; 4] {
        // SAFETY: only `locate` makes a `Located`, with a cell of the keys' own volume.
        let results = unsafe { self.keys.volume.blend(&self.cell) };
        match &self.keys.beyond {
            Some((_, edges)) => edges.apply(results),
            None => results,
        }
    }

    #[inline(always)]
    pub(crate) fn patch(&self) -> Patch<V> {
        let Self { keys: Keys { volume, beyond, .. }, cell } = self;
        // SAFETY: the cell is this volume's, so its word and the next are in both planes.
        let [cold, hot] = unsafe { cell.index.load_quads(volume.planes()) };
        let ([e, r, t], [by_strain, by_rate, _]) = (cell.weights, cell.slopes);
        let slow = rate_face([cold[0], cold[2]], [hot[0], hot[2]], e, t);
        let fast = rate_face([cold[1], cold[3]], [hot[1], hot[3]], e, t);
        let (rise, twist) = (fast[0] - slow[0], fast[1] - slow[1]);
        let mpa_per_unit = volume.units.names().0.in_mpa();
        let bounds =
            [cell_bounds(e, by_strain, mpa_per_unit), cell_bounds(r, by_rate, mpa_per_unit)];
        let mut patch = Patch {
            stress: (slow[0] + r * rise) * r.splat(volume.stress_scale),
            by_strain: (slow[1] + r * twist) * by_strain,
            by_rate: rise * by_rate,
            twist: twist * by_strain * bounds[1].scale,
            bounds,
        };
        if let &Some(([strain, rate], _)) = beyond {
            let zero = r.splat(0.0);
            patch.by_strain = patch.by_strain.zero_unless_equal(strain, zero);
            patch.by_rate = patch.by_rate.zero_unless_equal(rate, zero);
            patch.twist = patch.twist.zero_unless_equal(strain, zero).zero_unless_equal(rate, zero);
            patch.bounds = [
                bounds[0].or_beyond(strain, volume.locators[0].scale()),
                bounds[1].or_beyond(rate, volume.locators[1].scale()),
            ];
        }
        patch
    }
}

#[inline(always)]
fn cell_bounds<V: Lanes>(weight: V, slope: V, mpa_per_unit: f64) -> CellBounds<V> {
    CellBounds {
        scale: slope * slope.splat(mpa_per_unit),
        least: weight.splat(-OVERLAP) - weight,
        most: weight.splat(1.0 + OVERLAP) - weight,
    }
}
