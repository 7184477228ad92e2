//! Says why a grid fits no layout.

use super::header::{first_data_row, headers};
use crate::Error;
use crate::lab::TIDY_HEADER;
use crate::lab::grid::{Grid, shown};
use crate::lab::limits::MAX_TITLE_LINES;
use crate::lab::number::number;
use crate::lab::vocabulary::Quantity::{Force, Strain, Stress, Torque, Twist};
use crate::lab::vocabulary::is_transformed;

pub fn refusal(grid: &Grid) -> Error {
    let needed = TIDY_HEADER.join(",");
    let Some(header) = headers(grid)
        .min_by_key(|header| std::cmp::Reverse(header.meanings.iter().flatten().count()))
    else {
        return grid.error(match first_data_row(grid) {
            _ if grid.head.is_empty() => {
                format!("the file is empty; it needs the header {needed} and rows of numbers")
            }
            Some(_) => format!(
                "no line names the columns in words that are known, within the first {MAX_TITLE_LINES}; add a header such as \
                 {needed}, or name them in their order with --columns, such as --columns \
                 rate,temperature_K,strain,stress_MPa"
            ),
            None => format!(
                "no line names the columns; it needs a header such as {needed} and rows of \
                 numbers"
            ),
        });
    };
    let transformed: Vec<String> =
        header.names.iter().filter(|name| is_transformed(name)).map(|name| shown(name)).collect();
    let odd_label =
        header.names.iter().zip(&header.meanings).find(|(name, meaning)| {
            meaning.is_none() && !name.is_empty() && number(name).is_none()
        });
    let problem = if header.has(Torque) || header.has(Twist) {
        "torque and twist are not converted, as that needs the rate and strain exponents; \
         add columns of equivalent strain and stress"
            .to_owned()
    } else if !transformed.is_empty() {
        format!(
            "`{}`: transformed or normalised values, from which stress in MPa cannot be \
             recovered; give the measurements themselves",
            transformed.join("`, `")
        )
    } else if let Some((label, _)) =
        odd_label.filter(|_| header.has(Strain) && grid.head[header.row].numbers() > 1)
    {
        format!(
            "`{}` stands among the numbers across the top, and is no temperature or rate; \
             correct it",
            shown(label)
        )
    } else {
        let missing = if header.has(Stress) || header.has(Force) {
            "strain (or stroke_mm)"
        } else {
            "stress_MPa (or force_kN)"
        };
        format!(
            "no column is named {missing} in a known unit; the header has {}. Rename the \
             column, or name them all with --columns",
            header.listed()
        )
    };
    grid.error_at(header.place, problem)
}
