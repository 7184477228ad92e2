//! The backbone's sinh law alone, with no ceiling and no correction.

use ndarray::Array2;

use super::{Core, CoreLaw, Definition, Plane, Training};
use crate::common::Result;
use crate::fit::backbone::sinh::Arrhenius;
use crate::fit::backbone::sinh_fit::fit_arrhenius;
use crate::fit::soundness::Soundness;

pub const ARRHENIUS: Definition = Definition {
    name: "arrhenius",
    description: "The strain-compensated sinh (Zener-Hollomon) law",
    network: None,
    fit,
};

fn fit(training: &mut Training) -> Result<Core> {
    let Training { samples, curves, tested, assumptions, .. } = *training;
    Ok(Core::Arrhenius(fit_arrhenius(samples, curves.len(), tested.strain, assumptions)))
}

impl CoreLaw for Arrhenius {
    fn ln_stress(&self, plane: Plane) -> Array2<f64> {
        self.ln_stress_plane(plane.strains, plane.rates, plane.temperature)
    }

    fn check(&self, _: usize) -> Soundness {
        Self::check(self)
    }
}
