//! Stress and three derivatives through the C ABI, beside the rivals, in one run.
//!
//!     cargo bench --bench lookup [-- MODEL.flow]
#![allow(unsafe_code)]

mod entry_points;
mod rivals;
#[path = "../support/mod.rs"]
mod support;

use std::hint::black_box;

use flowstress::Model;
use flowstress::ffi::{FlowstressModel, flowstress_eval, flowstress_eval_batch};
use flowstress::volume::Instructions;
use rand::{RngExt, SeedableRng};
use support::{Contender, fastest_seconds};

/// Abaqus/Explicit hands its user routines this many points at once.
const BLOCK: usize = 136;
const POINTS: usize = 500 * BLOCK;

/// Strain, rate and temperature.
type Points = [Vec<f64>; 3];

/// Maps fractions of the tested range, logarithmic in rate, to points.
fn points(model: &Model, mut fractions: impl FnMut(usize) -> [f64; 3]) -> Points {
    let [strain, rate, temperature] = model.tested.intervals();
    let mut points = Points::default();
    for [e, r, t] in (0..POINTS).map(&mut fractions) {
        points[0].push(strain.min + e * strain.width());
        points[1].push(rate.min * (rate.max / rate.min).powf(r));
        points[2].push(temperature.min + t * temperature.width());
    }
    points
}

/// Smooth fields over a 41 x 41 x 41 mesh, numbered row by row, that sweep the tested range.
fn mesh_fields(element: usize) -> [f64; 3] {
    let [x, y, z] = [element % 41, element / 41 % 41, element / 1681].map(|i| i as f64 / 41.0);
    let wave = |phase: f64| 0.5 + 0.5 * phase.sin();
    [wave(1.5 * x + 4.0 * y + z), wave(x - 2.0 * y + 5.0 * z), wave(0.7 * x + 3.0 * y - 4.0 * z)]
}

fn one_by_one<'a>(
    points: &'a Points,
    eval: impl Fn(f64, f64, f64) -> [f64; 4] + 'a,
) -> Contender<'a> {
    Box::new(move || {
        for ((&strain, &rate), &temperature) in points[0].iter().zip(&points[1]).zip(&points[2]) {
            black_box(eval(strain, rate, temperature));
        }
    })
}

fn single<'a>(points: &'a Points, model: &'a FlowstressModel) -> Contender<'a> {
    // An opaque pointer makes it a real call, as from C.
    let call = black_box(flowstress_eval as unsafe extern "C" fn(*const _, _, _, _, _) -> _);
    let mut out = [0.0; 4];
    Box::new(move || {
        for ((&strain, &rate), &temperature) in points[0].iter().zip(&points[1]).zip(&points[2]) {
            // SAFETY: the model is open and `out` holds four values.
            assert_eq!(unsafe { call(model, strain, rate, temperature, out.as_mut_ptr()) }, 0);
        }
    })
}

fn batch<'a>(points: &'a Points, model: &'a FlowstressModel) -> Contender<'a> {
    let call = black_box(
        flowstress_eval_batch as unsafe extern "C" fn(*const _, _, _, _, _, _, _, _, _) -> _,
    );
    let mut out = [[0.0; BLOCK]; 4];
    Box::new(move || {
        for start in (0..POINTS).step_by(BLOCK) {
            let [e, r, t] = points.each_ref().map(|column| column[start..start + BLOCK].as_ptr());
            let [a, b, c, d] = out.each_mut().map(|column| column.as_mut_ptr());
            // SAFETY: the model is open and every array holds a block.
            assert_eq!(unsafe { call(model, BLOCK, e, r, t, a, b, c, d) }, 0);
        }
    })
}

fn main() {
    let (path, _folder) = support::model_path();
    let model = Model::open(&path).unwrap();
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    let grid = rivals::RegularGrid::of(&model);
    let network = rivals::network(&mut random);
    let johnson_cook = rivals::johnson_cook(black_box([860.0, 330.0, 0.34, 0.012, 0.8]));
    let handle = FlowstressModel::from(model.clone());
    let kernels: Vec<(Instructions, FlowstressModel)> =
        [Instructions::Avx512, Instructions::Avx2, Instructions::Portable]
            .into_iter()
            .filter_map(|set| {
                Some((
                    set,
                    Model { volume: model.volume.clone().on_instructions(set)?, ..model.clone() }
                        .into(),
                ))
            })
            .collect();

    let opening = fastest_seconds(&mut [Box::new(|| drop(Model::open(&path)))], 20)[0];
    println!(
        "volume of {:.2} MB opens in {:.2} ms",
        model.volume.stresses().count() as f64 * 4e-6,
        opening * 1e3
    );
    let orders = [
        ("mesh order", points(&model, mesh_fields)),
        ("random", points(&model, |_| random.random())),
    ];
    for (order, points) in &orders {
        let mut names = ["interpn", "3-15-15-1 network", "Johnson-Cook", "single call"]
            .map(String::from)
            .to_vec();
        let mut contenders = vec![
            one_by_one(points, grid.interpolator()),
            one_by_one(points, &network),
            one_by_one(points, &johnson_cook),
            single(points, &handle),
        ];
        for (set, handle) in &kernels {
            names.push(format!("batch, {set:?}"));
            contenders.push(batch(points, handle));
        }
        let seconds = fastest_seconds(&mut contenders, 30);
        println!("\n{order:<20} ns/point  x interpn  x network  x Johnson-Cook");
        for (name, own) in names.iter().zip(&seconds) {
            let [interpn, network, johnson_cook] = [0, 1, 2].map(|rival| seconds[rival] / own);
            let nanoseconds = own * 1e9 / POINTS as f64;
            println!(
                "{name:<20} {nanoseconds:8.2} {interpn:10.1} {network:10.1} {johnson_cook:15.1}"
            );
        }
    }
    entry_points::time(&orders[1].1, &handle);
}
