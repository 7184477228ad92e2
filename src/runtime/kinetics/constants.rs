//! The constants, under the names that a kinetics file gives them.

use std::f64::consts::LN_2;

use serde::{Deserialize, Serialize};

use crate::runtime::units::inverse_rt;

/// kJ/mol. A larger energy was given in J/mol.
const MOST_ENERGY: f64 = 3000.0;

/// How the metal has been worked.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Working {
    /// Before the blow, µm.
    pub grain_size: f64,
    /// With what was retained from earlier blows.
    pub strain: f64,
    /// 1/s.
    pub rate: f64,
    /// C.
    pub temperature: f64,
}

/// factor × grain size^a × strain^b × rate^c × exp(energy / RT).
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Written")]
pub struct PowerLaw {
    /// In the unit of the result.
    pub factor: f64,
    /// a.
    pub grain_size_exponent: f64,
    /// b.
    pub strain_exponent: f64,
    /// c.
    pub rate_exponent: f64,
    /// kJ/mol; negative for what is greater when hotter.
    #[serde(rename = "energy_kJ_per_mol")]
    pub energy: f64,
}

/// A law as a file may give it. Its factor is its value at a reference, so that an exponent can be
/// changed alone.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    factor: f64,
    #[serde(default)]
    grain_size_exponent: f64,
    #[serde(default)]
    strain_exponent: f64,
    #[serde(default)]
    rate_exponent: f64,
    #[serde(default, rename = "energy_kJ_per_mol")]
    energy: f64,
    at_grain_size_um: Option<f64>,
    at_strain: Option<f64>,
    at_rate_per_s: Option<f64>,
    #[serde(rename = "at_temperature_C")]
    at_temperature: Option<f64>,
}

impl From<Written> for PowerLaw {
    fn from(written: Written) -> Self {
        let Written { factor, grain_size_exponent, strain_exponent, rate_exponent, energy, .. } =
            written;
        let [grain_size, strain, rate] =
            [written.at_grain_size_um, written.at_strain, written.at_rate_per_s]
                .map(|at| at.unwrap_or(1.0));
        let powers = grain_size.powf(grain_size_exponent)
            * strain.powf(strain_exponent)
            * rate.powf(rate_exponent);
        let thermal = (energy * written.at_temperature.map_or(0.0, inverse_rt)).exp();
        Self {
            factor: factor / (powers * thermal),
            grain_size_exponent,
            strain_exponent,
            rate_exponent,
            energy,
        }
    }
}

impl PowerLaw {
    /// Its logarithm, which is finite even without strain or rate.
    pub fn ln(&self, at: Working) -> f64 {
        let power = |x: f64, exponent: f64| {
            if exponent == 0.0 { 0.0 } else { exponent * x.max(1e-30).ln() }
        };
        self.factor.ln()
            + power(at.grain_size, self.grain_size_exponent)
            + power(at.strain, self.strain_exponent)
            + power(at.rate, self.rate_exponent)
            + self.energy * inverse_rt(at.temperature)
    }

    /// Its value, kept from 1e-26 to 1e26.
    pub fn at(&self, at: Working) -> f64 {
        self.ln(at).clamp(-60.0, 60.0).exp()
    }
}

/// 1 - exp(-ln 2 × progress^exponent), which is a half at a progress of 1.
pub fn avrami(progress: f64, exponent: f64) -> f64 {
    if progress > 0.0 { -(-LN_2 * progress.powf(exponent)).exp_m1() } else { 0.0 }
}

/// Recrystallisation during a blow.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dynamic {
    /// The critical strain over the peak strain.
    pub critical_ratio: f64,
    /// Of the fraction against strain.
    pub avrami_exponent: f64,
    /// Of the flow curve.
    pub peak_strain: PowerLaw,
    /// From the critical strain to a fraction of a half.
    pub half_strain: PowerLaw,
    /// Of the new grains.
    #[serde(rename = "grain_size_um")]
    pub grain_size: Option<PowerLaw>,
}

impl Dynamic {
    /// The fraction that has recrystallised.
    pub fn fraction(&self, at: Working) -> f64 {
        let past_onset = at.strain - self.critical_ratio * self.peak_strain.at(at);
        if past_onset > 0.0 {
            avrami(past_onset / self.half_strain.at(at), self.avrami_exponent)
        } else {
            0.0
        }
    }
}

/// Recrystallisation after a blow.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Softening {
    /// Of the fraction against time.
    pub avrami_exponent: f64,
    /// t50.
    #[serde(rename = "half_time_s")]
    pub half_time: PowerLaw,
    /// Of the new grains.
    #[serde(rename = "grain_size_um")]
    pub grain_size: Option<PowerLaw>,
}

/// size^exponent rises by factor × exp(-energy / RT) a second.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs, reason = "the equation names them")]
pub struct Growth {
    pub exponent: f64,
    pub factor: f64,
    #[serde(rename = "energy_kJ_per_mol")]
    pub energy: f64,
}

/// The constants of an alloy. A mechanism that is left out does not act.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Kinetics {
    /// Before the first blow. Without it, no grain size is followed.
    #[serde(rename = "initial_grain_size_um")]
    pub initial_grain_size: Option<f64>,
    /// During a blow.
    pub dynamic: Option<Dynamic>,
    /// After a blow that stayed short of the critical strain.
    #[serde(rename = "static")]
    pub static_softening: Option<Softening>,
    /// After a blow that passed it. Without this, the static constants hold there too.
    pub metadynamic: Option<Softening>,
    /// Of grains that have finished recrystallising.
    pub growth: Option<Growth>,
}

impl Kinetics {
    /// Whether a pause can soften the metal.
    pub fn softens(&self) -> bool {
        self.static_softening.or(self.metadynamic).is_some()
    }

    /// What makes them impossible, if anything does.
    pub fn check(&self) -> Result<(), String> {
        let within = |name: &str, value: f64, least: f64, most: f64| match (least..=most)
            .contains(&value)
        {
            true => Ok(()),
            false => Err(format!("`{name}` is {value:?}, and must be from {least:?} to {most:?}")),
        };
        let law = |section: &str, name: &str, law: Option<PowerLaw>| {
            let Some(law) = law else { return Ok(()) };
            let name = |key: &str| format!("{section}.{name}.{key}");
            within(&name("factor"), law.factor, 1e-100, 1e100)?;
            within(&name("grain_size_exponent"), law.grain_size_exponent, -10.0, 10.0)?;
            within(&name("strain_exponent"), law.strain_exponent, -10.0, 10.0)?;
            within(&name("rate_exponent"), law.rate_exponent, -10.0, 10.0)?;
            within(&name("energy_kJ_per_mol"), law.energy, -MOST_ENERGY, MOST_ENERGY)?;
            match self.initial_grain_size.is_none() && law.grain_size_exponent != 0.0 {
                true => {
                    Err(format!("`{}` needs `initial_grain_size_um`", name("grain_size_exponent")))
                }
                false => Ok(()),
            }
        };
        within("initial_grain_size_um", self.initial_grain_size.unwrap_or(1.0), 0.01, 1e5)?;
        let mut has_sizes = self.growth.is_some();
        if let Some(dynamic) = self.dynamic {
            within("dynamic.critical_ratio", dynamic.critical_ratio, 0.01, 1.0)?;
            within("dynamic.avrami_exponent", dynamic.avrami_exponent, 0.1, 10.0)?;
            within(
                "dynamic.peak_strain.strain_exponent",
                dynamic.peak_strain.strain_exponent,
                0.0,
                0.0,
            )?;
            law("dynamic", "peak_strain", Some(dynamic.peak_strain))?;
            law("dynamic", "half_strain", Some(dynamic.half_strain))?;
            law("dynamic", "grain_size_um", dynamic.grain_size)?;
            has_sizes |= dynamic.grain_size.is_some();
        }
        for (section, softening) in
            [("static", self.static_softening), ("metadynamic", self.metadynamic)]
        {
            let Some(softening) = softening else { continue };
            within(&format!("{section}.avrami_exponent"), softening.avrami_exponent, 0.1, 10.0)?;
            law(section, "half_time_s", Some(softening.half_time))?;
            law(section, "grain_size_um", softening.grain_size)?;
            has_sizes |= softening.grain_size.is_some();
        }
        if let Some(growth) = self.growth {
            within("growth.exponent", growth.exponent, 1.0, 12.0)?;
            within("growth.factor", growth.factor, 1e-100, 1e100)?;
            within("growth.energy_kJ_per_mol", growth.energy, 0.0, MOST_ENERGY)?;
        }
        let faults = [
            (
                self.dynamic.is_none() && !self.softens(),
                "there is no `[dynamic]`, `[static]` or `[metadynamic]`",
            ),
            (
                self.dynamic.is_none() && self.metadynamic.is_some(),
                "`[metadynamic]` needs `[dynamic]`, which says where it begins",
            ),
            (
                has_sizes && self.initial_grain_size.is_none(),
                "a law of grain size needs `initial_grain_size_um`",
            ),
        ];
        faults.into_iter().find(|fault| fault.0).map_or(Ok(()), |fault| Err(fault.1.to_owned()))
    }
}
