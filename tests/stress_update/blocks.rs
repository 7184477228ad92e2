//! Blocks in both precisions: the same bits at any size and on any instructions, and no lost sums.

use approx::assert_relative_eq;
use flowstress::stress_update::{Block, Energies, Hardening, Real, UpdateError, harden_block};

use crate::support::on_each_instruction_set;
use crate::*;

const ADIABATIC: Heating = Heating::Adiabatic { fraction: 0.9, capacity: 4.0 };

/// A host's arrays.
#[derive(Clone)]
struct Arrays<R> {
    stress: Vec<R>,
    state: Vec<R>,
    energies: [Vec<R>; 2],
}

impl<R: Real + Default + Copy + From<f32>> Arrays<R> {
    fn zeros(points: usize) -> Self {
        let zeros = |columns: usize| vec![R::default(); columns * points];
        Self { stress: zeros(6), state: zeros(R::STATES), energies: [zeros(1), zeros(1)] }
    }

    /// The energies are per volume.
    fn advance(
        &self,
        update: &Update,
        strain_increment: &[R],
        temperature: &[R],
        new: &mut Self,
    ) -> Result<(), UpdateError> {
        update.block(Block {
            strain_increment,
            temperature,
            stress_old: &self.stress,
            state_old: &self.state,
            stress_new: &mut new.stress,
            state_new: &mut new.state,
            energies: Some(Energies {
                density: &[R::from(1.0); 160][..temperature.len()],
                old: self.energies.each_ref().map(|sums| &sums[..]),
                new: new.energies.each_mut().map(|sums| &mut sums[..]),
            }),
        })
    }

    /// After `steps` equal increments of each point, all that the host has of each.
    fn history(update: &Update, points: &[([f32; 6], f32)], steps: usize) -> Vec<Vec<R>> {
        let column = |i: usize| points.iter().map(move |point| R::from(point.0[i]));
        let increments: Vec<R> = (0..6).flat_map(column).collect();
        let temperatures: Vec<R> = points.iter().map(|point| point.1.into()).collect();
        let (mut old, mut new) = (Self::zeros(points.len()), Self::zeros(points.len()));
        for _ in 0..steps {
            old.advance(update, &increments, &temperatures, &mut new).unwrap();
            std::mem::swap(&mut old, &mut new);
        }
        let all = [old.stress, old.energies.concat(), old.state].concat();
        (0..points.len())
            .map(|k| all[k..].iter().step_by(points.len()).copied().collect())
            .collect()
    }
}

#[test]
fn no_result_depends_on_the_block_size_or_the_instructions() {
    let mut random = seeded();
    let mut point = |_| {
        let size = decades(&mut random, -10.0, 0.0);
        (random_increment(&mut random, size).map(|x| x as f32), random.random_range(0.0..1800.0))
    };
    let points: Vec<([f32; 6], f32)> = (0..157).map(&mut point).collect();
    for (rows, dt) in [(ELASTICITY, 1e-6), (SOFTENING_ELASTICITY, 1e-2), (ELASTICITY, 0.0)] {
        let plain = update(&support::known_model().model, rows, ADIABATIC, dt);
        let in_blocks = |update: &Update, size: usize| {
            let blocks = || points.chunks(size);
            let double: Vec<_> =
                blocks().flat_map(|b| Arrays::<f64>::history(update, b, 12)).collect();
            let single: Vec<_> =
                blocks().flat_map(|b| Arrays::<f32>::history(update, b, 12)).collect();
            (double, single)
        };
        let expected = in_blocks(&plain, 1);
        for (&(increment, temperature), found) in points.iter().zip(&expected.0) {
            let step =
                |at: Point, _| at.after(&plain, increment.map(f64::from), temperature.into());
            let end = (0..12).fold(Point::default(), step);
            assert_eq!((&found[..6], &found[8..]), (&end.stress[..], &end.state[..]));
        }
        for model in on_each_instruction_set() {
            for size in [3, 4, 13, 136, 157] {
                assert!(
                    in_blocks(&update(&model, rows, ADIABATIC, dt), size) == expected,
                    "{size}"
                );
            }
        }
    }
}

#[test]
fn a_million_tiny_increments_add_up_in_single_precision() {
    let model = &support::known_model().model;
    let (long, short) =
        (update(model, ELASTICITY, ADIABATIC, 0.5), update(model, ELASTICITY, ADIABATIC, 1e-8));
    fn run<R: Real + Default + Copy + From<f32>>(long: &Update, short: &Update) -> [Arrays<R>; 2] {
        let (increment, hot) =
            (|strain| squeeze(strain).map(|x| R::from(x as f32)), [R::from(1000.0)]);
        let (mut old, mut new) = (Arrays::zeros(1), Arrays::zeros(1));
        new.advance(long, &increment(0.5), &hot, &mut old).unwrap();
        let start = old.clone();
        for _ in 0..500_000 {
            old.advance(short, &increment(1e-8), &hot, &mut new).unwrap();
            new.advance(short, &increment(1e-8), &hot, &mut old).unwrap();
        }
        [start, old]
    }
    let ([start, end], [first, last]) = (run::<f32>(&long, &short), run::<f64>(&long, &short));
    let strain = start.state[state::PLASTIC_STRAIN];
    assert_eq!(strain + 1e-8, strain, "a plain sum would lose every increment");
    assert_relative_eq!(end.state[state::PLASTIC_STRAIN] - strain, 0.01, max_relative = 0.01);
    let sums = |single: &Arrays<f32>, double: &Arrays<f64>| {
        let [strain, rise] =
            [state::PLASTIC_STRAIN, state::RISE].map(|i| (single.state[i], double.state[i]));
        let [all, plastic] = [0, 1].map(|i| (single.energies[i][0], double.energies[i][0]));
        [strain, rise, all, plastic]
    };
    for (before, after) in sums(&start, &first).into_iter().zip(sums(&end, &last)) {
        assert_relative_eq!(f64::from(after.0 - before.0), after.1 - before.1, max_relative = 2e-5);
    }
    assert_relative_eq!(f64::from(end.stress[0]), last.stress[0], max_relative = 2e-7);
    assert_relative_eq!(
        f64::from(end.state[state::RATE]),
        last.state[state::RATE],
        max_relative = 1e-6
    );
}

#[test]
fn all_work_is_plastic_work_and_stored_energy() {
    let update = update(&support::known_model().model, ELASTICITY, BY_HOST, 1e-5);
    let increment = [-8e-6, 3e-6, 2e-6, 4e-6, -1e-6, 2e-6];
    let end = &Arrays::<f64>::history(&update, &[(increment, 1000.0)], 2000)[0];
    let stored = update.tangent(&end[..6], end[8..].try_into().unwrap()).unwrap().elastic_energy;
    assert!(stored > 0.2 * end[7]);
    assert_relative_eq!(end[6], end[7] + stored, max_relative = 1e-3);
}

#[test]
fn an_unusable_point_spoils_only_itself() {
    for model in on_each_instruction_set() {
        let update = update(&model, ELASTICITY, BY_HOST, 1e-3);
        let increments: Vec<f64> = squeeze(1e-3).iter().flat_map(|&x| [x; 21]).collect();
        for bad in [0, 11, 20] {
            let (mut temperatures, mut new) = ([1000.0; 21], Arrays::zeros(21));
            temperatures[bad] = f64::NAN;
            let outcome = Arrays::zeros(21).advance(&update, &increments, &temperatures, &mut new);
            assert_eq!(outcome, Err(UpdateError::UnusablePoint(bad)));
            assert!(new.stress.iter().enumerate().all(|(i, s)| s.is_nan() == (i % 21 == bad)));
            assert_eq!(new.state[state::FLAGS * 21 + bad], 64.0);
        }
    }
}

#[test]
fn the_hardening_call_is_the_lookup_and_its_flags() {
    let mut random = seeded();
    let mut points: [Vec<f32>; 3] = [(-0.5, 6.0), (-9.0, 6.0), (0.0, 2000.0)]
        .map(|(from, to)| (0..299).map(|_| random.random_range(from..to)).collect());
    points[1].iter_mut().for_each(|rate| *rate = 10_f32.powf(*rate));
    (points[1][5], points[1][6], points[2][170]) = (0.0, f32::INFINITY, f32::NAN);
    fn check<R: Real + Default + Copy + From<f32> + Into<f64>>(
        model: &Model,
        points: &[Vec<f32>; 3],
        round: fn(f64) -> f64,
    ) {
        let inputs =
            points.each_ref().map(|axis| axis.iter().map(|&x| R::from(x)).collect::<Vec<_>>());
        let mut outputs = [[R::default(); 299]; 5];
        let [a, b, c, d, flags] = outputs.each_mut().map(|output| &mut output[..]);
        let arrays = Hardening {
            points: inputs.each_ref().map(|axis| &axis[..]),
            results: [a, b, c, d],
            flags: Some(flags),
        };
        assert_eq!(harden_block(model, arrays), Err(UpdateError::UnusablePoint(170)));
        for k in 0..299 {
            let [e, r, t] = points.each_ref().map(|axis| f64::from(axis[k]));
            let (law, flags) = (model.volume.eval(e, r, t), model.range_flags(e, r, t).0.into());
            let expected =
                [law.stress, law.by_strain, law.by_rate, law.by_temperature, flags].map(round);
            let found: [f64; 5] = outputs.each_ref().map(|output| output[k].into());
            assert_eq!(format!("{found:?}"), format!("{expected:?}"));
        }
    }
    for model in on_each_instruction_set() {
        check::<f64>(&model, &points, |x| x);
        check::<f32>(&model, &points, |x| f64::from(x as f32));
    }
}
