//! The consistent tangent. It follows from the end of an increment alone, so a host may ask for it
//! in a later call.

use super::block::von_mises;
use super::solid::{Heating, Moduli};
use super::{SHORTEST_STEP, Update, UpdateError, state, unequal_lengths};
use crate::runtime::kinetics::History;

const DIRECT: [f64; 6] = [1.0, 1.0, 1.0, 0.0, 0.0, 0.0];

/// The exact derivatives of one increment, and what else a host may want to know of it. Strains
/// are in the host's shear convention. Components that the element lacks are there too.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tangent {
    /// d stress i / d strain increment j is `stiffness[j][i]`, which Fortran reads as (i, j).
    pub stiffness: [[f64; 6]; 6],
    /// d stress / d temperature.
    pub stress_by_temperature: [f64; 6],
    /// Heat per volume and time for the host to conduct; 0 under adiabatic heating.
    pub heat_rate: f64,
    /// Its derivative by the strain increment.
    pub heat_by_strain: [f64; 6],
    /// Its derivative by temperature.
    pub heat_by_temperature: f64,
    /// The increment of the plastic strain tensor.
    pub plastic_strain: [f64; 6],
    /// In this increment, per volume.
    pub plastic_work: f64,
    /// Stored at its end, per volume.
    pub elastic_energy: f64,
}

impl Update<'_> {
    /// The tangent of the increment that ended with this stress and state.
    #[inline(always)]
    pub fn tangent(&self, stress: &[f64], state: &[f64]) -> Result<Tangent, UpdateError> {
        if state.len() != self.model.states::<f64>() {
            return Err(unequal_lengths());
        }
        let stress = self.padded(stress)?;
        let (duration, temperature) = (self.step.duration, state[state::TEMPERATURE]);
        let (mises, mean) = (von_mises(&stress), (stress[0] + stress[1] + stress[2]) / 3.0);
        if !(mises + state.iter().sum::<f64>()).is_finite() {
            return Err(UpdateError::UnusablePoint(0));
        }
        let Moduli { bulk, shear } = self.solid.moduli(temperature);
        let softening = self.solid.log_slopes(temperature);
        let deviator: [f64; 6] = std::array::from_fn(|i| stress[i] - mean * DIRECT[i]);
        // Engineering strain per unit of the host's.
        let by_shear = 2.0 * self.step.shear.tensor_per_unit();
        let engineering = [1.0, 1.0, 1.0, by_shear, by_shear, by_shear];

        // The compiler may divide before it tests, and hosts may trap a division by zero.
        let (per_time, per_mises) = (1.0 / duration.max(SHORTEST_STEP), 1.0 / mises.max(1e-100));

        // Elastic values, in the symbols of docs/solvers.md.
        let (mut flow, mut direction, mut theta, mut along_flow) = (0.0, [0.0; 6], 1.0, 0.0);
        let (mut deviator_by_temperature, mut work_by_trial) = (softening.shear, 0.0);
        let mut work_by_temperature = 0.0;
        if duration * state[state::RATE] > 0.0 && mises > 0.0 {
            let rate = state[state::RATE];
            let plain = |strain| self.model.volume.eval(strain, rate, temperature);
            let law = match state[state::COUNT..].try_into() {
                Ok(history) => {
                    History::from_array(history).response(state[state::PLASTIC_STRAIN], plain)
                }
                Err(_) => plain(state[state::PLASTIC_STRAIN]),
            };
            let hardening = law.by_strain + law.by_rate * per_time;
            let flow_by_trial = 1.0 / (3.0 * shear + hardening);
            let flow_by_temperature =
                (softening.shear * mises - law.by_temperature) * flow_by_trial;
            let mises_by_temperature = hardening * flow_by_temperature + law.by_temperature;
            flow = duration * rate;
            direction = std::array::from_fn(|i| deviator[i] * per_mises);
            theta = mises / (mises + 3.0 * shear * flow);
            along_flow = 3.0 * shear * (hardening * flow_by_trial - theta);
            deviator_by_temperature = mises_by_temperature * per_mises;
            work_by_trial = (hardening * flow + mises) * flow_by_trial;
            work_by_temperature = mises_by_temperature * flow + mises * flow_by_temperature;
        }
        let heat_per_work = match self.solid.heating {
            Heating::ByHost { fraction } if flow > 0.0 => fraction * per_time,
            _ => 0.0,
        };

        let (reduced, lame) = (theta * shear, bulk - theta * shear * (2.0 / 3.0));
        let mut stiffness = [[0.0; 6]; 6];
        for (j, column) in stiffness.iter_mut().enumerate() {
            for i in 0..6 {
                let diagonal = if i == j { reduced * (1.0 + DIRECT[j]) } else { 0.0 };
                let flowing = along_flow * (direction[i] * direction[j]);
                column[i] = (lame * (DIRECT[i] * DIRECT[j]) + flowing + diagonal) * engineering[j];
            }
        }
        let heat_by_direction = heat_per_work * work_by_trial * 3.0 * shear;
        let host_per_tensor = |i: usize| if i < 3 { 1.0 } else { 2.0 / by_shear };
        Ok(Tangent {
            stiffness,
            stress_by_temperature: std::array::from_fn(|i| {
                deviator_by_temperature * deviator[i] + softening.bulk * mean * DIRECT[i]
            }),
            heat_rate: heat_per_work * mises * flow,
            heat_by_strain: std::array::from_fn(|i| {
                heat_by_direction * direction[i] * engineering[i]
            }),
            heat_by_temperature: heat_per_work * work_by_temperature,
            plastic_strain: std::array::from_fn(|i| 1.5 * flow * direction[i] * host_per_tensor(i)),
            plastic_work: mises * flow,
            elastic_energy: mises * mises / (6.0 * shear) + mean * mean / (2.0 * bulk),
        })
    }
}
