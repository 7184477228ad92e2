//! What `export` prints.

use std::fmt::{self, Display, Formatter};

use super::row;
use crate::export::heading::correction_rows;
use crate::export::{Exported, TableReport, Written};

impl Display for Exported {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        row(out, "Material", self.material.title())?;
        self.material.note_lines().try_for_each(|line| row(out, "Note", line))?;
        correction_rows(self.corrections)
            .into_iter()
            .try_for_each(|(label, text)| row(out, label, text))?;
        match &self.written {
            Written::Table { has_window, report } => {
                row(out, "Table", &report.description)?;
                self.errors(out, report, if *has_window { "window" } else { "tested range" })?;
                let mut lines = report.usage.iter().enumerate();
                lines.try_for_each(|(index, line)| {
                    row(out, if index == 0 { "In the job" } else { "" }, line)
                })
            }
            Written::Routine { units, export, .. } => {
                row(out, "Units", units)?;
                if let Some(path) = &export.model_path {
                    row(
                        out,
                        "Model",
                        format_args!("{path}, unless FLOWSTRESS_MODEL names another"),
                    )?;
                }
                if let Some(report) = &export.table {
                    row(out, "Table", &report.description)?;
                    self.errors(out, report, "window")?;
                }
                write!(out, "\n{}", export.set_up)
            }
        }
    }
}

impl Exported {
    fn errors(&self, out: &mut Formatter, report: &TableReport, window: &str) -> fmt::Result {
        // An equation has no nodes.
        let [strains, rates, temperatures] = report.nodes;
        if strains > 0 {
            row(
                out,
                "",
                format_args!("{strains} strains x {rates} rates x {temperatures} temperatures"),
            )?;
        }
        let (inside, outside) = (report.error.inside_percent, report.error.outside_percent);
        row(
            out,
            "Read back",
            format_args!("worst error {inside:.2} % inside the {window}, {outside:.2} % outside"),
        )?;
        let tolerance = report.tolerance.inside_percent;
        if inside > tolerance {
            row(
                out,
                "",
                format_args!("SHORT of the tolerance ({tolerance} %): {}", self.format.if_short()),
            )?;
        }
        Ok(())
    }
}
