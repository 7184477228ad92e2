//! Text to a grid of cells, however it was separated. A workbook's sheets become such text too.

use std::borrow::Cow;
use std::path::Path;

use csv::{ReaderBuilder, StringRecord};

use super::number::number;
use crate::Error;
use crate::common::{Result, error};
use crate::data::read::limits::{MAX_COLUMNS, MAX_TITLE_LINES};

/// In the order of preference. A space stands for any run of them.
const SEPARATORS: [u8; 5] = *b"\t;|, ";
/// The lines that are split in advance, to find the layout: titles, a header and some rows.
const HEAD_LINES: usize = MAX_TITLE_LINES + 30;
/// The separator is judged on this many of the head's last lines.
const SAMPLE_LINES: usize = 30;
const MAX_LINE_BYTES: usize = 64 * MAX_COLUMNS;
/// What a line earns for being split at all. Any line of words has spaces, so they earn nothing.
const SPLIT_CREDIT: f64 = 0.3;
/// A file is binary if more than one in five of so many first bytes are zero.
const SNIFFED_BYTES: usize = 400;
/// A quoted cell of more lines than this was never closed.
const MOST_QUOTED_LINES: usize = 3;
/// A message quotes so much of a user's text.
const SHOWN_CHARS: usize = 60;

/// A line near the top of a grid that is not empty.
pub struct Row {
    /// Where it starts and ends in the text.
    pub start: usize,
    pub end: usize,
    pub cells: Vec<String>,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(String::as_str).filter(|cell| !cell.is_empty())
    }

    pub fn numbers(&self) -> usize {
        self.filled().filter_map(number).count()
    }
}

pub struct Grid<'a> {
    pub path: &'a Path,
    /// Empty for a text file.
    pub sheet: String,
    pub head: Vec<Row>,
    pub text: Cow<'a, str>,
    separator: u8,
}

/// Users' text as it can stand in a message.
pub fn shown(text: &str) -> String {
    text.chars().take(SHOWN_CHARS).map(|c| if c.is_control() { ' ' } else { c }).collect()
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}

fn split(line: &str, separator: u8) -> Vec<String> {
    let keep = |cell: &&str| separator != b' ' || !cell.is_empty();
    let tidy = |cell: &str| cell.trim().trim_matches('"').replace(['\r', '\n'], " ");
    if !line.contains('"') {
        return line
            .trim_end_matches(['\r', '\n'])
            .split(char::from(separator))
            .filter(keep)
            .map(tidy)
            .collect();
    }
    let record = reader(line, separator).into_records().next().and_then(Result::ok);
    record.unwrap_or_default().iter().filter(keep).map(tidy).collect()
}

/// The first lines with their places. Each is split apart from the others, so that a title's stray
/// quote swallows nothing, but a quoted name may run over two lines.
fn head_lines(text: &str) -> Vec<(usize, &str)> {
    let open = |line: &str| line.matches('"').count() % 2 == 1;
    let (mut lines, mut start): (Vec<(usize, &str)>, _) = (Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        let end = start + line.len();
        match lines.last_mut() {
            Some((first, last)) if open(last) && open(line) && !last.starts_with('#') => {
                *last = &text[*first..end]
            }
            _ if line.contains(|c: char| !c.is_whitespace() && !",;".contains(c)) => {
                lines.push((start, line))
            }
            _ => {}
        }
        start = end;
        if lines.len() == HEAD_LINES {
            break;
        }
    }
    lines
}

/// The separator that leaves the largest share of numbers.
fn find_separator(lines: &[(usize, &str)]) -> u8 {
    let score = |separator: u8| -> f64 {
        let share = |(_, line): &(usize, &str)| {
            let row = Row { start: 0, end: 0, cells: split(line, separator) };

            let credit = if separator == b' ' { 0.0 } else { SPLIT_CREDIT };
            if row.cells.len() < 2 {
                0.0
            } else {
                credit + row.numbers() as f64 / row.filled().count().max(1) as f64
            }
        };
        lines.iter().rev().take(SAMPLE_LINES).map(share).sum()
    };
    let scores = SEPARATORS.map(|separator| (separator, score(separator)));
    // Decimal commas split into numbers too, and must not win for that.
    let commas_are_decimal = lines.iter().rev().take(3).all(|(_, line)| {
        line.split_whitespace().count() > 1
            && line.split_whitespace().all(|word| !word.ends_with(',') && number(word).is_some())
    });
    let candidates =
        scores.into_iter().filter(|&(separator, _)| separator != b',' || !commas_are_decimal);
    candidates
        .reduce(|best, next| if next.1 > best.1 { next } else { best })
        .map_or(b',', |best| best.0)
}

/// A bit for each byte that ends a cell. Cells are too short for a search each.
fn cell_ends(block: &[u8; 64], separator: u8) -> u64 {
    let is_end = block.map(|byte| u8::from(byte == separator) | u8::from(byte == b'\n'));
    // The product gathers the low bits of eight bytes in its top byte.
    let gather =
        |bytes: &[u8; 8]| u64::from_le_bytes(*bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    is_end.as_chunks().0.iter().rev().fold(0, |ends, bytes| ends << 8 | gather(bytes))
}

impl<'a> Grid<'a> {
    /// A text file, or with its name a sheet as tab-separated text.
    pub fn new(path: &'a Path, sheet: String, mut text: Cow<'a, str>) -> Result<Self, Error> {
        if !text.contains('\n') {
            text = text.replace('\r', "\n").into();
        }
        let mut grid = Self { path, sheet, head: Vec::new(), text, separator: b'\t' };
        let lines = head_lines(&grid.text);
        if let Some((start, _)) = lines.iter().find(|(_, line)| line.len() > MAX_LINE_BYTES) {
            return Err(grid.refuse_at(
                *start,
                error!("the line is over the limit of {MAX_LINE_BYTES} bytes", "split it"),
            ));
        }
        let separator = if grid.sheet.is_empty() { find_separator(&lines) } else { b'\t' };
        let row = |&(start, line): &(usize, &str)| Row {
            start,
            end: start + line.len(),
            cells: split(line, separator),
        };
        let head: Vec<Row> =
            lines.iter().map(row).filter(|row| row.filled().next().is_some()).collect();
        if let Some(wide) = head.iter().find(|row| row.filled().count() > MAX_COLUMNS) {
            return Err(grid.refuse_at(
                wide.start,
                error!("the row is over the limit of {MAX_COLUMNS} columns", "split the table"),
            ));
        }

        (grid.head, grid.separator) = (head, separator);
        Ok(grid)
    }

    /// Whether runs of spaces separate its cells.
    pub fn is_spaced(&self) -> bool {
        self.separator == b' '
    }

    /// Whether it is something else than text, or UTF-16 without the mark that says so.
    pub fn is_binary(&self) -> bool {
        self.text.bytes().take(SNIFFED_BYTES).filter(|&byte| byte == 0).count() * 5
            > self.text.len().min(SNIFFED_BYTES)
    }

    /// A row as it was written.
    pub fn text_of(&self, row: &Row) -> &str {
        self.text[row.start..row.end].trim()
    }

    /// The cells of the row at a place in the text.
    pub fn cells_at(&self, place: usize) -> Vec<String> {
        split(
            self.text[place..].lines().find(|line| !line.is_empty()).unwrap_or(""),
            self.separator,
        )
    }

    /// How many lines follow a place.
    pub fn lines_after(&self, place: usize) -> usize {
        memchr::memchr_iter(b'\n', &self.text.as_bytes()[place..]).count()
    }

    /// The line of the first cell at or after a place in the text.
    pub fn line_at(&self, place: usize) -> usize {
        let bytes = self.text.as_bytes();
        let blank = bytes[place..].iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
        1 + bytes[..place + blank].iter().filter(|&&byte| byte == b'\n').count()
    }

    /// The error, placed in this grid.
    pub fn refuse(&self, error: Error) -> Error {
        match self.sheet.as_str() {
            "" => error.in_file(self.path),
            sheet => error.after(format!("in sheet `{}`, ", shown(sheet))).in_file(self.path),
        }
    }

    /// The error, placed at the line of a place in the text.
    pub fn refuse_at(&self, place: usize, error: Error) -> Error {
        self.refuse(error).at_line(self.path, self.line_at(place))
    }

    /// Without quotes the cells are slices of the text. The csv crate copies each, and machine
    /// records then take half as long again to read.
    fn for_each_plain_row(
        &self,
        start: usize,
        mut visit: impl FnMut(usize, &[&str]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let body = &self.text[start..];
        let (blocks, rest) = body.as_bytes().as_chunks();
        // The end of the text ends a line too.
        let mut last = [0; 64];
        last[..rest.len()].copy_from_slice(rest);
        last[rest.len()] = b'\n';
        let (mut cells, mut line, mut first) = (Vec::new(), 0, 0);
        for (index, block) in blocks.iter().chain([&last]).enumerate() {
            let mut ends = cell_ends(block, self.separator);
            while ends != 0 {
                let within = ends.trailing_zeros() as usize;
                let end = 64 * index + within;
                if end > first || !self.is_spaced() {
                    cells.push(&body[first..end]);
                }
                (first, ends) = (end + 1, ends & (ends - 1));
                if block[within] == b'\n' {
                    visit(start + std::mem::replace(&mut line, first), &cells)?;
                    cells.clear();
                }
            }
        }
        Ok(())
    }

    /// Calls `visit` with the place and the untrimmed cells of each row from `start` on.
    pub fn for_each_row(
        &self,
        start: usize,
        mut visit: impl FnMut(usize, &[&str]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let body = &self.text[start..];
        if memchr::memchr(b'"', body.as_bytes()).is_none() {
            return self.for_each_plain_row(start, visit);
        }
        let (mut reader, mut record) = (reader(body, self.separator), StringRecord::new());
        while reader
            .read_record(&mut record)
            .map_err(|cause| self.refuse(error!("{cause}", "save the file again as CSV")))?
        {
            let place = start + record.position().map_or(0, |position| position.byte() as usize);
            if memchr::memchr_iter(b'\n', record.as_slice().as_bytes()).count() > MOST_QUOTED_LINES
            {
                return Err(self.refuse_at(
                    place,
                    error!("a quote opens here and swallows the lines below", "close or remove it"),
                ));
            }
            let cells: Vec<&str> =
                record.iter().filter(|cell| self.separator != b' ' || !cell.is_empty()).collect();
            visit(place, &cells)?;
        }
        Ok(())
    }
}
