//! The test matrix: which conditions were tested, and which were not.

use std::fmt;

use serde::Serialize;

use crate::common::numeric::distinct;
use crate::common::text::counted;
use crate::data::curves::{Condition, Curve};

const LISTED_HOLES: usize = 8;

/// The nominal conditions of a set of tests.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Matrix {
    /// C, ascending.
    pub temperatures: Vec<f64>,
    /// 1/s, ascending.
    pub rates: Vec<f64>,
    /// Each test's place among the temperatures and among the rates, ascending.
    pub places: Vec<[usize; 2]>,
}

impl Matrix {
    /// That of these curves.
    pub fn of(curves: &[Curve]) -> Self {
        let mut matrix = Self {
            temperatures: distinct(curves.iter().map(|curve| curve.temperature)),
            rates: distinct(curves.iter().map(|curve| curve.rate)),
            places: Vec::new(),
        };
        matrix.places = curves.iter().map(|curve| matrix.place_of(curve)).collect();
        matrix.places.sort_unstable();
        matrix
    }

    pub(super) fn place_of(&self, curve: &Curve) -> [usize; 2] {
        [
            self.temperatures.partition_point(|&other| other < curve.temperature),
            self.rates.partition_point(|&other| other < curve.rate),
        ]
    }

    /// The number of tests at a place among the temperatures and one among the rates.
    pub fn tests_at(&self, place: [usize; 2]) -> usize {
        self.places.partition_point(|&other| other <= place)
            - self.places.partition_point(|&other| other < place)
    }

    /// Each combination without a test.
    pub fn holes(&self) -> impl Iterator<Item = Condition> + '_ {
        (0..self.temperatures.len())
            .flat_map(|row| (0..self.rates.len()).map(move |column| [row, column]))
            .filter(|&place| self.tests_at(place) == 0)
            .map(|[row, column]| Condition {
                temperature: self.temperatures[row],
                rate: self.rates[column],
            })
    }
}

impl fmt::Display for Matrix {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [rows, columns] = [self.temperatures.len(), self.rates.len()];
        write!(out, "{} x {}", counted(rows, "temperature"), counted(columns, "rate"))?;
        let filled = self.places.chunk_by(PartialEq::eq).count();
        if self.places.len() > filled {
            write!(out, ", {}", counted(self.places.len() - filled, "repeat"))?;
        }
        let holes = (rows * columns).saturating_sub(filled);
        if holes == 0 {
            return write!(out, ", complete");
        }
        let labels = self.holes().map(|hole| hole.to_string());
        let listed: Vec<String> = labels.take(LISTED_HOLES).collect();
        let more = if holes > LISTED_HOLES { "; ..." } else { "" };
        write!(out, ", {}: {}{more}", counted(holes, "hole"), listed.join("; "))
    }
}
