//! What a machine records beside strain and stress.

use super::{Curve, LoadRecord, TestType};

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
    /// 1/s, as measured. Emptied once the stresses have been brought to the nominal rate.
    pub rates: Vec<f64>,
    /// N, positive.
    pub forces: Vec<f64>,
    /// The column that the temperatures came from.
    pub thermocouple: String,
    /// Whether the stresses have been brought from the measured rates to the nominal one.
    pub at_nominal_rate: bool,
}

impl Signals {
    pub(crate) fn series(&self) -> [&Vec<f64>; 4] {
        [&self.times, &self.temperatures, &self.rates, &self.forces]
    }

    pub(crate) fn series_mut(&mut self) -> [&mut Vec<f64>; 4] {
        [&mut self.times, &mut self.temperatures, &mut self.rates, &mut self.forces]
    }
}

impl Curve {
    /// Keeps the readings whose index passes, and their signals.
    pub(crate) fn retain(&mut self, keep: impl Fn(usize) -> bool) {
        fn sift<T>(values: &mut Vec<T>, keep: impl Fn(usize) -> bool) {
            let mut indices = 0..;
            values.retain(|_| indices.next().is_some_and(&keep));
        }
        sift(&mut self.points, &keep);
        self.signals.series_mut().into_iter().for_each(|series| sift(series, &keep));
    }

    /// The recorded forces against the strokes that the strains stand for, for a cylinder of known size.
    pub(crate) fn recorded_load(&self) -> Option<LoadRecord> {
        let (diameter, height) = self.specimen.diameter.zip(self.specimen.height)?;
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
            strokes: kept.iter().map(|&i| -height * (-self.points[i].strain).exp_m1()).collect(),
            forces: kept.iter().map(|&i| forces[i]).collect(),
            times: contact.map(|contact| kept.iter().map(|&i| times[i] - contact).collect()),
        })
    }
}
