//! Columns that are not read, but may say that a table holds several materials.

use std::collections::BTreeMap;

use super::rows::{LEAST_READINGS, Series};
use crate::data::read::cells::grid::{Grid, shown};
use crate::data::read::labels::facts::cell_text;

/// The unread columns of a table with one reading per row.
pub struct Unread<'a> {
    pub grid: &'a Grid<'a>,
    /// Where each row starts in the text.
    pub places: &'a [usize],
    /// With their names.
    pub columns: Vec<(usize, &'a str)>,
}

impl Unread<'_> {
    fn cells(&self, row: usize) -> Vec<String> {
        let cells = self.grid.cells_at(self.places[row]);
        let cell = |&(column, _): &(usize, &str)| cells.get(column).map(|cell| cell_text(cell));
        self.columns.iter().map(|column| cell(column).unwrap_or_default()).collect()
    }

    /// The name and content of each that does not change within a test's rows.
    pub fn tags(&self, rows: &[usize]) -> Vec<[String; 2]> {
        let [first, middle, last] =
            [0, rows.len() / 2, rows.len() - 1].map(|at| self.cells(rows[at]));
        let is_steady = |i: &usize| {
            !first[*i].is_empty()
                && [&middle[*i], &last[*i]]
                    .iter()
                    .all(|later| later.is_empty() || **later == first[*i])
        };
        let tag = |i: usize| [shown(self.columns[i].1), shown(&first[i])];
        (0..self.columns.len()).filter(is_steady).map(tag).collect()
    }

    /// Parts rows that take turns at each strain, by the column that tells them apart.
    pub fn part(&self, strain: &Series, rows: Vec<usize>) -> Vec<Vec<usize>> {
        let turns = rows.iter().take_while(|&&row| strain.at(row) == strain.at(rows[0])).count();
        if self.columns.is_empty() || turns < 2 || LEAST_READINGS * turns > rows.len() {
            return vec![rows];
        }
        let cells: Vec<Vec<String>> = rows.iter().map(|&row| self.cells(row)).collect();
        let by_column = |column: usize| {
            let mut parts: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
            rows.iter()
                .zip(&cells)
                .for_each(|(&row, cells)| parts.entry(&cells[column]).or_default().push(row));
            let starts_first = |part: &Vec<usize>| rows[..turns].contains(&part[0]);
            (parts.len() == turns && parts.values().all(starts_first))
                .then(|| parts.into_values().collect())
        };
        (0..self.columns.len()).find_map(by_column).unwrap_or(vec![rows.clone()])
    }
}
