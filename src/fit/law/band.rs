//! How far a new test may lie from the law, and which test would narrow that most.

use faer::linalg::solvers::Llt;
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::{ColRef, Mat, Par};

use super::Law;
use crate::common::numeric::{distinct, mean, quantile, significant};
use crate::data::curves::Condition;
use crate::fit::backbone::kernel::Site;
use crate::fit::soundness::{Soundness, sound};
use crate::runtime::model::Interval;

/// The share of new readings that the band is meant to hold.
const COVERAGE: f64 = 0.9;

/// Variances that specimens may have beyond the usual, as shares of the kernel's.
const FURTHER_SCATTER: [f64; 6] = [0.0, 0.03, 0.1, 0.3, 1.0, 3.0];
/// One-sided, with one degree of freedom.
const CHI_SQUARED_95: f64 = 2.7;
/// Candidates for the next test are thinned to this many per axis.
const MOST_CANDIDATES: usize = 25;

/// Turns distance from the tests into a half-width in ln stress.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Calibration {
    /// The half-width per unit of the kernel's standard deviation.
    pub scale: f64,
    /// The variance that specimens may have beyond the usual, as a share of the kernel's.
    pub scatter: f64,
    /// The scale that goes with that variance.
    pub scale_with_scatter: f64,
    /// The half-width that the misfit to the training curves alone needs.
    pub misfit: f64,
    /// What the strain rules may miss, in ln stress: at strain 0, and at large strains.
    pub strain_allowance: [f64; 2],
    /// What an axis that was assumed, not tested, may miss: per unit of ln rate, and per degree.
    pub assumption_allowance: [f64; 2],
    /// The kernel's variance levels off far from the data. This share of the distance keeps it growing.
    pub drift: f64,
}

impl Default for Calibration {
    /// Typical of measured alloys, for a model with too few curves to hold any out.
    fn default() -> Self {
        Self {
            scale: 0.45,
            scatter: 0.0,
            scale_with_scatter: 0.0,
            misfit: 0.02,
            strain_allowance: [0.3, 0.2],
            assumption_allowance: [0.08, 0.003],
            drift: 0.15,
        }
    }
}

impl Calibration {
    pub(super) fn check(&self) -> Soundness {
        let Self { scale, scatter, scale_with_scatter, misfit, .. } = *self;
        sound(
            [scale, scatter, scale_with_scatter, misfit].iter().all(|&size| size >= 0.0),
            "a band of negative width",
        )
    }

    /// Scatter decides near the tests, and distance far from them.
    fn half_width(&self, deviation: f64) -> f64 {
        let scattered = self.scale_with_scatter * (deviation * deviation + self.scatter).sqrt();
        scattered.max(self.scale * deviation)
    }

    /// From the sizes of errors in ln stress: on the `trained` points, and on each `held_out` curve
    /// with the deviation that its condition had.
    pub(crate) fn from_errors(trained: Vec<f64>, held_out: &[(f64, Vec<f64>)]) -> Self {
        let misfit = quantile(trained, COVERAGE);
        if held_out.is_empty() {
            return Self { misfit, ..Self::default() };
        }
        let scale_with = |scatter: f64| {
            let needed = held_out.iter().flat_map(|(deviation, errors)| {
                let variance = deviation * deviation + scatter;
                errors.iter().map(move |error| {
                    ((error * error - misfit * misfit).max(0.0) / variance).sqrt()
                })
            });
            quantile(needed, COVERAGE)
        };
        // Errors that do not grow with distance are scatter, and so are no smaller near a test.
        let negative_log_likelihood = |&scatter: &f64| {
            let variance = |deviation: f64| deviation * deviation + scatter;
            let squares = held_out.iter().map(|(deviation, errors)| {
                mean(errors.iter().map(|error| error * error)) / variance(*deviation)
            });
            mean(squares).ln() + mean(held_out.iter().map(|curve| variance(curve.0).ln()))
        };
        // The most that the errors do not rule out at about 95 %: too wide is the safer mistake.
        let best =
            FURTHER_SCATTER.iter().map(negative_log_likelihood).fold(f64::INFINITY, f64::min);
        let is_credible = |scatter: &f64| {
            held_out.len() as f64 * (negative_log_likelihood(scatter) - best) < CHI_SQUARED_95
        };
        let scatter = FURTHER_SCATTER.into_iter().rfind(is_credible).unwrap_or(0.0);
        Self {
            scale: scale_with(0.0),
            scatter,
            scale_with_scatter: scale_with(scatter),
            misfit,
            ..Self::default()
        }
    }
}

/// What the law may miss across a transus that no test has crossed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UntestedTransus {
    /// C.
    pub temperature: f64,
    /// In ln stress, far across it.
    pub allowance: f64,
    /// The doubt begins this many degrees before it, and grows over as many.
    pub span: f64,
}

impl UntestedTransus {
    pub fn at(temperature: f64) -> Self {
        Self { temperature, allowance: 0.8, span: 50.0 }
    }

    /// 1 if the other side is hotter than the tests, and otherwise -1.
    fn side(&self, tested: Interval) -> f64 {
        if self.temperature > tested.max { 1.0 } else { -1.0 }
    }

    fn half_width(&self, tested: Interval, temperature: f64) -> f64 {
        let side = self.side(tested);
        let past_onset = side * (temperature - self.temperature) + self.span;
        let past_tests = side * (temperature - tested.clamp(temperature));
        -self.allowance * (-past_onset.min(past_tests).max(0.0) / self.span).exp_m1()
    }
}

/// The 90 % band of a law.
pub struct Band<'a> {
    law: &'a Law,
    factor: Option<Llt<f64>>,
}

impl<'a> Band<'a> {
    pub(super) fn new(law: &'a Law) -> Self {
        Self { law, factor: law.kernel.factor() }
    }

    fn site(&self, Condition { temperature, rate }: Condition) -> Site {
        let (rate, temperature) = self.law.within_limits(rate, temperature);
        self.law.kernel.sites_at(&self.law.backbone, &[rate], temperature)[0]
    }

    /// L⁻¹ k for each site: its squared length is the variance that the tests explain.
    fn explained(&self, sites: &[Site]) -> Mat<f64> {
        let mut covariances = self.law.kernel.covariances(sites);
        match &self.factor {
            Some(factor) => {
                solve_lower_triangular_in_place(factor.L(), covariances.as_mut(), Par::Seq)
            }
            None => covariances.fill(0.0),
        }
        covariances
    }

    /// How unknown a new specimen at this condition is, before calibration.
    pub(crate) fn deviation(&self, condition: Condition) -> f64 {
        self.deviations(&[condition])[0]
    }

    fn deviations(&self, conditions: &[Condition]) -> Vec<f64> {
        let sites: Vec<Site> = conditions.iter().map(|&condition| self.site(condition)).collect();
        let tested = [0, 1]
            .map(|axis| Interval::around(self.law.kernel.sites.iter().map(|site| site[axis])));
        let deviation = |(site, explained): (&Site, ColRef<f64>)| {
            let unexplained = (self.law.kernel.variance() - explained.squared_norm_l2()).max(0.0);
            let beyond = |axis: usize| {
                (self.law.calibration.drift * (site[axis] - tested[axis].clamp(site[axis]))).powi(2)
            };

            (unexplained + self.law.kernel.specimen_variance() + beyond(0) + beyond(1)).sqrt()
        };
        sites.iter().zip(self.explained(&sites).col_iter()).map(deviation).collect()
    }

    /// The band is the stress divided and multiplied by this. NaN for an unusable point.
    pub fn factor(&self, strain: f64, rate: f64, temperature: f64) -> f64 {
        self.factors(&[[strain, rate, temperature]])[0]
    }

    /// The [`factor`](Self::factor) at each strain, rate and temperature. A few hundred at once are
    /// far cheaper per point.
    pub fn factors(&self, points: &[[f64; 3]]) -> Vec<f64> {
        let curves = || points.chunk_by(|a, b| a[1..] == b[1..]);
        let condition =
            |curve: &[[f64; 3]]| Condition { rate: curve[0][1], temperature: curve[0][2] };
        let deviations = self.deviations(&curves().map(condition).collect::<Vec<_>>());
        let along = curves().zip(deviations);
        along
            .flat_map(|(curve, deviation)| {
                curve.iter().map(move |&point| self.widened(deviation, point))
            })
            .collect()
    }

    /// The factor, from the `deviation` of the point's condition.
    fn widened(&self, deviation: f64, [strain, rate, temperature]: [f64; 3]) -> f64 {
        let Law { tested, calibration, .. } = self.law;
        if !tested.flags(strain, rate, temperature).is_usable() {
            return f64::NAN;
        }
        let early = 1.0 - (strain / tested.strain.min).clamp(0.0, 1.0);
        let late = 1.0 - tested.strain.max / strain.max(tested.strain.max);
        let (rate, temperature) = self.law.within_limits(rate, temperature);
        let offsets = [
            (rate / tested.rate.clamp(rate)).ln(),
            temperature - tested.temperature.clamp(temperature),
        ];
        let assumed = |axis: usize| {
            f64::from(self.law.assumed_axes[axis])
                * calibration.assumption_allowance[axis]
                * offsets[axis]
        };
        let parts = [
            calibration.half_width(deviation),
            calibration.misfit,
            calibration.strain_allowance[0] * early,
            calibration.strain_allowance[1] * late,
            assumed(0),
            assumed(1),
            self.law
                .untested_transus
                .map_or(0.0, |transus| transus.half_width(tested.temperature, temperature)),
        ];
        // Past a factor of e^20 the band says nothing more.
        parts.iter().map(|part| part * part).sum::<f64>().sqrt().min(20.0).exp()
    }

    /// The test within the tested range that would most reduce the variance over that whole range;
    /// `None` at a single condition. One across an untested transus comes first.
    pub fn next_test(&self) -> Option<Condition> {
        if let Some(transus) = self.law.untested_transus {
            let across =
                transus.temperature + transus.side(self.law.tested.temperature) * transus.span;
            let rates = &self.law.measured_rates;
            return Some(Condition {
                temperature: 5.0 * (across / 5.0).round(),
                rate: rates[rates.len() / 2],
            });
        }
        let refined = |measured: &[f64], middle: fn(f64, f64) -> f64| {
            let all = distinct(
                measured
                    .iter()
                    .copied()
                    .chain(measured.windows(2).map(|ends| middle(ends[0], ends[1]))),
            );
            all.iter().copied().step_by(all.len().div_ceil(MOST_CANDIDATES)).collect::<Vec<_>>()
        };
        let rates =
            refined(&self.law.measured_rates, |a, b| significant((a * b).sqrt(), 1).clamp(a, b));
        let temperatures = refined(&self.law.measured_temperatures, |a, b| {
            (5.0 * (0.1 * (a + b)).round()).clamp(a, b)
        });
        let candidates: Vec<Condition> = temperatures
            .iter()
            .flat_map(|&temperature| rates.iter().map(move |&rate| Condition { temperature, rate }))
            .collect();
        let sites: Vec<Site> = candidates.iter().map(|&condition| self.site(condition)).collect();
        let explained = self.explained(&sites);
        let unexplained =
            self.law.kernel.between(&sites, &sites) - explained.transpose() * &explained;
        let remaining = |a: usize, b: usize| unexplained[(a, b)];
        let gain = |new: usize| {
            (0..sites.len()).map(|other| remaining(new, other).powi(2)).sum::<f64>()
                / (remaining(new, new) + self.law.kernel.specimen_variance())
        };
        let best = (0..sites.len()).map(|new| (gain(new), new)).max_by(|a, b| a.0.total_cmp(&b.0));
        best.filter(|_| sites.len() > 1).map(|(_, new)| candidates[new])
    }
}
