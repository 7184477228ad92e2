//! Compares a table with the volume on a grid of millions of points, a row of strains at a time.

use ndarray::{Array2, Zip, s};
use rayon::prelude::*;

use crate::data::table::{Place, Rule, Table};
use crate::fit::tabulate::tolerance::{Errors, Goal};
use crate::runtime::volume::{Outputs, Volume};

/// All the window's temperatures at one strain and rate, and the worst error among them.
pub(super) struct Line {
    pub strain: f64,
    pub rate: f64,
    pub error: f64,
}

/// The worst relative errors at the grid of `points`, under any of the `readings`, and the lines in
/// the window that miss the tolerance.
pub(super) fn compare(
    volume: &Volume,
    table: &Table,
    readings: &[[Rule; 3]],
    points: &[Vec<f64>; 3],
    Goal { tolerance, window }: Goal,
) -> (Errors, Vec<Line>) {
    let [strains, rates, temperatures] = points;
    // Readings that differ only in temperature share the work on the other two axes.
    let families: Vec<Family> = readings
        .chunk_by(|a, b| a[..2] == b[..2])
        .map(|family| Family {
            table: table.resampled_along(0, strains.clone(), family[0][0]),
            rate_rule: family[0][1],
            places: temperatures
                .iter()
                .map(|&x| family.iter().map(|rules| rules[2].place(&table.axes[2], x)).collect())
                .collect(),
        })
        .collect();
    let needs_logarithms =
        readings.iter().any(|rules| matches!(rules[2], Rule::LogStress | Rule::LogLog));

    let at_rate = |&rate: &f64| {
        let planes: Vec<[Array2<f64>; 2]> = families
            .iter()
            .map(|family| {
                let plane = family.plane(rate);
                let logarithms =
                    if needs_logarithms { plane.mapv(f64::ln) } else { Array2::zeros((0, 0)) };
                [plane, logarithms]
            })
            .collect();
        let row = |value: f64| vec![value; strains.len()];
        let (row_rates, mut row_temperatures) = (row(rate), row(0.0));
        let [mut exact, mut ln_exact] = [row(0.0), row(0.0)];
        // By whether the row is in the window, then by whether it is compared in ln stress.
        let mut extremes: [[Extremes; 2]; 2] =
            [(); 2].map(|()| [(); 2].map(|()| Extremes { lowest: row(0.0), highest: row(0.0) }));
        for (index, &temperature) in temperatures.iter().enumerate() {
            row_temperatures.fill(temperature);
            let outputs = Outputs { stress: Some(&mut exact), ..Outputs::default() };
            volume
                .eval_batch(strains, &row_rates, &row_temperatures, outputs)
                .expect("nodes are finite");
            if needs_logarithms {
                ln_exact.iter_mut().zip(&exact).for_each(|(ln, stress)| *ln = stress.ln());
            }
            let inside = window[1].contains(rate) && window[2].contains(temperature);
            let [linear, logarithmic] = &mut extremes[usize::from(inside)];
            for (family, [plane, logarithms]) in families.iter().zip(&planes) {
                for &place in &family.places[index] {
                    if place.logarithmic {
                        logarithmic.widen(logarithms, place, &ln_exact, |read, exact| read - exact);
                    } else {
                        linear.widen(plane, place, &exact, |read, exact| read / exact - 1.0);
                    }
                }
            }
        }
        let (mut errors, mut misses) = (Errors::default(), Vec::new());
        for (inside, [linear, logarithmic]) in [false, true].into_iter().zip(&extremes) {
            for (e, &strain) in strains.iter().enumerate() {
                let [low, high] = [logarithmic.lowest[e], logarithmic.highest[e]].map(f64::exp_m1);
                let worst = linear.highest[e].max(-linear.lowest[e]).max(high).max(-low);
                let inside = inside && window[0].contains(strain);
                errors.record(inside, worst);
                if inside && worst > tolerance.at(true) {
                    misses.push(Line { strain, rate, error: worst });
                }
            }
        }
        (errors, misses)
    };
    let (errors, misses): (Vec<Errors>, Vec<Vec<Line>>) = rates.par_iter().map(at_rate).unzip();
    (
        errors.into_iter().fold(Errors::default(), Errors::worst),
        misses.into_iter().flatten().collect(),
    )
}

/// Readings with the same rules in strain and rate.
struct Family {
    /// Already at the strains to be compared.
    table: Table,
    rate_rule: Rule,
    /// With the shape `[temperatures to be compared][readings]`.
    places: Vec<Vec<Place>>,
}

impl Family {
    /// With the shape `[the table's temperatures][strains]`.
    fn plane(&self, rate: f64) -> Array2<f64> {
        let place = self.rate_rule.place(&self.table.axes[1], rate);
        let at = |index: usize| self.table.stresses.slice(s![.., index, ..]);
        let mut plane = Array2::zeros(at(0).raw_dim());
        Zip::from(&mut plane)
            .and(at(place.lower))
            .and(at(place.upper))
            .for_each(|stress, &lower, &upper| *stress = place.stress(lower, upper));
        plane
    }
}

/// The signed departures so far at each strain. Keeping them apart lets the loop vectorise.
struct Extremes {
    lowest: Vec<f64>,
    highest: Vec<f64>,
}

impl Extremes {
    fn widen(
        &mut self,
        plane: &Array2<f64>,
        place: Place,
        exact: &[f64],
        departure: impl Fn(f64, f64) -> f64,
    ) {
        let [lower, upper] = [place.lower, place.upper]
            .map(|row| plane.row(row).to_slice().expect("rows are contiguous"));
        let extremes = self.lowest.iter_mut().zip(&mut self.highest);
        for ((lowest, highest), ((a, b), &exact)) in
            extremes.zip(lower.iter().zip(upper).zip(exact))
        {
            let found = departure(a + place.weight * (b - a), exact);
            let found = if found.is_nan() { f64::INFINITY } else { found };
            *lowest = if found < *lowest { found } else { *lowest };
            *highest = if found > *highest { found } else { *highest };
        }
    }
}
