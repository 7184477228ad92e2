//! The stress update on laws that are known in closed form.

mod blocks;
mod closed_forms;
mod return_map;
#[path = "../support/mod.rs"]
mod support;
mod tangent;

use flowstress::Model;
use flowstress::model::{Interval, Range};
use flowstress::stress_update::{Components, Heating, Shear, Solid, TimeStep, Update, state};
use flowstress::volume::{Axis, Lattice, Volume};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const G: f64 = 40_000.0;
const K: f64 = 100_000.0 / 1.5;
const ELASTICITY: &[[f64; 3]] = &[[0.0, 100_000.0, 0.25]];
const SOFTENING_ELASTICITY: &[[f64; 3]] =
    &[[500.0, 150_000.0, 0.28], [1000.0, 100_000.0, 0.33], [1300.0, 60_000.0, 0.4]];
const BY_HOST: Heating = Heating::ByHost { fraction: 0.9 };

/// `law` at strains from 0 to 3, rates from 0 to about 256 /s and temperatures from 0 to 2048 C.
fn model_of(law: impl Fn(f64, f64, f64) -> f64) -> Model {
    let axis = |offset: f64, bits: u32, last: f64| {
        let lattice = Lattice { offset, bits };
        let numbers = lattice.at_or_below(0.0)..=lattice.at_or_above(last);
        Axis::new(lattice, numbers.map(|number| lattice.point(number)).collect()).unwrap()
    };
    let axes = [axis(1.0, 6, 3.0), axis(1.0 / 1024.0, 1, 255.0), axis(1024.0, 2, 2048.0)];
    let [strains, rates, temperatures] = axes.each_ref().map(Axis::nodes);
    let mut stresses = Vec::new();
    for &t in temperatures {
        for &r in rates {
            stresses.extend(strains.iter().map(|&e| law(e, r, t) as f32));
        }
    }
    let [strain, rate, temperature] =
        [(0.05, 0.8), (0.01, 10.0), (900.0, 1200.0)].map(|(min, max)| Interval { min, max });
    Model {
        corrections: Default::default(),
        kinetics: None,
        material: Default::default(),
        tested: Range { strain, rate, temperature },
        volume: Volume::new(axes, &stresses).unwrap(),
    }
}

fn update<'a>(model: &'a Model, rows: &'a [[f64; 3]], heating: Heating, dt: f64) -> Update<'a> {
    let step = TimeStep { duration: dt, components: Components::Six, shear: Shear::Tensor };
    Update::new(model, Solid::new(rows, heating).unwrap(), step).unwrap()
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Point {
    stress: [f64; 6],
    state: [f64; state::COUNT],
}

impl Point {
    /// Anywhere in a volume and beyond it, with any last rate.
    fn random(random: &mut ChaCha8Rng) -> Self {
        let stress = std::array::from_fn(|_| random.random_range(-60.0..60.0));
        let mut point = Self { stress, ..Self::default() };
        point.state[state::PLASTIC_STRAIN] = random.random_range(-0.3_f64..2.4).max(0.0).powi(2);
        point.state[state::RATE] = (decades(random, -8.0, 6.0) - 1e-6).max(0.0);
        point.state[state::TEMPERATURE] = random.random_range(600.0..1400.0);
        point
    }

    fn after(mut self, update: &Update, increment: [f64; 6], temperature: f64) -> Self {
        update.point(&increment, temperature, &mut self.stress, &mut self.state).unwrap();
        self
    }

    fn mises(&self) -> f64 {
        let mean = self.stress[..3].iter().sum::<f64>() / 3.0;
        let direct: f64 = self.stress[..3].iter().map(|s| (s - mean).powi(2)).sum();
        (1.5 * direct + 3.0 * self.stress[3..].iter().map(|s| s * s).sum::<f64>()).sqrt()
    }
}

/// Compression at constant volume, by this equivalent strain.
fn squeeze(strain: f64) -> [f64; 6] {
    [-strain, strain / 2.0, strain / 2.0, 0.0, 0.0, 0.0]
}

fn seeded() -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(4)
}

fn decades(random: &mut ChaCha8Rng, from: f64, to: f64) -> f64 {
    10_f64.powf(random.random_range(from..to))
}

fn random_increment(random: &mut ChaCha8Rng, size: f64) -> [f64; 6] {
    std::array::from_fn(|_| size * random.random_range(-1.0..1.0))
}
