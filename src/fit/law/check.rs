//! The check of a whole law that comes from a file.

use super::Law;
use super::ends::Ends;
use crate::fit::soundness::{Soundness, ascends_over, check_range, sound};
use crate::runtime::model::Interval;

impl Law {
    /// A law that passes can be evaluated anywhere without a panic.
    pub(crate) fn check(&self) -> Soundness {
        check_range(&self.tested)?;
        sound(
            ascends_over(&self.measured_rates, self.tested.rate)
                && ascends_over(&self.measured_temperatures, self.tested.temperature),
            "test conditions that do not match its tested range",
        )?;
        let tests = self.kernel.sites.len();
        sound(tests > 0, "a kernel without tests")?;
        self.ends.as_ref().map_or(Ok(()), Ends::check)?;
        self.continuation.check(&self.tested)?;
        self.calibration.check()?;
        check_range(&self.reach)?;
        let covers = |(reach, tested): (Interval, Interval)| {
            reach.min <= tested.min && tested.max <= reach.max
        };
        sound(
            self.reach.intervals().into_iter().zip(self.tested.intervals()).skip(1).all(covers),
            "a reach short of its tests",
        )?;
        self.backbone.check()?;
        self.kernel.check()?;
        self.core.law().check(tests)?;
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
        sound(
            ln_stresses.map(f64::exp).all(f64::is_normal),
            "constants that give no stress within its tested range",
        )
    }
}
