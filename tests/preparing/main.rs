//! Preparing, correcting and screening, on invented tests whose right answer is known.

mod chain;
mod correcting;
mod evidence;
mod measured;
mod screening;
mod shaping;
#[path = "../support/mod.rs"]
mod support;

use flowstress::curves::{Curve, Point};
use flowstress::prepare::{Preparation, PrepareSettings, prepare};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn prepared_with(curves: Vec<Curve>, settings: &PrepareSettings) -> (Vec<Curve>, Preparation) {
    let (data, preparation) = prepare(curves.into(), settings).unwrap();
    (data.curves, preparation)
}

fn prepared(curves: Vec<Curve>) -> (Vec<Curve>, Preparation) {
    prepared_with(curves, &PrepareSettings::default())
}

fn as_is() -> PrepareSettings {
    PrepareSettings { as_is: true, ..PrepareSettings::default() }
}

/// Nearly normal numbers with a deviation of 1.
fn noise(seed: u64) -> impl FnMut() -> f64 {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    move || (0..12).map(|_| random.random::<f64>()).sum::<f64>() - 6.0
}

/// The largest relative error of the readings from a strain on, in per cent.
fn worst_percent(points: &[Point], from: f64, truth: impl Fn(f64) -> f64) -> f64 {
    let errors = points.iter().filter(|point| point.strain >= from);
    let errors = errors.map(|point| 100.0 * (point.stress / truth(point.strain) - 1.0).abs());
    errors.reduce(f64::max).expect("there are readings")
}
