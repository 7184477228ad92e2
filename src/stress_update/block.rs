//! The update of a block of points, written once for any vector width and both precisions.
//!
//! An update is a long chain of dependent steps. The processor overlaps few such chains, so each
//! stage is done for a strip of vectors before the next begins.

use super::hardening::Flagger;
use super::real::{Cursor, Real, Sweep, sweep_all};
use super::return_map::Overstress;
use super::solid::Moduli;
use super::state::*;
use super::{Update, UpdateError, unequal_lengths};
use crate::volume::lanes::{Lanes, Vector};
use crate::volume::patch::Located;

/// Vectors that go through each stage together.
const STRIP: usize = 6;
const MAX_WIDTH: usize = 8;

/// A host's arrays. Those with columns have the shape `[columns][points]`.
#[derive(Debug)]
pub struct Block<'a, R> {
    /// Mechanical strain, without thermal expansion: a column per component.
    pub strain_increment: &'a [R],
    /// The host's, at the end of the increment. Its length is the number of points.
    pub temperature: &'a [R],
    /// A column per component.
    pub stress_old: &'a [R],
    /// [`Real::STATES`] columns.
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
    /// Advances a block of points. No point's result depends on the others, or on their number.
    pub fn block<R: Real>(&self, block: Block<R>) -> Result<(), UpdateError> {
        let mut pass = Pass::new(self, block)?;
        sweep_all(self.model.volume.level(), pass.block.temperature.len(), &mut pass);
        pass.outcome()
    }

    #[inline(always)]
    pub(super) fn block_of_one(&self, block: Block<f64>) -> Result<(), UpdateError> {
        let mut pass = Pass::new(self, block)?;
        pass.strips::<f64, 1>(Cursor { lanes: 0.0, points: 1, first: 0 });
        pass.outcome()
    }
}

struct Pass<'a, 'b, R> {
    update: &'a Update<'a>,
    block: Block<'b, R>,
    constant_moduli: Option<Moduli<f64>>,
    flagger: Flagger,
    rise_per_work: f64,
    unusable: Option<usize>,
}

/// The elastic predictor.
#[derive(Clone, Copy)]
struct Trial<V> {
    stress: [V; 6],
    mean: V,
    overstress: Overstress<V>,
    rise: V,
}

impl<R: Real> Sweep for Pass<'_, '_, R> {
    #[inline(always)]
    fn sweep<V: Vector>(&mut self, at: Cursor<V>) -> usize {
        self.strips::<V, STRIP>(at)
    }
}

impl<'a, 'b, R: Real> Pass<'a, 'b, R> {
    #[inline(always)]
    fn new(update: &'a Update<'a>, block: Block<'b, R>) -> Result<Self, UpdateError> {
        let points = block.temperature.len();
        let tensors =
            [block.strain_increment.len(), block.stress_old.len(), block.stress_new.len()];
        let energies_fit = |Energies { density, old, new }: &Energies<R>| {
            [density.len(), old[0].len(), old[1].len(), new[0].len(), new[1].len()] == [points; 5]
        };
        if tensors != [points * update.step.components as usize; 3]
            || [block.state_old.len(), block.state_new.len()] != [points * R::STATES; 2]
            || !block.energies.as_ref().is_none_or(energies_fit)
        {
            return Err(unequal_lengths());
        }
        Ok(Self {
            update,
            block,
            constant_moduli: update.solid.constant_moduli(),
            flagger: Flagger::new(update.model),
            rise_per_work: update.solid.rise_per_work(),
            unusable: None,
        })
    }

    fn outcome(&self) -> Result<(), UpdateError> {
        self.unusable.map_or(Ok(()), |point| Err(UpdateError::UnusablePoint(point)))
    }

    #[inline(always)]
    fn has(&self, component: usize) -> bool {
        component < 4 || component < self.update.step.components as usize
    }

    #[inline(always)]
    fn strips<V: Vector, const VECTORS: usize>(&mut self, mut at: Cursor<V>) -> usize {
        let volume = &self.update.model.volume;
        let mut trials: [Option<Trial<V>>; VECTORS] = [const { None }; VECTORS];
        let mut cells: [Option<Located<V>>; VECTORS] = [const { None }; VECTORS];
        let mut rates = [at.lanes; VECTORS];
        while at.points - at.first >= V::WIDTH {
            let vectors = ((at.points - at.first) / V::WIDTH).min(VECTORS);
            let nth = |vector: usize| Cursor { first: at.first + vector * V::WIDTH, ..at };
            for vector in 0..vectors {
                let overstress = &trials[vector].insert(self.predict(nth(vector))).overstress;
                rates[vector] = if self.update.step.duration > 0.0 {
                    overstress.feasible(nth(vector).get(self.block.state_old, RATE))
                } else {
                    // 0, or NaN for an unusable point.
                    overstress.trial * at.lanes.splat(0.0)
                };
            }
            if self.update.step.duration > 0.0 {
                for vector in 0..vectors {
                    let Some(trial) = &trials[vector] else { break };
                    cells[vector] = Some(trial.overstress.locate(volume, rates[vector]));
                }
                for vector in 0..vectors {
                    let (Some(trial), Some(cell)) = (&trials[vector], &cells[vector]) else {
                        break;
                    };
                    rates[vector] = self.solve(&trial.overstress, rates[vector], cell);
                }
            }
            for vector in 0..vectors {
                let Some(trial) = &trials[vector] else { break };
                self.correct(nth(vector), trial, rates[vector]);
            }
            at.first += vectors * V::WIDTH;
        }
        at.first
    }

    #[inline(always)]
    fn old_stress<V: Lanes>(&self, at: Cursor<V>, component: usize) -> V {
        at.get_sum(self.block.stress_old, component, self.block.state_old, LOW_STRESS + component)
    }

    #[inline(always)]
    fn predict<V: Lanes>(&self, at: Cursor<V>) -> Trial<V> {
        let (Update { solid, step, .. }, block, all) = (self.update, &self.block, at.lanes);
        let (zero, third) = (all.splat(0.0), all.splat(1.0 / 3.0));
        let strain =
            at.get_sum(block.state_old, PLASTIC_STRAIN, block.state_old, LOW_PLASTIC_STRAIN);
        let rise = at.get_sum(block.state_old, RISE, block.state_old, LOW_RISE);
        // Rounded as the state will keep it, so that the next increment finds the same moduli.
        let mut temperature = at.get(block.temperature, 0) + rise;
        if R::IS_SINGLE {
            temperature = temperature - R::write(temperature, &mut [R::default(); MAX_WIDTH]);
        }
        // x × 0 is NaN exactly when x is NaN or infinite.
        let mut poison = (strain + temperature) * zero;

        let (mut stress, mut increment) = ([zero; 6], [zero; 6]);
        for component in 0..6 {
            if self.has(component) {
                stress[component] = self.old_stress(at, component);
                increment[component] = at.get(block.strain_increment, component);
            }
        }
        let moduli = match self.constant_moduli {
            Some(Moduli { bulk, shear }) => {
                Moduli { bulk: all.splat(bulk), shear: all.splat(shear) }
            }
            None => {
                // The elastic strain is kept as the moduli change. A fresh state has no temperature.
                let last = at.get(block.state_old, TEMPERATURE);
                poison = poison + last * zero;
                let last = last + temperature.zero_unless_equal(last, zero);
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
        Trial { stress, mean: (stress[0] + stress[1] + stress[2]) * third, overstress, rise }
    }

    #[inline(always)]
    fn solve<V: Vector>(&self, overstress: &Overstress<V>, guess: V, cell: &Located<V>) -> V {
        let attempt = overstress.attempt(guess, &cell.patch());
        if !attempt.rate.any_nan() {
            return attempt.rate;
        }
        let Overstress { trial, relaxation, strain, temperature, .. } = *overstress;
        let mut lanes = [[0.0; MAX_WIDTH]; 6];
        let vectors = [attempt.rate, attempt.estimate, trial, relaxation, strain, temperature];
        for (vector, lanes) in vectors.into_iter().zip(&mut lanes) {
            vector.write(lanes);
        }
        self.solve_the_rest(&mut lanes, V::WIDTH);
        guess.read(&lanes[0])
    }

    /// Finishes, one by one, the points whose root is not in the cell of their last rate.
    #[inline(never)]
    fn solve_the_rest(&self, lanes: &mut [[f64; MAX_WIDTH]; 6], width: usize) {
        let [rates, estimates, trials, relaxations, strains, temperatures] = lanes;
        for (lane, rate) in rates[..width].iter_mut().enumerate().filter(|(_, rate)| rate.is_nan())
        {
            let overstress = Overstress {
                trial: trials[lane],
                relaxation: relaxations[lane],
                strain: strains[lane],
                temperature: temperatures[lane],
                duration: self.update.step.duration,
            };
            *rate = overstress.solve(&self.update.model.volume, estimates[lane]);
        }
    }

    /// Returns the trial stress radially, and writes all results.
    #[inline(always)]
    fn correct<V: Lanes>(&mut self, at: Cursor<V>, trial: &Trial<V>, rate: V) {
        let (step, all) = (self.update.step, at.lanes);
        let Overstress { trial: mises, relaxation, strain, temperature, duration } =
            trial.overstress;
        let (flow, relaxed) = (duration * rate, relaxation * rate);
        let share = relaxed / mises.at_least(all.splat(f64::MIN_POSITIVE));
        let plastic_work = (mises - relaxed) * flow;

        // Twice the work of the direct stresses, and of the shears per unit of their convention.
        let mut works = [all.splat(0.0); 2];
        for component in 0..6 {
            let mut left_out = all.splat(0.0);
            if self.has(component) {
                let stress = trial.stress[component];
                let stress =
                    stress - share * if component < 3 { stress - trial.mean } else { stress };
                left_out = at.set(self.block.stress_new, component, stress);
                if self.block.energies.is_some() {
                    let sum = stress + at.get(self.block.stress_old, component);
                    let increment = at.get(self.block.strain_increment, component);
                    works[component / 3] = works[component / 3] + sum * increment;
                }
            }
            at.set_low(self.block.state_new, LOW_STRESS + component, left_out);
        }

        let Block { state_old, state_new, energies, .. } = &mut self.block;
        let mut left_out = [all.splat(0.0); 2];
        if let Some(Energies { density, old, new }) = energies {
            let work =
                works[0] * all.splat(0.5) + works[1] * all.splat(step.shear.tensor_per_unit());
            let per_mass = all.splat(1.0) / at.get(density, 0);
            for (kind, work) in [work, plastic_work].into_iter().enumerate() {
                let before = at.get_sum(old[kind], 0, state_old, LOW_ENERGIES + kind);
                left_out[kind] = at.set(new[kind], 0, before + work * per_mass);
            }
        }
        at.set_low(state_new, LOW_ENERGIES, left_out[0]);
        at.set_low(state_new, LOW_ENERGIES + 1, left_out[1]);

        let left_out = at.set(state_new, PLASTIC_STRAIN, strain + flow);
        at.set_low(state_new, LOW_PLASTIC_STRAIN, left_out);
        let left_out =
            at.set(state_new, RISE, trial.rise + plastic_work * all.splat(self.rise_per_work));
        at.set_low(state_new, LOW_RISE, left_out);
        // A call that takes no time keeps the rate, which is the next one's first guess.
        let kept = if step.duration > 0.0 { rate } else { rate + at.get(state_old, RATE) };
        at.set(state_new, RATE, kept);
        at.set(state_new, TEMPERATURE, temperature);
        let mut flags = self.flagger.flags([strain + flow, kept, temperature]);
        if rate.any_nan() {
            flags = Flagger::mark_unusable(flags, rate, at.first, &mut self.unusable);
        }
        at.set(state_new, FLAGS, flags);
    }
}

#[inline(always)]
pub(super) fn von_mises<V: Lanes>(&[a, b, c, d, e, f]: &[V; 6]) -> V {
    let (ab, bc, ca) = (a - b, b - c, c - a);
    let (direct, shear) = (ab * ab + bc * bc + ca * ca, d * d + e * e + f * f);
    (direct * a.splat(0.5) + shear * a.splat(3.0)).square_root()
}
