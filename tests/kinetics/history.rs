//! One point of the stress update through blows and pauses.

use approx::assert_relative_eq;
use flowstress::Model;
use flowstress::stress_update::{Block, Components, Heating, Shear, Solid, TimeStep, Update};
use flowstress::units::{HostUnits, StressUnit, TemperatureUnit, TimeUnit};

use crate::support::{C_MN, known_model, remembering};
use crate::{avrami, inverse_rt, static_half_time};

const ELASTICITY: [[f64; 3]; 1] = [[0.0, 1e5, 0.3]];
const THREE_G: f64 = 3e5 / 2.6;
const RETAINED: usize = 5;
const FRACTION: usize = 6;
const GRAIN_SIZE: usize = 7;

fn update(model: &Model, duration: f64) -> Update<'_> {
    let step = TimeStep { duration, components: Components::Six, shear: Shear::Engineering };
    Update::new(model, Solid::new(&ELASTICITY, Heating::ByHost { fraction: 0.9 }).unwrap(), step)
        .unwrap()
}

fn shear(strain: f64) -> [f64; 6] {
    [0.0, 0.0, 0.0, strain * 3_f64.sqrt(), 0.0, 0.0]
}

#[derive(Clone)]
struct Point<'a> {
    model: &'a Model,
    stress: [f64; 6],
    state: Vec<f64>,
    temperature: f64,
}

impl<'a> Point<'a> {
    fn new(model: &'a Model) -> Self {
        Self {
            model,
            stress: [0.0; 6],
            state: vec![0.0; model.states::<f64>()],
            temperature: 1000.0,
        }
    }

    fn mises(&self) -> f64 {
        self.stress[3] * 3_f64.sqrt()
    }

    fn go(&mut self, strain: f64, time: f64, steps: u32) -> &mut Self {
        let (update, increment) =
            (update(self.model, time / f64::from(steps)), shear(strain / f64::from(steps)));
        (0..steps).for_each(|_| {
            update.point(&increment, self.temperature, &mut self.stress, &mut self.state).unwrap()
        });
        self
    }

    /// At 1 /s.
    fn blow(&mut self, strain: f64) -> &mut Self {
        self.go(strain, strain, 200)
    }

    fn unload(&mut self) -> &mut Self {
        self.go(-self.mises() / THREE_G, 1e-6, 1)
    }
}

#[test]
fn without_a_pause_the_stress_is_the_volumes_whatever_the_rate_does() {
    let (model, plain) = (remembering(C_MN).model, &known_model().model);
    let [mut ours, mut theirs] = [&model, plain].map(Point::new);
    for rate in [10.0, 0.01, 1.0, 0.03, 10.0] {
        for point in [&mut ours, &mut theirs] {
            // The rate flickers through zero, as in an explicit job.
            (0..20).for_each(|_| _ = point.go(0.01, 0.01 / rate, 5).go(-1e-6, 1e-6, 2));
            point.go(0.01, 0.01 / rate, 5);
        }
        assert_relative_eq!(ours.mises(), theirs.mises(), max_relative = 1e-10);
        assert_eq!(ours.state[RETAINED], ours.state[0]);
    }
}

#[test]
fn a_double_hit_softens_by_the_fraction_even_far_past_the_peak() {
    let model = remembering(C_MN).model;
    let metadynamic = 1.1 * (-10.0 * inverse_rt(1000.0)).exp();
    for (strain, half_time, exponent) in
        [(0.22, static_half_time(0.22 - 0.001, 1000.0), 1.0), (0.7, metadynamic, 1.5)]
    {
        for share in [0.3, 1.0, 2.0, 8.0] {
            let mut point = Point::new(&model);
            let first_yield = point.blow(0.021).mises();
            let last = point.blow(strain - 0.021).mises();
            let fraction = point.unload().go(0.0, share * half_time, 1).state[FRACTION];
            assert_relative_eq!(fraction, avrami(share, exponent), epsilon = 0.003);
            assert_relative_eq!(
                point.state[RETAINED],
                (1.0 - fraction) * point.state[0],
                max_relative = 1e-9
            );
            let softening = (last - point.blow(0.021).mises()) / (last - first_yield);
            assert_relative_eq!(softening, fraction, epsilon = 0.05);
        }
    }
}

#[test]
fn a_pause_gives_the_same_in_one_step_and_in_steps_of_1e_7_seconds() {
    let model = remembering(C_MN).model;
    let mut worked = Point::new(&model);
    worked.go(0.7, 0.07, 200);
    let after = |is_unloaded: bool, steps: u32| {
        let mut point = worked.clone();
        if is_unloaded {
            point.unload();
        }
        [
            point.go(0.0, 0.1, steps).state[FRACTION],
            point.state[GRAIN_SIZE],
            point.go(0.05, 0.005, 50).mises(),
        ]
    };
    assert_relative_eq!(after(true, 1)[..], after(true, 1_000_000)[..], max_relative = 1e-6);
    // Under load the pause begins once the stress has relaxed to a rate below any test's.
    assert_relative_eq!(after(false, 1000)[..], after(false, 100_000)[..], max_relative = 0.005);
}

#[test]
fn cooling_adds_up_by_the_sum_of_dt_over_t50() {
    let model = remembering(C_MN).model;
    let mut point = Point::new(&model);
    let strain = point.blow(0.15).unload().state[0];
    point.temperature = 900.0;
    let progress: f64 =
        (0..1000).map(|step| 4e-3 / static_half_time(strain, 999.95 - 0.1 * f64::from(step))).sum();
    assert_relative_eq!(
        point.go(0.0, 4.0, 1).state[FRACTION],
        avrami(progress, 1.0),
        max_relative = 1e-3
    );
}

#[test]
fn a_second_pause_starts_from_the_stress_that_the_blow_ended_with() {
    let model = remembering(C_MN).model;
    let mut point = Point::new(&model);
    let before = point.blow(0.15).unload().go(0.0, 1.8, 1).blow(0.05).mises();
    let fraction = point.unload().go(0.0, 0.05, 1).state[FRACTION];
    assert!((0.005..0.03).contains(&fraction), "{fraction}");
    assert_relative_eq!(point.go(0.002, 0.002, 20).mises(), before, max_relative = 0.01);
}

#[test]
fn the_time_scale_and_the_units_change_nothing() {
    let model = remembering(C_MN).model;
    let units =
        HostUnits::new(StressUnit::MPa, TemperatureUnit::Kelvin, TimeUnit::Millisecond, 50.0)
            .unwrap();
    let scaled = model.clone().in_units(units);
    let [real, fast] =
        [(&model, 1000.0, 1.0), (&scaled, 1273.15, 20.0)].map(|(model, temperature, second)| {
            let mut point = Point { temperature, ..Point::new(model) };
            point.go(0.15, 0.15 * second, 100).go(0.0, 2.0 * second, 100).go(
                0.05,
                0.05 * second,
                50,
            );
            [point.mises(), point.state[RETAINED], point.state[GRAIN_SIZE]]
        });
    assert_relative_eq!(real[..], fast[..], max_relative = 1e-7);
}

#[test]
fn the_tangent_is_consistent_in_a_second_blow() {
    let model = remembering(C_MN).model;
    let mut start = Point::new(&model);
    start.blow(0.15).unload().go(0.0, 1.5, 1);
    for _ in 0..3 {
        let end = |strain: f64| start.clone().go(strain, 0.0043, 1).clone();
        let middle = end(0.006);
        let tangent = update(&model, 0.0043).tangent(&middle.stress, &middle.state).unwrap();
        let difference =
            (end(0.006 + 1e-8).stress[3] - end(0.006 - 1e-8).stress[3]) / (2e-8 * 3_f64.sqrt());
        assert_relative_eq!(tangent.stiffness[3][3], difference, max_relative = 1e-4);
        start = middle;
    }
}

#[test]
fn single_precision_follows_double_through_a_million_small_increments() {
    let model = remembering(C_MN).model;
    let (mut double, mut stress, mut state) =
        (Point::new(&model), [0.0_f32; 6], vec![0.0_f32; model.states::<f32>()]);
    for (strain, time, steps) in
        [(0.7, 0.07, 700_000), (0.0, 0.1, 1_000_000), (0.05, 0.005, 50_000)]
    {
        double.go(strain, time, steps / 100);
        let (update, increment) = (
            update(&model, time / f64::from(steps)),
            shear(strain / f64::from(steps)).map(|x| x as f32),
        );
        for _ in 0..steps {
            let (stress_old, state_old) = (stress, state.clone());
            let block = Block {
                strain_increment: &increment,
                temperature: &[1000.0],
                stress_old: &stress_old,
                state_old: &state_old,
                stress_new: &mut stress,
                state_new: &mut state,
                energies: None,
            };
            update.block(block).unwrap();
        }
    }
    assert_relative_eq!(f64::from(stress[3]), double.stress[3], max_relative = 1e-3);
    assert_relative_eq!(f64::from(state[15]), double.state[RETAINED], max_relative = 3e-3);
}

#[test]
fn a_spoilt_history_or_a_short_state_is_refused_and_changes_nothing() {
    let model = remembering(C_MN).model;
    let mut point = Point::new(&model);
    let before = point.blow(0.1).stress;
    point.state[12] = f64::NAN;
    assert!(
        update(&model, 1e-3)
            .point(&shear(1e-3), 1000.0, &mut point.stress, &mut point.state)
            .is_err()
    );
    assert!(
        update(&model, 1e-3).point(&shear(1e-3), 1000.0, &mut point.stress, &mut [0.0; 5]).is_err()
    );
    assert_eq!(point.stress, before);
}

#[test]
#[allow(unsafe_code, reason = "it calls the C interface")]
fn c_callers_must_ask_for_the_number_of_state_variables() {
    use flowstress::ffi::*;
    let model = FlowstressModel::from(remembering(C_MN).model);
    let mut solid = FlowstressSolid { rows: 1, ..Default::default() };
    solid.elasticity[0] = ELASTICITY[0];
    let step =
        FlowstressStep { duration: 1e-3, components: 6, shear: FLOWSTRESS_ENGINEERING_SHEAR };
    let (mut stress, mut state) = ([0.0; 6], [0.0; 22]);
    // SAFETY: the model is open, and the arrays are whole.
    unsafe {
        let mut call = || {
            flowstress_update(
                &model,
                &solid,
                &step,
                shear(1e-3).as_ptr(),
                1000.0,
                stress.as_mut_ptr(),
                state.as_mut_ptr(),
                std::ptr::null_mut(),
            )
        };
        assert_eq!(call(), FLOWSTRESS_ERROR_ARGUMENT);
        assert_eq!([8, 4, 3].map(|bytes| flowstress_state_count(&model, bytes)), [22, 49, 0]);
        assert_eq!(call(), FLOWSTRESS_OK);
    }
}
