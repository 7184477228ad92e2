//! The yield stress and the steady stress, as smooth functions of rate and temperature.

use crate::common::numeric::{CubicPlace, monotone_slopes};
use crate::fit::soundness::{Soundness, sound};

/// What ln stress at one strain differs by from the core's at a reference strain. It is a constant
/// plus a multiple of each of a condition's [coordinates](Frame::coordinates).
pub type Anchor = [f64; 4];

/// Places a tested condition by the core's ln stress at a reference strain, ln rate and 1 / RT.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    /// The reference strain.
    pub strain: f64,
    /// The middle of the tests.
    pub centre: [f64; 3],
}

impl Frame {
    /// What an anchor's terms multiply.
    pub fn coordinates(&self, place: [f64; 3]) -> [f64; 4] {
        [1.0, place[0] - self.centre[0], place[1] - self.centre[1], place[2] - self.centre[2]]
    }
}

/// Where every curve leaves from, and what it settles to.
#[derive(Clone, Debug, PartialEq)]
pub struct Ends {
    /// Its strain is where the core takes over.
    pub early: Frame,
    /// From the start strain to there, and an anchor for each.
    pub strains: Vec<f64>,
    pub hardening: Vec<Anchor>,
    /// At strain 0.
    pub first_yield: Anchor,
    /// A curve rises no more after the tests than it did from this strain to their end.
    pub middle: f64,
    pub late: Frame,
    /// At endless strain.
    pub steady: Anchor,
}

impl Ends {
    /// The anchor at a strain from the start strain to the core's.
    pub fn hardening_at(&self, strain: f64) -> Anchor {
        let roots: Vec<f64> = self.strains.iter().map(|strain| strain.sqrt()).collect();
        let place = CubicPlace::new(&roots, strain.sqrt());
        std::array::from_fn(|term| {
            let values: Vec<f64> = self.hardening.iter().map(|anchor| anchor[term]).collect();
            place.value(&values, &monotone_slopes(&roots, &values))
        })
    }

    pub(super) fn check(&self) -> Soundness {
        let frames = [self.early, self.late];
        let anchors = self.hardening.iter().chain([&self.first_yield, &self.steady]);
        sound(
            self.strains.len() == self.hardening.len()
                && self.strains.first().is_some_and(|&start| start > 0.0)
                && self.middle > 0.0
                && self.strains.is_sorted_by(|a, b| a.sqrt() < b.sqrt())
                && anchors.flatten().all(|term| term.abs() < 1e6)
                && frames
                    .iter()
                    .all(|frame| frame.strain > 0.0 && frame.centre.iter().all(|x| x.abs() < 1e6)),
            "an impossible yield or steady stress",
        )
    }
}
