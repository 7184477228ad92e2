//! The lookup against a plain reference, on every instruction set, and at every kind of edge.

mod support;

use approx::assert_relative_eq;
use flowstress::units::{HostUnits, StressUnit, TemperatureUnit, TimeUnit};
use flowstress::volume::{Axis, BatchError, Lattice, Outputs, Response, Volume};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use support::known_model;

fn as_array(response: Response) -> [f64; 4] {
    [response.stress, response.by_strain, response.by_rate, response.by_temperature]
}

/// Trilinear interpolation by the book: a search, and a sum over eight corners.
fn reference(volume: &Volume, stresses: &[f32], point: [f64; 3]) -> [f64; 4] {
    let nodes = volume.axes().each_ref().map(Axis::nodes);
    let places: [_; 3] = std::array::from_fn(|axis| {
        let nodes = nodes[axis];
        let x = point[axis].clamp(nodes[0], nodes[nodes.len() - 1]);
        let cell = nodes[..nodes.len() - 1].iter().rposition(|&node| node <= x).unwrap();
        let width = nodes[cell + 1] - nodes[cell];
        (cell, (x - nodes[cell]) / width, if x == point[axis] { 1.0 / width } else { 0.0 })
    });
    let mut sums = [0.0; 4];
    for corner in 0..8 {
        let upper = [corner & 1, corner >> 1 & 1, corner >> 2];
        let [e, r, t] = std::array::from_fn(|axis| places[axis].0 + upper[axis]);
        let stress = f64::from(stresses[e + nodes[0].len() * (r + nodes[1].len() * t)]);
        for (output, sum) in sums.iter_mut().enumerate() {
            let factor = |axis: usize| match (output == axis + 1, upper[axis]) {
                (false, 0) => 1.0 - places[axis].1,
                (false, _) => places[axis].1,
                (true, 0) => -places[axis].2,
                (true, _) => places[axis].2,
            };
            *sum += stress * factor(0) * factor(1) * factor(2);
        }
    }
    sums
}

/// Points within the volume, on its nodes, and beyond its edges.
fn scattered_points(volume: &Volume, count: usize) -> Vec<[f64; 3]> {
    let mut random = ChaCha8Rng::seed_from_u64(7);
    let mut coordinate = |axis: usize| {
        let nodes = volume.axes()[axis].nodes();
        let cell = random.random_range(0..nodes.len() - 1);
        match random.random_range(0..40) {
            0 => nodes[0] - random.random_range(0.001..100.0),
            1 => nodes[nodes.len() - 1] * random.random_range(1.0..3.0),
            2 => nodes[nodes.len() - 1],
            3..8 => nodes[cell],
            _ => random.random_range(nodes[cell]..nodes[cell + 1]),
        }
    };
    (0..count).map(|_| std::array::from_fn(&mut coordinate)).collect()
}

fn batch(volume: &Volume, points: &[[f64; 3]]) -> (Result<(), BatchError>, Vec<[f64; 4]>) {
    let [strain, rate, temperature]: [Vec<f64>; 3] =
        std::array::from_fn(|axis| points.iter().map(|point| point[axis]).collect());
    let mut columns = [0; 4].map(|_| vec![0.0; points.len()]);
    let [stress, by_strain, by_rate, by_temperature] =
        columns.each_mut().map(|column| Some(&mut column[..]));
    let status = volume.eval_batch(
        &strain,
        &rate,
        &temperature,
        Outputs { stress, by_strain, by_rate, by_temperature },
    );
    (status, (0..points.len()).map(|i| columns.each_ref().map(|column| column[i])).collect())
}

fn on_each_instruction_set() -> impl Iterator<Item = Volume> {
    support::on_each_instruction_set().map(|model| model.volume)
}

#[test]
fn values_and_derivatives_are_those_of_trilinear_interpolation() {
    let volume = &known_model().model.volume;
    let stresses: Vec<f32> = volume.stresses().collect();
    for point in scattered_points(volume, 20_000) {
        let (found, expected) = (
            as_array(volume.eval(point[0], point[1], point[2])),
            reference(volume, &stresses, point),
        );
        // The reference's own sums cancel to about 1e-16 of stress over the cell's width.
        assert_relative_eq!(found[..], expected[..], max_relative = 1e-9, epsilon = 1e-9);
    }
}

#[test]
fn every_batch_size_on_every_instruction_set_gives_the_single_calls_bits() {
    for volume in on_each_instruction_set() {
        let points = scattered_points(&volume, 3000);
        for size in (1..20).chain([136, 137, 3000]) {
            for block in points.chunks(size) {
                let (status, results) = batch(&volume, block);
                assert_eq!(status, Ok(()));
                for (&[e, r, t], result) in block.iter().zip(results) {
                    assert_eq!(
                        result.map(f64::to_bits),
                        as_array(volume.eval(e, r, t)).map(f64::to_bits)
                    );
                    assert_eq!(result[0], volume.stress(e, r, t));
                }
            }
        }
    }
}

#[test]
fn every_finite_query_and_an_infinite_rate_give_a_finite_positive_stress() {
    let extremes =
        [0.0, -0.0, 5e-324, -1e-300, -1.0, -273.15, 0.3, 1000.0, 1e300, f64::MAX, f64::MIN];
    let mut points = Vec::new();
    for rate in extremes.into_iter().chain([f64::INFINITY, f64::NEG_INFINITY]) {
        points.extend(
            extremes
                .into_iter()
                .flat_map(|strain| extremes.map(|temperature| [strain, rate, temperature])),
        );
    }
    for volume in on_each_instruction_set() {
        let (status, results) = batch(&volume, &points);
        assert_eq!(status, Ok(()));
        for (point, result) in points.iter().zip(results) {
            assert!(
                result[0] > 0.0 && result.iter().all(|x| x.is_finite()),
                "{point:?}: {result:?}"
            );
        }
    }
}

#[test]
fn an_unusable_point_gets_nan_and_spoils_no_other() {
    let bad = [
        (0, f64::NAN),
        (1, f64::NAN),
        (1, -f64::NAN),
        (2, f64::NAN),
        (0, f64::INFINITY),
        (2, f64::NEG_INFINITY),
    ];
    for volume in on_each_instruction_set() {
        let good = scattered_points(&volume, 21);
        let expected = batch(&volume, &good).1;
        for (place, (axis, value)) in (0..21).flat_map(|place| bad.map(|bad| (place, bad))) {
            let mut points = good.clone();
            points[place][axis] = value;
            let (status, mut results) = batch(&volume, &points);
            assert_eq!(status, Err(BatchError::UnusablePoint(place)));
            assert!(results[place].iter().all(|x| x.is_nan()));
            results[place] = expected[place];
            assert_eq!(results, expected);
        }
    }
}

#[test]
fn the_first_nodes_are_zero_and_newton_converges_from_rate_zero() {
    let volume = &known_model().model.volume;
    assert_eq!([0, 1].map(|axis| volume.axes()[axis].nodes()[0]), [0.0; 2]);
    for temperature in [500.0, 900.0, 1150.0, 1600.0] {
        let (target, mut rate) = (volume.stress(0.0, 3.0, temperature), 0.0);
        for _ in 0..25 {
            let response = volume.eval(0.0, rate, temperature);
            assert!(response.by_rate > 0.0);
            rate += (target - response.stress) / response.by_rate;
        }
        assert_relative_eq!(rate, 3.0, max_relative = 1e-9);
    }
}

#[test]
fn host_units_and_the_time_scale_convert_queries_and_derivatives() {
    let model = &known_model().model;
    let native = model.volume.eval(0.3, 2.1, 1003.3);
    let units =
        HostUnits::new(StressUnit::Ksi, TemperatureUnit::Fahrenheit, TimeUnit::Millisecond, 100.0)
            .unwrap();
    let converted = model.clone().in_units(units);
    // 2.1 /s is 0.0021 /ms, and the job runs 100 times too fast.
    let found = converted.volume.eval(0.3, 0.21, 1003.3 * 1.8 + 32.0);
    let expected =
        [native.stress, native.by_strain, native.by_rate * 10.0, native.by_temperature / 1.8]
            .map(|x| x / 6.894757293168);
    assert_relative_eq!(as_array(found)[..], expected[..], max_relative = 1e-10);
    assert!(converted.range_flags(0.3, 1.0, 2192.0).is_inside());
    assert_eq!(
        converted.range_flags(0.3, 1.01, 1651.0).names().collect::<Vec<_>>(),
        ["rate_above", "temperature_below"]
    );
}

#[test]
fn grids_that_the_kernel_could_not_index_are_refused() {
    let lattice = Lattice { offset: 1.0, bits: 2 };
    for nodes in [
        &[0.0][..],
        &[0.0, 0.3],
        &[0.5, 0.25],
        &[0.0, 0.0],
        &[-1.0, 0.0],
        &[0.0, f64::NAN],
        &[0.0, f64::INFINITY],
    ] {
        assert!(Axis::new(lattice, nodes.to_vec()).is_err(), "{nodes:?}");
    }
    assert!(Axis::new(Lattice { offset: 1.0, bits: 20 }, vec![0.0, 1.0]).is_err());
    let axes = || [0; 3].map(|_| Axis::new(lattice, vec![0.0, 0.25]).unwrap());
    assert!(Volume::new(axes(), &[1.0; 8]).is_ok());
    for stresses in [&[1.0; 7][..], &[0.0; 8], &[f32::NAN; 8]] {
        assert!(Volume::new(axes(), stresses).is_err());
    }
}
