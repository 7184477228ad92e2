//! A point's past, through blows and pauses.
//!
//! The metal is a mixture of two parts, each on the volume's own flow curve from an origin of its own
//! in plastic strain. Recrystallisation moves metal from the worked part to the fresh one. So the
//! share of the hardening that is lost is the recrystallised fraction, however far the blow went.

use std::f64::consts::LN_2;

use super::constants::{Growth, Kinetics, Softening, Working, avrami};
use crate::runtime::units::inverse_rt;
use crate::runtime::volume::Response;

/// A point rests below both these shares: of its blow's rate, and of the slowest test's.
const RESTING: [f64; 2] = [0.01, 0.5];
/// A pause is over after this much strain, which is more than relaxing a stress can give.
const RESUMED: f64 = 0.01;
/// A smaller fraction is ignored, so that a rate that flickers through zero changes nothing.
const LEAST_FRACTION: f64 = 0.005;
/// Grains grow from this fraction on.
const COMPLETE: f64 = 0.95;
/// From this dynamic fraction on, softening is wholly metadynamic.
const WHOLLY_METADYNAMIC: f64 = 0.5;
/// A pause is integrated in steps of so many degrees, and at most so many of them.
const DEGREES_PER_STEP: f64 = 2.0;
const MOST_STEPS: f64 = 500.0;
const BISECTIONS: usize = 40;

macro_rules! history {
    ($($(#[$doc:meta])* $vis:vis $field:ident,)+) => {
        /// What a point remembers. It starts as zeros.
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        pub struct History { $($(#[$doc])* $vis $field: f64,)+ }

        impl History {
            /// How many numbers it is.
            pub const COUNT: usize = [$(stringify!($field)),+].len();

            /// In the order of the state variables.
            pub fn to_array(self) -> [f64; Self::COUNT] {
                [$(self.$field),+]
            }

            /// The inverse of that.
            pub fn from_array([$($field),+]: [f64; Self::COUNT]) -> Self {
                Self { $($field),+ }
            }
        }
    };
}

history! {
    /// The mean over the mixture of the strain since it last recrystallised.
    pub retained_strain,
    /// What has recrystallised since the last blow ended.
    pub fraction,
    /// The mean, in µm; 0 where the constants do not give it.
    pub grain_size,
    /// What recrystallised during the last blow.
    pub dynamic_fraction,
    fresh_share,
    /// The plastic strains from which each part counts, and from which the kinetics do.
    worked_origin,
    fresh_origin,
    origin,
    /// The last blow's strain, and its means over that strain.
    blow_strain,
    blow_rate,
    blow_temperature,
    /// The sum of dt / t50 in this pause, and the plastic strain at which it began.
    progress,
    rest_strain,
    /// The fraction that the mixture has been given so far.
    applied,
    /// Before the last blow. 0 stands for the initial size, and a negative one is only the last known.
    first_grain_size,
    /// What growth has added to size^exponent, as its root.
    growth,
    last_temperature,
}

impl History {
    /// The mixture's response at a plastic strain, from that of metal without a past.
    #[inline]
    pub fn response(&self, strain: f64, plain: impl Fn(f64) -> Response) -> Response {
        let worked = plain(strain - self.worked_origin);
        if self.fresh_share == 0.0 {
            return worked;
        }
        let fresh = plain(strain - self.fresh_origin);
        let mixed = |value: fn(&Response) -> f64| {
            value(&worked) + self.fresh_share * (value(&fresh) - value(&worked))
        };
        Response {
            stress: mixed(|part| part.stress),
            by_strain: mixed(|part| part.by_strain),
            by_rate: mixed(|part| part.by_rate),
            by_temperature: mixed(|part| part.by_temperature),
        }
    }

    /// The same past for a point whose plastic strain is greater by `change`, as on a new mesh.
    pub fn carried(mut self, change: f64) -> Self {
        for origin in [
            &mut self.worked_origin,
            &mut self.fresh_origin,
            &mut self.origin,
            &mut self.rest_strain,
        ] {
            *origin += if *origin == 0.0 { 0.0 } else { change };
        }
        self
    }

    /// Gives the mixture what has recrystallised. Call it before the next stress is asked for.
    /// `stress` is that of metal without a past, at a strain, rate and temperature.
    pub fn soften(&mut self, strain: f64, stress: impl Fn(f64, f64, f64) -> f64) {
        if self.fraction <= self.applied {
            return;
        }
        if self.applied == 0.0 {
            self.worked_origin =
                self.merge(strain, |own| stress(own, self.blow_rate, self.blow_temperature));
        }
        self.fresh_origin = strain - (strain - self.fresh_origin) * self.applied / self.fraction;
        (self.fresh_share, self.applied) = (self.fraction, self.fraction);
    }

    /// The origin of one part that is as strong as the two are together.
    fn merge(&self, strain: f64, stress: impl Fn(f64) -> f64) -> f64 {
        if self.fresh_share == 0.0 {
            return self.worked_origin;
        }
        let (mut worked, mut fresh) = (self.worked_origin, self.fresh_origin);
        let [of_worked, of_fresh] = [worked, fresh].map(|origin| stress(strain - origin));
        let mixed = of_worked + self.fresh_share * (of_fresh - of_worked);
        for _ in 0..BISECTIONS {
            let middle = worked.midpoint(fresh);
            let is_like_fresh = (stress(strain - middle) - mixed) * (of_fresh - mixed) >= 0.0;
            *(if is_like_fresh { &mut fresh } else { &mut worked }) = middle;
        }
        fresh
    }
}

/// What a point went through in one increment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Increment {
    /// The plastic strain at its end.
    pub strain: f64,
    /// Of that, what came in this increment.
    pub flow: f64,
    /// s.
    pub duration: f64,
    /// At its end, C. It is taken to have changed evenly.
    pub temperature: f64,
}

/// Advances histories by one alloy's constants.
#[derive(Clone, Copy, Debug)]
pub struct Memory<'a> {
    /// The constants.
    pub kinetics: &'a Kinetics,
    /// The slowest tested rate, 1/s. Flow at the tested rates is never a pause.
    pub slowest_rate: f64,
}

/// The softening after one blow: from static to metadynamic as the dynamic fraction rises, so that
/// t50 does not jump at the critical strain.
struct Blend {
    mechanisms: [Softening; 2],
    metadynamic_share: f64,
}

impl Blend {
    fn of(&self, value: impl Fn(&Softening) -> Option<f64>) -> Option<f64> {
        let [first, second] = &self.mechanisms;
        match self.metadynamic_share {
            0.0 => value(first),
            1.0 => value(second),
            share => Some((1.0 - share) * value(first)? + share * value(second)?),
        }
    }

    fn exponent(&self) -> f64 {
        self.of(|own| Some(own.avrami_exponent)).unwrap_or(1.0)
    }

    fn half_time(&self, at: Working) -> f64 {
        self.of(|own| Some(own.half_time.ln(at))).unwrap_or(0.0).clamp(-60.0, 60.0).exp()
    }
}

impl Memory<'_> {
    /// Takes in an increment. The stress follows at the next [`History::soften`].
    pub fn advance(&self, history: &mut History, increment: Increment) {
        let Increment { strain, flow, duration, temperature } = increment;
        if duration > 0.0 {
            let rate = flow / duration;
            let mut is_resting =
                rate < (RESTING[0] * history.blow_rate).min(RESTING[1] * self.slowest_rate);
            if history.progress > 0.0 && strain - history.rest_strain > RESUMED {
                self.resume(history, increment);
                is_resting = false;
            }
            if is_resting {
                self.rest(history, increment);
            } else if history.fraction == 0.0 && flow > 0.0 {
                history.blow_strain += flow;
                let weight = flow / history.blow_strain;
                history.blow_rate += weight * (rate - history.blow_rate);
                history.blow_temperature += weight * (temperature - history.blow_temperature);
            }
        }
        history.last_temperature = temperature;
        self.report(history, strain);
    }

    /// Ends a pause. If it softened the metal, a new blow begins.
    fn resume(
        &self,
        history: &mut History,
        Increment { strain, flow, duration, temperature }: Increment,
    ) {
        if history.fraction > 0.0 {
            let last_known = -self.working(history, strain).grain_size;
            history.first_grain_size =
                if history.grain_size > 0.0 { history.grain_size } else { last_known };
            history.origin += history.fraction * (history.rest_strain - history.origin);
            history.blow_strain = (strain - flow - history.rest_strain).max(0.0);
            (history.blow_rate, history.blow_temperature) = (flow / duration, temperature);
        }
        (history.progress, history.fraction, history.applied, history.growth) =
            (0.0, 0.0, 0.0, 0.0);
    }

    /// Of the last blow.
    fn working(&self, history: &History, strain: f64) -> Working {
        let initial = self.kinetics.initial_grain_size.unwrap_or(1.0);
        Working {
            grain_size: if history.first_grain_size == 0.0 {
                initial
            } else {
                history.first_grain_size.abs()
            },
            strain: if history.progress > 0.0 { history.rest_strain } else { strain }
                - history.origin,
            rate: history.blow_rate,
            temperature: history.blow_temperature,
        }
    }

    fn blend(&self, dynamic_fraction: f64) -> Option<Blend> {
        let Kinetics { static_softening, metadynamic, .. } = *self.kinetics;
        let metadynamic = metadynamic.filter(|_| dynamic_fraction > 0.0);
        Some(Blend {
            mechanisms: [static_softening.or(metadynamic)?, metadynamic.or(static_softening)?],
            metadynamic_share: (dynamic_fraction / WHOLLY_METADYNAMIC).min(1.0),
        })
    }

    fn rest(
        &self,
        history: &mut History,
        Increment { strain, flow, duration, temperature }: Increment,
    ) {
        let Some(blend) = self.blend(history.dynamic_fraction) else { return };
        if history.progress == 0.0 {
            history.rest_strain = strain - flow;
        }
        let (worked, exponent) = (self.working(history, strain - flow), blend.exponent());
        let complete = (-(1.0 - COMPLETE).ln() / LN_2).powf(1.0 / exponent);
        let change = temperature - history.last_temperature;
        let steps = (change.abs() / DEGREES_PER_STEP).ceil().clamp(1.0, MOST_STEPS);
        for step in 0..steps as usize {
            let (time, temperature) =
                (duration / steps, history.last_temperature + change * (step as f64 + 0.5) / steps);
            let half_time = blend.half_time(Working { temperature, ..worked });
            history.progress = (history.progress + time / half_time).min(1e30);
            if let Some(Growth { exponent, factor, energy }) = self.kinetics.growth
                && history.progress > complete
            {
                let growing = time.min((history.progress - complete) * half_time);
                let gain = factor * (-energy * inverse_rt(temperature)).exp() * growing;
                history.growth = (history.growth.powf(exponent) + gain).powf(1.0 / exponent);
            }
        }
        let fraction = avrami(history.progress, exponent);
        history.fraction = if fraction > LEAST_FRACTION { fraction } else { 0.0 };
    }

    /// Works out what the user sees.
    fn report(&self, history: &mut History, strain: f64) {
        let (worked, dynamic) = (self.working(history, strain), self.kinetics.dynamic);
        history.retained_strain = strain - history.origin - history.fraction * worked.strain;
        history.dynamic_fraction =
            dynamic.filter(|_| worked.rate > 0.0).map_or(0.0, |own| own.fraction(worked));
        let replaced = |size: f64, fraction: f64, new: &dyn Fn() -> Option<f64>| match fraction {
            0.0 => Some(size),
            _ => Some(size + fraction * (new()? - size)),
        };
        let size = || {
            self.kinetics.initial_grain_size.filter(|_| history.first_grain_size >= 0.0)?;
            let size = replaced(worked.grain_size, history.dynamic_fraction, &|| {
                Some(dynamic?.grain_size?.at(worked))
            })?;
            let size = replaced(size, history.fraction, &|| {
                self.blend(history.dynamic_fraction)?.of(|own| Some(own.grain_size?.at(worked)))
            })?;
            Some(match self.kinetics.growth.filter(|_| history.growth > 0.0) {
                Some(Growth { exponent, .. }) => {
                    (size.powf(exponent) + history.growth.powf(exponent)).powf(1.0 / exponent)
                }
                None => size,
            })
        };
        history.grain_size = size().unwrap_or(0.0);
    }
}
