//! A workbook's sheets as tab-separated text, so that they take the same path as any other table.

use std::fmt::{Display, Write};
use std::io::Cursor;
use std::path::Path;

use calamine::{Data, Reader, SheetType, Sheets, open_workbook_auto_from_rs};

use crate::Error;
use crate::common::{Result, error};
use crate::data::read::limits::{MAX_COLUMNS, MAX_ROWS, MAX_UNPACKED_BYTES};

fn too_large() -> Error {
    error!("unpacked, the workbook is over the limit of 1 GiB", "save its sheets as CSV files")
}

fn unreadable(cause: impl Display) -> Error {
    error!(
        "the workbook cannot be opened ({cause})",
        "save it again as .xlsx without a password, or as CSV"
    )
}

#[derive(Default)]
struct SheetText {
    text: String,
    row: usize,
    column: usize,
}

impl SheetText {
    fn put(&mut self, row: usize, column: usize, value: &Data, bytes_left: usize) -> Result<()> {
        if *value == Data::Empty {
            return Ok(());
        }
        if row > MAX_ROWS || column > 2 * MAX_COLUMNS || self.text.len() > bytes_left {
            return Err(too_large());
        }
        if (row, column) < (self.row, self.column) {
            return Err(unreadable("its cells are out of order"));
        }
        if row > self.row {
            self.text.extend(std::iter::repeat_n('\n', row - self.row));
            self.column = 0;
        }
        self.text.extend(std::iter::repeat_n('\t', column - self.column));
        (self.row, self.column) = (row, column);
        let _ = match value {
            Data::String(words) => {
                self.text.write_str(&words.replace(['\t', '\r', '\n', '"'], " "))
            }
            // A date where a number belongs is a spreadsheet's slip, and must not pass as its
            // serial number.
            Data::DateTime(_) => self.text.write_str("a date"),
            other => write!(self.text, "{other}"),
        };
        Ok(())
    }
}

fn unpack(bytes: &[u8]) -> Result<Vec<(String, String)>> {
    let declared = zip::ZipArchive::new(Cursor::new(bytes))
        .ok()
        .and_then(|archive| archive.decompressed_size());
    if declared.is_some_and(|size| size > MAX_UNPACKED_BYTES as u128) {
        return Err(too_large());
    }
    let mut workbook = open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(unreadable)?;
    let (mut sheets, mut bytes_left) = (Vec::new(), MAX_UNPACKED_BYTES);
    for sheet in workbook
        .sheets_metadata()
        .to_vec()
        .into_iter()
        .filter(|sheet| sheet.typ == SheetType::WorkSheet)
    {
        let mut text = SheetText::default();
        if let Sheets::Xlsx(workbook) = &mut workbook {
            // Cell by cell: one stray cell far away would make a whole range enormous.
            let mut cells = workbook.worksheet_cells_reader(&sheet.name).map_err(unreadable)?;
            while let Some(cell) = cells.next_cell().map_err(unreadable)? {
                let (row, column) = cell.get_position();
                text.put(
                    row as usize,
                    column as usize,
                    &cell.get_value().clone().into(),
                    bytes_left,
                )?;
            }
        } else {
            let range = workbook.worksheet_range(&sheet.name).map_err(unreadable)?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, value) in range.used_cells() {
                text.put(top as usize + row, left as usize + column, value, bytes_left)?;
            }
        }
        bytes_left = bytes_left.saturating_sub(text.text.len());
        sheets.push((sheet.name, text.text + "\n"));
    }
    Ok(sheets)
}

/// Each sheet's name and text.
pub fn sheets(path: &Path, bytes: &[u8]) -> Result<Vec<(String, String)>> {
    // The workbook library panics on some damaged files.
    let outcome = std::panic::catch_unwind(|| unpack(bytes))
        .unwrap_or_else(|_| Err(unreadable("it is damaged")));
    outcome.map_err(|error| error.in_file(path))
}
