//! What a word can stand for.

use crate::runtime::units::TemperatureUnit;

/// What a column can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    Temperature,
    Rate,
    Strain,
    Stress,
    Time,
    Force,
    Stroke,
    Torque,
    Twist,
}

/// What a name says beyond its quantity. Where columns compete, the greatest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sense {
    /// `Compressive stress`: what universal testing machines call nominal values.
    Doubtful,
    /// Engineering strain, stress or rate.
    Nominal,
    /// A temperature or a rate as it was set.
    Target,
    Unstated,
    /// True or equivalent strain or stress, a measured temperature or rate, or the specimen's own
    /// stroke.
    True,
    Plastic,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    /// Its size in MPa, N, mm, s, 1/s or as a fraction.
    Scale(f64),
    Degrees(TemperatureUnit),
}

/// A fact about a test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Key {
    Name,
    Temperature(Option<Unit>),
    Rate(f64, Sense),
    Material,
    TestType,
    Measure,
    Thermocouple,
    Friction,
    Exclude,
    Corrections,
    /// With its unit in mm.
    Length(Length, f64),
}

impl Key {
    /// Whether its value is a number with a unit.
    pub fn is_measured(self) -> bool {
        matches!(self, Self::Temperature(_) | Self::Rate(..) | Self::Length(..))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Length {
    Diameter,
    Height,
    Gauge,
    Breadth,
    AnvilWidth,
    BarrelDiameter,
    FinalHeight,
}
