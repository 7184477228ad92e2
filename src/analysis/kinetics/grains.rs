//! Recrystallised grain size and grain growth, from a metallography table.

use std::path::Path;

use serde::Serialize;

use super::regression::{Regression, Variable};
use crate::common::Result;
use crate::common::numeric::{least_squares, linear};
use crate::data::read::named::{Column, read_named};
use crate::runtime::kinetics::Working;

/// One quenched specimen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GrainSize {
    /// Its blow.
    pub working: Working,
    /// From the blow to the quench, s.
    pub pause: f64,
    /// The mean, µm.
    pub size: f64,
}

/// The rows of a metallography table.
pub fn read_grain_sizes(path: &Path) -> Result<Vec<GrainSize>> {
    let column = |name, range| Column { name, range, default: None };
    let columns = [
        column("temperature_C", -273.0..=5000.0),
        column("strain_rate_per_s", 1e-9..=1e6),
        column("strain", 1e-4..=20.0),
        column("pause_s", 0.0..=1e8),
        column("initial_grain_size_um", 0.01..=1e5),
        column("grain_size_um", 0.01..=1e5),
    ];
    let row = |[temperature, rate, strain, pause, grain_size, size]: [f64; 6]| GrainSize {
        working: Working { grain_size, strain, rate, temperature },
        pause,
        size,
    };
    Ok(read_named(path, columns)?.into_iter().map(row).collect())
}

/// The sizes after one blow, each with the time for which its grains have grown.
pub(super) struct Growing {
    pub working: Working,
    pub sizes: Vec<(f64, f64)>,
}

/// The law of growth.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct GrowthFit {
    /// Of the size.
    pub exponent: f64,
    /// Of size^exponent, a second.
    pub rate: Regression,
}

impl Growing {
    fn times(&self) -> usize {
        crate::common::numeric::distinct(self.sizes.iter().map(|at| at.0)).len()
    }

    /// size^exponent as a line in time, by its relative errors, and the squares that it leaves in ln size.
    fn line(&self, exponent: f64) -> Option<([f64; 2], f64)> {
        let rows: Vec<_> = self
            .sizes
            .iter()
            .map(|&(time, size)| ([1.0, time].map(|term| term / size.powf(exponent)), 1.0))
            .collect();
        let [first, slope] = (self.times() > 1)
            .then(|| least_squares(&rows))
            .filter(|line| line[0] > 0.0 && line[1] > 0.0)?;
        let squares = self
            .sizes
            .iter()
            .map(|(time, size)| ((first + slope * time).ln() / exponent - size.ln()).powi(2));
        Some(([first, slope], squares.sum()))
    }

    /// As recrystallisation left it. Without a law of growth, that is the earliest size.
    pub fn first_size(&self, growth: Option<&GrowthFit>) -> Option<f64> {
        let &(time, size) = self.sizes.iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
        let Some(GrowthFit { exponent, rate }) = growth else { return Some(size) };
        let power = size.powf(*exponent) - rate.law.at(self.working) * time;
        // A size that is nearly all growth says nothing of where it began.
        (power > 0.2 * size.powf(*exponent)).then(|| power.powf(1.0 / exponent))
    }
}

/// It takes three times after one blow to show the exponent, and two temperatures to show the energy.
pub(super) fn growth(blows: &[Growing]) -> Option<GrowthFit> {
    let telling: Vec<&Growing> = blows.iter().filter(|blow| blow.times() > 2).collect();
    telling.first()?;
    let misfit = |exponent: f64| {
        Some((
            exponent,
            telling.iter().map(|blow| Some(blow.line(exponent)?.1)).sum::<Option<f64>>()?,
        ))
    };
    let (exponent, _) =
        linear(2.0, 10.0, 33).into_iter().filter_map(misfit).min_by(|a, b| a.1.total_cmp(&b.1))?;
    let rates: Vec<_> =
        blows.iter().filter_map(|blow| Some((blow.working, blow.line(exponent)?.0[1]))).collect();
    let rate = Regression::of(&rates, &[Variable::Temperature])?;
    (rate.unknown.is_empty() && rate.law.energy < 0.0).then_some(GrowthFit { exponent, rate })
}
