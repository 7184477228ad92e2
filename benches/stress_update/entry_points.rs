//! Every C entry point of the stress update, on points in steady flow all over the tested range.
#![allow(unsafe_code)]

use std::ffi::CString;
use std::hint::black_box;
use std::path::Path;
use std::ptr::{null, null_mut};

use flowstress::Model;
use flowstress::ffi::*;
use flowstress::stress_update::Tangent;

use crate::support::{Contender, fastest_seconds};

/// Each timing covers this many point updates.
const WORK: usize = 4352;
const BLOCKS: [usize; 5] = [1, 4, 17, 136, 4352];
const CONSTANTS: [f64; 11] = [1.0, 11.0, 21.0, 1.0, 0.9, 0.0, 0.0, 1.0, 0.0, 80e3, 0.33];
const DIRECTION: [f64; 6] = [-0.9, 0.5, 0.4, 0.2, -0.15, 0.28];

type BlockCall<R> = unsafe extern "C" fn(
    *const FlowstressModel,
    *const FlowstressSolid,
    *const FlowstressStep,
    usize,
    *const R,
    *const R,
    *const R,
    *const R,
    *mut R,
    *mut R,
    *const R,
    *const R,
    *const R,
    *mut R,
    *mut R,
) -> i32;
type HardenCall<R> = unsafe extern "C" fn(
    *const FlowstressModel,
    usize,
    *const R,
    *const R,
    *const R,
    *mut R,
    *mut R,
    *mut R,
    *mut R,
    *mut R,
) -> i32;

#[derive(Clone, Copy)]
struct Point {
    increment: [f64; 6],
    temperature: f64,
    stress: [f64; 6],
    state: [f64; FLOWSTRESS_STATES],
}

struct Job {
    model: FlowstressModel,
    solid: FlowstressSolid,
    step: FlowstressStep,
    points: Vec<Point>,
}

impl Job {
    fn new(model: Model, elasticity: &[[f64; 3]]) -> Self {
        let [strain, rate, temperature] = model.tested.intervals();
        let mut solid =
            FlowstressSolid { heat_fraction: 0.9, rows: elasticity.len(), ..Default::default() };
        solid.elasticity[..elasticity.len()].copy_from_slice(elasticity);
        let step = FlowstressStep {
            duration: 1e-5 / rate.max,
            components: 6,
            shear: FLOWSTRESS_TENSOR_SHEAR,
        };
        let model = FlowstressModel::from(model);
        let point = |k: usize| {
            let wave = |speed: f64| 0.5 + 0.5 * (speed * k as f64).sin();
            let rate = rate.min * (rate.max / rate.min).powf(wave(0.017));
            let temperature = temperature.min + temperature.width() * wave(0.011);
            let (mut stress, mut state) = ([0.0; 6], [0.0; 5]);
            state[0] = strain.min + 0.8 * strain.width() * wave(0.031);
            let (long, increment) =
                (FlowstressStep { duration: 2e-3 / rate, ..step }, DIRECTION.map(|x| 2e-3 * x));
            for _ in 0..12 {
                // SAFETY: the arrays have their stated lengths.
                assert_eq!(0, unsafe {
                    flowstress_update(
                        &model,
                        &solid,
                        &long,
                        increment.as_ptr(),
                        temperature,
                        stress.as_mut_ptr(),
                        state.as_mut_ptr(),
                        null_mut(),
                    )
                });
            }
            Point {
                increment: DIRECTION.map(|x| x * rate * step.duration),
                temperature,
                stress,
                state,
            }
        };
        Self { points: (0..BLOCKS[4]).map(point).collect(), model, solid, step }
    }

    /// `call` gets a copy of each point, and room for a tangent.
    fn singly<'a>(&'a self, call: impl Fn(&mut Point, *mut Tangent) -> i32 + 'a) -> Contender<'a> {
        let mut tangent = Tangent::default();
        Box::new(move || {
            for point in self.points.iter().cycle().take(WORK) {
                assert_eq!(call(&mut black_box(*point), black_box(&mut tangent)), 0);
            }
        })
    }

    /// For each block of `n` points, `columns` arrays end to end.
    fn blocks<R>(
        &self,
        n: usize,
        columns: usize,
        value: impl Fn(&Point, usize) -> R,
    ) -> Vec<Vec<R>> {
        let block =
            |points: &[Point]| (0..columns * n).map(|i| value(&points[i % n], i / n)).collect();
        self.points.chunks(n).map(block).collect()
    }

    fn update_block<R: Copy + 'static>(
        &self,
        call: BlockCall<R>,
        real: fn(f64) -> R,
        n: usize,
    ) -> Contender<'_> {
        // The increments, the temperature, the stresses, the density, then the states and the energies.
        let blocks = self.blocks(n, 31, |point, column| {
            real(match column {
                0..6 => point.increment[column],
                6 => point.temperature,
                7..13 => point.stress[column - 7],
                13 => 4.4e-9,
                _ => point.state.get(column - 14).copied().unwrap_or(0.0),
            })
        });
        let mut new = vec![real(0.0); 23 * n];
        Box::new(move || {
            for block in blocks.iter().cycle().take(WORK / n) {
                let old = [0, 6, 7, 14, 13, 29, 30].map(|column| block[column * n..].as_ptr());
                let new = [0, 6, 21, 22].map(|column| new.as_mut_ptr().wrapping_add(column * n));
                // SAFETY: the arrays have their stated lengths, and are apart.
                assert_eq!(0, unsafe {
                    black_box(call)(
                        &self.model,
                        &self.solid,
                        &self.step,
                        n,
                        old[0],
                        old[1],
                        old[2],
                        old[3],
                        new[0],
                        new[1],
                        old[4],
                        old[5],
                        old[6],
                        new[2],
                        new[3],
                    )
                });
            }
        })
    }

    fn harden_block<R: Copy + 'static>(
        &self,
        call: HardenCall<R>,
        real: fn(f64) -> R,
        n: usize,
    ) -> Contender<'_> {
        let blocks = self.blocks(n, 3, |point, column| real(point.state[[0, 1, 3][column]]));
        let mut new = vec![real(0.0); 5 * n];
        Box::new(move || {
            for block in blocks.iter().cycle().take(WORK / n) {
                let [e, r, t] = [0, 1, 2].map(|column| block[column * n..].as_ptr());
                let [a, b, c, d, flags] =
                    [0, 1, 2, 3, 4].map(|column| new.as_mut_ptr().wrapping_add(column * n));
                // SAFETY: as above.
                assert_eq!(0, unsafe {
                    black_box(call)(&self.model, n, e, r, t, a, b, c, d, flags)
                });
            }
        })
    }
}

fn print_row(name: &str, mut contenders: Vec<Contender>) {
    let seconds = fastest_seconds(&mut contenders, 40);
    let cells: String = seconds.iter().map(|s| format!("{:8.1}", s * 1e9 / WORK as f64)).collect();
    println!("{name:<42}{cells}");
}

pub fn run(model: &Model, path: &Path) {
    let job = &Job::new(model.clone(), &[[0.0, 80e3, 0.33]]);
    let rows =
        [[20.0, 115e3, 0.32], [600.0, 90e3, 0.33], [900.0, 70e3, 0.35], [1300.0, 50e3, 0.38]];
    let with_rows = Job::new(model.clone(), &rows);
    // A last rate that is off by up to this factor either way, or forgotten, is a poor first guess.
    let [jumping, from_rest] = [Some(2.0_f64), None].map(|factor| {
        let mut job = Job::new(model.clone(), &[[0.0, 80e3, 0.33]]);
        for (k, point) in job.points.iter_mut().enumerate() {
            point.state[1] *= factor.map_or(0.0, |factor| factor.powf(((k * k) as f64).sin()));
        }
        job
    });
    let Job { model, solid, step, .. } = job;
    let (name, path) =
        (format!("{:80}", "BILLET"), CString::new(path.as_os_str().as_encoded_bytes()).unwrap());

    let sizes: String = BLOCKS.map(|n| format!("{n:8}")).concat();
    println!("{:<42}{sizes}", "ns/point, by points in a call");
    // SAFETY: the arrays have their stated lengths.
    let update = |at: &mut Point, tangent| unsafe {
        flowstress_update(
            model,
            solid,
            step,
            at.increment.as_ptr(),
            at.temperature,
            at.stress.as_mut_ptr(),
            at.state.as_mut_ptr(),
            tangent,
        )
    };
    // SAFETY: the same.
    let singles = unsafe {
        [
            ("flowstress_update", job.singly(|at, _| update(at, null_mut()))),
            ("  with its tangent", job.singly(update)),
            (
                "flowstress_update_tangent",
                job.singly(|at, tangent| {
                    flowstress_update_tangent(
                        model,
                        solid,
                        step,
                        at.stress.as_ptr(),
                        at.state.as_ptr(),
                        tangent,
                    )
                }),
            ),
            (
                "flowstress_wave_modulus",
                job.singly(|_, _| flowstress_wave_modulus(black_box(solid)).is_nan().into()),
            ),
            (
                "flowstress_find_material",
                job.singly(|_, _| {
                    let (mut found, mut solid) = (null(), *solid);
                    flowstress_find_material(
                        name.as_ptr().cast(),
                        80,
                        path.as_ptr(),
                        black_box(&CONSTANTS).as_ptr(),
                        11,
                        &mut found,
                        &mut solid,
                        null_mut(),
                        0,
                    )
                }),
            ),
        ]
    };
    singles.into_iter().for_each(|(name, contender)| print_row(name, vec![contender]));
    let (double, single) = (|x| x, |x| x as f32);
    for (name, row) in [
        (
            "flowstress_update_block",
            BLOCKS.map(|n| job.update_block(flowstress_update_block, double, n)),
        ),
        (
            "  with four rows of elasticity",
            BLOCKS.map(|n| with_rows.update_block(flowstress_update_block, double, n)),
        ),
        (
            "  with rates that jump twofold",
            BLOCKS.map(|n| jumping.update_block(flowstress_update_block, double, n)),
        ),
        (
            "  with no last rate",
            BLOCKS.map(|n| from_rest.update_block(flowstress_update_block, double, n)),
        ),
        (
            "flowstress_update_block_single",
            BLOCKS.map(|n| job.update_block(flowstress_update_block_single, single, n)),
        ),
        (
            "flowstress_harden_block",
            BLOCKS.map(|n| job.harden_block(flowstress_harden_block, double, n)),
        ),
        (
            "flowstress_harden_block_single",
            BLOCKS.map(|n| job.harden_block(flowstress_harden_block_single, single, n)),
        ),
    ] {
        print_row(name, row.into());
    }
}
