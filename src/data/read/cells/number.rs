//! Numbers as people write them.

use unicode_normalization::UnicodeNormalization;

use crate::common::Result;

const LONGEST_NUMBER: usize = 60;

/// The digits before a decimal mark, without the marks that group them in threes.
fn ungrouped(whole: &str) -> Option<String> {
    let mut groups = whole.split([',', '.', '\'', '\u{a0}', '\u{202f}']);
    let first = groups.next()?;
    let leads = (1..=3).contains(&first.trim_start_matches(['-', '+']).len());
    groups.try_fold(first.to_owned(), |digits, group| {
        (leads && group.len() == 3).then(|| digits + group)
    })
}

/// A finite number, with either decimal mark. A lone comma or point is taken as decimal.
pub fn number(cell: &str) -> Option<f64> {
    let unusual = || {
        if cell.len() > LONGEST_NUMBER
            || !cell.ends_with(|c: char| c.is_numeric() || c == ',')
            || cell.contains(['¹', '²', '³'])
        {
            return None;
        }
        let cell = cell.replace('\u{2212}', "-");
        let (whole, fraction) = cell.rfind([',', '.']).map_or((&*cell, ""), |at| cell.split_at(at));
        if fraction.starts_with(|mark| whole.contains(mark)) {
            return None;
        }
        let plain = ungrouped(whole)? + &fraction.replace(',', ".");
        if plain.is_ascii() {
            plain.parse().ok()
        } else {
            plain.nfkc().collect::<String>().parse().ok()
        }
    };
    cell.parse().ok().or_else(unusual).filter(|value: &f64| value.is_finite())
}

/// The usual case of [`number`] for a table with decimal commas, without allocating.
fn with_comma(cell: &str) -> Option<f64> {
    let mut buffer = [0; 32];
    let bytes = buffer.get_mut(..cell.len())?;
    bytes.copy_from_slice(cell.as_bytes());
    *bytes.iter_mut().find(|byte| **byte == b',')? = b'.';
    fast_float2::parse(bytes).ok().filter(|value: &f64| value.is_finite())
}

/// Refuses a table that could mean a thousand by its comma or point.
#[derive(Default)]
pub struct DecimalMarks {
    /// The first place and cell with a decimal point, and with a decimal comma.
    first_with: [Option<(usize, String)>; 2],
}

impl DecimalMarks {
    /// The number in a cell, or else an earlier cell that has the other mark.
    #[inline]
    pub fn parse(&mut self, cell: &str, place: usize) -> Result<Option<f64>, &(usize, String)> {
        let plain = fast_float2::parse::<f64, _>(cell).ok().filter(|value| value.is_finite());
        if plain.is_some() && matches!(self.first_with, [Some(_), None]) {
            return Ok(plain);
        }
        self.parse_slowly(cell, place, plain)
    }

    #[inline(never)]
    fn parse_slowly(
        &mut self,
        cell: &str,
        place: usize,
        plain: Option<f64>,
    ) -> Result<Option<f64>, &(usize, String)> {
        let value = plain.or_else(|| with_comma(cell)).or_else(|| number(cell.trim()));
        let Some(mark) = value.and(cell.bytes().rfind(|mark| matches!(mark, b',' | b'.'))) else {
            return Ok(value);
        };
        let comma = usize::from(mark == b',');
        self.first_with[comma].get_or_insert_with(|| (place, cell.to_owned()));
        self.first_with[1 - comma].as_ref().map_or(Ok(value), Err)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_unambiguous_spellings_are_numbers() {
        for cell in [
            "-1234.5",
            "-1234,5",
            "−1,234.5",
            "-1.234,5",
            "-1\u{a0}234,5",
            "-1,2345E+3",
            "-１２３４.５",
        ] {
            assert_eq!(number(cell), Some(-1234.5), "{cell}");
        }
        for cell in ["", "nan", "inf", "1.2.3", "1,234,567", "12,34.5", "10²", "04.01.2027", "1 2"]
        {
            assert_eq!(number(cell), None, "{cell}");
        }
    }
}
