//! Invented alloys whose laws are known, tested as a lab would. The benchmarks share this file.
#![allow(dead_code, reason = "each program uses its own part")]

use flowstress::curves::{Curve, Point};
use flowstress::volume::Volume;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::numbers::{geometric, linear, mean};

const RATES: [f64; 4] = [0.01, 0.1, 1.0, 10.0];

pub struct Alloy {
    pub name: &'static str,
    /// Of strain, rate and temperature.
    pub stress: fn(f64, f64, f64) -> f64,
    /// The coldest and the hottest test, and the count of temperatures.
    pub temperatures: (f64, f64, usize),
}

pub const ALLOYS: [Alloy; 3] = [
    Alloy { name: "recovery", stress: recovering, temperatures: (300.0, 500.0, 5) },
    Alloy { name: "recrystallisation", stress: recrystallising, temperatures: (900.0, 1200.0, 7) },
    Alloy { name: "two phases", stress: two_phase, temperatures: (800.0, 1100.0, 7) },
];

/// ln(Z / A), with Q in kJ/mol.
fn ln_z(rate: f64, temperature: f64, q: f64, ln_a: f64) -> f64 {
    rate.ln() + q / (8.314462618e-3 * (temperature + 273.15)) - ln_a
}

fn sinh_law(ln_z: f64, n: f64, alpha: f64) -> f64 {
    (ln_z / n).exp().asinh() / alpha
}

/// Like aluminium: Voce hardening from a yield stress with constants of its own.
fn recovering(strain: f64, rate: f64, temperature: f64) -> f64 {
    let z = ln_z(rate, temperature, 155.0, 23.0);
    let (saturated, first) =
        (sinh_law(z, 5.0, 0.025), sinh_law(ln_z(rate, temperature, 175.0, 27.0), 6.5, 0.04));
    saturated - (saturated - first) * (-strain / (0.04 * (0.12 * z).exp())).exp()
}

/// Like austenite: Estrin-Mecking hardening, then Avrami softening from a critical strain.
fn recrystallising(strain: f64, rate: f64, temperature: f64) -> f64 {
    let z = ln_z(rate, temperature, 340.0, 28.5);
    let (saturated, steady) = (sinh_law(z, 5.0, 0.011), sinh_law(z, 4.7, 0.0145));
    let (first, critical) = (sinh_law(z, 7.0, 0.028), 0.14 * (0.15 * z).exp());
    let recovered = (-strain * 2.5 / critical).exp();
    let hardened = (saturated.powi(2) + (first.powi(2) - saturated.powi(2)) * recovered).sqrt();
    let fraction = 1.0 - (-0.693 * ((strain - critical).max(0.0) / (1.5 * critical)).powi(2)).exp();
    hardened - (saturated - steady) * fraction
}

/// Like titanium: a hard phase that softens with strain, and is gone at 990 C.
fn two_phase(strain: f64, rate: f64, temperature: f64) -> f64 {
    let hard_share = 0.9 * (1.0 - ((temperature - 990.0).min(0.0) / 70.0).exp());
    let soft = sinh_law(ln_z(rate, temperature, 190.0, 18.5), 3.8, 0.011);
    let hard = sinh_law(ln_z(rate, temperature, 330.0, 33.0), 4.6, 0.006)
        * (1.0 + 0.4 * (-strain / 0.4).exp());
    (soft + (hard - soft) * hard_share) * (1.0 - 0.2 * (-strain / 0.012).exp())
}

/// Errors against the truth over the tested conditions, in per cent.
#[derive(Clone, Copy, Debug)]
pub struct Errors {
    /// These four are from strain 0.1 to 0.7. The tangent's is of the tangent's mean size.
    pub stress: f64,
    pub by_rate: f64,
    pub by_temperature: f64,
    pub by_strain: f64,
    /// Of the stress at strain 0.002, and at 2.
    pub at_yield: f64,
    pub far: f64,
}

impl Alloy {
    /// Each specimen is off by its own factor, with the standard deviation `scatter`, drifts by a third
    /// of that, and has a toe of its own. With no scatter the curves are exact.
    pub fn tests(&self, scatter: f64, seed: u64) -> Vec<Curve> {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut normal = || (0..12).map(|_| random.random::<f64>()).sum::<f64>() - 6.0;
        let (coldest, hottest, count) = self.temperatures;
        let conditions =
            linear(coldest, hottest, count).into_iter().flat_map(|t| RATES.map(|rate| (t, rate)));
        let test = |(temperature, rate)| {
            let [level, drift, toe] = [normal(), normal() / 3.0, normal()].map(|x| scatter * x);
            let point = |strain: f64| {
                let own =
                    level + drift * (strain / 0.4 - 1.0) + 4.0 * toe * (-strain / 0.008).exp();
                let stress = (self.stress)(strain, rate, temperature)
                    * (own + 0.05 * scatter * normal()).exp();
                Point { strain, stress }
            };
            Curve::new(temperature, rate, linear(0.002, 0.8, 400).into_iter().map(point).collect())
        };
        conditions.map(test).collect()
    }

    pub fn errors(&self, volume: &Volume) -> Errors {
        let (coldest, hottest, _) = self.temperatures;
        let served = |strain, rate, temperature| volume.stress(strain, rate, temperature);
        // Of a quantity that is worked out alike from both laws.
        type Law<'a> = &'a dyn Fn(f64, f64, f64) -> f64;
        let pairs =
            |strains: &[f64], quantity: &dyn Fn(Law, f64, f64, f64) -> f64| {
                let mut pairs = Vec::new();
                for t in linear(coldest + 3.0, hottest - 3.0, 16) {
                    for r in geometric(0.011, 9.0, 13) {
                        pairs.extend(strains.iter().map(|&e| {
                            [quantity(&served, e, r, t), quantity(&self.stress, e, r, t)]
                        }));
                    }
                }
                pairs
            };
        let relative =
            |pairs: Vec<[f64; 2]>| 100.0 * mean(pairs.iter().map(|[a, b]| (a / b - 1.0).abs()));
        let (tested, stress) = (linear(0.1, 0.7, 7), |law: Law, e, r, t| law(e, r, t));
        let tangents = pairs(&tested, &|law, e, r, t| law(e + 0.01, r, t) - law(e - 0.01, r, t));
        Errors {
            stress: relative(pairs(&tested, &stress)),
            by_rate: relative(pairs(&tested, &|law, e, r, t| {
                (law(e, 1.1 * r, t) / law(e, r / 1.1, t)).ln()
            })),
            by_temperature: relative(pairs(&tested, &|law, e, r, t| {
                law(e, r, t + 3.0) - law(e, r, t - 3.0)
            })),
            by_strain: 100.0 * mean(tangents.iter().map(|[a, b]| (a - b).abs()))
                / mean(tangents.iter().map(|pair| pair[1].abs())),
            at_yield: relative(pairs(&[0.002], &stress)),
            far: relative(pairs(&[2.0], &stress)),
        }
    }
}
