//! Says why a grid fits no layout.

use crate::Error;
use crate::common::{Setting, error};
use crate::data::read::cells::grid::{Grid, shown};
use crate::data::read::cells::number::number;
use crate::data::read::labels::corrections::TIDY_HEADER;
use crate::data::read::labels::header::{first_data_row, headers};
use crate::data::read::labels::terms::Quantity::{Force, Strain, Stress, Torque, Twist};
use crate::data::read::labels::vocabulary::is_transformed;
use crate::data::read::limits::MAX_TITLE_LINES;

pub fn refusal(grid: &Grid) -> Error {
    let needed = TIDY_HEADER.join(",");
    let Some(header) = headers(grid)
        .min_by_key(|header| std::cmp::Reverse(header.meanings.iter().flatten().count()))
    else {
        let example = Setting::Columns.with("rate,temperature_K,strain,stress_MPa");
        return grid.refuse(match first_data_row(grid) {
            _ if grid.head.is_empty() => {
                error!("the file is empty", "it needs the header {needed} and rows of numbers")
            }
            Some(_) => error!(
                "no line names the columns in words that are known, within the first \
                 {MAX_TITLE_LINES}",
                ["add a header such as {needed}, or name them in their order, as in ", example]
            ),
            None => error!(
                "no line names the columns",
                "it needs a header such as {needed} and rows of numbers"
            ),
        });
    };
    let transformed: Vec<String> =
        header.names.iter().filter(|name| is_transformed(name)).map(|name| shown(name)).collect();
    let odd_label =
        header.names.iter().zip(&header.meanings).find(|(name, meaning)| {
            meaning.is_none() && !name.is_empty() && number(name).is_none()
        });
    let error = if header.has(Torque) || header.has(Twist) {
        error!(
            "torque and twist are not converted, as that needs the rate and strain exponents",
            "add columns of equivalent strain and stress"
        )
    } else if !transformed.is_empty() {
        error!(
            [
                "`",
                transformed.join("`, `"),
                "`: transformed or normalised values, from which stress in MPa cannot be recovered"
            ],
            "give the measurements themselves"
        )
    } else if let Some((label, _)) =
        odd_label.filter(|_| header.has(Strain) && grid.head[header.row].numbers() > 1)
    {
        error!(
            [
                "`",
                shown(label),
                "` stands among the numbers across the top, and is no temperature or rate"
            ],
            "correct it"
        )
    } else {
        let has_load = header.has(Stress) || header.has(Force);
        let missing = if has_load { "strain (or stroke_mm)" } else { "stress_MPa (or force_kN)" };
        error!(
            ["no column is named {missing} in a known unit, among ", header.listed()],
            ["rename the column, or name them all with ", Setting::Columns]
        )
    };
    grid.refuse_at(header.place, error)
}
