//! The GRNDAT record: DEFORM's Avrami constants, in K, µm, s and J/mol.

use std::f64::consts::LN_2;
use std::fmt::Write;

use super::record::write_real;
use crate::runtime::kinetics::{Dynamic, Growth, Kinetics, PowerLaw, Softening};

/// Each block has one row, so the temperature that it is listed at makes no difference.
const LISTED_AT: f64 = 1000.0;
const NUMBERS_PER_LINE: usize = 6;
/// A peak strain that no job reaches.
const NEVER: f64 = 1e3;

/// The nine blocks in their order: whether each is used, and its coefficients.
pub struct GrainRecord([(bool, Vec<f64>); 9]);

impl GrainRecord {
    pub fn of(kinetics: &Kinetics) -> Self {
        let power = |law: PowerLaw| {
            vec![
                law.factor,
                law.grain_size_exponent,
                law.strain_exponent,
                law.rate_exponent,
                1e3 * law.energy,
            ]
        };
        // Without a law, new grains are as large as the old.
        let size = |law: Option<PowerLaw>| {
            let unchanged =
                PowerLaw { factor: 1.0, grain_size_exponent: 1.0, ..PowerLaw::default() };
            (true, [power(law.unwrap_or(unchanged)), vec![0.0]].concat())
        };
        let in_pause = |own: Option<Softening>| match own {
            Some(own) => (true, [power(own.half_time), vec![LN_2, own.avrami_exponent]].concat()),
            None => (false, vec![0.0; 7]),
        };
        let (peak, dynamic) = match kinetics.dynamic {
            Some(Dynamic {
                critical_ratio,
                avrami_exponent,
                peak_strain: peak,
                half_strain,
                ..
            }) => (
                vec![
                    peak.factor,
                    peak.grain_size_exponent,
                    peak.rate_exponent,
                    1e3 * peak.energy,
                    0.0,
                    critical_ratio,
                ],
                (
                    true,
                    [power(half_strain), vec![0.0, LN_2, avrami_exponent, critical_ratio]].concat(),
                ),
            ),
            None => (vec![0.0, 0.0, 0.0, 0.0, NEVER, 1.0], (false, vec![0.0; 9])),
        };
        let Growth { exponent, factor, energy } =
            kinetics.growth.unwrap_or(Growth { exponent: 2.0, factor: 0.0, energy: 0.0 });
        let (before_critical, past_critical) =
            (kinetics.static_softening, kinetics.metadynamic.or(kinetics.static_softening));
        Self([
            // With no rate boundary, the critical strain alone chooses the mechanism.
            (true, vec![0.0; 4]),
            (true, peak),
            in_pause(before_critical),
            size(before_critical.and_then(|own| own.grain_size)),
            in_pause(past_critical),
            size(past_critical.and_then(|own| own.grain_size)),
            dynamic,
            size(kinetics.dynamic.and_then(|own| own.grain_size)),
            (true, vec![exponent, factor, 1e3 * energy]),
        ])
    }

    /// The record's lines, each ended by CR LF.
    pub fn to_text(&self, material: u32) -> String {
        let mut out = format!("GRNDAT{material:8}{:8}\r\n", 1);
        for (is_used, _) in &self.0 {
            let _ = write!(out, "{:8}{:8}\r\n", u8::from(*is_used), 1);
        }
        let rows =
            self.0.iter().map(|(_, coefficients)| [&[LISTED_AT], &coefficients[..]].concat());
        // The last row is the share of the strain that DEFORM takes off, and its cut-off temperature.
        for row in rows.chain([vec![0.0; 2]]) {
            for (index, line) in row.chunks(NUMBERS_PER_LINE).enumerate() {
                out += if index == 0 { "" } else { "        " };
                line.iter().for_each(|&value| write_real(&mut out, value));
                out += "\r\n";
            }
        }
        out
    }

    /// Whether `text`, read by DEFORM's layout, holds these constants.
    pub fn is_in(&self, text: &str) -> bool {
        let numbers: Option<Vec<f64>> =
            text.split_whitespace().skip(3).map(|word| word.parse().ok()).collect();
        let flags = self.0.iter().flat_map(|(is_used, _)| [f64::from(*is_used), 1.0]);
        let rows =
            self.0.iter().flat_map(|(_, own)| [LISTED_AT].into_iter().chain(own.iter().copied()));
        let wanted: Vec<f64> = flags.chain(rows).chain([0.0; 2]).collect();
        numbers.is_some_and(|read| {
            read.len() == wanted.len()
                && read
                    .iter()
                    .zip(wanted)
                    .all(|(read, wanted)| (read - wanted).abs() <= 1e-9 * wanted.abs())
        })
    }
}
