//! What preparation did and found.

use crate::common::text::Row;
use crate::data::prepare::{Preparation, Remark};
use crate::data::screen::Finding;

/// A summary spells out this many findings of a kind, and names the tests of the rest.
const SPELLED_OUT: usize = 4;
const NAMED: usize = 30;

fn under(label: &'static str, lines: Vec<String>) -> impl Iterator<Item = Row> {
    std::iter::once(label).chain(std::iter::repeat("")).zip(lines)
}

impl Preparation {
    /// Labelled lines on the matrix and the corrections, and on screening if it found nothing.
    pub fn correction_rows(&self) -> Vec<Row> {
        let mut rows = vec![("Matrix", self.matrix.to_string())];
        let texts =
            |remarks: &[Remark]| remarks.iter().map(|remark| remark.text.to_string()).collect();
        if self.applied.is_empty() {
            rows.push(("Corrections", "none: the curves were taken as they are".to_owned()));
        }
        rows.extend(under("Corrections", texts(&self.applied)));
        rows.extend(under("Not corrected", texts(&self.not_applied)));
        if self.findings.is_empty() {
            rows.push(("Screening", "nothing found".to_owned()));
        }
        rows
    }

    /// Labelled lines for a summary. A line with an empty label continues the one before.
    pub fn rows(&self) -> Vec<Row> {
        let mut rows = self.correction_rows();
        for findings in self.findings.chunk_by(|a, b| a.kind.title() == b.kind.title()) {
            let (first, rest) = findings.split_at(findings.len().min(SPELLED_OUT));
            let mut lines: Vec<String> = first.iter().map(Finding::to_string).collect();
            if !rest.is_empty() {
                let name = |finding: &Finding| {
                    finding
                        .curve
                        .as_ref()
                        .map_or_else(|| finding.message.to_string(), ToString::to_string)
                };
                let names: Vec<String> = rest.iter().take(NAMED).map(name).collect();
                let more = if rest.len() > NAMED { "; ..." } else { "" };
                lines.push(format!(
                    "and {} more, in full in the JSON summary: {}{more}",
                    rest.len(),
                    names.join("; ")
                ));
            }
            rows.extend(under(findings[0].kind.title(), lines));
        }
        rows
    }
}
