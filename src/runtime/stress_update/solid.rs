//! What a flow stress leaves unsaid about a material: its elasticity and its heating.

use super::UpdateError;
use crate::runtime::units::StressUnit;
use crate::runtime::volume::lanes::Lanes;

/// Metals' Young's moduli, in MPa. A modulus in the wrong unit is 1000 times off, and outside.
const PLAUSIBLE_YOUNG: std::ops::RangeInclusive<f64> = 1e3..=1.5e6;

/// Where the heat of plastic work goes. It never goes to both places.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Heating {
    /// The host conducts it, and passes the temperature that results.
    ByHost {
        /// The share of the plastic work that [`Tangent::heat_rate`](super::Tangent) reports.
        fraction: f64,
    },
    /// It stays at the point, whose rise is added to the host's temperature.
    Adiabatic {
        /// The share of the plastic work that becomes heat.
        fraction: f64,
        /// Density times specific heat, in stress units per degree.
        capacity: f64,
    },
}

/// Isotropic elasticity and heating, in the host's units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Solid<'a> {
    elasticity: &'a [[f64; 3]],
    pub(super) heating: Heating,
}

/// The elastic moduli at one temperature.
#[derive(Clone, Copy)]
pub(super) struct Moduli<V> {
    pub bulk: V,
    pub shear: V,
}

impl<V: Lanes> Moduli<V> {
    #[inline(always)]
    fn of(young: V, poisson: V) -> Self {
        let line = |at_zero, slope| (poisson.splat(at_zero), poisson.splat(slope));
        let ((a, b), (c, d)) = (line(3.0, -6.0), line(2.0, 2.0));
        Self { bulk: young / (a + b * poisson), shear: young / (c + d * poisson) }
    }
}

macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(UpdateError::setting(format_args!($($message)+)));
        }
    };
}

impl<'a> Solid<'a> {
    /// Each row of `elasticity` is a temperature, Young's modulus and Poisson's ratio. Both are
    /// linear between rows and constant beyond them, so one row serves all temperatures.
    #[inline(always)]
    pub fn new(elasticity: &'a [[f64; 3]], heating: Heating) -> Result<Self, UpdateError> {
        require!(!elasticity.is_empty(), "the elasticity needs at least one row");
        let mut last = f64::NEG_INFINITY;
        for (row, &[temperature, young, poisson]) in (1..).zip(elasticity) {
            require!(
                temperature.is_finite() && temperature > last,
                "row {row} of the elasticity has the temperature {temperature}; they must ascend"
            );
            require!(
                young > 0.0 && young.is_finite(),
                "row {row} of the elasticity has the Young's modulus {young}; it must be positive"
            );
            require!(
                (0.0..0.5).contains(&poisson),
                "row {row} of the elasticity has the Poisson's ratio {poisson}; give one from 0 \
                 to below 0.5"
            );
            last = temperature;
        }
        let (Heating::ByHost { fraction } | Heating::Adiabatic { fraction, .. }) = heating;
        require!(
            (0.0..=1.0).contains(&fraction),
            "the heat fraction is {fraction}; give a share from 0 to 1"
        );
        if let Heating::Adiabatic { capacity, .. } = heating {
            require!(
                capacity > 0.0 && capacity.is_finite(),
                "the heat capacity is {capacity}; give density times specific heat, or 0 to leave \
                 heating to the host"
            );
        }
        Ok(Self { elasticity, heating })
    }

    /// Refuses numbers that cannot be a metal's in `unit`: the job is then in other units.
    #[inline(always)]
    pub(super) fn check_unit(&self, unit: StressUnit) -> Result<(), UpdateError> {
        let young = self.elasticity.iter().map(|row| row[1]).fold(0.0, f64::max);
        require!(
            PLAUSIBLE_YOUNG.contains(&(young * unit.in_mpa())),
            "a Young's modulus of {young} {unit} is no metal's; declare the job's stress unit"
        );
        if let Heating::Adiabatic { capacity, .. } = self.heating {
            // Metals hold 1 to 6 MPa per kelvin.
            require!(
                (0.1..=100.0).contains(&(capacity * unit.in_mpa())),
                "a heat capacity of {capacity} {unit} per degree is no metal's; give density \
                 times specific heat in the job's units (about 5 MPa per degree for hot steel)"
            );
        }
        Ok(())
    }

    /// The greatest K + 4G/3 of any row: density times the square of the fastest wave's speed.
    pub fn wave_modulus(&self) -> f64 {
        let moduli = self.elasticity.iter().map(|row| Moduli::of(row[1], row[2]));
        moduli.map(|Moduli { bulk, shear }| bulk + shear * (4.0 / 3.0)).fold(0.0, f64::max)
    }

    /// The moduli, if they are the same at all temperatures.
    #[inline(always)]
    pub(super) fn constant_moduli(&self) -> Option<Moduli<f64>> {
        match self.elasticity {
            &[[_, young, poisson]] => Some(Moduli::of(young, poisson)),
            _ => None,
        }
    }

    #[inline(always)]
    pub(super) fn moduli<V: Lanes>(&self, temperature: V) -> Moduli<V> {
        let (young, poisson) = self.young_and_poisson(temperature);
        Moduli::of(young, poisson)
    }

    #[inline(always)]
    fn young_and_poisson<V: Lanes>(&self, t: V) -> (V, V) {
        let [_, young, poisson] = self.elasticity[0];
        let (mut young, mut poisson) = (t.splat(young), t.splat(poisson));
        for (cold, hot) in self.elasticity.iter().zip(&self.elasticity[1..]) {
            let along = t.at_least(t.splat(cold[0])).at_most(t.splat(hot[0])) - t.splat(cold[0]);
            let per_degree = 1.0 / (hot[0] - cold[0]);
            young = young + along * t.splat((hot[1] - cold[1]) * per_degree);
            poisson = poisson + along * t.splat((hot[2] - cold[2]) * per_degree);
        }
        (young, poisson)
    }

    /// d ln modulus / d temperature.
    pub(super) fn log_slopes(&self, temperature: f64) -> Moduli<f64> {
        let within = |rows: &&[[f64; 3]]| (rows[0][0]..rows[1][0]).contains(&temperature);
        let Some([cold, hot]) = self.elasticity.windows(2).find(within) else {
            return Moduli { bulk: 0.0, shear: 0.0 };
        };
        let (young, poisson) = self.young_and_poisson(temperature);
        let [by_young, by_poisson] = [1, 2].map(|i| (hot[i] - cold[i]) / (hot[0] - cold[0]));
        Moduli {
            bulk: by_young / young + 2.0 * by_poisson / (1.0 - 2.0 * poisson),
            shear: by_young / young - by_poisson / (1.0 + poisson),
        }
    }

    /// Degrees per unit of plastic work that stay at the point.
    #[inline(always)]
    pub(super) fn rise_per_work(&self) -> f64 {
        match self.heating {
            Heating::ByHost { .. } => 0.0,
            Heating::Adiabatic { fraction, capacity } => fraction / capacity,
        }
    }
}
