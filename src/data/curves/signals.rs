//! What a machine records beside strain and stress.

use super::{Curve, LoadRecord, Point, TestType};
use crate::common::numeric::quantile;
use crate::data::cylinder::Cylinder;

/// A load record is thinned to about this many readings.
const LOAD_READINGS: usize = 500;

/// Each series has one value per reading of its curve, or is empty.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Signals {
    /// s.
    pub times: Vec<f64>,
    /// C, as measured.
    pub temperatures: Vec<f64>,
    /// C, worked out from a heat capacity, where preparation had no measurement to trust.
    pub estimated_temperatures: Vec<f64>,
    /// 1/s, as measured.
    pub rates: Vec<f64>,
    /// N, positive.
    pub forces: Vec<f64>,
    /// The column that the temperatures came from.
    pub thermocouple: String,
    /// Whether the stresses have been brought from the measured rates to the nominal one.
    pub at_nominal_rate: bool,
}

impl Signals {
    /// The temperatures that the test is taken to have had, estimated or else measured.
    pub fn true_temperatures(&self) -> &[f64] {
        if self.estimated_temperatures.is_empty() {
            &self.temperatures
        } else {
            &self.estimated_temperatures
        }
    }

    /// How many different times there are.
    pub(crate) fn ticks(&self) -> usize {
        self.times.chunk_by(PartialEq::eq).count()
    }

    pub(crate) fn series(&self) -> [&Vec<f64>; 5] {
        [&self.times, &self.temperatures, &self.estimated_temperatures, &self.rates, &self.forces]
    }

    pub(crate) fn series_mut(&mut self) -> [&mut Vec<f64>; 5] {
        [
            &mut self.times,
            &mut self.temperatures,
            &mut self.estimated_temperatures,
            &mut self.rates,
            &mut self.forces,
        ]
    }
}

impl Curve {
    /// What the thermocouple read as the hit began, C.
    pub(crate) fn starting_temperature(&self) -> Option<f64> {
        let temperatures = &self.signals.temperatures;
        let first = temperatures.get(..(temperatures.len() / 100).max(1))?;
        Some(quantile(first.iter().copied(), 0.5))
    }

    /// The measured rates without the first and the last tenth of the strain, where the ram starts and stops.
    pub(crate) fn steady_rates(&self) -> Option<&[f64]> {
        let (first, last) = (self.points.first()?.strain, self.loading().last()?.strain);
        let [start, end] = [0.1, 0.9].map(|share| {
            self.points.iter().position(|point| point.strain >= first + share * (last - first))
        });
        self.signals.rates.get(start?..=end?).filter(|rates| !rates.is_empty())
    }

    /// Their median, 1/s.
    pub(crate) fn measured_rate(&self) -> Option<f64> {
        let rates = self.steady_rates()?;
        Some(quantile(rates.iter().copied().step_by(rates.len() / 1000 + 1), 0.5))
            .filter(|&rate| rate > 0.0)
    }

    /// The work per volume up to each reading, MPa.
    pub(crate) fn work(&self) -> Vec<f64> {
        let advance = |(strain, work): &mut (f64, f64), point: &Point| {
            *work += point.stress * (point.strain - std::mem::replace(strain, point.strain));
            Some(*work)
        };
        self.points.iter().scan((0.0, 0.0), advance).collect()
    }

    /// Keeps the readings whose index passes, and their signals.
    pub(crate) fn retain(&mut self, keep: impl Fn(usize) -> bool) {
        fn sift<T>(values: &mut Vec<T>, keep: impl Fn(usize) -> bool) {
            let mut indices = 0..;
            values.retain(|_| indices.next().is_some_and(&keep));
        }
        sift(&mut self.points, &keep);
        self.signals.series_mut().into_iter().for_each(|series| sift(series, &keep));
    }

    /// Takes off the readings from `at` on, as a curve of their own.
    pub(crate) fn split_off(&mut self, at: usize) -> Self {
        let mut rest = self.clone();
        rest.retain(|i| i >= at);
        self.retain(|i| i < at);
        rest
    }

    /// The recorded forces against the strokes that the strains stand for, for a cylinder of known size.
    pub(crate) fn recorded_load(&self) -> Option<LoadRecord> {
        let cylinder @ Cylinder { diameter, height } = self.specimen.cylinder()?;
        let Signals { times, forces, .. } = &self.signals;
        if self.test_type != TestType::Cylinder || forces.is_empty() {
            return None;
        }
        let last = self.loading().len().checked_sub(1)?;
        let mut kept = vec![0];
        for i in (0..last).step_by(last / LOAD_READINGS + 1).chain([last]) {
            let before = kept[kept.len() - 1];
            if self.points[i].strain > self.points[before].strain
                && forces[i] > 0.0
                && (times.is_empty() || times[i] > times[before])
            {
                kept.push(i);
            }
        }
        // The first reading comes a little after contact.
        let contact = times.first().map(|time| time - self.points[0].strain / self.rate);
        (kept.len() > 1).then(|| LoadRecord {
            diameter,
            height,
            strokes: kept.iter().map(|&i| cylinder.stroke_at(self.points[i].strain)).collect(),
            forces: kept.iter().map(|&i| forces[i]).collect(),
            times: contact.map(|contact| kept.iter().map(|&i| times[i] - contact).collect()),
        })
    }
}
