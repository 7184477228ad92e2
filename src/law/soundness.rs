//! What evaluation takes for granted, checked for a law that comes from a file.

use super::arrhenius::Arrhenius;
use super::hybrid::{Ensemble, Hybrid};
use super::network::Architecture;
use super::scaling::Scaling;
use super::table::TableLaw;
use super::{Calibration, Core, Law, NetworkLaw};
use crate::model::{Interval, Range};
use crate::units::ABSOLUTE_ZERO;

/// The first fault, in words that follow "its law has".
type Soundness = Result<(), &'static str>;

/// Strains, rates and absolute temperatures whose ratios are finite.
const MAGNITUDES: Interval = Interval { min: 1e-100, max: 1e100 };

fn require(holds: bool, fault: &'static str) -> Soundness {
    if holds { Ok(()) } else { Err(fault) }
}

impl Law {
    /// A law that passes can be evaluated anywhere without a panic.
    pub(crate) fn check(&self) -> Soundness {
        check_range(&self.tested)?;
        require(
            ascends_over(&self.measured_rates, self.tested.rate)
                && ascends_over(&self.measured_temperatures, self.tested.temperature),
            "test conditions that do not match its tested range",
        )?;
        let (rates, temperatures) = (self.measured_rates.len(), self.measured_temperatures.len());
        let tests = self.kernel.tested_sites().len();
        require(
            (rates.max(temperatures)..=rates.saturating_mul(temperatures)).contains(&tests),
            "a kernel that does not match its test conditions",
        )?;
        require(
            self.solidus.is_none_or(|solidus| solidus > self.tested.temperature.max),
            "a solidus below its hottest test",
        )?;
        let Calibration { scale, scatter, scale_with_scatter, misfit } = self.calibration;
        require(
            [scale, scatter, scale_with_scatter, misfit].iter().all(|&size| size >= 0.0),
            "a band of negative width",
        )?;
        check_range(&self.backbone.tested)?;
        check_sinh_law(&self.backbone.sinh)?;
        check_core(&self.core, tests)?;
        self.check_stresses()
    }

    /// The continuation rules would turn a NaN into their least stress.
    fn check_stresses(&self) -> Soundness {
        let [strains, rates, temperatures] =
            self.tested.intervals().map(|ends| [ends.min, ends.max]);
        let ln_stresses = temperatures.into_iter().flat_map(|temperature| {
            let backbone = self.backbone.ln_stress_plane(&strains, &rates, temperature);
            backbone.into_iter().chain(self.core_plane(&strains, &rates, temperature))
        });
        require(
            ln_stresses.map(f64::exp).all(f64::is_normal),
            "constants that give no stress within its tested range",
        )
    }
}

fn check_core(core: &Core, tests: usize) -> Soundness {
    match core {
        Core::Hybrid(Hybrid { ensemble, remainders }) => {
            let Ensemble { architecture, scaling, members, range, .. } = ensemble;
            check_range(range)?;
            require(remainders.len() == tests, "not one row of remainders for each test")?;
            require(!members.is_empty(), "an ensemble without networks")?;
            members.iter().try_for_each(|weights| check_network(architecture, scaling, weights))
        }
        Core::Network(NetworkLaw { architecture, scaling, weights }) => {
            check_network(architecture, scaling, weights)
        }
        Core::Arrhenius(law) => check_sinh_law(law),
        Core::Table(table) => check_table(table),
        Core::HenselSpittel(_) | Core::JohnsonCook(_) => Ok(()),
    }
}

fn check_network(architecture: &Architecture, scaling: &Scaling, weights: &[f64]) -> Soundness {
    // Each neuron has a weight at least. That is tested first, so that the count cannot overflow.
    let neurons = architecture.0.iter().copied().fold(0, usize::saturating_add);
    require(
        neurons < weights.len() && architecture.weight_count() == weights.len(),
        "a network whose weights do not fit its layers",
    )?;
    require(
        scaling.extents.iter().all(|extent| extent.min <= extent.max),
        "a network whose scaling is upside down",
    )
}

fn check_sinh_law(law: &Arrhenius) -> Soundness {
    require(are_strains(law.strains), "a sinh law over impossible strains")
}

fn check_table(TableLaw { axes, stresses, .. }: &TableLaw) -> Soundness {
    require(
        axes.iter().all(|nodes| !nodes.is_empty() && ascends(nodes)),
        "a table with an axis that is empty or does not ascend",
    )?;
    require(
        axes.iter().map(Vec::len).fold(1, usize::saturating_mul) == stresses.len(),
        "a table whose stresses do not fill its axes",
    )?;
    require(
        stresses.iter().all(|&stress| stress > 0.0),
        "a table with a stress that is not positive",
    )
}

fn check_range(&Range { strain, rate, temperature }: &Range) -> Soundness {
    let kelvin =
        Interval { min: temperature.min - ABSOLUTE_ZERO, max: temperature.max - ABSOLUTE_ZERO };
    require(
        are_strains(strain) && is_positive(rate) && is_positive(kelvin),
        "an impossible range of strain, rate or temperature",
    )
}

fn is_positive(Interval { min, max }: Interval) -> bool {
    [MAGNITUDES.min, min, max, MAGNITUDES.max].is_sorted()
}

fn are_strains(strains: Interval) -> bool {
    is_positive(strains) && strains.width() > 0.0
}

fn ascends(values: &[f64]) -> bool {
    values.is_sorted_by(|a, b| a < b)
}

fn ascends_over(values: &[f64], ends: Interval) -> bool {
    ascends(values) && Interval::around(values.iter().copied()) == ends
}
