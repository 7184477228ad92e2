//! A stroke history from a delimited text file.

use std::path::Path;

use csv::{ReaderBuilder, Trim};

use super::StrokeHistory;
use crate::{Error, Result, files};

/// The names of each column, in lower case and without anything but letters.
const NAMES: [&[&str]; 2] = [&["times", "timesec"], &["strokemm", "displacementmm"]];
const MAX_TITLE_LINES: usize = 200;

fn cells(line: &str, separator: u8) -> Vec<String> {
    let mut reader = ReaderBuilder::new();
    reader.delimiter(separator).has_headers(false).trim(Trim::All).buffer_capacity(256);
    let record = reader.from_reader(line.as_bytes()).into_records().next().and_then(|r| r.ok());
    record.iter().flatten().map(String::from).collect()
}

/// Where time and stroke stand, if this is the header and names each once.
fn columns(cells: &[String]) -> Option<[usize; 2]> {
    let letters = |cell: &String| cell.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
    let [time, stroke] = NAMES.map(|names| {
        let mut places = (0..cells.len()).filter(|&i| names.contains(&&*letters(&cells[i])));
        places.next().filter(|_| places.next().is_none())
    });
    Some([time?, stroke?])
}

impl StrokeHistory {
    /// Reads the columns `time_s` and `stroke_mm`, and treats them as [`new`](Self::new) does.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = files::read(path)?;
        let text = files::decode(&bytes).replace("\r\n", "\n");
        let mut lines = (1..).zip(text.split(['\n', '\r']));
        let header = lines.by_ref().take(MAX_TITLE_LINES).find_map(|(_, line)| {
            b",;\t|".iter().find_map(|&separator| {
                let names = cells(line, separator);
                Some((separator, columns(&names)?, names))
            })
        });
        let Some((separator, places, names)) = header else {
            let problem = "no line names the columns time_s and stroke_mm, once each; \
                           give them those names, in those units";
            return Err(Error::in_file(path, problem));
        };
        let mut readings = [Vec::new(), Vec::new()];
        for (number, line) in lines {
            let row = cells(line, separator);
            if row.iter().all(String::is_empty) || line.starts_with('#') || row == names {
                continue;
            }
            if row.iter().skip(names.len()).any(|cell| !cell.is_empty()) {
                let problem = "the row has more cells than the header; with decimal commas, \
                               separate the cells with semicolons";
                return Err(Error::at_line(path, number, problem));
            }
            for (place, column) in places.into_iter().zip(&mut readings) {
                let cell = row.get(place).map_or("", String::as_str);
                let value = cell.replace(',', ".").parse().ok().filter(|x: &f64| x.is_finite());
                column.push(value.ok_or_else(|| {
                    let (name, cell) = (&names[place], cell.escape_debug());
                    let problem = format!("{name} is `{cell}`; give a number or remove the row");
                    Error::at_line(path, number, problem)
                })?);
            }
        }
        Self::new(&readings[0], &readings[1]).map_err(|why| Error::in_file(path, why.to_string()))
    }
}
