//! The settings that errors and notes refer to. Each front end writes them in its own way.

use std::fmt::{self, Display, Formatter};
use std::sync::OnceLock;

macro_rules! settings {
    ($($variant:ident)+) => {
        /// Something that a user can set.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(missing_docs, reason = "each is described where it is set")]
        #[non_exhaustive]
        pub enum Setting { $($variant),+ }

        impl Setting {
            /// Every setting.
            pub const ALL: &[Self] = &[$(Self::$variant),+];
        }
    };
}

settings! {
    ActivationEnergy AllowRateSoftening AsIs Columns Compliance Conductivity Corrected Crossover Diameter
    DieHeatTransfer Elements Epochs Exclude Force Format Friction GeneBits GenerationGap Generations
    Goal HeatCapacity HeatFraction Height Hidden HoldOut Id Interpolation Into Kinetics LoadOffset Material
    MaxMegabytes MaxRates MaxStrain MaxStrains MaxTemperatures Measure Method MinStrain Modulus
    Mutation Name Output OutsideTolerance Population Rate RateSensitivity Rates Reduction Restarts Schedule
    SimulatedFriction SimulatedHeating SimulatedSize Skip Solidus Specimen Speed Standalone Strain
    StrainStep StrainUnit Strains StressUnit Temperature TemperatureUnit Temperatures TestType
    Thermocouple ThroughTests TimeScale TimeUnit Tolerance Transus Units VolumeMaxRate VolumeMaxStrain
    VolumeTemperatures WeightRange WriteManifest YieldOffset
}

impl Setting {
    /// Its name with underscores, such as `min_strain`.
    pub fn name(self) -> String {
        let marked = |c: char| c.is_uppercase().then_some('_').into_iter().chain(c.to_lowercase());
        format!("{self:?}").chars().flat_map(marked).skip(1).collect()
    }

    /// The setting with a value to give it.
    pub fn with(self, value: impl Display) -> Mention {
        Mention { setting: self, value: Some(value.to_string()) }
    }
}

/// A setting as a text refers to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    /// Which.
    pub setting: Setting,
    /// The value to give it, or a word in capitals that stands for one.
    pub value: Option<String>,
}

static WORDING: OnceLock<fn(&Mention) -> String> = OnceLock::new();

/// Sets how this program's messages and pages write a setting. Only the first call counts.
/// Without one, they write `min_strain` or `skip = rate`, in backquotes.
pub fn word_settings_with(wording: fn(&Mention) -> String) {
    WORDING.get_or_init(|| wording);
}

impl Display for Mention {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match (WORDING.get(), &self.value) {
            (Some(wording), _) => out.write_str(&wording(self)),
            (None, Some(value)) => write!(out, "`{} = {value}`", self.setting.name()),
            (None, None) => write!(out, "`{}`", self.setting.name()),
        }
    }
}
