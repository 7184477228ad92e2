//! The tables of `constants`.

use std::fmt::{self, Display, Formatter};

use crate::analysis::constants::{ConstantsReport, Scored};
use crate::fit::backbone::sinh::Constants;

fn cells(Constants { alpha, n, q, ln_a }: Constants) -> String {
    format!("{q:8.1}{n:7.3} {alpha:10.4e}{ln_a:8.2}")
}

impl Display for ConstantsReport {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let ConstantsReport { tested, polynomials, by_strain, peaks, stepwise_at_peak } = self;
        writeln!(
            out,
            "rate exp(Q / RT) = A sinh(alpha stress)^n, with Q in kJ/mol, alpha in 1/MPa and A in \
             1/s\nFor {tested}\n"
        )?;
        writeln!(
            out,
            "{:8}{:-^42}  {:-^42}",
            "", " joint least squares in ln stress ", " stepwise regression, as in the literature "
        )?;
        let heads = format!("{:>8}{:>7}{:>11}{:>8}{:>8}", "Q", "n", "alpha", "ln A", "AARE %");
        writeln!(out, "{:8}{heads}  {heads}", "strain")?;
        let scored =
            |scored: Scored| format!("{}{:8.2}", cells(scored.constants), scored.aare_percent);
        let undetermined = || "  not determined".to_owned();
        for row in by_strain {
            writeln!(
                out,
                "{:<8}{}  {}",
                row.strain,
                scored(row.joint),
                row.stepwise.map_or_else(undetermined, scored)
            )?;
        }
        writeln!(out, "{:52}{}", "peak", stepwise_at_peak.map_or_else(undetermined, cells))?;

        writeln!(
            out,
            "\nThe joint fit as c0 + c1 s + ... + c5 s^5, with s = sqrt(strain); keep all the \
             digits"
        )?;
        for (name, series) in [
            ("Q", polynomials.q),
            ("ln n", polynomials.ln_n),
            ("ln alpha", polynomials.ln_alpha),
            ("ln A", polynomials.ln_a),
        ] {
            writeln!(
                out,
                "{name:8}{}",
                series.map(|coefficient| format!(" {coefficient:17.10e}")).concat()
            )?;
        }

        writeln!(out, "\n{:24}{:>16}{:>13}", "test", "peak stress, MPa", "peak strain")?;
        for peak in peaks {
            match peak.stress.zip(peak.strain) {
                Some((stress, strain)) => {
                    writeln!(out, "{:24}{stress:16.2}{strain:13.3}", peak.condition)?
                }
                None => writeln!(out, "{:24}{:>16}", peak.condition, "no peak")?,
            }
        }
        Ok(())
    }
}
