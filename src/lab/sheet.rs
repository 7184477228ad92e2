//! Delimited text to rows of numbers under known columns, however a spreadsheet saved it.

use std::path::Path;

use csv::{ReaderBuilder, StringRecord, Trim};

use super::columns::{TIDY_HEADER, column_named};
use crate::{Error, Result, files};

const SEPARATORS: [u8; 5] = *b",;\t| ";
/// The header may follow this many lines of titles.
const MAX_TITLE_LINES: usize = 200;

struct Header {
    line: usize,
    separator: u8,
    /// Where each tidy column stands, as often as it does.
    places: [Vec<usize>; 4],
    cells: Vec<String>,
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .trim(Trim::None)
        .from_reader(text.as_bytes())
}

/// The cells of a row. Runs of spaces separate once.
fn cells(record: &StringRecord, separator: u8) -> impl Iterator<Item = &str> {
    record.iter().filter(move |cell| separator != b' ' || !cell.is_empty()).map(str::trim)
}

/// The first line, under any separator, that names the most of the first `wanted` columns.
fn find_header(text: &str, wanted: usize) -> Option<Header> {
    let mut best: Option<(usize, Header)> = None;
    for (line, content) in (1..).zip(text.lines()).take(MAX_TITLE_LINES + 1) {
        for separator in SEPARATORS {
            let Some(Ok(record)) = reader(content, separator).into_records().next() else {
                continue;
            };
            let cells: Vec<String> = cells(&record, separator).map(String::from).collect();
            let mut places = <[Vec<usize>; 4]>::default();
            for (place, cell) in cells.iter().enumerate() {
                column_named(cell).into_iter().for_each(|column| places[column].push(place));
            }
            let found = places[..wanted].iter().filter(|places| !places.is_empty()).count();
            if found == wanted {
                return Some(Header { line, separator, places, cells });
            }
            if found > best.as_ref().map_or(0, |(most, _)| *most) {
                best = Some((found, Header { line, separator, places, cells }));
            }
        }
    }
    best.map(|(_, header)| header)
}

/// Reads numbers, and refuses a file that could mean a thousand by its comma or point.
#[derive(Default)]
struct Numbers {
    /// The first line and cell with a decimal point, and with a decimal comma.
    first_with: [Option<(usize, String)>; 2],
}

impl Numbers {
    fn parse(&mut self, cell: &str, line: usize) -> std::result::Result<f64, String> {
        let comma = cell.contains(',');
        let parsed =
            cell.parse().or_else(|_| cell.replacen(',', ".", 1).replace('\u{2212}', "-").parse());
        let Some(value) = parsed.ok().filter(|value: &f64| value.is_finite()) else {
            return Err("that is not a number; correct it or remove the row".to_owned());
        };
        if comma || cell.contains('.') {
            self.first_with[usize::from(comma)].get_or_insert_with(|| (line, cell.to_owned()));
            if let Some((line, other)) = &self.first_with[usize::from(!comma)] {
                return Err(format!(
                    "line {line} has `{other}`, so one of point and comma may separate thousands; \
                     save the numbers with one decimal mark and no grouping"
                ));
            }
        }
        Ok(value)
    }
}

/// Calls `row` with the line number and the values of the first `N` tidy columns, for each row of
/// data. Empty rows, `#` comments and repeats of the header are skipped.
pub(super) fn read_rows<const N: usize>(
    path: &Path,
    bytes: &[u8],
    mut row: impl FnMut(usize, [f64; N]) -> Result<()>,
) -> Result<()> {
    let mut text = files::decode(bytes);
    if !text.contains('\n') {
        text = text.replace('\r', "\n").into();
    }
    let needed = TIDY_HEADER[..N].join(",");
    let Some(Header { line: header_line, separator, places, cells: names }) = find_header(&text, N)
    else {
        let found =
            if text.trim().is_empty() { "the file is empty" } else { "no line names the columns" };
        return Err(Error::in_file(
            path,
            format!("{found}; it needs the header {needed} and rows of numbers"),
        ));
    };
    for (name, places) in TIDY_HEADER.iter().zip(&places).take(N) {
        let problem = match places.len() {
            1 => continue,
            0 => format!(
                "no column is named {name}; the header has `{}` and needs {needed}, in those units",
                names.join("`, `")
            ),
            _ => format!(
                "`{}` and `{}` could both be {name}; rename or remove one",
                names[places[0]], names[places[1]]
            ),
        };
        return Err(Error::at_line(path, header_line, problem));
    }

    // The body is read apart from the titles, whose stray quotes would swallow lines.
    let body = &text[text.split_inclusive('\n').take(header_line).map(str::len).sum()..];
    let (mut reader, mut record) = (reader(body, separator), StringRecord::new());
    let (mut numbers, mut rows) = (Numbers::default(), 0);
    let (mut line, mut counted) = (header_line + 1, 0);
    while reader
        .read_record(&mut record)
        .map_err(|cause| Error::in_file(path, cause.to_string()))?
    {
        // A record's position is before any empty lines that precede it.
        let start = record.position().map_or(counted, |position| position.byte() as usize);
        let start = start
            + body.as_bytes()[start..]
                .iter()
                .take_while(|byte| matches!(byte, b'\r' | b'\n'))
                .count();
        line += body.as_bytes()[counted..start].iter().filter(|&&byte| byte == b'\n').count();
        counted = start;

        let (mut wanted, mut filled) = ([""; N], 0);
        for (place, cell) in cells(&record, separator).enumerate() {
            filled = if cell.is_empty() { filled } else { place + 1 };
            if let Some(column) = places[..N].iter().position(|places| places[0] == place) {
                wanted[column] = cell;
            }
        }
        if filled == 0
            || record[0].trim_start().starts_with('#')
            || wanted[0] == names[places[0][0]]
        {
            continue;
        }
        if filled > names.len() {
            let problem = format!(
                "the row has {filled} cells under a header of {}; if its numbers have decimal commas, separate the cells with semicolons",
                names.len()
            );
            return Err(Error::at_line(path, line, problem));
        }
        let mut values = [0.0; N];
        for (column, cell) in wanted.into_iter().enumerate() {
            let name = &names[places[column][0]];
            values[column] = numbers.parse(cell, line).map_err(|reason| {
                let shown: String = cell.chars().take(40).flat_map(char::escape_debug).collect();
                match cell {
                    "" => Error::at_line(
                        path,
                        line,
                        format!("{name} is empty; fill it in or remove the row"),
                    ),
                    _ => Error::at_line(path, line, format!("{name} is `{shown}`: {reason}")),
                }
            })?;
        }
        row(line, values)?;
        rows += 1;
    }
    if rows == 0 {
        return Err(Error::at_line(
            path,
            header_line,
            "no rows follow the header; add the measurements",
        ));
    }
    Ok(())
}
