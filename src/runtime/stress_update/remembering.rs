//! The stress update and the hardening call of a model with kinetics. Each point's history follows
//! its other state variables.

use std::array::from_fn;

use super::block::{Block, Pass};
use super::hardening::Hardening;
use super::real::Real;
use super::state::{FLAGS, RATE};
use super::sweep::Cursor;
use super::{Update, UpdateError, outcome, unequal_lengths};
use crate::runtime::kinetics::{History, Increment, Memory};
use crate::runtime::model::Model;

/// A history, then the time and the plastic strain that it has reached, then the time, the plastic
/// strain and the temperature of the last call.
const HARDENING_VALUES: usize = History::COUNT + 5;

/// Single precision keeps each value as a sum of two.
const fn columns<R: Real>(values: usize) -> usize {
    if R::STATES == f64::STATES { values } else { 2 * values }
}

impl Model {
    /// How many state variables a point of the stress update has.
    pub fn states<R: Real>(&self) -> usize {
        R::STATES + if self.kinetics.is_some() { columns::<R>(History::COUNT) } else { 0 }
    }

    /// How many a point of [`harden_with_history`] has; none without kinetics.
    pub fn hardening_states<R: Real>(&self) -> usize {
        if self.kinetics.is_some() { columns::<R>(HARDENING_VALUES) } else { 0 }
    }

    /// Gives the mixture what has recrystallised.
    fn soften(&self, history: &mut History, strain: f64) {
        let [_, to_rate, to_celsius] = self.volume.units().conversions();
        history.soften(strain, |strain, rate, temperature| {
            self.volume.stress(strain, to_rate.to_host(rate), to_celsius.to_host(temperature))
        });
    }

    /// From the host's duration and temperature. A time scale shortens pauses as it does blows.
    fn real(&self, increment: Increment) -> Increment {
        let [_, to_rate, to_celsius] = self.volume.units().conversions();
        Increment {
            duration: increment.duration / to_rate.scale,
            temperature: to_celsius.to_library(increment.temperature),
            ..increment
        }
    }
}

fn at(point: usize) -> Cursor<f64> {
    Cursor { lanes: 0.0, first: point }
}

/// One point's values, from an array of the shape `[columns][points]`.
fn load<R: Real, const N: usize>(array: &[R], point: usize) -> [f64; N] {
    let points = array.len() / columns::<R>(N);
    from_fn(|value| {
        at(point)
            .get_sum(&array[value * points..], &array[((N + value) * points).min(array.len())..])
    })
}

fn store<R: Real, const N: usize>(array: &mut [R], point: usize, values: [f64; N]) {
    let points = array.len() / columns::<R>(N);
    let (high, low) = array.split_at_mut(N * points);
    for (index, value) in values.into_iter().enumerate() {
        let left_out = at(point).set(&mut high[index * points..], value);
        at(point).set_low(low.get_mut(index * points..).unwrap_or_default(), left_out);
    }
}

impl Update<'_> {
    /// Advances a block of points. No point's result depends on the others, or on their number.
    #[inline(always)]
    pub fn block<R: Real>(&self, block: Block<R>) -> Result<(), UpdateError> {
        match self.model.memory() {
            None => self.plain_block(block),
            Some(memory) => self.remembering_block(memory, block),
        }
    }

    /// What recrystallises in one increment softens the next, so an increment's response is smooth and
    /// its tangent exact.
    #[inline(never)]
    fn remembering_block<R: Real>(
        &self,
        memory: Memory,
        block: Block<R>,
    ) -> Result<(), UpdateError> {
        let (model, points, duration) = (self.model, block.temperature.len(), self.step.duration);
        if [block.state_old.len(), block.state_new.len()] != [points * model.states::<R>(); 2] {
            return Err(unequal_lengths());
        }
        let (state_old, histories_old) = block.state_old.split_at(points * R::STATES);
        let (state_new, histories_new) = block.state_new.split_at_mut(points * R::STATES);
        let mut block = Block { state_old, state_new, ..block };
        self.points_of(&block)?;
        let mut pass = Pass::new(self, &mut block);
        for point in 0..points {
            let (values, mut trial) = (load(histories_old, point), pass.predict(at(point)));
            let (mut history, overstress) = (History::from_array(values), trial.overstress);
            let (strain, temperature) = (overstress.strain, overstress.temperature);
            model.soften(&mut history, strain);
            if duration > 0.0 {
                trial.rate = overstress.solve_for(trial.rate, |strain, rate| {
                    history.response(strain, |own| model.volume.eval(own, rate, temperature))
                });
            }
            // x × 0 is NaN exactly when x is NaN or infinite.
            trial.rate += values.iter().sum::<f64>() * 0.0;
            pass.correct(at(point), &trial);
            if !trial.rate.is_nan() {
                let flow = duration * trial.rate;
                memory.advance(
                    &mut history,
                    model.real(Increment { strain: strain + flow, flow, duration, temperature }),
                );
                let flags = pass.flagger.flags([
                    history.retained_strain,
                    at(point).get(pass.state_new[RATE]),
                    temperature,
                ]);
                at(point).set(pass.state_new[FLAGS], flags);
            }
            store(histories_new, point, history.to_array());
        }
        outcome(pass.unusable)
    }

    /// As [`point`](Self::point), for a model with kinetics.
    #[inline(never)]
    pub(super) fn remembering_point(
        &self,
        strain_increment: &[f64],
        temperature: f64,
        stress: &mut [f64],
        state: &mut [f64],
    ) -> Result<(), UpdateError> {
        let (mut stress_new, mut state_new) =
            (self.padded(stress)?, [0.0; f64::STATES + History::COUNT]);
        let stress_new = &mut stress_new[..stress.len()];
        self.block(Block {
            strain_increment,
            temperature: &[temperature],
            stress_old: stress,
            state_old: state,
            stress_new,
            state_new: &mut state_new,
            energies: None,
        })?;
        stress.copy_from_slice(stress_new);
        state.copy_from_slice(&state_new);
        Ok(())
    }
}

/// [`harden_block`](super::harden_block) for a model with kinetics. `time` is the host's at the end
/// of the increment. `histories` are the old and the new, each of the shape `[columns][points]`.
///
/// A host may call many times in an increment, with or without restoring the state. So a call is only
/// noted, and enters the history when one with a later time comes.
pub fn harden_with_history<R: Real>(
    model: &Model,
    time: f64,
    arrays: Hardening<R>,
    histories: (&[R], &mut [R]),
) -> Result<(), UpdateError> {
    let Hardening { points: inputs, mut results, mut flags } = arrays;
    let (points, (old, new)) = (inputs[0].len(), histories);
    let memory = model
        .memory()
        .ok_or_else(|| UpdateError::Setting("the model has no kinetics".to_owned()))?;
    let mut lengths = inputs
        .iter()
        .map(|array| array.len())
        .chain(results.iter().chain(&flags).map(|array| array.len()));
    if lengths.any(|length| length != points)
        || [old.len(), new.len()] != [points * model.hardening_states::<R>(); 2]
    {
        return Err(unequal_lengths());
    }
    let mut unusable = None;
    for point in 0..points {
        let [strain, rate, temperature] = inputs.map(|array| at(point).get(array));
        let mut values: [f64; HARDENING_VALUES] = load(old, point);
        let mut history = History::from_array(from_fn(|index| values[index]));
        let [mut reached_time, mut reached_strain, last_time, last_strain, last_temperature] =
            from_fn(|index| values[History::COUNT + index]);
        if time > last_time {
            let flow = (last_strain - reached_strain).max(0.0);
            let increment = Increment {
                strain: last_strain,
                flow,
                duration: last_time - reached_time,
                temperature: last_temperature,
            };
            memory.advance(&mut history, model.real(increment));
            model.soften(&mut history, last_strain);
            (reached_time, reached_strain) = (last_time, last_strain);
        }
        let poison = (time + values.iter().sum::<f64>()) * 0.0;
        let response =
            history.response(strain + poison, |own| model.volume.eval(own, rate, temperature));
        let answers =
            [response.stress, response.by_strain, response.by_rate, response.by_temperature];
        for (result, answer) in results.iter_mut().zip(answers) {
            at(point).set(result, answer);
        }
        if let Some(flags) = &mut flags {
            let retained = history.retained_strain + (strain - reached_strain) + poison;
            at(point).set(flags, model.range_flags(retained, rate, temperature).0.into());
        }
        unusable = unusable.or(response.stress.is_nan().then_some(point));
        values[..History::COUNT].copy_from_slice(&history.to_array());
        values[History::COUNT..].copy_from_slice(&[
            reached_time,
            reached_strain,
            time.max(last_time),
            strain,
            temperature,
        ]);
        store(new, point, values);
    }
    outcome(unusable)
}
