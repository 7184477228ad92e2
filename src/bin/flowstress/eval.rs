//! `flowstress eval`.

use std::fmt::Write;
use std::path::PathBuf;

use clap::Args;
use flowstress::fit::FittedModel;
use flowstress::lab::{TIDY_HEADER, read_points};
use flowstress::volume::Response;
use flowstress::{Fault, Result};
use rayon::prelude::*;

use crate::output;

const FURTHER_COLUMNS: [&str; 6] = [
    "dstress_dstrain_MPa",
    "dstress_drate_MPa_s",
    "dstress_dtemperature_MPa_per_C",
    "range_flags",
    "stress_low_MPa",
    "stress_high_MPa",
];
/// Rows are formatted in parallel, this many at a time.
const ROWS_AT_ONCE: usize = 1 << 16;

/// Print stress, its derivatives, the range flags and the 90 % band as tidy CSV
#[derive(Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "Examples:\n  flowstress eval ti64.flow --strain 0.3 --rate 1 --temperature \
                  950\n  flowstress eval ti64.flow --points points.csv"
)]
pub struct Eval {
    /// A model file
    model: PathBuf,
    /// Equivalent plastic strain
    #[arg(long, required_unless_present = "points")]
    strain: Option<f64>,
    /// Strain rate in 1/s
    #[arg(long, required_unless_present = "points")]
    rate: Option<f64>,
    /// Temperature in C
    #[arg(long, required_unless_present = "points")]
    temperature: Option<f64>,
    /// A CSV file with the columns temperature_C, strain_rate_per_s and strain
    #[arg(long, value_name = "FILE", conflicts_with_all = ["strain", "rate", "temperature"])]
    points: Option<PathBuf>,
    /// Evaluate the law itself, not the volume that solvers get
    #[arg(long)]
    law: bool,
}

impl Eval {
    pub fn run(self) -> Result<()> {
        let FittedModel { model, law, .. } = &FittedModel::open(&self.model)?;
        let points = match &self.points {
            Some(path) => read_points(path)?,
            None => vec![
                [self.temperature, self.rate, self.strain].map(|given| given.unwrap_or(f64::NAN)),
            ],
        };
        if let Some([t, r, e]) =
            points.iter().find(|&&[t, r, e]| !model.range_flags(e, r, t).is_usable())
        {
            let problem = format!("there is no stress at strain {e}, rate {r}, temperature {t}");
            return Err(Fault::new(problem, "give finite numbers").into());
        }
        let band = law.band();
        let rows = |points: &[[f64; 3]]| {
            let mut text = String::new();
            let points: Vec<[f64; 3]> = points.iter().map(|&[t, r, e]| [e, r, t]).collect();
            let responses: Vec<Response> = if self.law {
                let along = |curve: &[[f64; 3]]| {
                    let strains: Vec<f64> = curve.iter().map(|point| point[0]).collect();
                    law.eval_curve(&strains, curve[0][1], curve[0][2])
                };
                points.chunk_by(|a, b| a[1..] == b[1..]).flat_map(along).collect()
            } else {
                points.iter().map(|&[e, r, t]| model.volume.eval(e, r, t)).collect()
            };
            for ((&[e, r, t], response), factor) in
                points.iter().zip(responses).zip(band.factors(&points))
            {
                let Response { stress, by_strain, by_rate, by_temperature } = response;
                let flags = model.range_flags(e, r, t).0;
                let (low, high) = (stress / factor, stress * factor);
                // Debug formatting is exact too, and switches to exponents for extreme values.
                let _ = writeln!(
                    text,
                    "{t},{r},{e},{stress:?},{by_strain:?},{by_rate:?},{by_temperature:?},{flags},\
                     {low:?},{high:?}"
                );
            }
            text
        };
        output::stream(|out| {
            writeln!(out, "{},{}", TIDY_HEADER.join(","), FURTHER_COLUMNS.join(","))?;
            for batch in points.chunks(ROWS_AT_ONCE) {
                let parts: Vec<String> = batch.par_chunks(256).map(rows).collect();
                parts.iter().try_for_each(|part| out.write_all(part.as_bytes()))?;
            }
            Ok(())
        })
    }
}
