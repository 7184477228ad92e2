//! What screening reports.

use std::fmt;

use serde::Serialize;

use crate::common::{Text, text};
use crate::data::curves::{Condition, Curve};

/// What is wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FindingKind {
    /// A few readings leave their curve and return to it.
    Spike,
    /// The stress steps to another level.
    Jump,
    /// Two tests have the same stresses.
    Copy,
    /// A test is harder than a colder or a faster one.
    OutOfOrder,
    /// Tests at one condition differ.
    RepeatsDisagree,
    /// The stress rises again after a plateau or a peak.
    LateRise,
    /// A test ends long before the others.
    Short,
    /// The measured temperature is not the nominal one.
    TemperatureOffNominal,
    /// The measured rate is not the nominal one.
    RateOffNominal,
    /// The thermocouple did not keep up with the hit, or came off.
    BadThermocouple,
    /// A test begins far softer or harder than the others.
    OddYield,
}

impl FindingKind {
    /// A heading of at most 13 characters.
    pub fn title(self) -> &'static str {
        match self {
            Self::Spike => "Spike",
            Self::Jump => "Jump",
            Self::Copy => "Copied curve",
            Self::OutOfOrder => "Out of order",
            Self::RepeatsDisagree => "Repeats",
            Self::LateRise => "Late rise",
            Self::Short => "Short test",
            Self::TemperatureOffNominal | Self::RateOffNominal => "Off nominal",
            Self::BadThermocouple => "Thermocouple",
            Self::OddYield => "Yield",
        }
    }
}

/// The test that a finding is about.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Suspect {
    /// Its place among the curves.
    pub index: usize,
    /// Empty if it has none, and in a copy for sharing.
    pub name: String,
    /// Its nominal conditions.
    #[serde(flatten)]
    pub condition: Condition,
}

impl fmt::Display for Suspect {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let label = self.condition.to_string();
        if self.name.is_empty() || self.name == label {
            write!(out, "{label}")
        } else {
            write!(out, "{label} ({})", self.name)
        }
    }
}

/// One thing that looks wrong. It displays as its curve followed by its message.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// What is wrong.
    pub kind: FindingKind,
    /// `None` if it concerns many.
    pub curve: Option<Suspect>,
    /// Where it is or begins, if it has a place.
    pub strain: Option<f64>,
    /// The fault and its remedy. It names other tests by their conditions, never by their files.
    pub message: Text,
}

impl Finding {
    pub(crate) fn general(kind: FindingKind, message: impl Into<Text>) -> Self {
        Self { kind, curve: None, strain: None, message: message.into() }
    }

    pub(crate) fn new(
        kind: FindingKind,
        index: usize,
        curve: &Curve,
        message: impl Into<Text>,
    ) -> Self {
        let suspect = Suspect { index, name: curve.name.clone(), condition: curve.condition() };
        Self { curve: Some(suspect), ..Self::general(kind, message) }
    }

    /// Its curve followed by its message.
    pub fn text(&self) -> Text {
        let subject = self.curve.as_ref().map(|curve| format!("{curve}: "));
        text![subject.unwrap_or_default(), &self.message]
    }

    pub(crate) fn is_suspect_rise(&self) -> bool {
        matches!(self.kind, FindingKind::LateRise | FindingKind::Jump)
    }

    pub(crate) fn at(self, strain: f64) -> Self {
        Self { strain: Some(strain), ..self }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.text().fmt(out)
    }
}
