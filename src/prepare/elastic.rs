//! From total strain to plastic strain: removes the toe, the machine's spring and the specimen's.

use std::f64::consts::PI;

use rayon::prelude::*;

use super::PrepareSettings;
use super::settings::USUAL_YIELD_OFFSET;
use crate::curves::{Curve, PLANE_STRAIN, Point, Stage, TestType};
use crate::error::require;
use crate::numeric::{mean, quantile};
use crate::{Error, Result};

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
fn nominal(test_type: TestType, Point { strain, stress }: Point) -> Point {
    match test_type {
        TestType::Cylinder => Point { strain: -(-strain).exp_m1(), stress: stress * strain.exp() },
        TestType::Tension => Point { strain: strain.exp_m1(), stress: stress * (-strain).exp() },
        TestType::PlaneStrain => Point { strain: -(-PLANE_STRAIN * strain).exp_m1(), stress },
        TestType::Torsion => Point { strain, stress },
    }
}

/// The true reading once `spring`, a nominal strain for a nominal stress, is taken from the stroke.
fn without_spring(test_type: TestType, point: Point, spring: impl Fn(f64) -> f64) -> Point {
    let Point { strain, stress } = nominal(test_type, point);
    let strain = strain - spring(stress);
    match test_type {
        TestType::Cylinder => Point { strain: -(-strain).ln_1p(), stress: stress * (1.0 - strain) },
        TestType::Tension => Point { strain: strain.ln_1p(), stress: stress * (1.0 + strain) },
        TestType::PlaneStrain => Point { strain: -(-strain).ln_1p() / PLANE_STRAIN, stress },
        TestType::Torsion => Point { strain, stress },
    }
}

/// Takes a machine's known spring, in mm/kN, out of strain and stress.
pub fn remove_compliance(curve: &mut Curve, compliance: f64) -> Result<()> {
    let size = curve
        .specimen
        .diameter
        .zip(curve.specimen.height)
        .filter(|_| curve.test_type == TestType::Cylinder);
    let (diameter, height) = size.ok_or_else(|| {
        Error::Request(format!(
            "--compliance needs a cylinder of known size, and the test at {} is none; give \
             --specimen DIAMETERxHEIGHT, or leave it to the loading line",
            curve.label()
        ))
    })?;
    let per_stress = compliance * 1e-3 * PI / 4.0 * diameter * diameter / height;
    let furthest = |curve: &Curve| curve.loading().last().map_or(0.0, |point| point.strain);
    let before = furthest(curve);
    curve.points.iter_mut().for_each(|point| {
        *point = without_spring(TestType::Cylinder, *point, |stress| per_stress * stress)
    });
    let has_elastic_part = curve
        .points
        .first()
        .is_some_and(|first| curve.points.iter().any(|point| point.stress > 2.0 * first.stress));
    require!(
        furthest(curve) >= 0.5 * before
            && (!has_elastic_part || curve.points.iter().all(|point| point.strain > -0.01)),
        "--compliance {compliance} is more spring than the test at {} shows; give it in mm/kN",
        curve.label()
    );
    // Its stress has just been treated as worked out from the stroke, and so must its toe be.
    curve.stage = Stage::Stroke;
    Ok(())
}

impl Loading {
    fn of(curve: &Curve) -> Option<Self> {
        let points = &curve.points;
        let (usual, last) = (points.get(points.len() / 2)?.stress, points.last()?.strain);
        let peak = points.iter().map(|point| point.stress).fold(usual, f64::max);
        let contact = points.iter().find(|point| point.stress > 0.2 * peak)?.strain;
        let early = contact + EARLY_STRAIN.min((last - contact) / 2.0);
        let count = points.iter().position(|point| point.strain > early).unwrap_or(points.len());
        // A spring is linear in force and stroke.
        let as_loaded = |&point: &Point| {
            if curve.stage == Stage::Stroke { nominal(curve.test_type, point) } else { point }
        };
        let points: Vec<Point> = points[..count].iter().map(as_loaded).collect();
        let is_record = curve.stage.is_record();
        Some(Self {
            is_record,
            level: points.iter().map(|point| point.stress).reduce(f64::max)?,
            points,
        })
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

/// The loading line of each curve whose strain is total. Where nobody said whether it is, the set
/// decides: one curve's first readings are too easily misread.
pub fn loading_lines(curves: &[Curve], settings: &PrepareSettings) -> Vec<Option<Line>> {
    let may_be_total = |curve: &&Curve| !matches!(curve.stage, Stage::Plastic | Stage::Finished);
    let loadings: Vec<Option<Loading>> = curves
        .par_iter()
        .map(|curve| Some(curve).filter(may_be_total).and_then(Loading::of))
        .collect();
    let sightings: Vec<Option<Sighting>> =
        loadings.par_iter().map(|loading| loading.as_ref()?.line()).collect();
    let moduli: Vec<f64> = sightings.iter().flatten().map(|seen| seen.line.modulus).collect();
    let usual =
        (2 * moduli.len() > loadings.iter().flatten().count()).then(|| quantile(moduli, 0.5));
    let line = |((curve, loading), own): ((&Curve, &Option<Loading>), Option<Sighting>)| {
        let loading = loading.as_ref()?;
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

/// Makes the strain plastic and starts the curve at `offset`. Returns the stress there, or leaves
/// the curve alone if it never gets that far.
pub fn remove(curve: &mut Curve, line: Line, offset: f64) -> Option<f64> {
    let spring = |stress: f64| line.toe + stress / line.modulus;
    let plastic = |&point: &Point| match curve.stage {
        Stage::Stroke => without_spring(curve.test_type, point, spring),
        _ => Point { strain: point.strain - spring(point.stress), ..point },
    };
    let mut points: Vec<Point> = curve.points.iter().map(plastic).collect();
    let last_elastic = points.iter().rposition(|point| point.strain < offset);
    if let Some(i) = last_elastic {
        let (before, after) = (points[i], *points.get(i + 1)?);
        let share = (offset - before.strain) / (after.strain - before.strain);
        // Sparse readings cut the corner at yield, which the flow curve continued backwards does not.
        let chord = before.stress + share * (after.stress - before.stress);
        let backwards =
            points.get(i + 2).filter(|next| next.strain > after.strain).map_or(chord, |next| {
                after.stress
                    - (next.stress - after.stress).max(0.0) * (after.strain - offset)
                        / (next.strain - after.strain)
            });
        points[i] = Point { strain: offset, stress: chord.max(backwards) };
    }
    curve.points = points;
    curve.retain(|i| i >= last_elastic.unwrap_or(0));
    Some(curve.points[0].stress)
}
