//! The tests' values as laws of the conditions.

use serde::Serialize;

use super::flow_curve::FlowCurve;
use super::pauses::{HalfTime, Pause, half_times};
use super::regression::Variable::{Rate, Strain, Temperature, Z};
use super::regression::{Estimate, Regression};
use crate::analysis::constants::stepwise::stepwise;
use crate::data::curves::Condition;
use crate::runtime::kinetics::{Dynamic, Working};

/// Fewer whole curves than this may be chance.
const LEAST_CURVES: usize = 3;

/// Of recrystallisation during a blow.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[allow(missing_docs, reason = "they are the laws of the values of `FlowCurve`")]
pub struct DynamicLaws {
    /// Of Z, from the peak stresses; `None` at one temperature or rate.
    #[serde(rename = "activation_energy_kJ_per_mol")]
    pub activation_energy: Option<f64>,
    pub peak_strain: Regression,
    pub peak_stress: Regression,
    pub critical_strain: Regression,
    pub critical_stress: Regression,
    pub saturation_stress: Regression,
    pub steady_stress: Regression,
    pub half_strain: Regression,
    /// The critical strain over the peak strain.
    pub critical_ratio: Estimate,
    pub avrami_exponent: Estimate,
    /// From the metallography table.
    pub grain_size: Option<Regression>,
}

impl DynamicLaws {
    /// From the curves that soften by more than heating explains.
    pub(super) fn of(curves: &[&FlowCurve]) -> Option<Self> {
        let exponents: Vec<f64> = curves.iter().filter_map(|curve| curve.avrami_exponent).collect();
        if exponents.len() < LEAST_CURVES {
            return None;
        }
        let peak = |curve: &&FlowCurve| {
            Some((
                Condition { temperature: curve.temperature, rate: curve.rate },
                curve.peak_stress?,
            ))
        };
        let activation_energy = stepwise(&curves.iter().filter_map(peak).collect::<Vec<_>>())
            .map(|constants| constants.q);
        let variables = activation_energy.map_or(vec![Temperature, Rate], |energy| vec![Z(energy)]);
        let law = |value: fn(&FlowCurve) -> Option<f64>| {
            let test = |curve: &&FlowCurve| {
                Some((
                    Working {
                        grain_size: 1.0,
                        strain: 1.0,
                        rate: curve.rate,
                        temperature: curve.temperature,
                    },
                    value(curve)?,
                ))
            };
            Regression::of(&curves.iter().filter_map(test).collect::<Vec<_>>(), &variables)
        };
        let ratios: Vec<f64> = curves
            .iter()
            .filter_map(|curve| Some(curve.critical_strain? / curve.peak_strain?))
            .collect();
        Some(Self {
            activation_energy,
            peak_strain: law(|curve| curve.peak_strain)?,
            peak_stress: law(|curve| curve.peak_stress)?,
            critical_strain: law(|curve| curve.critical_strain)?,
            critical_stress: law(|curve| curve.critical_stress)?,
            saturation_stress: law(|curve| curve.saturation_stress)?,
            steady_stress: law(|curve| curve.steady_stress)?,
            half_strain: law(|curve| curve.half_strain)?,
            critical_ratio: Estimate::mean_of(&ratios),
            avrami_exponent: Estimate::mean_of(&exponents),
            grain_size: None,
        })
    }

    /// The fraction that a blow recrystallises.
    pub(super) fn fraction(&self, at: Working) -> f64 {
        let (critical_ratio, avrami_exponent) =
            (self.critical_ratio.value, self.avrami_exponent.value);
        Dynamic {
            critical_ratio,
            avrami_exponent,
            peak_strain: self.peak_strain.law,
            half_strain: self.half_strain.law,
            grain_size: None,
        }
        .fraction(at)
    }
}

/// Of recrystallisation after a blow.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PauseLaws {
    /// After each kind of blow that was tested.
    pub half_times: Vec<HalfTime>,
    /// Their law, s.
    pub half_time: Regression,
    /// Shared by all.
    pub avrami_exponent: Estimate,
    /// From the metallography table.
    pub grain_size: Option<Regression>,
}

impl PauseLaws {
    /// Metadynamic recrystallisation does not depend on the strain.
    pub(super) fn of(pauses: &[&Pause], is_metadynamic: bool) -> Option<Self> {
        let (half_times, avrami_exponent) = half_times(pauses)?;
        let tests: Vec<_> = half_times.iter().map(|own| (own.working, own.time)).collect();
        let variables =
            if is_metadynamic { &[Temperature, Rate][..] } else { &[Temperature, Strain, Rate] };
        Some(Self {
            half_time: Regression::of(&tests, variables)?,
            half_times,
            avrami_exponent,
            grain_size: None,
        })
    }

    /// When 95 % has recrystallised after a blow, s.
    pub(super) fn complete_after(&self, at: Working) -> f64 {
        self.half_time.law.at(at) * 20_f64.log2().powf(1.0 / self.avrami_exponent.value)
    }
}
