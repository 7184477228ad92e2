//! Finds the line of elastic loading at the start of a test in total strain.

use rayon::prelude::*;

use super::PrepareSettings;
use super::settings::{Step, USUAL_YIELD_OFFSET};
use crate::common::numeric::{mean, quantile};
use crate::data::curves::{Curve, Point, Stage, TestType};

/// The flow level is the greatest stress within this strain of the load coming on.
const EARLY_STRAIN: f64 = 0.1;
/// The loading line is the steepest through a band this wide, as a share of that level. The
/// band's foot moves up to the second share, in steps of the third.
const BAND: f64 = 0.25;
const HIGHEST_FOOT: f64 = 0.55;
const FOOT_STEP: f64 = 0.05;
/// A few readings can be steep by chance. If their line puts yield under this share of the level,
/// a band that wide is used, unless it is so many times flatter that yield must lie within it.
const WIDE_BAND: f64 = 0.5;
const FLATTER: f64 = 6.0;
/// Up to this share of the level, the first stress may be a preload.
const PRELOAD: f64 = 0.15;
/// d ln stress / d ln strain is 1 on a line from the origin and more after a toe; hardening has less.
/// A machine's record needs only the second figure.
const LEAST_EXPONENT: [f64; 2] = [0.75, 0.6];
/// No machine is so soft that the level takes more strain than this.
const MOST_ELASTIC_STRAIN: f64 = 0.08;
/// MPa.
const STIFFEST: f64 = 1e7;
/// Where nobody said that the strain is total, a line needs this many readings.
const LEAST_READINGS: usize = 3;
/// Among plastic curves it needs this many, and this much elastic strain.
const CERTAIN_READINGS: usize = 8;
const CERTAIN_STRAIN: f64 = 0.003;

/// MPa. A hot metal's modulus is above this, and no hardening is as steep. A flatter line is a soft
/// machine's or none, and needs more evidence.
const SURELY_ELASTIC: f64 = 1e4;
/// A yield plateau carries this share of the level, and gains less than the second figure over the
/// third in strain. A toe carries less load.
const PLATEAU: [f64; 3] = [0.1, 0.2, 0.008];
/// Between these plastic strains a loading line has given way to hardening of under this share of
/// its slope, or the second share in a machine's record.
const PAST_YIELD: [f64; 2] = [0.02, 0.05];
const HARDENING_SHARE: [f64; 2] = [0.25, 0.45];
/// One machine's lines are never this many times flatter than is usual in their set.
const OUT_OF_SET: f64 = 5.0;

/// strain = toe + stress / modulus.
#[derive(Clone, Copy, Debug)]
pub struct Line {
    pub toe: f64,
    /// MPa.
    pub modulus: f64,
}

/// The start of a test, up to its flow level.
struct Loading {
    points: Vec<Point>,
    level: f64,
    is_record: bool,
}

/// A line, and how sure it is.
#[derive(Clone, Copy)]
struct Sighting {
    line: Line,
    readings: usize,
    centre: Point,
    /// Whether its upper half is at least half as steep as the whole.
    is_straight: bool,
}

/// The stroke per height, and the force per original area, that a true reading stands for.
pub fn nominal(test_type: TestType, Point { strain, stress }: Point) -> Point {
    let ln_stretch = test_type.ln_stretch_per_strain() * strain;
    match test_type {
        TestType::Cylinder => Point { strain: -ln_stretch.exp_m1(), stress: stress * strain.exp() },
        TestType::Tension => {
            Point { strain: ln_stretch.exp_m1(), stress: stress * (-strain).exp() }
        }
        TestType::PlaneStrain => Point { strain: -ln_stretch.exp_m1(), stress },
        TestType::Torsion => Point { strain, stress },
    }
}

/// A reading as its loading line is drawn: a spring is linear in force and stroke.
fn as_loaded(curve: &Curve, point: Point) -> Point {
    if curve.stage == Stage::Stroke { nominal(curve.test_type, point) } else { point }
}

impl Loading {
    fn of(curve: &Curve) -> Option<Self> {
        let points = &curve.points;
        let (usual, last) = (points.get(points.len() / 2)?.stress, points.last()?.strain);
        let peak = points.iter().map(|point| point.stress).fold(usual, f64::max);
        let contact = points.iter().find(|point| point.stress > 0.2 * peak)?.strain;
        let early = contact + EARLY_STRAIN.min((last - contact) / 2.0);
        let count = points.iter().position(|point| point.strain > early).unwrap_or(points.len());
        let points: Vec<Point> =
            points[..count].iter().map(|&point| as_loaded(curve, point)).collect();
        let is_record = curve.stage.is_record();
        let level = points.iter().map(|point| point.stress).reduce(f64::max)?;
        let whole = Self { is_record, level, points };
        let Some(end) = whole.end_of_plateau() else { return Some(whole) };
        // Under a preload, it is slack that is taken up before the true line.
        let is_slack = whole.points[0].stress < 2.0 * PRELOAD * level
            && whole.points[0].stress > 0.5 * whole.points[end].stress
            && whole.steepest(BAND).is_some_and(|seen| seen.line.modulus > SURELY_ELASTIC);
        let points = whole.points[..=end].to_vec();
        Some(if is_slack { whole } else { Self { is_record, level: points[end].stress, points } })
    }

    /// The last reading of a plateau that a second rise follows, as with twinning or Lüders bands.
    fn end_of_plateau(&self) -> Option<usize> {
        let [least, gain, length] = PLATEAU;
        let points = &self.points;
        let mut end = 0;
        for start in points.iter().take_while(|point| point.stress < WIDE_BAND * self.level) {
            end += points[end..]
                .iter()
                .position(|point| point.stress > (1.0 + gain) * start.stress)?;
            if start.stress > least * self.level && points[end - 1].strain - start.strain > length {
                return Some(end - 1);
            }
        }
        None
    }

    /// The line through the last passage of a band of stress.
    fn through(&self, foot: f64, width: f64) -> Option<Sighting> {
        let top =
            self.points.iter().position(|point| point.stress >= (foot + width) * self.level)?;
        let below = self.points[..top].iter().rposition(|point| point.stress < foot * self.level);
        let inside = &self.points[below.map_or(0, |i| i + 1)..top];
        let band = if inside.len() >= LEAST_READINGS {
            inside
        } else {
            &self.points[below.unwrap_or(0)..=top]
        };
        let centre = Point {
            strain: mean(band.iter().map(|p| p.strain)),
            stress: mean(band.iter().map(|p| p.stress)),
        };
        let moment = |of: &dyn Fn(&Point) -> f64| {
            band.iter().map(|p| of(p) * (p.stress - centre.stress)).sum::<f64>()
        };
        let give = moment(&|p| p.strain - centre.strain) / moment(&|p| p.stress - centre.stress);
        // A line is upright if the spring has been taken out already; a few readings are so by chance.
        let give = if band.len() >= CERTAIN_READINGS { give.max(1.0 / STIFFEST) } else { give };
        let (first, middle, last) = (band[0], band[(band.len() - 1) / 2], band[band.len() - 1]);
        let is_straight = last.strain - middle.strain <= 2.0 * give * (last.stress - middle.stress);
        let line = Line {
            toe: centre.strain - give * centre.stress,
            modulus: 1.0 / give.max(1.0 / STIFFEST),
        };
        let is_rising = give > 0.0 && last.stress - first.stress > width / 2.0 * self.level;
        is_rising.then_some(Sighting { line, readings: band.len(), centre, is_straight })
    }

    fn steepest(&self, width: f64) -> Option<Sighting> {
        let steps = ((HIGHEST_FOOT + BAND - width) / FOOT_STEP).round() as usize;
        let lines = (1..=steps).filter_map(|step| self.through(step as f64 * FOOT_STEP, width));
        lines.max_by(|a, b| a.line.modulus.total_cmp(&b.line.modulus))
    }

    /// The loading line, if the curve begins with one.
    fn line(&self) -> Option<Sighting> {
        let narrow = self.steepest(BAND)?;
        let Line { toe, modulus } = narrow.line;
        let halfway = self.points.iter().find(|point| point.stress >= WIDE_BAND * self.level)?;
        let yields_early = halfway.strain - toe - halfway.stress / modulus > USUAL_YIELD_OFFSET;
        let wide = self.steepest(WIDE_BAND).filter(|wide| {
            narrow.readings < CERTAIN_READINGS
                && yields_early
                && FLATTER * wide.line.modulus > modulus
        });
        let steepest = wide.unwrap_or(narrow);
        let Sighting { line, centre, readings, is_straight } = steepest;
        let first = self.points[0].stress;
        let exponent =
            line.modulus * centre.strain / (centre.stress - first.min(PRELOAD * self.level));
        let is_loading = match self.is_record {
            true => exponent > LEAST_EXPONENT[1] || line.modulus >= STIFFEST / 2.0,
            false => {
                exponent > LEAST_EXPONENT[0]
                    && readings >= LEAST_READINGS
                    && (is_straight || exponent > 2.0 * LEAST_EXPONENT[0])
            }
        };
        let is_elastic = is_loading
            && first < 0.5 * self.level
            && self.level / line.modulus < MOST_ELASTIC_STRAIN;
        is_elastic.then_some(steepest)
    }

    /// The line of this slope that the curve starts on. One that starts in full flow shows no toe.
    fn line_of_slope(&self, modulus: f64, own: Option<Sighting>) -> Line {
        let first = self.points[0];
        let toe = match own {
            Some(Sighting { centre, .. }) => centre.strain - centre.stress / modulus,
            None => (first.strain - first.stress / modulus).min(0.0),
        };
        Line { toe, modulus }
    }
}

/// Whether a line is as steep as a metal's, or at least ends in a knee, as steep hardening does not.
fn is_possible(curve: &Curve, Line { toe, modulus }: Line) -> bool {
    let is_past =
        |plastic: f64| move |point: &Point| point.strain - toe - point.stress / modulus > plastic;
    let from_line = || {
        curve
            .points
            .iter()
            .map(|&point| as_loaded(curve, point))
            .skip_while(|point| point.strain < toe)
    };
    let [Some(a), Some(b)] = PAST_YIELD.map(|plastic| from_line().find(is_past(plastic))) else {
        return true;
    };
    let share = HARDENING_SHARE[usize::from(curve.stage.is_record())];
    modulus > SURELY_ELASTIC || b.stress - a.stress <= share * modulus * (b.strain - a.strain)
}

/// The loading line of each curve whose strain is total. Where nobody said whether it is, the set
/// decides: one curve's first readings are too easily misread.
pub fn find(curves: &[Curve], settings: &PrepareSettings) -> Vec<Option<Line>> {
    let may_be_total = |curve: &&Curve| !matches!(curve.stage, Stage::Plastic | Stage::Finished);
    let loadings: Vec<Option<Loading>> = curves
        .par_iter()
        .map(|curve| Some(curve).filter(may_be_total).and_then(Loading::of))
        .collect();
    let sightings: Vec<Option<Sighting>> = (curves, &loadings)
        .into_par_iter()
        .map(|(curve, loading)| {
            loading.as_ref()?.line().filter(|seen| is_possible(curve, seen.line))
        })
        .collect();
    let moduli: Vec<f64> = sightings.iter().flatten().map(|seen| seen.line.modulus).collect();
    let usual =
        (2 * moduli.len() > loadings.iter().flatten().count()).then(|| quantile(moduli, 0.5));
    let line = |((curve, loading), own): ((&Curve, &Option<Loading>), Option<Sighting>)| {
        let loading = loading.as_ref()?;
        let flattest = usual.map_or(0.0, |usual| SURELY_ELASTIC.min(usual / OUT_OF_SET));
        let own = own.filter(|own| own.line.modulus > flattest);
        match (settings.modulus, own) {
            (Some(given), _) => Some(loading.line_of_slope(1e3 * given, own)),
            (None, Some(Sighting { line, readings, .. })) => {
                let is_certain =
                    readings >= CERTAIN_READINGS && loading.level / line.modulus > CERTAIN_STRAIN;
                (curve.stage != Stage::Unstated || usual.is_some() || is_certain).then_some(line)
            }
            (None, None) => usual
                .filter(|_| loading.points[0].stress < 0.75 * loading.level)
                .map(|usual| loading.line_of_slope(usual, None)),
        }
    };
    curves.iter().zip(&loadings).zip(sightings).map(line).collect()
}

/// The strain by which nearly all tests have yielded, if their elastic loading is to stay in.
pub fn end(curves: &[Curve], lines: &[Option<Line>], settings: &PrepareSettings) -> Option<f64> {
    const NEARLY_ALL: f64 = 0.9;
    if settings.runs(Step::Elastic) || curves.is_empty() {
        return None;
    }
    let yielded = |(curve, line): (&Curve, &Option<Line>)| {
        let Line { toe, modulus } = (*line)?;
        let is_plastic = |point: &&Point| {
            let Point { strain, stress } = as_loaded(curve, **point);
            strain - toe - stress / modulus > settings.yield_strain()
        };
        Some(curve.points.iter().find(is_plastic)?.strain)
    };
    let strains = curves.iter().zip(lines).map(|test| yielded(test).unwrap_or(0.0));
    Some(quantile(strains, NEARLY_ALL)).filter(|&strain| strain > 0.0)
}
