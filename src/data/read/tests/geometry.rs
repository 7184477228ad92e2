//! From force and stroke, or nominal values, to true equivalent strain and stress.

use std::f64::consts::PI;

use super::evidence::Evidence;
use crate::common::numeric::significant;
use crate::common::{Result, Setting, error, text};
use crate::data::curves::{PLANE_STRAIN, Point, TestType};
use crate::data::read::labels::facts::{Facts, Measure};
use crate::data::read::labels::possible::impossible;
use crate::data::read::labels::terms::{Quantity, Sense};
use crate::data::read::labels::vocabulary::{Meaning, PER_CENT};
use crate::data::read::layouts::draft::Draft;
use crate::data::read::notes::Notes;

/// A cylinder's growing area keeps its force above this share of the greatest.
const LEAST_LATE_LOAD: f64 = 0.6;
/// A test piece this many times as long as it is wide buckles under compression.
const SLENDER: f64 = 3.0;
/// No specimen is pressed to less than this share of its height.
const LEAST_STRETCH: f64 = 0.01;

/// Whether strain and stress that do not say what they are could well be nominal.
fn may_be_nominal(draft: &Draft, facts: &Facts, evidence: &Evidence) -> bool {
    let [across, along] = draft.meanings;
    let is_flow_curve = !draft.is_record && (draft.is_collected || along.sense >= Sense::True);
    across.quantity == Quantity::Stroke
        || along.quantity == Quantity::Force
        || across.sense.min(along.sense) < Sense::Unstated
        || across.sense == Sense::Unstated && across.unit == Some(PER_CENT) && !is_flow_curve
        || facts.test_type == Some(TestType::Tension) && across.sense.max(along.sense) < Sense::True
        || evidence.has_one_area && facts.test_type != Some(TestType::PlaneStrain)
}

/// Which of deformation and load refer to the original shape.
fn are_nominal(
    draft: &Draft,
    facts: &Facts,
    evidence: &Evidence,
    notes: &mut Notes,
) -> Result<[bool; 2]> {
    let stated = draft.meanings.map(|meaning| match meaning {
        Meaning { quantity: Quantity::Stroke | Quantity::Force, .. }
        | Meaning { sense: Sense::Nominal, .. } => Some(true),
        Meaning { sense: Sense::Doubtful | Sense::Unstated, .. } => None,
        _ => Some(false),
    });
    let open = match stated {
        [Some(across), Some(along)] => return Ok([across, along]),
        [None, None] => "strain and stress",
        [None, _] => "strain",
        _ => "stress",
    };
    notes.used.measure = true;
    match facts.measure {
        None if facts.corrections.is_some() => {}
        None if facts.test_type == Some(TestType::Torsion) && !draft.is_collected => {
            return Err(error!(
                "in torsion its {open} could be shear or equivalent values",
                ["give ", Setting::Measure.with("true"), " if they are equivalent"]
            ));
        }
        None if may_be_nominal(draft, facts, evidence) => {
            return Err(error!(
                "its {open} could be nominal or true",
                [
                    "give ",
                    Setting::Measure.with("nominal"),
                    " or ",
                    Setting::Measure.with("true"),
                    ", or say which in the column's name"
                ]
            ));
        }
        None if !draft.is_collected => notes.add(
            &draft.origin,
            text![
                "the {open} may be true or nominal; true is assumed (else give ",
                Setting::Measure.with("nominal"),
                ")"
            ],
        ),
        _ => {}
    }
    Ok(stated.map(|stated| stated.unwrap_or(facts.measure == Some(Measure::Nominal))))
}

/// The type of a test: the stated one, or a cylinder where nothing speaks against that.
fn test_type(
    draft: &Draft,
    facts: &Facts,
    evidence: &Evidence,
    nominal: [bool; 2],
) -> Result<TestType> {
    let is_converted = nominal.contains(&true);
    let late = draft.load[draft.load.len() * 9 / 10];
    let fades = nominal[1] && draft.load.iter().any(|load| LEAST_LATE_LOAD * load > late);
    let size = facts.specimen.diameter.zip(facts.specimen.height);
    let is_slender = size.is_some_and(|(diameter, height)| height > SLENDER * diameter);
    let is_sized =
        facts.specimen.diameter.is_some() || draft.meanings[1].quantity == Quantity::Force;
    Err(match facts.test_type {
        Some(TestType::Tension) if draft.negative => error!(
            "it is labelled as tension, but its load is negative",
            ["give ", Setting::TestType.with("cylinder"), ", or change the signs"]
        ),
        Some(TestType::Torsion) if is_converted => {
            error!("a torsion test is not converted", "give its equivalent strain and stress")
        }
        Some(stated) => return Ok(stated),
        None if facts.anvil_width.is_some() => return Ok(TestType::PlaneStrain),
        None if evidence.has_one_area && !nominal[1] => error!(
            "its force over its stress stays nearly constant, as under an anvil and not on a \
             cylinder",
            ["give ", Setting::TestType.with("plane-strain"), ", or cylinder"]
        ),
        None if !is_converted || draft.negative || is_sized && !fades && !is_slender => {
            return Ok(TestType::Cylinder);
        }
        None => error!(
            "its values become true ones differently in compression and tension",
            ["give ", Setting::TestType.with("cylinder"), ", plane-strain or tension"]
        ),
    })
}

/// How a test's readings become true equivalent values.
pub struct Geometry {
    pub test_type: TestType,
    /// Which of deformation and load refer to the original shape.
    nominal: [bool; 2],
    /// What deformation and load are divided by: mm and mm², or 1 for a strain and a stress.
    height: f64,
    area: f64,
}

impl Geometry {
    /// The error names what is missing.
    pub fn of(
        draft: &Draft,
        facts: &Facts,
        evidence: &Evidence,
        notes: &mut Notes,
    ) -> Result<Self> {
        let nominal = are_nominal(draft, facts, evidence, notes)?;
        let test_type = test_type(draft, facts, evidence, nominal)?;
        let [across, along] = draft.meanings.map(|meaning| meaning.quantity);
        let (area, size) = match test_type {
            TestType::PlaneStrain => (
                facts.breadth.zip(facts.anvil_width).map(|(breadth, width)| breadth * width),
                "BREADTHxHEIGHTxANVIL_WIDTH",
            ),
            _ => (facts.specimen.diameter.map(|d| PI / 4.0 * d * d), "DIAMETERxHEIGHT"),
        };
        let area = if along == Quantity::Force { area } else { Some(1.0) };
        let height = if across == Quantity::Stroke { facts.specimen.height } else { Some(1.0) };
        let (area, height) = area.zip(height).ok_or_else(|| {
            error!(
                "force and stroke need the specimen's size",
                ["give ", Setting::Specimen.with(size), " in mm, or a manifest"]
            )
        })?;
        if nominal.contains(&true) {
            let is_raw = across == Quantity::Stroke || along == Quantity::Force;
            let source = if is_raw { "force and stroke" } else { "nominal values" };
            notes.add(
                &draft.origin,
                format!(
                    "{source} are converted to true strain and stress, for a test of type \
                     {test_type}"
                ),
            );
        }
        Ok(Self { test_type, nominal, height, area })
    }

    pub fn true_point(&self, deformation: f64, load: f64) -> Result<Point> {
        let Self { test_type, nominal, height, area } = *self;
        if nominal == [false; 2] {
            return Ok(Point { strain: deformation, stress: load });
        }
        let per_strain = test_type.ln_stretch_per_strain();
        let (strain, stretch) = if nominal[0] {
            let stretch = 1.0 + per_strain.signum() * deformation / height;
            // Adding zero turns -0 into 0.
            (stretch.ln() / per_strain + 0.0, stretch)
        } else {
            (deformation, (per_strain * deformation).exp())
        };
        if stretch < LEAST_STRETCH {
            return Err(error!(
                [
                    "it is pressed by ",
                    significant(deformation, 4),
                    " of a height of {height}, which leaves nothing"
                ],
                "check the specimen's size and the unit"
            ));
        }
        let per_stress = if test_type == TestType::PlaneStrain { PLANE_STRAIN } else { stretch };
        let stress = if nominal[1] { load / area * per_stress } else { load };
        if impossible(Quantity::Stress, stress).is_some() {
            return Err(error!(
                "its stress comes to {stress:.0} MPa",
                "check the specimen's size and the unit of force"
            ));
        }
        Ok(Point { strain, stress })
    }

    /// Whether a rate that is called so refers to the original height.
    pub fn is_engineering(&self, rate: Option<Sense>, strain: Meaning) -> bool {
        let is_nominal_strain = self.nominal[0] && strain.quantity == Quantity::Strain;
        rate == Some(Sense::Nominal) || rate == Some(Sense::Target) && is_nominal_strain
    }

    /// The true rate at a true strain, for an engineering `rate`.
    pub fn true_rate(&self, rate: f64, strain: f64) -> f64 {
        match self.test_type.ln_stretch_per_strain() {
            0.0 => rate,
            per_strain => rate / (per_strain * strain).exp() / per_strain.abs(),
        }
    }
}
