//! Fractional softening between two hits.

use crate::common::choice::choices;
use crate::common::numeric::{linear, mean, straight_line};
use crate::data::curves::series::SmoothSeries;
use crate::data::curves::{Curve, Point};

/// Elastic loading is judged between these shares of the first hit's last stress.
const ELASTIC: [f64; 2] = [0.08, 0.3];
/// A stress is averaged over at most this much strain each way.
const REACH: f64 = 0.005;
const YIELD: f64 = 0.002;
/// Two hits are overlaid from this strain on, past the second's transient.
const SETTLED: f64 = 0.02;
/// The first hit must harden by this share of its stress, or there is nothing to lose.
const LEAST_HARDENING: f64 = 0.05;

choices! {
    /// How the softening between two hits is measured.
    #[derive(Default)]
    pub enum Measure {
        /// Yield stresses at 2 % plastic strain, which leave out most recovery
        #[default]
        Offset2 = "offset-2",
        /// Yield stresses at 0.2 %, which count recovery too
        Offset02 = "offset-0.2",
        /// The first curve, slid along until it overlays the second
        BackExtrapolation = "back-extrapolation",
        /// Stresses averaged over equal strains
        MeanStress = "mean-stress",
    }
}

/// One hit against its own plastic strain.
pub struct Hit {
    flow: SmoothSeries,
    /// When it began to bear load, and when it ended, if it has a clock.
    pub times: Option<[f64; 2]>,
}

/// The readings up to the furthest strain.
fn loading(curve: &Curve) -> &[Point] {
    let furthest = (0..curve.points.len())
        .rev()
        .max_by(|&a, &b| curve.points[a].strain.total_cmp(&curve.points[b].strain));
    &curve.points[..furthest.map_or(0, |last| last + 1)]
}

impl Hit {
    /// Both hits lose the strain of the first's loading line, which holds the machine's spring too.
    pub fn pair(first: &Curve, second: &Curve) -> Option<[Self; 2]> {
        let level = loading(first).last()?.stress;
        let rising = loading(first).iter().take_while(|point| point.stress < ELASTIC[1] * level);
        let elastic: Vec<_> = rising
            .filter(|point| point.stress > ELASTIC[0] * level)
            .map(|point| (point.stress, point.strain))
            .collect();
        let compliance = straight_line(&elastic).map_or(0.0, |line| line.0.max(0.0));
        let hit = |curve: &Curve| {
            let points = loading(curve);
            let start = points
                .iter()
                .position(|point| point.stress > ELASTIC[1] * level)?
                .saturating_sub(1);
            let plastic = |point: &Point| point.strain - compliance * point.stress;
            let origin = plastic(&points[start]);
            let flow = SmoothSeries::new(
                points[start..].iter().map(|point| (plastic(point) - origin, point.stress)),
            )?;
            let times = &curve.signals.times;
            Some(Self { flow, times: times.get(points.len() - 1).map(|&end| [times[start], end]) })
        };
        Some([hit(first)?, hit(second)?])
    }

    /// Its plastic strain.
    pub fn strain(&self) -> f64 {
        self.flow.span().max
    }

    fn stress(&self, strain: f64) -> f64 {
        self.flow.value(strain, REACH.min(strain / 2.0))
    }

    fn mean_stress(&self, strains: &[f64]) -> f64 {
        mean(strains.iter().map(|&strain| self.stress(strain)))
    }

    /// Beyond its end, as the power law of its second half.
    fn continued(&self) -> Option<impl Fn(f64) -> f64> {
        let late = linear(self.strain() / 2.0, self.strain(), 20).into_iter();
        let (power, _) = straight_line(
            &late.map(|strain| (strain.ln(), self.stress(strain).ln())).collect::<Vec<_>>(),
        )?;
        Some(move |strain: f64| {
            self.stress(strain.min(self.strain())) * (strain / self.strain()).max(1.0).powf(power)
        })
    }
}

impl Measure {
    /// The share of the first hit's hardening that the second has lost. `None` if either is too short.
    pub(super) fn softening(self, [first, second]: &[Hit; 2]) -> Option<f64> {
        let (last, shared) = (first.stress(first.strain()), first.strain().min(second.strain()));
        if shared < SETTLED + REACH {
            return None;
        }
        let [hardened, fresh, reloaded] = match self {
            Self::Offset2 => [last, first.stress(0.02), second.stress(0.02)],
            Self::Offset02 => [last, first.stress(YIELD), second.stress(YIELD)],
            Self::BackExtrapolation => {
                let (strains, continued) = (linear(SETTLED, shared, 20), first.continued()?);
                let misfit =
                    |shift: &f64| {
                        mean(strains.iter().map(|strain| {
                            (continued(strain + shift) - second.stress(*strain)).powi(2)
                        }))
                    };
                let shift = linear(0.0, first.strain(), 400)
                    .into_iter()
                    .min_by(|a, b| misfit(a).total_cmp(&misfit(b)))?;
                [last, first.stress(YIELD), continued(shift + YIELD)]
            }
            Self::MeanStress => {
                let (strains, continued) = (linear(YIELD, shared, 40), first.continued()?);
                [
                    mean(strains.iter().map(|strain| continued(first.strain() + strain))),
                    first.mean_stress(&strains),
                    second.mean_stress(&strains),
                ]
            }
        };
        (hardened - fresh > LEAST_HARDENING * last)
            .then(|| (hardened - reloaded) / (hardened - fresh))
    }
}
