//! The constants as a file that users can read and complete.

use std::fmt::Write;

use super::text::kinetics::{plus_minus, where_it_holds};
use crate::analysis::kinetics::{Estimate, KineticsReport, Regression, Variable};
use crate::common::files::{BLANK_SEAL, sealed};
use crate::common::numeric::significant;
use crate::common::{Result, require};

const HEADING: &str = "\
# A law is factor x (grain size / at)^a x (strain / at)^b x (rate / at)^c x exp(Q / RT - Q / R T_at).
# Without its at_ keys, it is a paper's factor x d^a x strain^b x rate^c x exp(Q / RT).
# Put a number in place of each \"?\": the tests did not show it.
";

fn estimate(out: &mut String, key: &str, own: Estimate) {
    let _ = writeln!(out, "{key} = {:?}  # {}", significant(own.value, 5), plus_minus(own));
}

fn law(out: &mut String, name: &str, found: Option<&Regression>) {
    let Some(found) = found else { return };
    let Regression { law, reference, .. } = found;
    let _ = writeln!(out, "\n[{name}]  # {}", where_it_holds(found));
    let _ = writeln!(out, "factor = {:?}", significant(law.at(*reference), 5));
    for (variable, key, value, at_key, at) in [
        (
            Variable::GrainSize,
            "grain_size_exponent",
            law.grain_size_exponent,
            "at_grain_size_um",
            reference.grain_size,
        ),
        (Variable::Strain, "strain_exponent", law.strain_exponent, "at_strain", reference.strain),
        (Variable::Rate, "rate_exponent", law.rate_exponent, "at_rate_per_s", reference.rate),
        (
            Variable::Temperature,
            "energy_kJ_per_mol",
            law.energy,
            "at_temperature_C",
            reference.temperature,
        ),
    ] {
        let by_z = matches!(variable, Variable::Rate | Variable::Temperature)
            && found.unknown.iter().any(|own| matches!(own, Variable::Z(_)));
        match found.terms.iter().find(|term| term.0 == variable) {
            Some(&(_, own)) => estimate(out, key, own),
            None if by_z || found.unknown.contains(&variable) => {
                *out += &format!("{key} = \"?\"\n")
            }
            None if value != 0.0 => {
                *out += &format!("{key} = {:?}  # from its power of Z\n", significant(value, 5))
            }
            None => continue,
        }
        let _ = writeln!(out, "{at_key} = {:?}", significant(at, 6));
    }
}

/// The TOML file of the constants, if the tests gave any.
pub fn kinetics_file(report: &KineticsReport) -> Result<Vec<u8>> {
    let KineticsReport { dynamic, static_softening, metadynamic, .. } = report;
    require!(
        dynamic.is_some() || static_softening.is_some(),
        "the tests give no constants to write",
        "add curves with a peak and a steady state, or double hits with several pauses"
    );
    let mut out = format!(
        "# Recrystallisation constants, for flowstress's fit. See docs/kinetics.md.\n# {BLANK_SEAL}\n{HEADING}"
    );
    if let Some(size) = report.initial_grain_size {
        let _ = writeln!(out, "\ninitial_grain_size_um = {size:?}");
    }
    if let Some(laws) = dynamic {
        out += "\n[dynamic]\n";
        estimate(&mut out, "critical_ratio", laws.critical_ratio);
        estimate(&mut out, "avrami_exponent", laws.avrami_exponent);
        law(&mut out, "dynamic.peak_strain", Some(&laws.peak_strain));
        law(&mut out, "dynamic.half_strain", Some(&laws.half_strain));
        law(&mut out, "dynamic.grain_size_um", laws.grain_size.as_ref());
    }
    for (name, laws) in [("static", static_softening), ("metadynamic", metadynamic)] {
        let Some(laws) = laws else { continue };
        let _ = writeln!(out, "\n[{name}]");
        estimate(&mut out, "avrami_exponent", laws.avrami_exponent);
        law(&mut out, &format!("{name}.half_time_s"), Some(&laws.half_time));
        law(&mut out, &format!("{name}.grain_size_um"), laws.grain_size.as_ref());
    }
    if let Some(growth) = &report.growth {
        let [factor, energy] =
            [growth.rate.law.factor, -growth.rate.law.energy].map(|x| significant(x, 7));
        let _ = writeln!(out, "\n[growth]  # {}", where_it_holds(&growth.rate));
        let _ = writeln!(
            out,
            "exponent = {:?}\nfactor = {factor:e}\nenergy_kJ_per_mol = {energy:?}",
            growth.exponent
        );
    }
    Ok(sealed(out))
}
