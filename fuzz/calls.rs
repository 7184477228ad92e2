//! A host that makes every call of the C ABI with floating-point traps on, and checks the answers.
//!
//! Every array is on the heap and has the documented length, so the sanitiser sees any other access.

use std::arch::asm;
use std::ffi::CStr;
use std::hint::black_box;
use std::ptr::{null, null_mut};

use arbitrary::Arbitrary;
use flowstress::ffi::*;
use flowstress::stress_update::Tangent;

/// An argument, drawn so that both sound and extreme values are common.
#[derive(Arbitrary, Clone, Copy)]
pub enum Number {
    Usual,
    Multiple(i8),
    NearPowerOfTwo { is_negative: bool, exponent: i8, last_bits: i8 },
    Any(f64),
}

impl Number {
    pub fn or(self, usual: f64) -> f64 {
        match self {
            Self::Usual => usual,
            Self::Multiple(sixteenths) => usual * f64::from(sixteenths) / 16.0,
            Self::NearPowerOfTwo { is_negative, exponent, last_bits } => {
                let power = f64::from(exponent).exp2() * if is_negative { -1.0 } else { 1.0 };
                f64::from_bits(power.to_bits().wrapping_add_signed(last_bits.into()))
            }
            Self::Any(number) => number,
        }
    }
}

/// The choices that a solver makes.
#[derive(Arbitrary)]
pub struct Host {
    units: [u8; 3],
    count: u8,
    is_plane: bool,
    has_one_row: bool,
    /// Which of the constants are unusual.
    constants: [(u8, Number); 2],
    duration: Number,
    /// The arrays take these in turn.
    numbers: [Number; 11],
}

/// Runs one call with every trap on but that of rounding.
fn trapping<T>(call: impl FnOnce() -> T) -> T {
    const ONLY_ROUNDING_MASKED: u32 = 0x1000;
    const ALL_MASKED: u32 = 0x1f80;
    // SAFETY: both values differ from the default of MXCSR in the masks alone.
    let set = |control: u32| unsafe { asm!("ldmxcsr [{}]", in(reg) &control) };
    let call = black_box(call);
    set(ONLY_ROUNDING_MASKED);
    let result = black_box(call());
    set(ALL_MASKED);
    result
}

/// Whether a call succeeded. It may refuse, but no panic may lie behind that.
fn succeeds(call: impl FnOnce() -> i32) -> bool {
    let status = trapping(call);
    assert!((FLOWSTRESS_ERROR_NOT_FINITE..=FLOWSTRESS_OK).contains(&status));
    status == FLOWSTRESS_OK
}

fn is_same(a: f64, b: f64) -> bool {
    a == b || a.is_nan() && b.is_nan()
}

fn single(array: &[f64]) -> Vec<f32> {
    array.iter().map(|&x| x as f32).collect()
}

impl Host {
    pub fn run(&self, path: &CStr) {
        let [stress, temperature, time] = self.units.map(i32::from);
        let [stress, temperature, time] = [
            FLOWSTRESS_MPA + stress % 7,
            FLOWSTRESS_CELSIUS + temperature % 3,
            FLOWSTRESS_SECOND + time % 3,
        ];
        let mut constants =
            [0.0, 0.0, 0.0, 1.0, 0.9, 4.0, 0.0, 2.0, 0.0, 2e5, 0.3, 1200.0, 1e5, 0.4];
        constants[..3].copy_from_slice(&[stress, temperature, time].map(f64::from));
        for (place, number) in self.constants {
            let constant = &mut constants[usize::from(place) % 14];
            *constant = number.or(*constant);
        }
        let solid = FlowstressSolid {
            heat_fraction: constants[4],
            heat_capacity: constants[5],
            rows: if self.has_one_row { 1 } else { 2 },
            elasticity: std::array::from_fn(|row| constants[8..].as_chunks().0[row % 2]),
        };

        let (path, mut text) = (path.as_ptr(), vec![0; self.count.into()]);
        let (text, capacity) = (text.as_mut_ptr(), text.len());
        let (mut model, mut found, mut read) = (null_mut(), null(), solid);
        // SAFETY: the path is terminated, the arrays have the lengths given, and a model is null
        // or open until it is closed.
        unsafe {
            succeeds(|| flowstress_open(path, &mut model));
            flowstress_close(model);
            let scale = constants[3];
            let is_open = succeeds(|| {
                flowstress_open_with_units(path, stress, temperature, time, scale, &mut model)
            });
            assert_eq!(is_open, !model.is_null());
            let (name, deck) = (c"FUZZED".as_ptr(), constants.as_ptr());
            succeeds(|| {
                flowstress_find_material(
                    name, 6, path, deck, 14, &mut found, &mut read, text, capacity,
                )
            });
            assert_eq!(succeeds(|| flowstress_tested_range(model, [0.0; 6].as_mut_ptr())), is_open);
            flowstress_copy_name(model, text, capacity);
            trapping(|| flowstress_wave_modulus(&solid));
            self.look_up(model);
            self.update(model, &solid);
            let message = CStr::from_ptr(flowstress_last_error());
            assert_eq!(flowstress_copy_last_error(text, capacity), message.count_bytes());
            assert!(!CStr::from_ptr(flowstress_version()).is_empty());
            flowstress_close(model);
        }
    }

    fn points(&self) -> usize {
        usize::from(self.count % 20) + 1
    }

    /// With the shape `[columns][points]`, starting from the number `first`.
    fn array(&self, first: usize, columns: usize, usual: f64) -> Vec<f64> {
        let numbers = self.numbers.iter().cycle().skip(first);
        numbers.take(columns * self.points()).map(|number| number.or(usual)).collect()
    }

    /// # Safety
    /// `model` is null or open.
    unsafe fn look_up(&self, model: *const FlowstressModel) {
        let n = self.points();
        let inputs = [self.array(0, 1, 0.3), self.array(3, 1, 1.0), self.array(7, 1, 900.0)];
        let singles = inputs.each_ref().map(|input| single(input));
        let (mut outputs, mut flags) = ([(); 5].map(|()| vec![0.0; n]), vec![0; n]);
        let mut single_outputs = [(); 5].map(|()| vec![0.0; n]);
        // SAFETY: all arrays are apart, and hold `n` values.
        unsafe {
            let [e, r, t] = singles.each_ref().map(|input| input.as_ptr());
            let [a, b, c, d, f] = single_outputs.each_mut().map(|output| output.as_mut_ptr());
            succeeds(|| flowstress_harden_block_single(model, n, e, r, t, a, b, c, d, f));
            let [e, r, t] = inputs.each_ref().map(|input| input.as_ptr());
            let [a, b, c, d, f] = outputs.each_mut().map(|output| output.as_mut_ptr());
            succeeds(|| flowstress_harden_block(model, n, e, r, t, a, b, c, d, f));
            succeeds(|| flowstress_eval_batch(model, n, e, r, t, a, b, c, d));
            succeeds(|| flowstress_range_flags(model, n, e, r, t, flags.as_mut_ptr()));
            for point in 0..n {
                let ([e, r, t], mut out) = (inputs.each_ref().map(|input| input[point]), [0.0; 4]);
                if succeeds(|| flowstress_eval(model, e, r, t, out.as_mut_ptr())) {
                    assert!(out[0] > 0.0 && out.iter().all(|x| x.is_finite()), "{out:?}");
                }
                assert!(out.iter().zip(&outputs).all(|(&one, batch)| is_same(one, batch[point])));
                assert!(is_same(trapping(|| flowstress_stress(model, e, r, t)), out[0]));
                assert!(is_same(trapping(|| flowstress_tangent(model, e, r, t)), out[1]));
            }
        }
    }

    /// # Safety
    /// `model` is null or open.
    unsafe fn update(&self, model: *const FlowstressModel, solid: &FlowstressSolid) {
        let (n, components) = (self.points(), if self.is_plane { 4 } else { 6 });
        let step = &FlowstressStep {
            duration: self.duration.or(1e-3),
            components: components as i32,
            shear: FLOWSTRESS_TENSOR_SHEAR + i32::from(self.count % 2),
        };
        let inputs = |states: usize| {
            let arrays =
                [(components, 1e-3), (1, 900.0), (components, 50.0), (states, 0.1), (1, 1.0)];
            std::array::from_fn::<_, 5, _>(|i| self.array(2 * i, arrays[i].0, arrays[i].1))
        };
        let outputs = |states: usize| [components, states, 1, 1].map(|count| vec![0.0; count * n]);
        let (old, mut new) = (inputs(FLOWSTRESS_STATES), outputs(FLOWSTRESS_STATES));
        let old_single = inputs(FLOWSTRESS_STATES_SINGLE).map(|array| single(&array));
        let mut new_single = outputs(FLOWSTRESS_STATES_SINGLE).map(|array| single(&array));
        let first_point = |array: &Vec<f64>| array.iter().step_by(n).copied().collect::<Vec<_>>();
        let [increment, temperature, mut stress, mut state, _] = old.each_ref().map(first_point);
        let tangent = &mut Tangent::default();
        // SAFETY: each array holds its columns of `n` points, or of one, and the outputs are apart.
        let is_updated = unsafe {
            let [e, t, s, h, w] = old.each_ref().map(|array| array.as_ptr());
            let [a, b, c, d] = new.each_mut().map(|array| array.as_mut_ptr());
            succeeds(|| {
                flowstress_update_block(model, solid, step, n, e, t, s, h, a, b, w, w, w, c, d)
            });
            let [e, t, s, h, w] = old_single.each_ref().map(|array| array.as_ptr());
            let [a, b, c, d] = new_single.each_mut().map(|array| array.as_mut_ptr());
            succeeds(|| {
                flowstress_update_block_single(
                    model, solid, step, n, e, t, s, h, a, b, w, w, w, c, d,
                )
            });
            let (e, t, s, h) =
                (increment.as_ptr(), temperature[0], stress.as_mut_ptr(), state.as_mut_ptr());
            succeeds(|| flowstress_update_tangent(model, solid, step, s, h, tangent));
            succeeds(|| flowstress_update(model, solid, step, e, t, s, h, tangent))
        };
        // A point is either advanced as in the block, or left as it was.
        let expected = if is_updated { [&new[0], &new[1]] } else { [&old[2], &old[3]] };
        let (found, expected) = ([stress, state].concat(), expected.map(first_point).concat());
        assert!(
            found.iter().zip(&expected).all(|(&a, &b)| is_same(a, b)),
            "{found:?} {expected:?}"
        );
    }
}
