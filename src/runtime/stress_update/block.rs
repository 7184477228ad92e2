//! The update of a block of points, written once for any vector width and both precisions.

use arrayvec::ArrayVec;

use super::hardening::Flagger;
use super::real::Real;
use super::return_map::{Attempt, Overstress};
use super::solid::{Moduli, Solid};
use super::state::*;
use super::sweep::{Cursor, Sweep, columns, columns_mut, sweep_all};
use super::{TimeStep, Update, UpdateError, outcome, unequal_lengths};
use crate::runtime::volume::lanes::{Lanes, Vector};
use crate::runtime::volume::{Volume, note_unusable};

const MAX_WIDTH: usize = 8;
/// Guesses after the first, before a bracketed search takes over.
const FREE_GUESSES: usize = 10;

/// Spells out a step for the six components. The compiler would keep a loop, and with it the arrays.
macro_rules! each_component {
    (|$component:ident| $step:expr) => {
        each_component!(@ $component, $step, 0 1 2 3 4 5)
    };
    (@ $component:ident, $step:expr, $($index:literal)+) => {
        $({
            let $component = $index;
            $step
        })+
    };
}

/// A host's arrays. Those with columns have the shape `[columns][points]`.
#[derive(Debug)]
pub struct Block<'a, R> {
    /// Mechanical strain, without thermal expansion: a column per component.
    pub strain_increment: &'a [R],
    /// The host's, at the end of the increment. Its length is the number of points.
    pub temperature: &'a [R],
    /// A column per component.
    pub stress_old: &'a [R],
    /// [`Model::states`](crate::Model::states) columns.
    pub state_old: &'a [R],
    /// As `stress_old`.
    pub stress_new: &'a mut [R],
    /// As `state_old`.
    pub state_new: &'a mut [R],
    /// If the host keeps them.
    pub energies: Option<Energies<'a, R>>,
}

/// Sums of work per unit mass: first of all work, then of plastic work.
#[derive(Debug)]
pub struct Energies<'a, R> {
    /// With ones here, the energies are per unit volume.
    pub density: &'a [R],
    /// At the start of the increment.
    pub old: [&'a [R]; 2],
    /// At its end.
    pub new: [&'a mut [R]; 2],
}

impl Update<'_> {
    /// For a model without kinetics.
    #[inline(always)]
    pub(super) fn plain_block<R: Real>(&self, block: Block<R>) -> Result<(), UpdateError> {
        let points = self.points_of(&block)?;
        outcome(sweep_all(self.model.volume.level(), points, &mut (self, block)))
    }

    #[inline(always)]
    pub(super) fn block_of_one(&self, block: Block<f64>) -> Result<(), UpdateError> {
        self.points_of(&block)?;
        outcome((self, block).sweep::<f64, 1>(0.0))
    }

    #[inline(always)]
    pub(super) fn points_of<R: Real>(&self, block: &Block<R>) -> Result<usize, UpdateError> {
        let points = block.temperature.len();
        let tensors =
            [block.strain_increment.len(), block.stress_old.len(), block.stress_new.len()];
        let energies_fit = |Energies { density, old, new }: &Energies<R>| {
            [density.len(), old[0].len(), old[1].len(), new[0].len(), new[1].len()] == [points; 5]
        };
        if tensors != [points * self.step.components as usize; 3]
            || [block.state_old.len(), block.state_new.len()] != [points * R::STATES; 2]
            || !block.energies.as_ref().is_none_or(energies_fit)
        {
            return Err(unequal_lengths());
        }
        Ok(points)
    }
}

/// A block in columns, and what its points share.
pub(super) struct Pass<'a, R> {
    strain_increment: [&'a [R]; 6],
    temperature: &'a [R],
    stress_old: [&'a [R]; 6],
    state_old: [&'a [R]; COUNT_SINGLE],
    stress_new: [&'a mut [R]; 6],
    pub state_new: [&'a mut [R]; COUNT_SINGLE],
    energies: Option<Energies<'a, R>>,
    solid: Solid<'a>,
    step: TimeStep,
    constant_moduli: Option<Moduli<f64>>,
    pub flagger: Flagger,
    rise_per_work: f64,
    pub unusable: Option<usize>,
}

/// The elastic predictor, and the rate so far.
pub(super) struct Trial<V> {
    stress: [V; 6],
    pub overstress: Overstress<V>,
    pub rate: V,
}

impl<R: Real> Sweep for (&Update<'_>, Block<'_, R>) {
    #[inline(always)]
    fn sweep<V: Vector, const VECTORS: usize>(&mut self, lanes: V) -> Option<usize> {
        let (volume, points) = (&self.0.model.volume, self.1.temperature.len());
        let (mut pass, vectors) = (Pass::new(self.0, &mut self.1), points.div_ceil(V::WIDTH));
        for start in (0..vectors).step_by(VECTORS) {
            let strip = start..vectors.min(start + VECTORS);
            let mut trials = ArrayVec::<_, VECTORS>::new();
            for vector in strip.clone() {
                trials.push(pass.predict(Cursor::of_vector(lanes, vector, points)));
            }
            if pass.step.duration > 0.0 {
                solve::<V, VECTORS>(volume, &mut trials);
            }
            for (vector, trial) in strip.zip(&trials) {
                pass.correct(Cursor::of_vector(lanes, vector, points), trial);
            }
        }
        pass.unusable
    }
}

/// Takes each rate from its guess to the answer.
#[inline(always)]
fn solve<V: Vector, const VECTORS: usize>(volume: &Volume, trials: &mut [Trial<V>]) {
    let mut keys = ArrayVec::<_, VECTORS>::new();
    for trial in trials.iter() {
        keys.push(trial.overstress.keys(volume, trial.rate));
    }
    let mut cells = ArrayVec::<_, VECTORS>::new();
    for keys in &keys {
        cells.push(keys.locate());
    }
    let mut patches = ArrayVec::<_, VECTORS>::new();
    for cell in &cells {
        patches.push(cell.patch());
    }
    let mut estimates = ArrayVec::<_, VECTORS>::new();
    for (trial, patch) in trials.iter_mut().zip(&patches) {
        let Attempt { rate, estimate, .. } = trial.overstress.attempt(trial.rate, patch);
        trial.rate = rate;
        estimates.push(estimate);
    }
    // Where a root is in another cell, the last estimate is the next guess.
    for _ in 0..FREE_GUESSES {
        let mut is_solved = true;
        for (Trial { overstress, rate, .. }, estimate) in trials.iter_mut().zip(&mut estimates) {
            if rate.any_nan() {
                let guess = overstress.feasible(*estimate);
                let keys = overstress.keys(volume, guess);
                let attempt = overstress.attempt(guess, &keys.locate().patch());
                (*rate, *estimate) = (rate.unless_nan(attempt.rate), attempt.estimate);
                is_solved &= !rate.any_nan();
            }
        }
        if is_solved {
            return;
        }
    }
    for Trial { overstress, rate, .. } in trials.iter_mut().filter(|trial| trial.rate.any_nan()) {
        let Overstress { trial, relaxation, strain, temperature, duration } = *overstress;
        let mut lanes = [[0.0; MAX_WIDTH]; 6];
        let vectors = [*rate, trial, relaxation, strain, temperature, duration];
        for (vector, lanes) in vectors.into_iter().zip(&mut lanes) {
            vector.write(lanes);
        }
        solve_the_rest(volume, &mut lanes, V::WIDTH);
        *rate = rate.read(&lanes[0]);
    }
}

/// Finishes, one by one, the points that guessing has not solved.
#[inline(never)]
fn solve_the_rest(volume: &Volume, lanes: &mut [[f64; MAX_WIDTH]; 6], width: usize) {
    let [rates, trials, relaxations, strains, temperatures, durations] = lanes;
    for (lane, rate) in rates[..width].iter_mut().enumerate().filter(|(_, rate)| rate.is_nan()) {
        let overstress = Overstress {
            trial: trials[lane],
            relaxation: relaxations[lane],
            strain: strains[lane],
            temperature: temperatures[lane],
            duration: durations[lane],
        };
        *rate = overstress.solve(volume);
    }
}

impl<'a, R: Real> Pass<'a, R> {
    #[inline(always)]
    pub fn new(&Update { model, solid, step }: &Update<'a>, block: &'a mut Block<R>) -> Self {
        let (points, components) = (block.temperature.len(), (step.components as usize).max(4));
        Self {
            strain_increment: columns(block.strain_increment, components, points),
            temperature: block.temperature,
            stress_old: columns(block.stress_old, components, points),
            state_old: columns(block.state_old, R::STATES, points),
            stress_new: columns_mut(block.stress_new, components, points),
            state_new: columns_mut(block.state_new, R::STATES, points),
            energies: block.energies.as_mut().map(
                |Energies { density, old, new: [all, plastic] }| Energies {
                    density: &density[..points],
                    old: [&old[0][..points], &old[1][..points]],
                    new: [&mut all[..points], &mut plastic[..points]],
                },
            ),
            solid,
            step,
            constant_moduli: solid.constant_moduli(),
            flagger: Flagger::new(model),
            rise_per_work: solid.rise_per_work(),
            unusable: None,
        }
    }

    #[inline(always)]
    fn has(&self, component: usize) -> bool {
        component < 4 || self.step.components as usize == 6
    }

    #[inline(always)]
    pub fn predict<V: Vector>(&self, at: Cursor<V>) -> Trial<V> {
        let (Self { solid, step, state_old, .. }, all) = (self, at.lanes);
        let (zero, third) = (all.splat(0.0), all.splat(1.0 / 3.0));
        let strain = at.get_sum(state_old[PLASTIC_STRAIN], state_old[LOW_PLASTIC_STRAIN]);
        let rise = at.get_sum(state_old[RISE], state_old[LOW_RISE]);
        // Rounded as the state will keep it, so that the next increment finds the same moduli.
        let mut temperature = at.get(self.temperature) + rise;
        if R::IS_SINGLE {
            temperature = temperature - R::write(temperature, &mut [R::default(); MAX_WIDTH]);
        }
        // x × 0 is NaN exactly when x is NaN or infinite.
        let mut poison = (strain + temperature) * zero;

        let (mut stress, mut increment) = ([zero; 6], [zero; 6]);
        each_component!(|component| if self.has(component) {
            stress[component] =
                at.get_sum(self.stress_old[component], state_old[LOW_STRESS + component]);
            increment[component] = at.get(self.strain_increment[component]);
        });
        let moduli = match self.constant_moduli {
            Some(Moduli { bulk, shear }) => {
                Moduli { bulk: all.splat(bulk), shear: all.splat(shear) }
            }
            None => {
                // The elastic strain is kept as the moduli change. A fresh state has no temperature.
                let mut last = at.get(state_old[TEMPERATURE]);
                poison = poison + last * zero;
                if last.any_zero() {
                    // A state that was used at 0 degrees has a rate, or the flag for too low a rate.
                    let used = at.get(state_old[RATE]) + at.get(state_old[FLAGS]);
                    let if_fresh = temperature.zero_unless_equal(used, zero);
                    last = last + if_fresh.zero_unless_equal(last, zero);
                }
                let (old, new) = (solid.moduli(last), solid.moduli(temperature));
                let (bulk, shear) = (new.bulk / old.bulk, new.shear / old.shear);
                let shift = (bulk - shear) * (stress[0] + stress[1] + stress[2]) * third;
                for (component, stress) in stress.iter_mut().enumerate() {
                    *stress = *stress * shear + if component < 3 { shift } else { zero };
                }
                new
            }
        };

        let two_g = moduli.shear + moduli.shear;
        let swelling = (moduli.bulk - two_g * third) * (increment[0] + increment[1] + increment[2]);
        let by_shear = two_g * all.splat(step.shear.tensor_per_unit());
        for direct in 0..3 {
            stress[direct] = stress[direct] + (two_g * increment[direct] + swelling);
            stress[direct + 3] = stress[direct + 3] + by_shear * increment[direct + 3];
        }
        let mises = von_mises(&stress);
        let duration = all.splat(step.duration);
        let overstress = Overstress {
            trial: mises + (poison + mises * zero),
            relaxation: (two_g + moduli.shear) * duration,
            strain,
            temperature,
            duration,
        };
        let rate = match step.duration > 0.0 {
            true => overstress.feasible(at.get(state_old[RATE])),
            // 0, or NaN for an unusable point.
            false => overstress.trial * zero,
        };
        Trial { stress, overstress, rate }
    }

    /// Returns the trial stress radially, and writes all results.
    #[inline(always)]
    pub fn correct<V: Lanes>(&mut self, at: Cursor<V>, trial: &Trial<V>) {
        let (step, rate, all) = (self.step, trial.rate, at.lanes);
        let Overstress { trial: mises, relaxation, strain, temperature, duration } =
            trial.overstress;
        let (flow, relaxed) = (duration * rate, relaxation * rate);
        let share = relaxed / mises.at_least(all.splat(f64::MIN_POSITIVE));
        let plastic_work = (mises - relaxed) * flow;
        let mean = (trial.stress[0] + trial.stress[1] + trial.stress[2]) * all.splat(1.0 / 3.0);

        // Twice the work of the direct stresses, and of the shears per unit of their convention.
        let mut works = [all.splat(0.0); 2];
        each_component!(|component| {
            let mut left_out = all.splat(0.0);
            if self.has(component) {
                let stress = trial.stress[component];
                let stress = stress - share * if component < 3 { stress - mean } else { stress };
                left_out = at.set(self.stress_new[component], stress);
                let sum = stress + at.get(self.stress_old[component]);
                let work = &mut works[usize::from(component >= 3)];
                *work = *work + sum * at.get(self.strain_increment[component]);
            }
            at.set_low(self.state_new[LOW_STRESS + component], left_out);
        });

        let Self { state_old, state_new, energies, .. } = self;
        let mut left_out = [all.splat(0.0); 2];
        if let Some(Energies { density, old, new }) = energies {
            let work =
                works[0] * all.splat(0.5) + works[1] * all.splat(step.shear.tensor_per_unit());
            let per_mass = all.splat(1.0) / at.get(density);
            left_out = [
                at.set(new[0], at.get_sum(old[0], state_old[LOW_ENERGIES]) + work * per_mass),
                at.set(
                    new[1],
                    at.get_sum(old[1], state_old[LOW_ENERGIES + 1]) + plastic_work * per_mass,
                ),
            ];
        }
        at.set_low(state_new[LOW_ENERGIES], left_out[0]);
        at.set_low(state_new[LOW_ENERGIES + 1], left_out[1]);

        let left_out = at.set(state_new[PLASTIC_STRAIN], strain + flow);
        at.set_low(state_new[LOW_PLASTIC_STRAIN], left_out);
        let rise = at.get_sum(state_old[RISE], state_old[LOW_RISE]);
        let left_out = at.set(state_new[RISE], rise + plastic_work * all.splat(self.rise_per_work));
        at.set_low(state_new[LOW_RISE], left_out);
        // A call that takes no time keeps the rate, which is the next one's first guess.
        let kept = if step.duration > 0.0 { rate } else { rate + at.get(state_old[RATE]) };
        at.set(state_new[RATE], kept);
        at.set(state_new[TEMPERATURE], temperature);
        let mut flags = self.flagger.flags([strain + flow, kept, temperature]);
        if rate.any_nan() {
            note_unusable(rate, at.first, &mut self.unusable);
            flags = Flagger::or_unusable(flags, rate);
        }
        at.set(state_new[FLAGS], flags);
    }
}

#[inline(always)]
pub(super) fn von_mises<V: Lanes>(&[a, b, c, d, e, f]: &[V; 6]) -> V {
    let (ab, bc, ca) = (a - b, b - c, c - a);
    let (direct, shear) = (ab * ab + bc * bc + ca * ca, d * d + e * e + f * f);
    (direct * a.splat(0.5) + shear * a.splat(3.0)).square_root()
}
